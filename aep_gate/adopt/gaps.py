"""The requirements of a plan that no configured check can ever satisfy."""

from collections.abc import Iterator
from typing import NamedTuple

from aep_gate.documents.catalogue import Settler
from aep_gate.documents.predicates import Defined, Group, Not, Predicate, fact_paths
from aep_gate.documents.project import SIGNERS, Project
from aep_gate.documents.requirements import Requirements
from aep_gate.documents.topics import ABOUT_MUTATION, any_settled_by
from aep_gate.engine.logic import truth_of
from aep_gate.engine.plan import Plan
from aep_gate.gate.selection import select
from aep_gate.gate.supply import Supply, missing_step
from aep_gate.languages.registry import runner_in
from aep_gate.verdict import Topic, Truth


class Gap(NamedTuple):
    source: str
    requirement: str
    lacking: str
    """What would have to be added."""


def gaps(rules: Project, plan: Plan) -> Iterator[Gap]:
    finder = _GapFinder(rules, plan, _supply(rules, plan))
    for principle in plan.principles:
        source = f"principle {principle.id}"
        for requirements in principle.requirement_sets():
            yield from finder.gaps_in(requirements, source, principle.id)
        for asked in principle.verification:
            if lacking := missing_step(asked.topic, finder.supply):
                yield Gap(source, str(asked), lacking)
    for requirements in plan.profile.completion:
        yield from finder.gaps_in(requirements, f"profile {plan.profile.id}")
    for requirements in plan.workflow.requirement_sets(ways_back=False):
        yield from finder.gaps_in(requirements, f"workflow {plan.workflow.id}")


def _supply(rules: Project, plan: Plan) -> Supply:
    """What `check` would run for this plan. It runs tests on other trees only if a rule asks for that."""
    selection = select(rules, [plan.workflow.id])
    plants_faults = any_settled_by(Settler.FAULTS, plan.topics) or not plan.topics.isdisjoint(ABOUT_MUTATION)
    replayed = selection.on_red if plants_faults or any_settled_by(Settler.REPLAY, plan.topics) else []
    return Supply(
        on_head=[check.evidence for check in selection.on_head],
        on_red=[check.evidence for check in replayed],
        shards=rules.config.shards,
        names_tests=any(runner_in(check.step.run) for check in selection.on_head),
    )


class _GapFinder(NamedTuple):
    """Each `_missing_` method says what would have to be added, or gives empty text."""

    rules: Project
    plan: Plan
    supply: Supply

    def gaps_in(self, requirements: Requirements, source: str, principle: str = "") -> Iterator[Gap]:
        found = []
        for predicate in requirements.predicates:
            found.append(Gap(source, str(predicate), self._missing_for(predicate)))
        for needed in requirements.evidence:
            if needed.at_least:
                lacking = missing_step(needed.topic, self.supply, principle=principle, verifier=needed.verifier)
                found.append(Gap(source, str(needed), lacking))
        for asked in requirements.approvals:
            found.append(Gap(source, str(asked), self._missing_approver(asked.approval)))
        for conditional in requirements.conditional:
            if truth_of(conditional.when, self.plan.facts, self.plan.protocol.scales) is not Truth.FALSE:
                found.append(Gap(source, str(conditional), self._missing_for(conditional.when)))
                yield from self.gaps_in(conditional.require, source, principle)
        yield from (gap for gap in found if gap.lacking)

    def _missing_for(self, predicate: Predicate, *, negated: bool = False) -> str:
        if isinstance(predicate, Not):
            return self._missing_for(predicate.inner, negated=not negated)
        if isinstance(predicate, Group):
            return self._missing_for_group(predicate, negated=negated)
        if isinstance(predicate, Defined) and negated:
            # `missing(x)` holds precisely when nothing produces x.
            return ""
        for path in fact_paths(predicate):
            lacking = missing_step(Topic.fact(path), self.supply)
            if lacking and path not in self.plan.facts:
                return lacking
        return ""

    def _missing_for_group(self, group: Group, *, negated: bool) -> str:
        of_each_part = [self._missing_for(part, negated=negated) for part in group.parts]
        lacking = [text for text in of_each_part if text]
        some_part_can_hold = len(lacking) < len(of_each_part)
        if not lacking or (some_part_can_hold and group.is_choice(negated=negated)):
            return ""
        return lacking[0]

    def _missing_approver(self, approval: str) -> str:
        # Whoever approves the change itself grants the approval `change`.
        if approval == "change" or self.rules.config.approvers.get(approval) or self.rules.tree.read(SIGNERS):
            return ""
        return f"`approvers: {{{approval}: [LOGIN]}}` in gate.yaml, or a signer"
