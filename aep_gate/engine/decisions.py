"""Reviews and approvals: each decider's latest decision counts, and a standing objection beats any approval."""

from collections.abc import Iterable, Mapping, Sequence

from aep_gate.documents.artifacts import Artifact
from aep_gate.documents.identifiers import unpinned
from aep_gate.documents.model import Facts, FactValue
from aep_gate.documents.records import Approval, Record, Review
from aep_gate.documents.vocabulary import lineage


def by_person(record: Record) -> bool:
    """An agent's record cannot speak for a person, whoever it names."""
    if record.producer.is_agent:
        return False
    if isinstance(record, Review):
        return record.reviewer.reviewer in ("human", "team")
    return isinstance(record, Approval) and record.approver.producer == "human"


def decider(record: Review | Approval) -> str:
    """Who decided. An agent's record is the agent's own decision, so it cannot replace a person's earlier decision."""
    if record.producer.is_agent:
        return f"agent {record.producer.name}"
    if isinstance(record, Review):
        reviewer = record.reviewer
        return f"{reviewer.reviewer} {reviewer.id or reviewer.name or reviewer.tool}"
    return f"{record.approver.producer} {record.approver.name}"


def standing_reviews(records: Iterable[Record]) -> list[Review]:
    """Each decider's latest review of each subject, in the order that they were given."""
    latest: dict[tuple[str, str], Review] = {}
    for record in records:
        if isinstance(record, Review):
            key = (decider(record), unpinned(record.subject))
            # Removed first, so that the new review goes to the end and not to the old one's place.
            latest.pop(key, None)
            latest[key] = record
    return list(latest.values())


def standing_approvals(records: Iterable[Record]) -> dict[str, list[Approval]]:
    """For each approval's id, each decider's latest decision about each subject."""
    latest: dict[str, dict[tuple[str, str | None], Approval]] = {}
    for record in records:
        if isinstance(record, Approval):
            decisions = latest.setdefault(record.approval, {})
            decisions[decider(record), record.subject] = record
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
    pinned = review.subject.partition("@")[2]
    reviewed = review.reviewed_version or pinned or None
    if reviewed == artifact.version:
        return True
    only_one_has_a_version = reviewed is None or artifact.version is None
    return only_one_has_a_version and artifact.freshness != "bound_to_revision"


def is_granted(standing: Iterable[Approval]) -> bool:
    return all(approval.decision == "granted" for approval in standing)


def _deciding_review(reviews: Sequence[Review]) -> Review:
    """The review that speaks for several: the latest objection, or else the latest review."""
    objections = [review for review in reviews if disposition(review) != "approved"]
    return objections[-1] if objections else reviews[-1]


def overall_review_facts(reviews: Sequence[Review]) -> Facts:
    """From the reviews that speak for the work as a whole, and not only for their subject."""
    if not reviews:
        return {}
    dispositions = {disposition(review) for review in reviews}
    return {
        "review.result": _deciding_review(reviews).disposition,
        "review.approved": dispositions == {"approved"},
        "review.changes_requested": "changes_requested" in dispositions,
        "review.rejected": "rejected" in dispositions,
        "review.by_human": any(by_person(review) for review in reviews),
    }


def kind_review_facts(reviews: Sequence[Review], artifacts: Mapping[str, Artifact]) -> Facts:
    """For each kind of artifact that was reviewed."""
    by_kind: dict[str, list[Review]] = {}
    for review in reviews:
        for kind in subject_kinds(review, artifacts):
            by_kind.setdefault(kind, []).append(review)
    facts: dict[str, FactValue] = {}
    for kind, of_kind in by_kind.items():
        deciding = _deciding_review(of_kind)
        findings = [finding for review in of_kind for finding in review.findings]
        facts[f"review.{kind}.result"] = deciding.disposition
        facts[f"review.{kind}.approved"] = disposition(deciding) == "approved"
        facts[f"review.{kind}.blocking_findings"] = sum(finding.blocking for finding in findings)
        facts[f"review.{kind}.by_human"] = any(by_person(review) for review in of_kind)
    return facts


def approval_facts(approvals: Mapping[str, Sequence[Approval]]) -> Facts:
    facts: dict[str, FactValue] = {}
    for name, standing in approvals.items():
        granted = is_granted(standing)
        facts[f"approval.{name}.granted"] = granted
        facts[f"approval.{name}.decision"] = "granted" if granted else "denied"
        facts[f"approval.{name}.by_human"] = any(by_person(approval) for approval in standing)
    return facts
