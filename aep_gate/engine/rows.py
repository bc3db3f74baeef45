"""Each requirement as a row: whether it holds, and what was seen."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from aep_gate.documents import records as kinds
from aep_gate.documents.artifacts import Artifact
from aep_gate.documents.identifiers import unpinned
from aep_gate.documents.model import Facts
from aep_gate.documents.predicates import Predicate
from aep_gate.documents.principle import VerificationRequirement
from aep_gate.documents.records import Record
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
from aep_gate.engine.logic import describe, truth_of, unmet_leaves
from aep_gate.engine.projection import outcome
from aep_gate.verdict import Row, Truth

Answer = tuple[Truth, str]
_HOLDS: Answer = (Truth.TRUE, "")
_NAMES_SHOWN = 5
SWITCHED_OFF = "does not apply"


def set_rows(requirements: Requirements, source: str, ledger: Ledger, facts: Facts) -> Iterator[Row]:
    for predicate in requirements.predicates:
        yield predicate_row(predicate, source, ledger, facts)
    for evidence in requirements.evidence:
        yield evidence_row(evidence, source, ledger)
    for artifact in requirements.artifacts:
        yield _row(artifact, source, f"artifact:{artifact.kind}", _artifact(artifact, ledger))
    for review in requirements.reviews:
        yield _row(review, source, f"review:{review.subject or review.subject_kind}", _review(review, ledger))
    for approval in requirements.approvals:
        yield _row(approval, source, f"approval:{approval.approval}", _approval(approval, ledger))
    for conditional in requirements.conditional:
        condition = predicate_row(conditional.when, source, ledger, facts)
        text = f"if {conditional.when} then …"
        if condition.truth is Truth.UNKNOWN:
            yield replace(condition, requirement=text)
        else:
            yield _row(text, source, "", (Truth.TRUE, "" if condition.truth is Truth.TRUE else SWITCHED_OFF))
        if condition.truth is Truth.TRUE:
            yield from set_rows(conditional.require, source, ledger, facts)
    for advice in requirements.advisory:
        terms = f"advisory, owned by {advice.owner} until: {advice.exit_criterion}"
        for row in set_rows(advice.require, source, ledger, facts):
            yield replace(row, advisory=True, detail="; ".join(filter(None, (row.detail, terms))))


def _principle(source: str) -> str:
    return source.removeprefix("principle ") if source.startswith("principle ") else ""


def _row(requirement: object, source: str, topic: str, answer: Answer) -> Row:
    truth, detail = answer
    topics = () if truth is Truth.TRUE else ((topic, truth),)
    return Row(str(requirement), truth, source, detail, id=_principle(source), topics=topics)


def predicate_row(predicate: Predicate, source: str, ledger: Ledger, facts: Facts) -> Row:
    scales = ledger.plan.protocol.scales
    unmet = list(unmet_leaves(predicate, facts, scales))
    detail = describe([leaf for leaf, _ in unmet], facts)
    topics = tuple((leaf.path, truth) for leaf, truth in unmet)
    return Row(str(predicate), truth_of(predicate, facts, scales), source, detail, id=_principle(source), topics=topics)


def evidence_row(needed: EvidenceRequirement, source: str, ledger: Ledger) -> Row:
    return _row(needed, source, f"evidence:{needed.kind}", _evidence(needed, _principle(source), ledger))


def _satisfies(record: Record) -> bool:
    """An empty run, and a verification or property test that did not pass, are not the evidence asked for."""
    if isinstance(record, kinds.TestResult):
        return outcome(record) is not None
    return not isinstance(record, kinds.Verification | kinds.PropertyTestResult) or record.status == "passed"


def _matches(needed: EvidenceRequirement, record: Record) -> bool:
    return (
        not (needed.independent and record.producer.producer == "agent")
        and (not needed.verifier or needed.verifier in verifiers_of(record))
        and (not needed.subject or unpinned(needed.subject) in _subjects(record))
        and _satisfies(record)
    )


def _subjects(record: Record) -> set[str]:
    named = (record.about, record.subject, getattr(record, "artifact", None))
    return {unpinned(subject) for subject in named if subject}


def _evidence(needed: EvidenceRequirement, principle: str, ledger: Ledger) -> Answer:
    offered = [each.record for each in ledger.by_kind.get(needed.kind, ()) if each.serves in (None, principle)]
    specifications = ledger.artifacts_by_kind.get("executable-system-specification", ())
    digests = {artifact.model_digest for artifact in specifications if artifact.model_digest}
    distinct: set[str] = set()
    lapsed: list[Record] = []
    outdated = ""
    for record in offered:
        if len(distinct) >= needed.at_least:
            break
        if not _matches(needed, record):
            continue
        if isinstance(record, kinds.EssConformance) and digests and record.spec_digest not in digests:
            outdated = f"the run was against specification {record.spec_digest[:16]}, which is not the current one"
        elif has_lapsed(record, needed.horizon, ledger.now):
            lapsed.append(record)
        else:
            distinct.add(repr(record))
    if len(distinct) >= needed.at_least:
        return _HOLDS
    if outdated:
        return Truth.FALSE, outdated
    if lapsed and needed.horizon:
        last = max(record.observed_at.time for record in lapsed).date()
        end = last + timedelta(days=needed.horizon)
        return (
            Truth.UNKNOWN,
            f"the last observation was on {last}, the horizon is {needed.horizon}d, and it lapsed on {end}",
        )
    seen = f"{len(distinct)} of {needed.at_least} found among {len(offered)} {needed.kind} records"
    return Truth.UNKNOWN, seen if offered else f"no {needed.kind} record"


def count_missing(requirements: Requirements, source: str, ledger: Ledger) -> int:
    """Unmet evidence requirements, with those under a condition that is not false."""
    missing = sum(evidence_row(needed, source, ledger).blocks for needed in requirements.evidence)
    for conditional in requirements.conditional:
        if truth_of(conditional.when, ledger.observed, ledger.plan.protocol.scales) is not Truth.FALSE:
            missing += count_missing(conditional.require, source, ledger)
    return missing


def has_status(artifact: Artifact, status: str | None) -> bool:
    return status in (None, artifact.status) or (status == "approved" and artifact.status in APPROVED_STATUSES)


def _relates(artifact: Artifact, relation: RelationRequirement, ledger: Ledger) -> bool:
    for kind, target in artifact.edges():
        other = ledger.artifacts.get(target)
        own_task = ("task",) if target == f"task:{ledger.plan.task.id}" else ()
        if (
            kind == relation.kind
            and (not relation.target or target in ledger.plan.task.work)
            and (not relation.target_kind or relation.target_kind in (lineage(other.kind) if other else own_task))
        ):
            return True
    return False


def _artifact(needed: ArtifactRequirement, ledger: Ledger) -> Answer:
    declared = ledger.artifacts_by_kind.get(needed.kind, [])
    matching = sum(
        has_status(artifact, needed.status)
        and not (needed.fresh and artifact.status in RETIRED_STATUSES)
        and (not needed.relation or _relates(artifact, needed.relation, ledger))
        for artifact in declared
    )
    if matching >= needed.at_least:
        return _HOLDS
    names = [f"{artifact.id} ({artifact.status})" for artifact in declared[:_NAMES_SHOWN]]
    names += [f"{len(declared) - _NAMES_SHOWN} more"] if len(declared) > _NAMES_SHOWN else []
    detail = f"declared: {', '.join(names)}" if declared else f"no {needed.kind} is declared"
    if needed.relation and needed.relation.target:
        return Truth.UNKNOWN, f"{detail}; this task is about {', '.join(sorted(ledger.plan.task.work))}"
    retired = declared and all(artifact.status in RETIRED_STATUSES for artifact in declared)
    return Truth.FALSE if retired else Truth.UNKNOWN, detail


def _review(needed: ReviewRequirement, ledger: Ledger) -> Answer:
    on_subject = [
        review
        for review in ledger.reviews
        if (not needed.subject or unpinned(needed.subject) == unpinned(review.subject))
        and (not needed.subject_kind or needed.subject_kind in decisions.subject_kinds(review, ledger.artifacts))
    ]
    for review in on_subject if needed.result == "approved" else ():
        if (said := decisions.disposition(review)) != "approved":
            return Truth.FALSE, f"the review of {review.subject} by {decisions.decider(review)} is {said}"
    answer: Answer = (Truth.UNKNOWN, "no such review" + (" by a person" if on_subject else ""))
    for review in on_subject:
        if needed.human and not decisions.by_person(review):
            continue
        if (said := decisions.disposition(review)) != needed.result:
            answer = (Truth.FALSE, f"the review of {review.subject} is {said}")
        elif needed.fresh and not decisions.covers_current_version(
            review, ledger.artifacts.get(unpinned(review.subject))
        ):
            answer = (Truth.FALSE, f"the {said} review of {review.subject} was given against a different version")
        else:
            return _HOLDS
    return answer


def _approval(needed: ApprovalRequirement, ledger: Ledger) -> Answer:
    standing = ledger.approvals.get(needed.approval, [])
    if denial := next((decision for decision in standing if decision.decision == "denied"), None):
        return Truth.FALSE, f"denied by {decisions.decider(denial)}"
    if any(not needed.human or decisions.by_person(decision) for decision in standing):
        return _HOLDS
    return Truth.UNKNOWN, "no person has granted it" if standing else "nobody has granted it"


def verification_row(needed: VerificationRequirement, source: str, ledger: Ledger) -> Row:
    def speaks(record: Record) -> bool:
        claim = getattr(record, "claim", None) or getattr(record, "property", None)
        reviewed = decisions.subject_kinds(record, ledger.artifacts) if isinstance(record, kinds.Review) else None
        return (
            needed.verifier in verifiers_of(record)
            and needed.claim in (None, claim)
            and (not needed.subject or unpinned(needed.subject) in _subjects(record))
            and (reviewed is None or needed.subject_kind in (None, *reviewed))
        )

    records = (*ledger.live, *(ledger.reviews if needed.subject_kind or needed.subject else ()))
    about = needed.claim or needed.subject or needed.subject_kind
    silent = f"nothing from {needed.verifier}" + (f" about {about}" if about else "")
    answer = _HOLDS if any(map(speaks, records)) else (Truth.UNKNOWN, silent)
    return _row(f"{needed.verifier} must run", source, f"verifier:{needed.verifier}", answer)
