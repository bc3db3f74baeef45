"""Whether the ledger meets a requirement for evidence, an artifact, a review, an approval or a verifier."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from aep_gate.documents import records as kinds
from aep_gate.documents.artifacts import Artifact
from aep_gate.documents.identifiers import unpinned
from aep_gate.documents.principle import VerificationRequirement
from aep_gate.documents.records import Record, Review
from aep_gate.documents.requirements import (
    ApprovalRequirement,
    ArtifactRequirement,
    EvidenceRequirement,
    RelationRequirement,
    Requirements,
    ReviewRequirement,
)
from aep_gate.documents.vocabulary import APPROVED_STATUSES, RETIRED_STATUSES, lineage
from aep_gate.engine import decisions
from aep_gate.engine.ledger import Ledger, has_lapsed, verifiers_of
from aep_gate.engine.logic import truth_of
from aep_gate.engine.projection import outcome
from aep_gate.verdict import Truth

_ARTIFACTS_SHOWN = 5


class Answer(NamedTuple):
    truth: Truth
    detail: str = ""
    """Why the requirement is not met."""


_HOLDS = Answer(Truth.TRUE)


def evidence(needed: EvidenceRequirement, principle: str, ledger: Ledger) -> Answer:
    """`principle` is the one that asks, if any: some records serve a single principle."""
    submissions = ledger.by_kind.get(needed.kind, ())
    offered = [each.record for each in submissions if each.serves in (None, principle)]
    specifications = ledger.artifacts_by_kind.get("executable-system-specification", ())
    current_digests = {each.model_digest for each in specifications if each.model_digest}
    distinct: set[str] = set()
    lapsed: list[Record] = []
    outdated_digest = ""
    for record in offered:
        if len(distinct) >= needed.at_least:
            break
        if not _fits(needed, record):
            continue
        if isinstance(record, kinds.EssConformance) and current_digests and record.spec_digest not in current_digests:
            outdated_digest = record.spec_digest
        elif has_lapsed(record, needed.horizon, ledger.now):
            lapsed.append(record)
        else:
            # Identical records count once.
            distinct.add(repr(record))

    if len(distinct) >= needed.at_least:
        return _HOLDS
    if outdated_digest:
        detail = f"the run was against specification {outdated_digest[:16]}, which is not the current one"
        return Answer(Truth.FALSE, detail)
    if lapsed and needed.horizon:
        return Answer(Truth.UNKNOWN, _how_it_lapsed(lapsed, needed.horizon))
    if not offered:
        return Answer(Truth.UNKNOWN, f"no {needed.kind} record")
    detail = f"{len(distinct)} of {needed.at_least} found among {len(offered)} {needed.kind} records"
    return Answer(Truth.UNKNOWN, detail)


def count_missing(requirements: Requirements, principle: str, ledger: Ledger) -> int:
    """How many evidence requirements are unmet, including those under a condition that is not false."""
    missing = 0
    for needed in requirements.evidence:
        if evidence(needed, principle, ledger).truth is not Truth.TRUE:
            missing += 1
    for conditional in requirements.conditional:
        if truth_of(conditional.when, ledger.observed, ledger.plan.protocol.scales) is not Truth.FALSE:
            missing += count_missing(conditional.require, principle, ledger)
    return missing


def _fits(needed: EvidenceRequirement, record: Record) -> bool:
    if needed.independent and record.producer.is_agent:
        return False
    if needed.verifier and needed.verifier not in verifiers_of(record):
        return False
    if needed.subject and not _names(record, needed.subject):
        return False
    # An empty run, and a verification or property test that did not pass, are not the evidence asked for.
    if isinstance(record, kinds.TestResult):
        return outcome(record) is not None
    if isinstance(record, kinds.Verification | kinds.PropertyTestResult):
        return record.status == "passed"
    return True


def _names(record: Record, subject: str) -> bool:
    """Whether a record names the subject, in whichever version."""
    named = (record.about, record.subject, getattr(record, "artifact", None))
    return any(unpinned(each) == unpinned(subject) for each in named if each)


def _how_it_lapsed(lapsed: Sequence[Record], horizon: int) -> str:
    last = max(record.observed_at.time for record in lapsed).date()
    end = last + timedelta(days=horizon)
    return f"the last observation was on {last}, the horizon is {horizon}d, and it lapsed on {end}"


def artifact(needed: ArtifactRequirement, ledger: Ledger) -> Answer:
    declared = ledger.artifacts_by_kind.get(needed.kind, [])
    matching = [each for each in declared if _qualifies(each, needed, ledger)]
    if len(matching) >= needed.at_least:
        return _HOLDS
    detail = f"declared: {_listed(declared)}" if declared else f"no {needed.kind} is declared"
    if needed.relation and needed.relation.target:
        # Those that exist may belong to other tasks, so even if all are retired, nothing is wrong yet.
        work = ", ".join(sorted(ledger.plan.task.work))
        return Answer(Truth.UNKNOWN, f"{detail}; this task is about {work}")
    if declared and all(each.status in RETIRED_STATUSES for each in declared):
        return Answer(Truth.FALSE, detail)
    return Answer(Truth.UNKNOWN, detail)


def _qualifies(candidate: Artifact, needed: ArtifactRequirement, ledger: Ledger) -> bool:
    if needed.status and not _has_status(candidate, needed.status):
        return False
    if needed.fresh and candidate.status in RETIRED_STATUSES:
        return False
    return needed.relation is None or _has_relation(candidate, needed.relation, ledger)


def _has_status(candidate: Artifact, status: str) -> bool:
    if status == "approved":
        return candidate.status in APPROVED_STATUSES
    return candidate.status == status


def _has_relation(candidate: Artifact, relation: RelationRequirement, ledger: Ledger) -> bool:
    for kind, target in candidate.edges():
        if kind != relation.kind:
            continue
        if relation.target and target not in ledger.plan.task.work:
            continue
        if not relation.target_kind or relation.target_kind in _kinds_of(target, ledger):
            return True
    return False


def _kinds_of(target: str, ledger: Ledger) -> tuple[str, ...]:
    """The kinds of what a relation points at. The task itself need not be declared as an artifact."""
    if target in ledger.artifacts:
        return lineage(ledger.artifacts[target].kind)
    if target == f"task:{ledger.plan.task.id}":
        return ("task",)
    return ()


def _listed(artifacts: Sequence[Artifact]) -> str:
    names = [f"{each.id} ({each.status})" for each in artifacts[:_ARTIFACTS_SHOWN]]
    if len(artifacts) > _ARTIFACTS_SHOWN:
        names.append(f"{len(artifacts) - _ARTIFACTS_SHOWN} more")
    return ", ".join(names)


def review(needed: ReviewRequirement, ledger: Ledger) -> Answer:
    reviews = [each for each in ledger.reviews if _reviews_the_subject(each, needed, ledger)]
    if not reviews:
        return Answer(Truth.UNKNOWN, "no such review")
    if needed.result == "approved":
        # Anyone's standing objection beats every approval.
        for each in reviews:
            said = decisions.disposition(each)
            if said != "approved":
                return Answer(Truth.FALSE, f"the review of {each.subject} by {decisions.decider(each)} is {said}")

    answer = Answer(Truth.UNKNOWN, "no such review by a person")
    for each in reviews:
        if needed.human and not decisions.by_person(each):
            continue
        said = decisions.disposition(each)
        reviewed = ledger.artifacts.get(unpinned(each.subject))
        if said != needed.result:
            answer = Answer(Truth.FALSE, f"the review of {each.subject} is {said}")
        elif needed.fresh and not decisions.covers_current_version(each, reviewed):
            answer = Answer(Truth.FALSE, f"the {said} review of {each.subject} was given against a different version")
        else:
            return _HOLDS
    return answer


def _reviews_the_subject(given: Review, needed: ReviewRequirement, ledger: Ledger) -> bool:
    if needed.subject and unpinned(needed.subject) != unpinned(given.subject):
        return False
    return not needed.subject_kind or needed.subject_kind in decisions.subject_kinds(given, ledger.artifacts)


def approval(needed: ApprovalRequirement, ledger: Ledger) -> Answer:
    standing = ledger.approvals.get(needed.approval, [])
    if not standing:
        return Answer(Truth.UNKNOWN, "nobody has granted it")
    for each in standing:
        if each.decision == "denied":
            return Answer(Truth.FALSE, f"denied by {decisions.decider(each)}")
    if needed.human and not any(map(decisions.by_person, standing)):
        return Answer(Truth.UNKNOWN, "no person has granted it")
    return _HOLDS


def verification(needed: VerificationRequirement, ledger: Ledger) -> Answer:
    records = list(ledger.live)
    if needed.subject_kind or needed.subject:
        # A review that speaks only for one artifact is not among the live records.
        records += ledger.reviews
    if any(_speaks(record, needed, ledger) for record in records):
        return _HOLDS
    detail = f"nothing from {needed.verifier}"
    if about := needed.claim or needed.subject or needed.subject_kind:
        detail += f" about {about}"
    return Answer(Truth.UNKNOWN, detail)


def _speaks(record: Record, needed: VerificationRequirement, ledger: Ledger) -> bool:
    """Whether the verifier speaks through this record, about what the requirement names."""
    if needed.verifier not in verifiers_of(record):
        return False
    claim = getattr(record, "claim", None) or getattr(record, "property", None)
    if needed.claim and needed.claim != claim:
        return False
    if needed.subject and not _names(record, needed.subject):
        return False
    if needed.subject_kind and isinstance(record, Review):
        return needed.subject_kind in decisions.subject_kinds(record, ledger.artifacts)
    return True
