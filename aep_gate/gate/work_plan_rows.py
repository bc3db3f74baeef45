"""Hands a proposal to the review of work plans, and turns the report into rows."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from aep_gate.changes.file_classes import FileClass, FileClasses, is_a_program
from aep_gate.changes.other_files import is_lock_file, is_prose, sets_up_the_repository
from aep_gate.documents.project import HOME
from aep_gate.gate.gate_rows import approval_row, validity_row
from aep_gate.gate.pipelines import is_pipeline
from aep_gate.gate.proposal import Proposal
from aep_gate.report.summary import count
from aep_gate.trust.admitted import Admitted
from aep_gate.verdict import Row
from aep_gate.workplans.report import BranchWork, Concern, WorkPlanReport, needs_review
from aep_gate.workplans.targets import is_workspace_record


class _Wording(NamedTuple):
    row_id: str
    subject: str
    """What the person approves."""
    noun: str
    """What each finding is."""


_WORDINGS = {
    Concern.NEW_LIMITS: _Wording("limits-approved", "the accepted limits", "new limit"),
    Concern.DEVIATION: _Wording("deviation-approved", "the deviation from the plan", "unplanned file"),
    Concern.REMOVAL: _Wording("plan-removal-approved", "the removal of the plan", "removed file"),
}


def review_work_plans(proposal: Proposal, classes: FileClasses) -> WorkPlanReport:
    binding = proposal.binding
    if not needs_review(proposal.folders, binding.held_tasks):
        return WorkPlanReport()
    # Imported here so that a branch with no work plan does not load Weyaw's readers.
    from aep_gate.workplans.review import review

    changed = [path for file in proposal.files for path in file.paths]
    work = BranchWork(
        folders=proposal.folders,
        bound_task=binding.task.id,
        held_tasks=binding.held_tasks,
        written=[file.new.path for file in proposal.files if file.new],
        source=[path for path in changed if _belongs_in_a_plan(path, classes)],
        changes_the_project=any(map(_is_project_file, changed)),
    )
    return review(work)


def _is_project_file(path: str) -> bool:
    """A program is a part of the project, wherever it lies."""
    is_about_the_work = is_workspace_record(path) and not is_a_program(path)
    return not path.startswith(f"{HOME}/") and not is_about_the_work


def _belongs_in_a_plan(path: str, classes: FileClasses) -> bool:
    """Manifests and data do, although they call for no proof."""
    if not _is_project_file(path) or classes.of(path) in (FileClass.TESTS, FileClass.RULES):
        return False
    return not (is_prose(path) or is_lock_file(path) or is_pipeline(path) or sets_up_the_repository(path))


def work_plan_rows(report: WorkPlanReport, admitted: Admitted) -> Iterator[Row]:
    if report.history_problems is not None:
        yield validity_row("workspace-history", "the tasks' history holds", report.history_problems)
    approvers = admitted.approver_names
    for concern, findings in report.to_approve.items():
        row_id, subject, noun = _WORDINGS[concern]
        row = approval_row(row_id, f"a person approved {subject}", count(len(findings), noun), approvers)
        yield row if approvers else replace(row, findings=tuple(findings))
