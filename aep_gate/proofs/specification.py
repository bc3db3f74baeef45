"""Whether the task's specification is met: each of its requirements names a test that passed, or a fact that holds."""

from collections.abc import Sequence

from aep_gate.documents.artifacts import Artifact, file_of
from aep_gate.documents.catalogue import Settler
from aep_gate.documents.records import SpecificationRecord
from aep_gate.documents.topics import concerns_a_specification, settler_of
from aep_gate.documents.vocabulary import APPROVED_STATUSES, RETIRED_STATUSES, lineage
from aep_gate.engine.execution import Execution
from aep_gate.engine.logic import truth_of
from aep_gate.formats.results import Case
from aep_gate.proofs.replay import OwnTests
from aep_gate.proofs.shown import Explanation, Remedy, Shown
from aep_gate.proofs.subject import Subject
from aep_gate.trust.fold import make, verifier
from aep_gate.verdict import Finding, Topic


class Specification:
    is_worth_remembering = False

    def is_called_for(self, subject: Subject) -> bool:
        return any(map(concerns_a_specification, subject.topics))

    def prove(self, subject: Subject, so_far: Shown) -> Shown:
        execution = subject.specified(so_far)
        own = _specifications_of(execution) if execution else []
        if not execution or not own:
            return _explained(Remedy.WRITE_A_SPECIFICATION, "no specification specifies this task")
        if not subject.observations:
            return _explained(Remedy.RUN_THE_CHECKS, "no check has run to trace it to")
        approved = [artifact for artifact in own if artifact.status in APPROVED_STATUSES]
        texts = {}
        for artifact in approved or own:
            path = file_of(artifact)
            text = subject.repository.snapshot(subject.trees.landed).read(path) if path else None
            if path is None or text is None:
                # One that is kept elsewhere may be traced by a step's own record.
                detail = f"{artifact.id} is not a file of this repository, so the gate cannot trace it"
                return _explained(Remedy.REPAIR_THE_CHECK, detail)
            texts[path] = text
        total, unmet = _trace(subject, so_far, execution, texts)
        if not approved and not unmet:
            detail = "its requirements are met, and the specification is not approved yet"
            return _explained(Remedy.APPROVE_THE_SPECIFICATION, detail)
        record = make(
            SpecificationRecord,
            "specification",
            verifier("artifact-validator"),
            execution.ledger.now,
            satisfied=not unmet,
            artifact=(approved or own)[0].id,
            requirements_total=total,
            requirements_satisfied=max(0, total - len(unmet)),
            unsatisfied=tuple(map(str, unmet)),
        )
        explanation = Explanation(Settler.SPECIFICATION, Remedy.TRACE_THE_SPECIFICATION, findings=tuple(unmet))
        return Shown(records=(record,), explanations=(explanation,) if unmet else ())


def _explained(remedy: Remedy, detail: str) -> Shown:
    return Shown(explanations=(Explanation(Settler.SPECIFICATION, remedy, detail),))


def _specifications_of(execution: Execution) -> list[Artifact]:
    found = []
    for artifact in execution.ledger.artifacts.values():
        is_live = "specification" in lineage(artifact.kind) and artifact.status not in RETIRED_STATUSES
        specified = [target for kind, target in artifact.edges() if kind == "specifies"]
        if is_live and any(target in execution.plan.task.work for target in specified):
            found.append(artifact)
    return found


def _trace(subject: Subject, so_far: Shown, execution: Execution, texts: dict[str, bytes]) -> tuple[int, list[Finding]]:
    """How many requirements there are, and those that are unmet."""
    from aep_gate.proofs.tracing import Tracer

    protocol = execution.plan.protocol

    def is_evidence(path: str) -> bool:
        # The author writes the work plan, so its facts prove nothing.
        return protocol.observes(path) and settler_of(Topic.fact(path)) is not Settler.WORK_PLAN

    tracer = Tracer(
        subject.head_tests.cases, is_evidence, lambda each: truth_of(each, execution.facts, protocol.scales)
    )
    total, unmet = 0, []
    for path, text in texts.items():
        trace = tracer.trace(path, text)
        total += trace.total
        # A finding may name a test with its parameters, as the runner reported it.
        unmet += [finding._replace(is_from_a_step=True) for finding in trace.unmet]
        if not trace.total:
            unmet.append(Finding("no list under a Requirements or Acceptance heading", path, 1))
    is_rewritten = any(path in subject.contents.change.paths for path in texts)
    if why := _why_not_this_work(subject, so_far, tracer.named, is_rewritten):
        unmet.append(Finding(why, [*texts][-1], 1))
    return total, unmet


def _why_not_this_work(subject: Subject, so_far: Shown, named: Sequence[Case], is_rewritten: bool) -> str:
    """A specification that an earlier change already met says nothing about this one."""
    tests = OwnTests(subject.contents)
    own = [case for case in named if tests.is_in_a_changed_file(case)]
    if not own:
        return "no requirement names a passing test in a file that this branch adds or changes"
    is_new = any(map(tests.is_new, own))
    if is_rewritten or is_new or any(case.id in so_far.red_to_green for case in own):
        return ""
    return "the specification is unchanged, and names no test that this branch adds or turns green"
