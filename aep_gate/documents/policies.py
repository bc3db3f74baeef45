"""Capability policies and failure policies."""

from __future__ import annotations

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, model_validator

from aep_gate.documents.model import Many, Model, Positive, Shorthand, fault, spelt
from aep_gate.documents.predicate_parser import Condition
from aep_gate.documents.predicates import ALWAYS, Predicate
from aep_gate.documents.source import suggest

OPERATIONS = {
    "repository.read": "read the repository",
    "repository.write": "change the repository",
    "tests.execute": "run tests",
    "command.execute": "run commands",
    "network.read": "read from the network",
    "network.write": "send over the network",
    "telemetry.read": "read telemetry",
    "production.read": "read production state",
    "production.write": "change production state",
    "deployment.create": "deploy",
    "deployment.rollback": "roll a deployment back",
    "secret.read": "read secrets",
    "artifact.read": "read artifacts",
    "artifact.write": "change artifacts",
    "planning.read": "read the planning store",
    "planning.write": "change the planning store",
    "review.request": "ask for a review",
    "approval.request": "ask for an approval",
}


def capability(text: str) -> str:
    """`name` or `name:scope`, checked. The scope `*` is the same as none."""
    name, colon, scope = text.removesuffix(":*").partition(":")
    if name not in OPERATIONS:
        hint = suggest(name, OPERATIONS, f"use one of: {', '.join(OPERATIONS)}")
        raise fault("unknown_capability", f"`{text}` is not a capability", hint)
    if colon and not _takes_scope(name, scope):
        hint = "deployments take an environment, `network.read` takes public or private, the others take no scope"
        raise fault("unknown_capability", f"`{name}` has no scope `{scope}`", hint)
    return name + colon + scope


def _takes_scope(name: str, scope: str) -> bool:
    if name.startswith("deployment."):
        # Any environment, named in lower-case words joined by `-`.
        return scope.replace("-", "").isalnum() and scope.islower()
    return name == "network.read" and scope in ("public", "private")


def covers(entry: str, wanted: str) -> bool:
    """An entry with no scope covers every scope."""
    return entry in (wanted, wanted.partition(":")[0])


Capability = Annotated[str, AfterValidator(capability)]


class CapabilityPolicy(Model):
    allow: Many[Capability] = ()
    require_approval: Many[Capability] = spelt("require_approval", "approval_required", default=())
    deny: Many[Capability] = ()

    @property
    def named(self) -> tuple[str, ...]:
        return self.allow + self.require_approval + self.deny


class Restrictions(CapabilityPolicy):
    """The policy of a principle or a task, which can only take away."""

    @model_validator(mode="after")
    def _grants_nothing(self) -> Self:
        if self.allow:
            hint = "use `deny` or `require_approval` here, and grant it in a profile"
            raise fault("capability_conflict", f"only a profile or a state can allow `{self.allow[0]}`", hint, "allow")
        return self


NO_POLICY = Restrictions.model_construct()


class Rollback(Model):
    require: Condition = ALWAYS


_KEYS_OF_ACTION = {"retry": ("max_attempts", "then"), "escalate": ("to",), "rollback": ("require", "rollback")}


class FailurePolicy(Shorthand):
    shorthand = "action"

    action: Literal["block", "abort", "retry", "rollback", "escalate"]
    max_attempts: Positive = 1
    then: FailurePolicy | None = None
    to: str | None = None
    require: Condition = ALWAYS
    rollback: Rollback | None = None

    @property
    def precondition(self) -> Predicate:
        return self.rollback.require if self.rollback else self.require

    @property
    def chain(self) -> tuple[FailurePolicy, ...]:
        """This policy, and each that it falls back to through `then`."""
        if self.then is None:
            return (self,)
        return (self, *self.then.chain)

    @model_validator(mode="after")
    def _fits_its_action(self) -> Self:
        stray = sorted(self.model_fields_set - {"action", *_KEYS_OF_ACTION.get(self.action, ())})
        if stray:
            raise fault("unknown_field", f"`{self.action}` takes no `{stray[0]}`", "remove it", stray[0])
        if self.action == "rollback" and self.precondition == ALWAYS:
            hint = "add `rollback: {require: [deployment.previous_revision.exists]}` or the like"
            raise fault("incomplete_rollback_policy", "the rollback does not state its precondition", hint)
        return self
