"""Step 3: which task the branch is for."""

import os
import re
import shlex
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from aep_gate.documents.files import read_file
from aep_gate.documents.parsing import Parsed, parse
from aep_gate.documents.source import Source, suggest
from aep_gate.documents.task import Objective, Task
from aep_gate.documents.vocabulary import task_kind
from aep_gate.documents.work import TASKS, Tasks
from aep_gate.errors import GateError
from aep_gate.verdict import Problem, errors
from aep_gate.workplans.folders import TaskFolders

IMPLICIT_ID = "change"
_IMPLICIT = Task.model_construct(
    id=IMPLICIT_ID, objective=Objective.model_construct(summary="this change"), protocol="", profile=""
)


class Binding(NamedTuple):
    task: Task
    source: Source
    how: str
    kind: str | None
    """The kind that the author declared, in the task or in a trailer."""
    problems: tuple[Problem, ...] = ()
    planned: tuple[str, ...] = ()
    """The tasks whose plan or verify record the branch is held to."""

    @property
    def is_implicit(self) -> bool:
        """Whether there is no task file. A task that is only a folder has none."""
        return not self.task.profile

    @property
    def is_named(self) -> bool:
        return self.how != "implicit"


def bind(
    tasks: Tasks,
    folders: TaskFolders,
    named: str | None,
    trailers: Mapping[str, str],
    changed: Collection[str],
    branch: str,
) -> Binding:
    """A task that an earlier change left in the tree binds only when this one names it."""
    kind = task_kind(trailers["task-kind"].lower()) if "task-kind" in trailers else None
    implicit = Binding(_IMPLICIT, Source("the Task-Kind trailer"), "implicit", kind)

    def bound(parsed: Parsed[Task], how: str) -> Binding:
        if parsed.document is None or errors(parsed.problems):
            return implicit._replace(problems=parsed.problems)
        task = parsed.document
        return Binding(task, parsed.source, how, task.kind if "kind" in task.model_fields_set else kind)

    def by_id(name: str, how: str) -> Binding | None:
        if name in tasks.by_id:
            return bound(tasks.read(tasks.by_id[name][0]), how)
        # The id stands in for the task's text, which approvals are bound to.
        task, source = _IMPLICIT.model_copy(update={"id": name}), Source(implicit.source.path, os.fsencode(name))
        return Binding(task, source, how, kind) if folders.exists(name) else None

    def absent(name: str) -> tuple[str, str]:
        return f"no task is named `{name}`", suggest(
            name, tasks.by_id, f"write it with `aep-gate start {shlex.quote(name)}`"
        )

    if named:
        if found := by_id(named, "--task"):
            return found
        if os.path.isfile(named):
            return bound(parse(Task, read_file(named)), "--task")
        raise GateError(*absent(named))
    if name := trailers.get("task"):
        if found := by_id(name, "Task trailer"):
            return found
        return implicit._replace(problems=(Source(f"{TASKS}/{name}.yaml").problem("unknown_task", *absent(name)),))
    touched = [path for path in changed if tasks.holds(path) and tasks.exists(path)]
    if len(touched) == 1:
        return bound(tasks.read(touched[0]), "changed task file")
    worked_on = [name for name in folders.touched if not folders.is_finished(name)]
    if len(worked_on) == 1:
        return by_id(worked_on[0], "changed task folder") or implicit
    spelt = _spelt_in(branch, dict.fromkeys((*tasks.by_id, *folders.unarchived())))
    whole = list(filter(None, (by_id(name, "branch name") for name in spelt)))
    return whole[0] if len(whole) == 1 else implicit


def with_plans(binding: Binding, tasks: Tasks, folders: TaskFolders, changed: Collection[str], branch: str) -> Binding:
    """Only one task binds, but the plan of each task that the branch changes or is named after holds."""
    names = [binding.task.id] if binding.is_named else []
    names += folders.touched
    for path in filter(tasks.holds, changed):
        declared = [name for name, paths in tasks.by_id.items() if path in paths]
        names += declared or [path.removeprefix(f"{TASKS}/").rpartition(".")[0]]
    if binding.how not in ("--task", "Task trailer"):
        names += _spelt_in(branch, folders.unarchived())
    planned = [name for name in dict.fromkeys(names) if folders.has_records(name)]
    # A task that was archived before lends no targets to another, and holds only a branch that is bound to it.
    unfinished = [name for name in planned if not folders.is_finished(name)]
    return binding._replace(planned=tuple(unfinished or (name for name in planned if name == binding.task.id)))


def _spelt_in(branch: str, names: Iterable[str]) -> list[str]:
    words = f"-{re.sub('[^a-z0-9]', '-', branch.lower())}-"
    spelt = [name for name in names if f"-{re.sub('[^a-z0-9]', '-', name.lower())}-" in words] if branch else []
    # In `AUTH-14-2`, the task AUTH-14 is only a part of the task AUTH-14-2.
    return [name for name in spelt if not any(name != other and other.startswith(name) for other in spelt)]
