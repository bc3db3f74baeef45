"""Reviews and approvals: each decider's latest word counts, and a standing objection beats any approval."""

from collections.abc import Iterable, Mapping, Sequence

from aep_gate.documents.artifacts import Artifact
from aep_gate.documents.identifiers import unpinned
from aep_gate.documents.model import Facts, FactValue
from aep_gate.documents.records import Approval, Record, Review
from aep_gate.documents.vocabulary import lineage
from aep_gate.engine.projection import under


def by_person(record: Record) -> bool:
    """An agent's record cannot speak for a person, whoever it names."""
    if record.producer.producer == "agent":
        return False
    if isinstance(record, Review):
        return record.reviewer.reviewer in ("human", "team")
    return isinstance(record, Approval) and record.approver.producer == "human"


def decider(record: Review | Approval) -> str:
    if record.producer.producer == "agent":
        return f"agent {record.producer.name}"
    if isinstance(record, Review):
        reviewer = record.reviewer
        return f"{reviewer.reviewer} {reviewer.id or reviewer.name or reviewer.tool}"
    return f"{record.approver.producer} {record.approver.name}"


def standing_reviews(records: Iterable[Record]) -> list[Review]:
    latest: dict[tuple[str, str], Review] = {}
    for record in records:
        if isinstance(record, Review):
            key = (decider(record), unpinned(record.subject))
            latest.pop(key, None)
            latest[key] = record
    return list(latest.values())


def standing_approvals(records: Iterable[Record]) -> dict[str, list[Approval]]:
    latest: dict[str, dict[tuple[str, str | None], Approval]] = {}
    for record in records:
        if isinstance(record, Approval):
            latest.setdefault(record.approval, {})[decider(record), record.subject] = record
    return {name: list(decisions.values()) for name, decisions in latest.items()}


def disposition(review: Review) -> str:
    """A blocking finding turns an approval into a request for changes."""
    blocked = review.disposition == "approved" and any(finding.blocking for finding in review.findings)
    return "changes_requested" if blocked else review.disposition


def subject_kinds(review: Review, artifacts: Mapping[str, Artifact]) -> tuple[str, ...]:
    artifact = artifacts.get(unpinned(review.subject))
    kind = artifact.kind if artifact else review.subject_kind
    return lineage(kind) if kind else ()


def covers_current_version(review: Review, artifact: Artifact | None) -> bool:
    if artifact is None or artifact.freshness == "always_valid":
        return True
    reviewed = review.reviewed_version or review.subject.partition("@")[2] or None
    if reviewed is None or artifact.version is None:
        return reviewed == artifact.version or artifact.freshness != "bound_to_revision"
    return reviewed == artifact.version


def _sum_up(reviews: Sequence[Review]) -> Review:
    """The review that speaks for several: the latest objection, else the latest review."""
    return next((review for review in reversed(reviews) if disposition(review) != "approved"), reviews[-1])


def review_facts(reviews: Sequence[Review], general: Sequence[Review], artifacts: Mapping[str, Artifact]) -> Facts:
    """`general` are the reviews that speak for the work as a whole, and not only for their subject."""
    facts: dict[str, FactValue] = {}
    if general:
        word, said = _sum_up(general), {disposition(review) for review in general}
        facts |= under("review", result=word.disposition, approved=said == {"approved"})
        facts |= under("review", changes_requested="changes_requested" in said, rejected="rejected" in said)
        facts["review.by_human"] = any(map(by_person, general))
    by_kind: dict[str, list[Review]] = {}
    for review in reviews:
        for kind in subject_kinds(review, artifacts):
            by_kind.setdefault(kind, []).append(review)
    for kind, group in by_kind.items():
        word = _sum_up(group)
        blocking = sum(finding.blocking for review in group for finding in review.findings)
        facts |= under(f"review.{kind}", result=word.disposition, approved=disposition(word) == "approved")
        facts |= under(f"review.{kind}", blocking_findings=blocking, by_human=any(map(by_person, group)))
    return facts


def approval_facts(approvals: Mapping[str, Sequence[Approval]]) -> Facts:
    facts: dict[str, FactValue] = {}
    for name, decisions in approvals.items():
        holds = all(decision.decision == "granted" for decision in decisions)
        word = "granted" if holds else "denied"
        facts |= under(f"approval.{name}", granted=holds, decision=word, by_human=any(map(by_person, decisions)))
    return facts
