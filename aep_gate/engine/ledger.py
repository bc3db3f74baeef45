"""What is known about a task at one moment: its records indexed once, its artifacts, and their facts."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from aep_gate.documents.artifacts import Artifact
from aep_gate.documents.identifiers import unpinned
from aep_gate.documents.model import Facts, FactValue
from aep_gate.documents.records import Record, TestResult
from aep_gate.documents.task import Task
from aep_gate.documents.vocabulary import HUMAN_VERIFIERS, lineage
from aep_gate.engine import decisions
from aep_gate.engine.plan import Plan
from aep_gate.engine.projection import artifact_facts, outcome, project, result


class Submission(NamedTuple):
    """A record, and how far the caller lets it reach."""

    record: Record
    reach: Literal["all", "order", "subject"] = "all"
    """`order` gives only the sequence facts, `test.exists` and `test.first_result`; `subject` reviews one artifact."""
    serves: str | None = None
    """The one principle whose evidence requirements it may meet. Such a record yields no facts."""


class Evidence(NamedTuple):
    """Everything that the engine is given beside the plan."""

    submissions: Sequence[Submission]
    artifacts: Sequence[Artifact]
    now: datetime
    facts: Facts = {}
    """Facts that the caller observed itself. They beat those of records."""
    vetted: bool = False
    """Whether the caller gathered the records for this task itself. They then need no `about`, and since their order
    says nothing, only an `order` record can be the first test result."""


def is_about(record: Record, task: Task) -> bool:
    about = unpinned(record.about or "")
    if task.subject:
        return about == task.subject
    return not about.startswith("task:") or about == f"task:{task.id}"


def verifiers_of(record: Record) -> set[str]:
    """The verifiers that have spoken through a record."""
    found = {record.producer.name} if record.producer.producer in ("verifier", "tool") else set()
    return found | {HUMAN_VERIFIERS[record.kind]} if decisions.by_person(record) else found


def has_lapsed(record: Record, horizon: int | None, now: datetime) -> bool:
    return horizon is not None and now - record.observed_at.time > timedelta(days=horizon)


class Ledger:
    def __init__(self, plan: Plan, evidence: Evidence) -> None:
        self.plan = plan
        self.now = evidence.now
        self.artifacts = {artifact.id: artifact for artifact in evidence.artifacts}
        self.artifacts_by_kind: dict[str, list[Artifact]] = {}
        for artifact in self.artifacts.values():
            for kind in lineage(artifact.kind):
                self.artifacts_by_kind.setdefault(kind, []).append(artifact)

        submissions = [each for each in evidence.submissions if evidence.vetted or is_about(each.record, plan.task)]
        self.by_kind: dict[str, list[Submission]] = {}
        for each in submissions:
            if each.reach == "all":
                self.by_kind.setdefault(each.record.kind, []).append(each)

        guarded = {needed.kind for needed in plan.binding_evidence if needed.independent}
        heard = [
            each
            for each in submissions
            if not each.serves and not (each.record.kind in guarded and each.record.producer.producer == "agent")
        ]
        horizons: dict[str, int] = {}
        for needed in plan.binding_evidence:
            if needed.horizon:
                horizons[needed.kind] = min(needed.horizon, horizons.get(needed.kind, needed.horizon))
        live = [each for each in heard if not has_lapsed(each.record, horizons.get(each.record.kind), self.now)]
        self.live = [each.record for each in live if each.reach == "all"]
        # A horizon takes away a decision's facts. A review or approval requirement has none of its own.
        self.reviews = decisions.standing_reviews(each.record for each in submissions)
        self.approvals = decisions.standing_approvals(each.record for each in submissions)

        facts = {**plan.facts, **artifact_facts(self.artifacts.values())}
        for record in self.live:
            projected, stale = project(record)
            for path in stale:
                facts.pop(path, None)
            facts.update(projected)
        reviews, general = (decisions.standing_reviews(each) for each in ((each.record for each in live), self.live))
        facts.update(decisions.review_facts(reviews, general, self.artifacts))
        approvals = decisions.standing_approvals(self.live)
        facts.update(decisions.approval_facts(approvals))
        self.observed: Facts = {**facts, **evidence.facts}
        """The facts before the engine binds its own, which is what `evidence.missing` is counted against."""
        self.facts: Facts = {
            **self.observed,
            **_sequence_facts([each for each in heard if each.reach != "subject"], evidence.vetted),
            "approvals.granted": sum(facts[f"approval.{name}.granted"] is True for name in approvals),
            "evidence.lapsed": len(heard) - len(live),
        }


def _sequence_facts(submissions: list[Submission], vetted: bool) -> Facts:
    facts: dict[str, FactValue] = {}
    counts: dict[str, int] = {}
    for position, (record, reach, _) in enumerate(submissions, start=1):
        is_test = isinstance(record, TestResult)
        facts[f"evidence.last_seq.{record.kind}"] = position
        if reach == "all":
            facts[f"evidence.count.{record.kind}"] = counts[record.kind] = counts.get(record.kind, 0) + 1
        elif is_test and outcome(record) is not None:
            facts["test.exists"] = True
        if not (is_test and vetted and reach == "all"):
            facts.setdefault(f"evidence.first_seq.{record.kind}", position)
            if is_test:
                facts.setdefault("test.first_result", result(record))
    return facts
