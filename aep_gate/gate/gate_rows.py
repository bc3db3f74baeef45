"""The gate's own rows. Each has a stable id, which a waiver can name."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from aep_gate.documents.task_checks import check_task
from aep_gate.documents.topics import A_PERSON
from aep_gate.gate.pipelines import pipeline_changes
from aep_gate.gate.proposal import Proposal
from aep_gate.proofs.shown import Expectations, Shown
from aep_gate.report.summary import count, listed
from aep_gate.trust.admitted import Admitted
from aep_gate.trust.observation import Observation
from aep_gate.verdict import GATE, Finding, Problem, Row, Truth, errors

if TYPE_CHECKING:
    from aep_gate.gate.artifacts import Artifacts

ROW_IDS = (
    *("documents-valid", "task-valid", "change-exists", "no-objection", "relaxation-approved", "rules-approved"),
    *("expectations-approved", "source-covered", "source-tracked", "faults-noticed"),
    *("workflow-complete", "check:", "artifact-approved:", "artifact-file:", "lifecycle:"),
    *("workspace-history", "limits-approved", "deviation-approved", "plan-removal-approved"),
)
"""Those that end in a colon take the name of a check or an artifact."""


def validity_row(row_id: str, requirement: str, problems: Sequence[Problem]) -> Row:
    findings = tuple(Finding(f"{each.message}; {each.hint}", each.path, each.line) for each in errors(problems))
    detail = count(len(findings), "problem") if findings else ""
    return Row(requirement, Truth.of(not findings), GATE, detail, id=row_id, findings=findings)


def document_rows(
    proposal: Proposal, artifacts: "Artifacts | None", more: Sequence[Problem] = (), of_the_task: Sequence[Problem] = ()
) -> Iterator[Row]:
    """Unchanged tasks are read only if the rules change. The artifacts are given only if they are to be checked."""
    rules, tasks, binding = proposal.rules.proposed, proposal.tasks, proposal.binding
    task_paths = tasks.paths if proposal.rules.changed else filter(tasks.holds, proposal.paths)
    problems = [*rules.problems, *more, *tasks.check(rules.book, task_paths)]
    if artifacts:
        problems += artifacts.store.check(rules.book)
    yield validity_row("documents-valid", "the documents are valid", problems)

    own = list(of_the_task)
    if not binding.is_implicit:
        own += check_task(rules.book, binding.task, binding.source)
    own = [problem for problem in own if problem not in problems]
    if own:
        yield validity_row("task-valid", "the task resolves", own)


def change_row(proposal: Proposal) -> Row:
    detail = "" if proposal.files else f"nothing differs from {proposal.commits.base.name}"
    return Row("a change exists", Truth.of(bool(proposal.files)), GATE, detail, id="change-exists")


def check_row(observation: Observation, shown: Shown) -> Row:
    has_only_old_findings = shown.new_findings.get(observation.name) == ()
    truth = Truth.TRUE if has_only_old_findings else observation.truth
    return Row(f"check {observation.name} passed", truth, GATE, id=f"check:{observation.name}")


def proof_rows(shown: Shown, uncovered: Sequence[str] | None, approvers: Sequence[str]) -> Iterator[Row]:
    if uncovered is not None:
        findings = tuple(Finding("is in the `paths` of no test step", path) for path in uncovered)
        truth = Truth.UNKNOWN if uncovered else Truth.TRUE
        yield Row("a test step covers each changed source file", truth, GATE, id="source-covered", findings=findings)
    if shown.ignored_source:
        requirement = "git tracks the source that the change needs"
        yield Row(requirement, Truth.FALSE, GATE, id="source-tracked", findings=shown.ignored_source)
    if shown.expectations is not None:
        yield _expectations_row(shown.expectations, approvers)
    if unnoticed := tuple(fault.finding for fault in shown.faults if not fault.noticed):
        detail = f"{len(unnoticed)} of {len(shown.faults)} went unnoticed"
        requirement = "the tests notice every planted fault"
        yield Row(requirement, Truth.FALSE, GATE, detail, id="faults-noticed", advisory=True, findings=unnoticed)


def _expectations_row(expectations: Expectations, approvers: Sequence[str]) -> Row:
    row_id, requirement = "expectations-approved", "changed expectations are approved"
    if not expectations.items:
        return Row(requirement, Truth.TRUE, GATE, id=row_id)
    what = count(len(expectations.items), "changed expectation")
    if not expectations.were_run:
        what = "the branch edits tests or check settings, and the base's were not run on its code"
    return replace(approval_row(row_id, requirement, what, approvers), findings=expectations.items)


def approval_row(row_id: str, requirement: str, what: str, approvers: Sequence[str]) -> Row:
    if approvers:
        return Row(requirement, Truth.TRUE, GATE, f"approved by {', '.join(approvers)}", id=row_id)
    return Row(requirement, Truth.UNKNOWN, GATE, what, id=row_id, topics=((A_PERSON, Truth.UNKNOWN),))


def people_rows(proposal: Proposal, admitted: Admitted, relaxations: Sequence[str], prefix: str) -> Iterator[Row]:
    """`prefix` is the kind that a conventional prefix declares, if one of the relaxations comes from that."""
    approvers = admitted.approver_names
    if admitted.pull_request or admitted.unread:
        yield Row("no objection stands", admitted.no_objection, GATE, id="no-objection")
    if relaxations:
        informed = admitted.approvers_who_saw(prefix) if prefix else approvers
        too_early = [f"{listed(approvers)} approved before that was declared"] if approvers else []
        what = "; ".join([*relaxations, *too_early])
        yield approval_row("relaxation-approved", "a person approved the relaxation", what, informed)
    changed = [*proposal.rules.changed, *pipeline_changes(proposal.change)]
    if changed and not proposal.rules.is_adoption:
        what = f"the branch changes {listed(changed)}"
        yield approval_row("rules-approved", "a person approved the change to the rules", what, approvers)


def repair_row(problems: Sequence[Problem]) -> Row:
    """For a branch that changes rules which are too broken to judge it."""
    return Row(
        "an administrator or a signer approved the repair of the rules",
        Truth.UNKNOWN,
        GATE,
        "the rules on the base are invalid, so this branch is a repair, and only its own rules can judge it",
        id="rules-repaired",
        topics=((A_PERSON, Truth.UNKNOWN),),
        findings=tuple(Finding(f"before this branch: {each.message}", each.path) for each in problems),
    )
