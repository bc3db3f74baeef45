"""Principles: when one applies, and what it obliges."""

from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BeforeValidator, model_validator

from aep_gate.documents.identifiers import ArtifactRef, Kebab, StateId, ToolName
from aep_gate.documents.model import Flag, Many, Model, Positive, Shorthand, Table, Text, fault, spelt
from aep_gate.documents.policies import NO_POLICY, FailurePolicy, Restrictions
from aep_gate.documents.predicate_parser import Condition
from aep_gate.documents.predicates import ALWAYS
from aep_gate.documents.requirements import NOTHING, EvidenceRequirement, Requirements
from aep_gate.verdict import Topic, TopicKind


class Timing(NamedTuple):
    """`always`, or `before` or `during` a phase or a state."""

    when: str
    scope: str = ""
    """`phase` or `state`. It and the name are empty for `always`."""
    name: str = ""

    @property
    def place(self) -> str:
        """Such as "phase `review`"."""
        return f"{self.scope} `{self.name}`"

    def __str__(self) -> str:
        return f"{self.when}-{self.name}" if self.name else self.when


BEFORE_COMPLETION = Timing("before", "phase", "completion")
_TIMING_KEYS = ("before", "during", "always")


class Obligation(NamedTuple):
    principle: str
    name: str
    timing: Timing
    requires: Requirements

    @property
    def id(self) -> str:
        return f"{self.principle}/{self.name}"


class Moment(Shorthand):
    shorthand = "phase"

    phase: Kebab | None = None
    state: StateId | None = None

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if bool(self.phase) == bool(self.state):
            raise fault("invalid_timing", "name either a phase or a state", "write `{phase: implementation}`")
        return self

    def timing(self, when: str) -> Timing:
        if self.phase:
            return Timing(when, "phase", self.phase)
        return Timing(when, "state", self.state or "")


class Timed(Model):
    before: Moment | None = None
    during: Moment | None = None
    always: Flag = False

    @model_validator(mode="after")
    def _has_one_timing(self) -> Self:
        given = [each for each in (self.before, self.during, self.always) if each]
        if len(given) > 1:
            raise fault("invalid_timing", "there is more than one timing", "keep one of before, during and always")
        return self

    @property
    def has_timing(self) -> bool:
        return bool(self.before or self.during or self.always)

    @property
    def timing(self) -> Timing:
        if self.before:
            return self.before.timing("before")
        if self.during:
            return self.during.timing("during")
        return Timing("always") if self.always else BEFORE_COMPLETION


class TimedRequirements(Timed):
    requires: Requirements = spelt("requires", "require", default=NOTHING)


class NamedObligation(TimedRequirements):
    id: Text
    description: str | None = None


class VerificationRequirement(Timed, Shorthand):
    shorthand = "verifier"

    verifier: ToolName
    claim: Kebab | None = None
    subject_kind: Kebab | None = None
    subject: ArtifactRef | None = None

    @property
    def topic(self) -> Topic:
        return Topic(TopicKind.VERIFIER, self.verifier)

    def __str__(self) -> str:
        return f"{self.verifier} must run"


def _by_timing(value: Any) -> Any:
    """Both forms of `requires:` as one mapping from each timing key to its requirements.

    In one form, keys such as `before_review` and `always` each hold requirements. In the other, the requirements
    stand directly under `requires`, beside an optional `before`, `during` or `always: true`. Those get the key "".
    """
    if value is None:
        return {}
    if not isinstance(value, dict):
        return {"": {"requires": value}}
    by_key: dict[str, Any] = {}
    rest = {}
    for key, item in value.items():
        when, _, phase = key.partition("_")
        if key == "always" and not isinstance(item, bool):
            by_key[key] = {"always": True, "requires": item}
        elif when in ("before", "during") and phase:
            by_key[key] = {when: phase.replace("_", "-"), "requires": item}
        else:
            rest[key] = item
    if rest:
        timing = {key: rest[key] for key in _TIMING_KEYS if key in rest}
        requirements = {key: item for key, item in rest.items() if key not in _TIMING_KEYS}
        by_key[""] = {**timing, "requires": requirements}
    return by_key


class Principle(Model):
    id: Kebab
    version: Positive = 1
    title: Text
    summary: str | None = None
    applies_when: Condition = spelt("applies_when", "applicability", default=ALWAYS)
    requires: Annotated[dict[str, TimedRequirements], BeforeValidator(_by_timing, json_schema_input_type=Any)] = {}
    obligations: Many[NamedObligation] = ()
    evidence: Many[EvidenceRequirement] = ()
    verification: Many[VerificationRequirement] = ()
    capabilities: Table[Restrictions] = NO_POLICY
    on_failure: FailurePolicy | None = spelt("on_failure", "failure_policy", default=None)

    @cached_property
    def owed(self) -> tuple[Obligation, ...]:
        """One obligation for each timing key under `requires`, then the named ones."""
        named = [(str(entry.timing), entry) for entry in self.requires.values()]
        named += [(entry.id, entry) for entry in self.obligations]
        return tuple(
            Obligation(self.id, name, entry.timing, entry.requires)
            for name, entry in named
            if not entry.requires.is_empty
        )

    def requirement_sets(self) -> Iterator[Requirements]:
        """Those of its obligations, and its `evidence` as one more."""
        yield from (obligation.requires for obligation in self.owed)
        if self.evidence:
            yield NOTHING.model_copy(update={"evidence": self.evidence})

    def timings(self) -> Iterator[Timing]:
        yield from (obligation.timing for obligation in self.owed)
        yield from (verification.timing for verification in self.verification)
