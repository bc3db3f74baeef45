"""Each requirement as a row: whether it holds, what was seen, and where it comes from."""

from collections.abc import Iterator
from dataclasses import replace

from aep_gate.documents.model import Facts
from aep_gate.documents.predicates import Predicate
from aep_gate.documents.principle import VerificationRequirement
from aep_gate.documents.requirements import Advisory, Conditional, EvidenceRequirement, Requirements
from aep_gate.engine import answers
from aep_gate.engine.answers import Answer
from aep_gate.engine.ledger import Ledger
from aep_gate.engine.logic import describe, has_alternatives, truth_of, unmet_leaves
from aep_gate.verdict import Origin, Row, Topic, Truth


def set_rows(requirements: Requirements, origin: Origin, ledger: Ledger, facts: Facts) -> Iterator[Row]:
    for predicate in requirements.predicates:
        yield predicate_row(predicate, origin, ledger, facts)
    for evidence in requirements.evidence:
        yield evidence_row(evidence, origin, ledger)
    for artifact in requirements.artifacts:
        yield _answered(str(artifact), artifact.topic, answers.artifact(artifact, ledger), origin, ledger)
    for review in requirements.reviews:
        yield _answered(str(review), review.topic, answers.review(review, ledger), origin, ledger)
    for approval in requirements.approvals:
        yield _answered(str(approval), approval.topic, answers.approval(approval, ledger), origin, ledger)
    for conditional in requirements.conditional:
        yield from _conditional_rows(conditional, origin, ledger, facts)
    for advisory in requirements.advisory:
        yield from _advisory_rows(advisory, origin, ledger, facts)


def predicate_row(predicate: Predicate, origin: Origin, ledger: Ledger, facts: Facts) -> Row:
    scales = ledger.plan.protocol.scales
    unmet = list(unmet_leaves(predicate, facts, scales))
    leaves = [leaf for leaf, _ in unmet]
    return Row(
        requirement=str(predicate),
        truth=truth_of(predicate, facts, scales),
        origin=origin,
        detail=describe(leaves, facts),
        id=origin.principle,
        title=_title(origin, ledger),
        topics=tuple((Topic.fact(leaf.path), truth) for leaf, truth in unmet),
        unobserved=tuple(Topic.fact(leaf.path) for leaf in leaves if leaf.path not in facts),
        has_alternatives=has_alternatives(predicate, facts, scales),
    )


def evidence_row(needed: EvidenceRequirement, origin: Origin, ledger: Ledger) -> Row:
    answer = answers.evidence(needed, origin.principle, ledger)
    return _answered(str(needed), needed.topic, answer, origin, ledger)


def verification_row(needed: VerificationRequirement, origin: Origin, ledger: Ledger) -> Row:
    return _answered(str(needed), needed.topic, answers.verification(needed, ledger), origin, ledger)


def _answered(requirement: str, topic: Topic, answer: Answer, origin: Origin, ledger: Ledger) -> Row:
    """The row of a requirement that has one topic."""
    return Row(
        requirement=requirement,
        truth=answer.truth,
        origin=origin,
        detail=answer.detail,
        id=origin.principle,
        title=_title(origin, ledger),
        topics=() if answer.truth is Truth.TRUE else ((topic, answer.truth),),
    )


def _title(origin: Origin, ledger: Ledger) -> str:
    return ledger.plan.titles.get(origin.principle, "")


def _conditional_rows(conditional: Conditional, origin: Origin, ledger: Ledger, facts: Facts) -> Iterator[Row]:
    """One row that holds once the condition is decided either way. If it is true, the rows under it follow."""
    when = predicate_row(conditional.when, origin, ledger, facts)
    if when.truth is Truth.UNKNOWN:
        yield replace(when, requirement=str(conditional), condition=Truth.UNKNOWN)
        return
    yield Row(
        requirement=str(conditional),
        truth=Truth.TRUE,
        origin=origin,
        detail="does not apply" if when.truth is Truth.FALSE else "",
        id=when.id,
        title=when.title,
        condition=when.truth,
    )
    if when.truth is Truth.TRUE:
        yield from set_rows(conditional.require, origin, ledger, facts)


def _advisory_rows(advisory: Advisory, origin: Origin, ledger: Ledger, facts: Facts) -> Iterator[Row]:
    terms = f"advisory, owned by {advisory.owner} until: {advisory.exit_criterion}"
    for row in set_rows(advisory.require, origin, ledger, facts):
        detail = f"{row.detail}; {terms}" if row.detail else terms
        yield replace(row, advisory=True, detail=detail)
