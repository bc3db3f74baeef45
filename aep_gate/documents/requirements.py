"""Requirement sets: what `requires:` and `completion:` hold."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, model_validator

from aep_gate.documents.identifiers import ArtifactRef, Kebab, ToolName
from aep_gate.documents.model import Count, Flag, Many, Model, Shorthand, Text, fault, spelt
from aep_gate.documents.predicate_parser import Condition
from aep_gate.documents.predicates import Predicate, fact_paths
from aep_gate.documents.vocabulary import ArtifactStatus, Disposition, EvidenceKind, RelationKind
from aep_gate.verdict import Topic, TopicKind

MAX_HORIZON_DAYS = 3650


def _days(value: Any) -> int:
    written = re.fullmatch(r"([0-9]{1,9})[dD]?", str(value))
    if not written or not 1 <= int(written[1]) <= MAX_HORIZON_DAYS:
        raise fault("invalid_horizon", f"`{value}` is not a horizon", f"write 1 to {MAX_HORIZON_DAYS} days, as `7d`")
    return int(written[1])


Horizon = Annotated[int, BeforeValidator(_days, json_schema_input_type=int | str)]


class EvidenceRequirement(Shorthand):
    shorthand = "kind"

    kind: EvidenceKind
    at_least: Count = 1
    subject: ArtifactRef | None = None
    verifier: ToolName | None = None
    independent: Flag = False
    horizon: Horizon | None = None

    @model_validator(mode="after")
    def _can_fire(self) -> Self:
        if self.horizon and not self.at_least:
            raise fault("invalid_horizon", "a horizon beside `at_least: 0` can never fire", "remove one of them")
        return self

    @property
    def topic(self) -> Topic:
        return Topic(TopicKind.EVIDENCE, self.kind)

    def __str__(self) -> str:
        text = f"evidence {self.kind}"
        if self.at_least > 1:
            text += f" x{self.at_least}"
        if self.subject:
            text += f" for {self.subject}"
        if self.verifier:
            text += f" from {self.verifier}"
        if self.independent:
            text += " (independent)"
        if self.horizon:
            text += f" within {self.horizon}d"
        return text


class RelationRequirement(Shorthand):
    shorthand = "kind"

    kind: RelationKind
    target_kind: Kebab | None = None
    target: Literal["task"] | None = None

    def __str__(self) -> str:
        text = f"which {self.kind}"
        if self.target_kind:
            text += f" a {self.target_kind}"
        if self.target:
            text += " of this task" if self.target_kind else " this task"
        return text


class ArtifactRequirement(Shorthand):
    shorthand = "kind"

    kind: Kebab
    status: ArtifactStatus | None = None
    at_least: Count = 1
    fresh: Flag = True
    relation: RelationRequirement | None = None

    @property
    def topic(self) -> Topic:
        return Topic(TopicKind.ARTIFACT, self.kind)

    def __str__(self) -> str:
        text = f"artifact {self.kind}"
        if self.status:
            text += f" ({self.status})"
        if self.at_least > 1:
            text += f" x{self.at_least}"
        if self.relation:
            text += f" {self.relation}"
        return text


class ReviewRequirement(Shorthand):
    shorthand = "subject_kind"

    subject_kind: Kebab | None = spelt("subject_kind", "kind", default=None)
    subject: ArtifactRef | None = None
    result: Disposition = "approved"
    human: Flag = False
    fresh: Flag = True

    @model_validator(mode="after")
    def _has_subject(self) -> Self:
        if not self.subject and not self.subject_kind:
            raise fault("missing_field", "the review names nothing to review", "add `subject_kind` or `subject`")
        return self

    @property
    def topic(self) -> Topic:
        return Topic(TopicKind.REVIEW, self.subject or self.subject_kind or "")

    def __str__(self) -> str:
        subject = self.subject or f"a {self.subject_kind}"
        text = f"review of {subject} is {self.result}"
        return f"{text} (by a person)" if self.human else text


class ApprovalRequirement(Shorthand):
    shorthand = "approval"

    approval: Kebab = spelt("approval", "id")
    human: Flag = False

    @property
    def topic(self) -> Topic:
        return Topic(TopicKind.APPROVAL, self.approval)

    def __str__(self) -> str:
        text = f"approval {self.approval}"
        return f"{text} (by a person)" if self.human else text


class Conditional(Model):
    when: Condition
    require: Requirements = spelt("require", "requires")

    def __str__(self) -> str:
        return f"if {self.when} then …"


class Advisory(Model):
    """Requirements that are reported and never block, until their owner makes them binding."""

    owner: Text
    exit_criterion: Text
    require: Requirements = spelt("require", "requires")


_SET_KEYS = frozenset(
    {
        *("predicates", "evidence", "artifacts", "artifact", "reviews", "review", "approvals", "approval"),
        *("conditional", "conditional_requirements", "advisory"),
    }
)


class Requirements(Model):
    """A bare predicate or list is read as predicates, and so is any key that is not one of the set's own."""

    predicates: Many[Condition] = ()
    evidence: Many[EvidenceRequirement] = ()
    artifacts: Many[ArtifactRequirement] = spelt("artifacts", "artifact", default=())
    reviews: Many[ReviewRequirement] = spelt("reviews", "review", default=())
    approvals: Many[ApprovalRequirement] = spelt("approvals", "approval", default=())
    conditional: Many[Conditional] = spelt("conditional", "conditional_requirements", default=())
    advisory: Many[Advisory] = ()

    @model_validator(mode="before")
    @classmethod
    def _gather_predicates(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            # Anything but a mapping is either a set that is already built, or bare predicates.
            return value if isinstance(value, cls) else {"predicates": value}
        loose = [{key: item} for key, item in value.items() if key not in _SET_KEYS]
        if not loose:
            return value
        listed = value.get("predicates", [])
        if not isinstance(listed, list):
            listed = [listed]
        own = {key: item for key, item in value.items() if key in _SET_KEYS}
        return {**own, "predicates": listed + loose}

    @property
    def is_empty(self) -> bool:
        return not any(self.__dict__.values())

    def nested(self, *, advisory: bool = True) -> Iterator[Requirements]:
        """This set and every set inside it, whatever their conditions."""
        yield self
        for conditional in self.conditional:
            yield from conditional.require.nested(advisory=advisory)
        if advisory:
            for advice in self.advisory:
                yield from advice.require.nested()

    def conditions(self) -> Iterator[Predicate]:
        """Every predicate that evaluating this set may read."""
        for inner in self.nested():
            yield from inner.predicates
            yield from (conditional.when for conditional in inner.conditional)

    def topics(self) -> Iterator[Topic]:
        """All that evaluating this set may depend on."""
        for condition in self.conditions():
            yield from map(Topic.fact, fact_paths(condition))
        for inner in self.nested():
            for group in (inner.evidence, inner.artifacts, inner.reviews, inner.approvals):
                yield from (needed.topic for needed in group)


NOTHING = Requirements.model_construct()
