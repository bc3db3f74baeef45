"""Holds a branch to the work plans of its tasks, and its workspace to Weyaw's contracts and history."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from aep_gate.verdict import Actor, Finding, NextStep, Problem, Topic
from aep_gate.workplans.folders import TaskFolders, find
from aep_gate.workplans.history import check_history
from aep_gate.workplans.layout import TaskFolder
from aep_gate.workplans.progress import Progress, progress
from aep_gate.workplans.report import NO_WORK_PLAN, Advice, BranchWork, Concern, WorkPlanReport
from aep_gate.workplans.targets import WORK_PLAN, is_target
from aep_gate.workplans.task_files import TaskFiles, wording
from aep_gate.workplans.workspace import check_paths, committed_runtime

_NEXT_STEPS = {
    "plan.stray_files": NextStep(
        Actor.AUTHOR,
        "aep-gate check",
        "after reverting these files",
        otherwise="or name them in titled execution work, for a person to approve",
        only_checks_again=True,
    ),
    "plan.steps.open": NextStep(
        Actor.AUTHOR, "aep-gate contract show execution", "finish each step, and mark it done in execution.json"
    ),
    "verify.passed": NextStep(
        Actor.AUTHOR, "aep-gate contract show verify", "verify the work, and record the result in verify.json"
    ),
    "verify.open_risks": NextStep(
        Actor.AUTHOR, "aep-gate check", "after resolving each open risk", only_checks_again=True
    ),
}


class _Task(NamedTuple):
    """One task on the base and after the merge. A folder is None where the task does not exist."""

    old_folder: TaskFolder | None
    new_folder: TaskFolder | None
    old: TaskFiles
    new: TaskFiles

    @property
    def in_force(self) -> TaskFiles:
        """The branch's files, but with the base's work plan if the branch deletes it."""
        if self.new.has_work_plan:
            return self.new
        return self.new._replace(
            work_plan=self.old.work_plan, has_work_plan=self.old.has_work_plan, targets=self.old.targets
        )

    @property
    def has_begun(self) -> bool:
        return self.new_folder is not None and (self.old.has_begun or self.new.has_begun)


def review(work: BranchWork) -> WorkPlanReport:
    tasks = _read_tasks(work.folders, (*work.held_tasks, *work.folders.touched))
    held = [tasks[name] for name in work.held_tasks if name in tasks]
    owed = _owed(held, work.bound_task)
    facts, findings = _progress(owed, work)
    concerns = {
        Concern.NEW_LIMITS: list(_added_limits(tasks.values())),
        Concern.DEVIATION: [*findings.get("plan.deviations", ()), *_added_targets(held, owed, work.source)],
        Concern.REMOVAL: list(_removed_files(held)),
    }
    return WorkPlanReport(
        facts=facts,
        problems=_contract_problems(work.folders, held),
        history_problems=list(_history_problems(work, tasks.values())),
        to_approve={concern: found for concern, found in concerns.items() if found},
        graphs=[task.in_force.graph() for task in owed if task.in_force.steps],
        advice={Topic.fact(path): Advice(findings.get(path, ()), step) for path, step in _NEXT_STEPS.items()},
    )


def _read_tasks(folders: TaskFolders, names: Iterable[str]) -> dict[str, _Task]:
    tasks = {}
    for name in dict.fromkeys(names):
        old_folder = find(folders.base, name)
        new_folder = find(folders.landed, name)
        # Where the task does not exist, it is read at the other tree's place, and so has no files.
        either = new_folder or old_folder
        if either:
            old = TaskFiles.read(folders.base, old_folder or either)
            new = TaskFiles.read(folders.landed, either)
            tasks[name] = _Task(old_folder, new_folder, old, new)
    return tasks


def _owed(held: Sequence[_Task], bound_task: str) -> list[_Task]:
    """The tasks that must be finished.

    When work on some plan has begun, any other task with no started step is ignored, unless it is the bound one:
    its plan need not be finished, and its target files allow no change.
    """
    if not any(task.has_begun and task.in_force.has_work_plan for task in held):
        return list(held)
    return [task for task in held if task.has_begun or task.new.id == bound_task]


def _progress(owed: Sequence[_Task], work: BranchWork) -> Progress:
    if not owed:
        return Progress(NO_WORK_PLAN, {})
    found = progress([task.in_force for task in owed], work.source)
    is_under_way = work.changes_the_project or any(task.has_begun for task in owed)
    return found._replace(facts={**found.facts, "plan.under_way": is_under_way})


def _contract_problems(folders: TaskFolders, held: Sequence[_Task]) -> list[Problem]:
    """Those of what the branch changes, and of each task that it is held to."""
    paths = list(folders.changed)
    paths += [task.new_folder.file(WORK_PLAN) for task in held if task.new_folder]
    is_workspace = folders.changes_workspace or bool(held)
    return check_paths(folders.landed, paths, is_workspace=is_workspace).problems


def _history_problems(work: BranchWork, tasks: Iterable[_Task]) -> Iterator[Problem]:
    folders = work.folders
    for task in tasks:
        if task.old_folder and task.new_folder:
            yield from check_history(folders.base, task.old_folder, folders.landed, task.new_folder)
    if folders.changes_workspace:
        yield from committed_runtime(work.written)


def _added_limits(tasks: Iterable[_Task]) -> Iterator[Finding]:
    for task in tasks:
        old_limits = {wording(limit) for limit in task.old.limits}
        old_risks = {wording(risk) for risk in task.old.open_risks}
        for limit in task.new.limits:
            text = wording(limit)
            if text in old_limits:
                continue
            what = "the open risk as a limit" if text in old_risks else "the limit"
            yield limit.finding(f"accepts {what}: {text}")


def _added_targets(held: Sequence[_Task], owed: Sequence[_Task], source: Sequence[str]) -> Iterator[Finding]:
    """A work plan on the base is the approved one, so a target that the branch adds to it is a deviation."""
    if not any(task.old.has_work_plan for task in held):
        return
    before = [target for task in held for target in task.old.targets]
    after = [target for task in owed for target in task.in_force.targets]
    for path in source:
        if is_target(path, after) and not is_target(path, before):
            yield Finding("a target that the plan on the base does not have", path)


def _removed_files(held: Sequence[_Task]) -> Iterator[Finding]:
    for task in held:
        if task.old.has_work_plan and not task.new.has_work_plan:
            yield Finding("the branch removes it", task.old.work_plan.source.path)
        if task.old.has_verify and not task.new.has_verify:
            yield Finding("the branch removes it", task.old.verify.source.path)
