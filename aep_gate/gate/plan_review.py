"""Holds a branch to the plans of its tasks, and its workspace to Weyaw's contracts and history."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from aep_gate.documents.project import HOME, Project
from aep_gate.gate.gate_rows import approval_row, validity_row
from aep_gate.gate.paths import is_source, is_workspace_data
from aep_gate.gate.plan_report import PlanReport
from aep_gate.gate.proposal import Proposal
from aep_gate.report.summary import count
from aep_gate.verdict import Finding, Problem, Topic
from aep_gate.workplans.folders import find
from aep_gate.workplans.history import check_history
from aep_gate.workplans.layout import PLAN, TaskFolder
from aep_gate.workplans.progress import TaskFiles, finding, progress, wording
from aep_gate.workplans.targets import is_target
from aep_gate.workplans.workspace import check_paths, committed_runtime

_NEXT = {
    "plan.stray_files": "aep-gate check  # after reverting these files, or naming them in titled execution work",
    "plan.steps.open": "aep-gate contract show execution  # finish each step, and mark it done in execution.json",
    "verify.passed": "aep-gate contract show verify  # verify the work, and record the result in verify.json",
    "verify.open_risks": "aep-gate check  # after resolving each open risk",
}
# For each row that needs a person: what they approve, and what its findings are.
_APPROVALS = {
    "limits-approved": ("the accepted limits", "new limit"),
    "deviation-approved": ("the deviation from the plan", "unplanned file"),
    "plan-removal-approved": ("the removal of the plan", "removed file"),
}


class _Task(NamedTuple):
    was: TaskFolder | None
    now: TaskFolder | None
    old: TaskFiles
    new: TaskFiles

    @property
    def in_force(self) -> TaskFiles:
        """A plan that the branch deletes still holds."""
        old, new = self.old, self.new
        return new if new.has_plan else new._replace(plan=old.plan, has_plan=old.has_plan, targets=old.targets)

    @property
    def has_begun(self) -> bool:
        return self.now is not None and (self.old.has_begun or self.new.has_begun)


def review(proposal: Proposal, rules: Project, approvers: Sequence[str]) -> PlanReport:
    folders, binding = proposal.folders, proposal.binding
    tasks = {name: task for name in (*binding.planned, *folders.touched) if (task := _read(proposal, name))}
    planned = [tasks[name] for name in binding.planned if name in tasks]
    # Beside work that has begun, a task that has not is only being filed.
    has_work = any(task.has_begun and task.in_force.has_plan for task in planned)
    owed = [task for task in planned if not has_work or task.has_begun or task.new.id == binding.task.id]
    changed = [path for file in proposal.files for path in file.paths]
    source = [path for path in changed if is_source(path, rules)]
    facts, findings = progress([task.in_force for task in owed], source) if owed else (dict(PlanReport().facts), {})
    is_delivering = any(not path.startswith(f"{HOME}/") and not is_workspace_data(path) for path in changed)
    facts["plan.under_way"] = bool(owed) and (is_delivering or any(task.has_begun for task in owed))

    asked = {
        "limits-approved": [limit for task in tasks.values() for limit in _added_limits(task)],
        "deviation-approved": [*findings.get("plan.deviations", ()), *_widened(planned, owed, source)],
        "plan-removal-approved": [each for task in planned for each in _removed(task)],
    }
    again = "aep-gate check  # after undoing these changes"
    rows = [validity_row("workspace-history", "the tasks' history holds", list(_history(proposal, tasks)), again)]
    for row_id, found in ((row_id, found) for row_id, found in asked.items() if found):
        subject, noun = _APPROVALS[row_id]
        row = approval_row(row_id, f"a person approved {subject}", count(len(found), noun), approvers)
        rows.append(row if approvers else replace(row, findings=tuple(found)))
    paths = [*proposal.paths, *(f"{task.now.path}/{PLAN}" for task in planned if task.now)]
    return PlanReport(
        facts=facts,
        problems=check_paths(proposal.landed, paths, is_workspace=folders.changes_workspace or bool(planned)).problems,
        rows=rows,
        relaxations=[str(each) for found in asked.values() for each in found],
        graphs=[task.in_force.graph() for task in owed if task.in_force.steps],
        advice={Topic.fact(path): (findings.get(path, ()), step) for path, step in _NEXT.items()},
    )


def _read(proposal: Proposal, name: str) -> _Task | None:
    was, now = find(proposal.base, name), find(proposal.landed, name)
    if not (either := now or was):
        return None
    return _Task(was, now, TaskFiles.read(proposal.base, was or either), TaskFiles.read(proposal.landed, either))


def _history(proposal: Proposal, tasks: dict[str, _Task]) -> Iterator[Problem]:
    for was, now, _, _ in tasks.values():
        if was and now:
            yield from check_history(proposal.base, was, proposal.landed, now)
    if proposal.folders.changes_workspace:
        yield from committed_runtime(file.new.path for file in proposal.files if file.new)


def _added_limits(task: _Task) -> Iterator[Finding]:
    known = set(map(wording, task.old.limits))
    risks = set(map(wording, task.old.verify.get("open_risks").items))
    for limit in task.new.limits:
        if (text := wording(limit)) not in known:
            yield finding(limit, f"accepts the {'open risk as a ' * (text in risks)}limit: {text}")


def _widened(planned: Sequence[_Task], owed: Sequence[_Task], source: Sequence[str]) -> Iterator[Finding]:
    """A plan on the base is the approved one, so a target that the branch gives itself is a deviation."""
    if any(task.old.has_plan for task in planned):
        before = [target for task in planned for target in task.old.targets]
        after = [target for task in owed for target in task.in_force.targets]
        added = (path for path in source if is_target(path, after) and not is_target(path, before))
        yield from (Finding("a target that the plan on the base does not have", path) for path in added)


def _removed(task: _Task) -> Iterator[Finding]:
    old, new = task.old, task.new
    for had, has, file in ((old.has_plan, new.has_plan, old.plan), (old.has_verify, new.has_verify, old.verify)):
        if had and not has:
            yield Finding("the branch removes it", file.source.path)
