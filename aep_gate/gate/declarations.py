"""A conventional prefix, such as `refactor:`, declares a kind where no proof was found. It never adds a demand."""

from dataclasses import replace

from aep_gate.documents.catalogue import Settler
from aep_gate.documents.prefixes import declared_kind
from aep_gate.documents.topics import KEEPS_BEHAVIOUR, any_settled_by
from aep_gate.engine.logic import truth_of
from aep_gate.engine.plan import Plan
from aep_gate.gate.demands import Demands
from aep_gate.gate.people import subjects_of
from aep_gate.gate.proposal import Proposal
from aep_gate.proofs.shown import Shown
from aep_gate.trust.admitted import Admitted
from aep_gate.verdict import Truth


def with_a_declaring_prefix(proposal: Proposal, demands: Demands, admitted: Admitted, shown: Shown) -> Demands:
    is_proved = shown.first_result is Truth.TRUE or shown.facts.get(KEEPS_BEHAVIOUR.name)
    if is_proved or proposal.binding.kind or not any_settled_by(Settler.REPLAY, demands.topics):
        return demands
    kind = declared_kind(admitted.title, subjects_of(proposal))
    if not kind:
        return demands
    each = [planned._replace(plan=_without_the_proof(planned.plan, kind)) for planned in demands.plans.each]
    if all(new.plan is old.plan for new, old in zip(each, demands.plans.each, strict=True)):
        return demands
    return replace(demands, plans=demands.plans._replace(each=each), declared_by_prefix=kind)


def _without_the_proof(plan: Plan, kind: str) -> Plan:
    """Without the principles that ask for a proof, and that do not apply to a change of this kind."""
    facts = {**plan.facts, "task.kind": kind}
    kept = []
    for principle in plan.principles:
        applies = truth_of(principle.applies_when, facts, plan.protocol.scales) is not Truth.FALSE
        asks_for_a_proof = any_settled_by(Settler.REPLAY, replace(plan, principles=(principle,)).topics)
        if applies or not asks_for_a_proof:
            kept.append(principle)
    if len(kept) == len(plan.principles):
        return plan
    return replace(plan, principles=tuple(kept), task=plan.task.model_copy(update={"kind": kind}))
