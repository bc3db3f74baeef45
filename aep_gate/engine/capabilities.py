"""What a task may do: deny beats require_approval, which beats allow, which beats saying nothing."""

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from aep_gate.documents.policies import CapabilityPolicy, covers
from aep_gate.documents.records import Approval
from aep_gate.engine.decisions import is_granted
from aep_gate.engine.execution import Execution
from aep_gate.engine.plan import Plan


class Effect(StrEnum):
    DENIED = "denied"
    REQUIRES_APPROVAL = "requires_approval"
    ALLOWED = "allowed"
    NOT_GRANTED = "not_granted"


_STRONGEST_FIRST = (Effect.DENIED, Effect.REQUIRES_APPROVAL, Effect.ALLOWED)


class Decision(NamedTuple):
    capability: str
    effect: Effect
    document: str = ""
    """The one whose policy decides. Empty if none names the capability."""
    approved: bool = False

    @property
    def slug(self) -> str:
        """The id of the approval that unlocks the capability."""
        return re.sub("[^A-Za-z0-9]", "-", self.capability)

    @property
    def rule(self) -> str:
        return f"{self.slug}-{self.effect.replace('_', '-')}" if self.document else ""

    @property
    def reason(self) -> str:
        return f"{self.document} rule {self.rule}" if self.document else ""

    @property
    def missing(self) -> str:
        """What would unlock it. Nothing unlocks a denial."""
        if self.effect is Effect.NOT_GRANTED:
            return f"a grant of capability {self.capability}"
        if self.effect is Effect.REQUIRES_APPROVAL and not self.approved:
            return f"approval for capability {self.capability}"
        return ""

    @property
    def allowed(self) -> bool:
        if self.effect is Effect.REQUIRES_APPROVAL:
            return self.approved
        return self.effect is Effect.ALLOWED


def decide(plan: Plan, capability: str, state: str | None = None) -> Decision:
    """The strongest effect on a capability, and the last document that has it."""
    policies = list(plan.policies(state))
    for effect in _STRONGEST_FIRST:
        for document, policy in reversed(policies):
            if any(covers(entry, capability) for entry in _entries(policy, effect)):
                return Decision(capability, effect, document)
    return Decision(capability, Effect.NOT_GRANTED)


def _entries(policy: CapabilityPolicy, effect: Effect) -> tuple[str, ...]:
    lists = {
        Effect.DENIED: policy.deny,
        Effect.REQUIRES_APPROVAL: policy.require_approval,
        Effect.ALLOWED: policy.allow,
    }
    return lists[effect]


def decide_all(lead: Plan, others: Iterable[Plan] = ()) -> list[Decision]:
    """A decision for each capability that a document of the plans names."""
    plans = [lead, *others]
    named = {name for plan in plans for _, policy in plan.policies() for name in policy.named}
    return [strictest(lead, [(plan, decide(plan, name)) for plan in plans]) for name in sorted(named)]


def strictest(lead: Plan, decisions: Iterable[tuple[Plan, Decision]]) -> Decision:
    """The plans on the lead's workflow grant. One on another workflow can only take away."""
    heard = []
    for plan, decision in decisions:
        if plan.workflow.id == lead.workflow.id or decision.effect is not Effect.NOT_GRANTED:
            heard.append(decision)
    return min(heard, key=_leniency)


def _leniency(decision: Decision) -> tuple[bool, ...]:
    return decision.allowed, decision.effect is not Effect.DENIED, decision.effect is Effect.ALLOWED


def authorize(execution: Execution, capability: str) -> Decision:
    """The decision in the current state, given the approvals that stand. An agent cannot unlock anything."""
    decision = decide(execution.plan, capability, execution.state)
    standing = execution.ledger.approvals.get(decision.slug, [])
    someone_vouches = any(not _is_an_agents(approval) for approval in standing)
    return decision._replace(approved=someone_vouches and is_granted(standing))


def _is_an_agents(approval: Approval) -> bool:
    return approval.producer.is_agent or approval.approver.is_agent
