"""The only way into the engine for a branch. It orders the records so that the engine's ordering facts are true."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from aep_gate.documents.artifacts import Artifact
from aep_gate.documents.model import Facts
from aep_gate.documents.records import (
    Approval,
    DiffRecord,
    Producer,
    Record,
    Review,
    Reviewer,
    TestResult,
    Verification,
)
from aep_gate.documents.task import Task
from aep_gate.engine.ledger import Evidence, Submission, is_about
from aep_gate.trust.admitted import Admitted, Grant
from aep_gate.trust.fold import Pool, fold, make, pool_of, verifier
from aep_gate.trust.observation import Observation, as_observed, is_bad_news
from aep_gate.verdict import Diff, Truth

PROVENANCE_PRINCIPLE = "provenance-tracking"
"""The gate writes the `verification` record that this one principle asks for."""
_THIS_CHANGE = "change:this"


class Derived(NamedTuple):
    """What the gate worked out for itself, from git and from its proofs."""

    diff: Diff | None = None
    first_result: Truth = Truth.UNKNOWN
    """Whether the tests failed before the change."""
    records: Sequence[Record] = ()
    facts: Facts = {}
    artifacts: Sequence[Artifact] = ()
    artifact_approvers: Mapping[str, Sequence[str]] = {}


def engine_input(
    admitted: Admitted,
    observations: Sequence[Observation],
    derived: Derived,
    task: Task,
    now: datetime,
    *,
    of_the_world: Sequence[Record] = (),
) -> Evidence:
    """`of_the_world` are records such as a deployment's health. Each replaces the one before it."""
    submissions = list(_from_git_and_replay(derived, now))
    observed = [*derived.records, *(record for each in observations for record in each.records), *admitted.attested]
    submissions += map(Submission, fold(_standing(observed, task), _spoiled(observations)))
    submissions += map(Submission, _from_people(admitted, now))
    for artifact in derived.artifacts:
        for name in derived.artifact_approvers.get(artifact.id, ()):
            submissions.append(Submission(_review(name, artifact.id, "approved", now, artifact.version), "subject"))
    submissions += map(Submission, _standing(of_the_world, task))
    approvals = {} if admitted.unread else {"review.approvals": len(admitted.approver_names)}
    return Evidence(submissions, derived.artifacts, now, {**derived.facts, **approvals}, vetted=True)


def _standing(records: Iterable[Record], task: Task) -> list[Record]:
    """What the gate observed is about the task that it judges, unless the record says otherwise."""
    observed = [as_observed(record) for record in records if not record.about or is_about(record, task)]
    return [record for record in observed if record]


def _from_git_and_replay(derived: Derived, now: datetime) -> Iterator[Submission]:
    if derived.first_result is not Truth.UNKNOWN:
        failed = 1 if derived.first_result is Truth.TRUE else 0
        runner = verifier("test-runner")
        yield Submission(
            make(TestResult, "test_result", runner, now, suite="unit", passed=1 - failed, failed=failed), "order"
        )
    if derived.diff:
        git = verifier("git")
        yield Submission(make(DiffRecord, "diff", git, now, **derived.diff._asdict()))
        provenance = make(Verification, "verification", git, now, claim="provenance", verifier="git", status="passed")
        yield Submission(provenance, serves=PROVENANCE_PRINCIPLE)


def _spoiled(observations: Iterable[Observation]) -> set[Pool]:
    """The pools with a part that went unobserved, or that failed in a way that its records do not show."""
    pools: set[Pool] = set()
    for each in observations:
        failed_unrecorded = each.truth is Truth.FALSE and not any(map(is_bad_news, each.records))
        if each.result.doubt or failed_unrecorded:
            pools.update((each.pool, *map(pool_of, each.records)))
    return pools


def _from_people(admitted: Admitted, now: datetime) -> Iterator[Record]:
    for name in admitted.approver_names:
        yield _review(name, _THIS_CHANGE, "approved", now)
    for name in admitted.objectors:
        yield _review(name, _THIS_CHANGE, "changes_requested", now)
    of_the_change = [Grant("change", name) for name in admitted.approver_names]
    for approval, name in dict.fromkeys((*of_the_change, *admitted.grants)):
        person = _human(name)
        yield make(Approval, "approval", person, now, approval=approval, approver=person, decision="granted")


def _human(name: str) -> Producer:
    return Producer.model_construct(producer="human", id=name)


def _review(name: str, subject: str, disposition: str, now: datetime, version: str | None = None) -> Review:
    reviewer = Reviewer.model_construct(reviewer="human", id=name)
    fields = {"subject": subject, "reviewer": reviewer, "disposition": disposition, "reviewed_version": version}
    return make(Review, "review", _human(name), now, **fields)
