"""What a task may do: deny beats require_approval, which beats allow, which beats saying nothing."""

import re
from typing import NamedTuple

from aep_gate.documents.policies import covers
from aep_gate.engine.execution import Execution
from aep_gate.engine.plan import Plan

_EFFECTS = (("deny", "denied"), ("require_approval", "requires_approval"), ("allow", "allowed"))


class Decision(NamedTuple):
    capability: str
    effect: str
    """`denied`, `requires_approval`, `allowed` or `not_granted`."""
    document: str = ""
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
        if self.effect == "not_granted":
            return f"a grant of capability {self.capability}"
        return (
            f"approval for capability {self.capability}"
            if self.effect == "requires_approval" and not self.approved
            else ""
        )

    @property
    def allowed(self) -> bool:
        return self.effect == "allowed" or (self.effect == "requires_approval" and self.approved)


def decide(plan: Plan, capability: str, state: str | None = None) -> Decision:
    """The strongest effect on a capability, and the last document that has it."""
    policies = list(plan.policies(state))
    for key, effect in _EFFECTS:
        for document, policy in reversed(policies):
            if any(covers(entry, capability) for entry in getattr(policy, key)):
                return Decision(capability, effect, document)
    return Decision(capability, "not_granted")


def decide_all(plan: Plan) -> list[Decision]:
    """A decision for each capability that a document of the plan names."""
    return [decide(plan, name) for name in sorted({name for _, policy in plan.policies() for name in policy.named})]


def authorize(execution: Execution, capability: str) -> Decision:
    """The decision in the current state, given the approvals that stand. An agent cannot unlock anything."""
    decision = decide(execution.plan, capability, execution.state)
    standing = execution.ledger.approvals.get(decision.slug, [])
    vouched = any("agent" not in (each.producer.producer, each.approver.producer) for each in standing)
    return decision._replace(approved=vouched and all(each.decision == "granted" for each in standing))
