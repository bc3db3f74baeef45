"""What the engine is given: the records in the order that makes its ordering facts true, and the artifacts."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime

from aep_gate.documents.artifacts import Artifact
from aep_gate.documents.catalogue import Settler
from aep_gate.documents.model import Facts
from aep_gate.documents.records import DiffRecord, Record, SpecificationRecord, TestResult, Verification
from aep_gate.documents.task import Task
from aep_gate.documents.topics import concerns_a_specification, meaning_of, reads_artifacts, settler_of
from aep_gate.documents.vocabulary import APPROVED_STATUSES, RETIRED_STATUSES, lineage
from aep_gate.engine.execution import Execution
from aep_gate.engine.ledger import Evidence, Submission, is_about
from aep_gate.engine.logic import truth_of
from aep_gate.engine.plan import Plan
from aep_gate.engine.projection import artifact_facts
from aep_gate.formats.results import Case
from aep_gate.gate.artifacts import Artifacts, file_of
from aep_gate.gate.gather import Observed
from aep_gate.gate.observations import spoiled
from aep_gate.gate.people import People
from aep_gate.gate.proposal import Proposal
from aep_gate.gate.supply import PROVENANCE_PRINCIPLE
from aep_gate.proofs.specification import Tracer
from aep_gate.trust.fold import fold, make, verifier
from aep_gate.verdict import Finding, Topic, TopicKind, Truth

NO_SPECIFICATION = "no specification specifies this task"
NOT_APPROVED = "its requirements are met, and the specification is not approved yet"


def evidence_for(
    proposal: Proposal,
    observed: Observed,
    people: People,
    artifacts: Artifacts,
    topics: Collection[Topic],
    now: datetime,
) -> Evidence:
    task = proposal.binding.task
    submissions: list[Submission] = []
    if observed.replay and observed.replay.red is not Truth.UNKNOWN:
        red = observed.replay.red is Truth.TRUE
        first = make(
            TestResult, "test_result", verifier("test-runner"), now, suite="unit", passed=int(not red), failed=int(red)
        )
        submissions.append(Submission(first, "order"))
    if proposal.files:
        submissions.append(
            Submission(make(DiffRecord, "diff", verifier("git"), now, **proposal.change.figures._asdict()))
        )
        origin = make(
            Verification, "verification", verifier("git"), now, claim="provenance", verifier="git", status="passed"
        )
        submissions.append(Submission(origin, serves=PROVENANCE_PRINCIPLE))
    records = [*(record for each in observed.seen for record in each.records), *people.attested]
    submissions += map(Submission, (*fold(for_task(records, task), spoiled(observed.seen)), *people.records(now)))
    graph: list[Artifact] = []
    if reads_artifacts(topics):
        graph = artifacts.graph(people, implicit=proposal.binding.is_implicit)
        submissions += artifacts.reviews(people, now)
    return Evidence(submissions, graph, now, {**_absent_kinds(graph, topics), **observed.facts}, vetted=True)


def for_task(records: Iterable[Record], task: Task) -> list[Record]:
    """What the gate observed is about the task that it judges, unless the record says otherwise."""
    return [record for record in records if not record.about or is_about(record, task)]


def _absent_kinds(graph: Sequence[Artifact], topics: Collection[Topic]) -> Facts:
    """The gate sees the whole store, so a kind that is not in it does not exist."""
    known = artifact_facts(graph)
    defaults = {topic.name: meaning_of(topic).when_absent for topic in topics if topic.kind is TopicKind.FACT}
    return {path: value for path, value in defaults.items() if value is not None and path not in known}


def asks_for_a_specification(plans: Iterable[Plan]) -> Plan | None:
    return next((plan for plan in plans if any(map(concerns_a_specification, plan.topics))), None)


def trace_specifications(
    proposal: Proposal, plan: Plan, evidence: Evidence, observed: Observed
) -> tuple[Evidence, str, list[Finding]]:
    """Adds the `specification` record. Also gives what there is to say about it, and the unmet requirements."""
    own = list(_specifications_of(plan, evidence))
    approved = [artifact for artifact in own if artifact.status in APPROVED_STATUSES]
    if not own:
        return evidence, NO_SPECIFICATION, []
    if not observed.seen:
        return evidence, "no check has run to trace it to", []
    facts = Execution.start(plan, evidence).facts
    scales = plan.protocol.scales

    def is_evidence(path: str) -> bool:
        return plan.protocol.observes(path) and settler_of(Topic.fact(path)) is not Settler.WORK_PLAN

    tracer = Tracer(observed.on_head.cases, is_evidence, lambda p: truth_of(p, facts, scales))
    total, unmet = 0, list[Finding]()
    for artifact in approved or own:
        path = file_of(artifact)
        text = proposal.landed.read(path) if path else None
        if path is None or text is None:
            # One that is kept elsewhere may be traced by a step's own record.
            return evidence, f"{artifact.id} is not a file of this repository, so the gate cannot trace it", []
        trace = tracer.trace(path, text)
        total += trace.total
        unmet += (
            trace.unmet if trace.total else [Finding("no list under a Requirements or Acceptance heading", path, 1)]
        )
    is_rewritten = any(file_of(artifact) in proposal.paths for artifact in approved or own)
    if why := _why_not_this_work(tracer.named, observed, is_rewritten):
        unmet.append(Finding(why, path or "", 1))
    if not approved and not unmet:
        return evidence, NOT_APPROVED, []
    record: Record = make(
        SpecificationRecord,
        "specification",
        verifier("artifact-validator"),
        evidence.now,
        satisfied=not unmet,
        artifact=(approved or own)[0].id,
        requirements_total=total,
        requirements_satisfied=max(0, total - len(unmet)),
        unsatisfied=tuple(map(str, unmet)),
    )
    # Bad news goes last, where it sets the facts.
    submissions = [*evidence.submissions]
    others = [index for index, each in enumerate(submissions) if each.record.kind == "specification"]
    submissions.insert(others[0] if others and not unmet else len(submissions), Submission(record))
    return evidence._replace(submissions=submissions), "", unmet


def _why_not_this_work(named: Sequence[Case], observed: Observed, is_rewritten: bool) -> str:
    """A specification that an earlier change already met says nothing about this one."""
    tests, turned = observed.tests.text, observed.replay.red_to_green if observed.replay else ()
    own = [(case, home) for case in named if (home := tests.home_of(case))]
    if not own:
        return "no requirement names a passing test in a file that this branch adds or changes"
    if is_rewritten or any(case.id in turned or case.bare_name not in tests.before[home] for case, home in own):
        return ""
    return "the specification is unchanged, and names no test that this branch adds or turns green"


def _specifications_of(plan: Plan, evidence: Evidence) -> Iterator[Artifact]:
    for artifact in evidence.artifacts:
        is_live = "specification" in lineage(artifact.kind) and artifact.status not in RETIRED_STATUSES
        if is_live and any(kind == "specifies" and target in plan.task.work for kind, target in artifact.edges()):
            yield artifact
