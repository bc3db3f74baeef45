"""What is known about a task at one moment: its records indexed once, its artifacts, and their facts."""

from collections.abc import Iterable, Mapping, Sequence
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
    """A record, and how much the caller lets it decide."""

    record: Record
    reach: Literal["all", "order", "subject"] = "all"
    """With `order`, it gives only the sequence facts, `test.exists` and `test.first_result`.
    With `subject`, it is a review that speaks for one artifact and not for the work as a whole."""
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
    """Whether the caller gathered the records for this task itself. They then need no `about`. Their order is not
    the order in which the work was done, so only a record with the reach `order` can be the first test result."""


def is_about(record: Record, task: Task) -> bool:
    """A task with a subject takes only records about it. Any other takes all that are not about another task."""
    about = unpinned(record.about or "")
    if task.subject:
        return about == task.subject
    return not about.startswith("task:") or about == f"task:{task.id}"


def verifiers_of(record: Record) -> set[str]:
    """The verifiers that have spoken through a record."""
    found = set()
    if record.producer.producer in ("verifier", "tool"):
        found.add(record.producer.name)
    if decisions.by_person(record):
        found.add(HUMAN_VERIFIERS[record.kind])
    return found


def has_lapsed(record: Record, horizon: int | None, now: datetime) -> bool:
    return horizon is not None and now - record.observed_at.time > timedelta(days=horizon)


class Ledger:
    def __init__(self, plan: Plan, evidence: Evidence) -> None:
        self.plan = plan
        self.now = evidence.now
        self.artifacts = {artifact.id: artifact for artifact in evidence.artifacts}
        self.artifacts_by_kind = _artifacts_by_kind(self.artifacts.values())

        submissions = [each for each in evidence.submissions if evidence.vetted or is_about(each.record, plan.task)]
        self.by_kind = _submissions_by_kind(submissions)
        """What may meet an evidence requirement."""
        # These include lapsed decisions: a horizon takes away facts, but a review or approval requirement has none.
        self.reviews = decisions.standing_reviews(each.record for each in submissions)
        self.approvals = decisions.standing_approvals(each.record for each in submissions)

        believed = _believed(submissions, plan)
        unlapsed = _unlapsed(believed, plan, self.now)
        self.live = [each.record for each in unlapsed if each.reach == "all"]
        """The records that yield facts."""
        live_approvals = decisions.standing_approvals(self.live)

        facts = {**plan.facts, **artifact_facts(self.artifacts.values())}
        for record in self.live:
            project(record, facts)
        facts.update(_review_facts(unlapsed, self.live, self.artifacts))
        facts.update(decisions.approval_facts(live_approvals))
        facts.update(evidence.facts)
        self.observed: Facts = facts
        """The facts before the engine adds its own. `evidence.missing` is counted against these."""
        self.facts: Facts = {
            **self.observed,
            **_sequence_facts(believed, vetted=evidence.vetted),
            "approvals.granted": sum(decisions.is_granted(standing) for standing in live_approvals.values()),
            "evidence.lapsed": len(believed) - len(unlapsed),
        }


def _artifacts_by_kind(artifacts: Iterable[Artifact]) -> dict[str, list[Artifact]]:
    """An `api-design` is listed under `design` too."""
    by_kind: dict[str, list[Artifact]] = {}
    for artifact in artifacts:
        for kind in lineage(artifact.kind):
            by_kind.setdefault(kind, []).append(artifact)
    return by_kind


def _submissions_by_kind(submissions: Iterable[Submission]) -> dict[str, list[Submission]]:
    by_kind: dict[str, list[Submission]] = {}
    for each in submissions:
        if each.reach == "all":
            by_kind.setdefault(each.record.kind, []).append(each)
    return by_kind


def _believed(submissions: Iterable[Submission], plan: Plan) -> list[Submission]:
    """Those that may yield facts. Where the plan demands independent evidence of a kind, an agent's does not."""
    independent_kinds = {needed.kind for needed in plan.binding_evidence if needed.independent}
    believed = []
    for each in submissions:
        is_own_word = each.record.kind in independent_kinds and each.record.producer.is_agent
        if not is_own_word and not each.serves:
            believed.append(each)
    return believed


def _unlapsed(submissions: Iterable[Submission], plan: Plan, now: datetime) -> list[Submission]:
    """Those within the strictest horizon that the plan gives their kind."""
    horizons: dict[str, int] = {}
    for needed in plan.binding_evidence:
        if needed.horizon:
            horizons[needed.kind] = min(needed.horizon, horizons.get(needed.kind, needed.horizon))
    return [each for each in submissions if not has_lapsed(each.record, horizons.get(each.record.kind), now)]


def _review_facts(unlapsed: Iterable[Submission], live: Iterable[Record], artifacts: Mapping[str, Artifact]) -> Facts:
    every_review = decisions.standing_reviews(each.record for each in unlapsed)
    of_the_whole_work = decisions.standing_reviews(live)
    return {**decisions.overall_review_facts(of_the_whole_work), **decisions.kind_review_facts(every_review, artifacts)}


def _sequence_facts(submissions: Iterable[Submission], *, vetted: bool) -> Facts:
    """How many records there are of each kind, and where the first and the last of them stand, counting from 1."""
    facts: dict[str, FactValue] = {}
    counts: dict[str, int] = {}
    first: dict[str, int] = {}
    last: dict[str, int] = {}
    in_sequence = [each for each in submissions if each.reach != "subject"]
    for position, (record, reach, _) in enumerate(in_sequence, start=1):
        kind = record.kind
        is_test = isinstance(record, TestResult)
        last[kind] = position
        if reach == "all":
            counts[kind] = counts.get(kind, 0) + 1
        elif is_test and outcome(record) is not None:
            facts["test.exists"] = True
        # The gate's own run of the tests on the change says nothing about which came first.
        may_be_first = not (is_test and vetted and reach == "all")
        if may_be_first and kind not in first:
            first[kind] = position
            if is_test:
                facts["test.first_result"] = result(record)
    for name, by_kind in (("count", counts), ("first_seq", first), ("last_seq", last)):
        for kind, number in by_kind.items():
            facts[f"evidence.{name}.{kind}"] = number
    return facts
