"""Which task the branch is for."""

import json
import os
import re
import shlex
from collections.abc import Collection, Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple

from aep_gate.documents.files import read_file
from aep_gate.documents.parsing import Parsed, parse
from aep_gate.documents.source import Source, suggest
from aep_gate.documents.task import Objective, Task
from aep_gate.documents.vocabulary import task_kind
from aep_gate.documents.work import TASKS, Tasks, id_from_path
from aep_gate.errors import GateError
from aep_gate.verdict import Problem, errors
from aep_gate.workplans.folders import TaskFolders

IMPLICIT_ID = "change"
_IMPLICIT_TASK = Task.model_construct(
    id=IMPLICIT_ID, objective=Objective.model_construct(summary="this change"), protocol="", profile=""
)
# A task with no file can declare only its kind, so that is where any problem with it lies.
_KIND_TRAILER = "the Task-Kind trailer"


class BoundBy(StrEnum):
    """How the task was found, in order of precedence. Reports print these words."""

    OPTION = "--task"
    TRAILER = "Task trailer"
    CHANGED_FILE = "changed task file"
    CHANGED_FOLDER = "changed task folder"
    BRANCH_NAME = "branch name"
    IMPLICIT = "implicit"


class UnknownTaskError(GateError):
    """No task has the name that was asked for."""


class Binding(NamedTuple):
    task: Task
    source: Source
    how: BoundBy
    kind: str | None
    """The kind that the author declared, in the task or in a trailer."""
    problems: tuple[Problem, ...] = ()
    held_tasks: tuple[str, ...] = ()
    """The tasks whose work plan or verify record the branch is held to."""

    @property
    def is_implicit(self) -> bool:
        """Whether there is no task file. A task that is only a folder has none."""
        return not self.task.profile

    @property
    def is_named(self) -> bool:
        return self.how is not BoundBy.IMPLICIT


NO_TASK = Binding(_IMPLICIT_TASK, Source(_KIND_TRAILER), BoundBy.IMPLICIT, None)


def task_document(binding: Binding, task: Task) -> bytes:
    """The content of the file that `{task}` names. A task with no file is written out as it was resolved."""
    if not binding.is_implicit:
        return binding.source.data
    fields = task.model_dump(include={"id", "kind", "objective", "protocol", "profile"}, exclude_none=True)
    return json.dumps(fields).encode()


def bind(
    tasks: Tasks,
    folders: TaskFolders,
    named: str | None,
    trailers: Mapping[str, str],
    changed: Collection[str],
    branch: str,
) -> Binding:
    """The branch's task. One that an earlier change left in the tree binds only when this branch names it."""
    declared_kind = task_kind(trailers["task-kind"].lower()) if "task-kind" in trailers else None
    finder = _Finder(tasks, folders, declared_kind)
    if named:
        return finder.by_option(named)
    if trailers.get("task"):
        return finder.by_trailer(trailers["task"])
    return finder.by_change(changed) or finder.by_branch_name(branch) or finder.implicit()


class _Finder(NamedTuple):
    """Each way to find a task."""

    tasks: Tasks
    folders: TaskFolders
    trailer_kind: str | None

    def implicit(self, problems: tuple[Problem, ...] = ()) -> Binding:
        return NO_TASK._replace(kind=self.trailer_kind, problems=problems)

    def by_option(self, named: str) -> Binding:
        """`--task` takes an id or a file."""
        if found := self._by_id(named, BoundBy.OPTION):
            return found
        if os.path.isfile(named):
            return self._of_document(parse(Task, read_file(named)), BoundBy.OPTION)
        raise self._no_such_task(named)

    def by_trailer(self, name: str) -> Binding:
        if found := self._by_id(name, BoundBy.TRAILER):
            return found
        error = self._no_such_task(name)
        problem = Source(f"{TASKS}/{name}.yaml").problem("unknown_task", error.message, error.hint)
        return self.implicit((problem,))

    def by_change(self, changed: Collection[str]) -> Binding | None:
        """The one task file that the branch changes, or else the one task folder."""
        files = [path for path in changed if self.tasks.holds(path) and self.tasks.exists(path)]
        if len(files) == 1:
            return self._of_document(self.tasks.read(files[0]), BoundBy.CHANGED_FILE)
        names = self.folders.worked_on()
        if len(names) == 1:
            return self._by_id(names[0], BoundBy.CHANGED_FOLDER)
        return None

    def by_branch_name(self, branch: str) -> Binding | None:
        known = dict.fromkeys((*self.tasks.by_id, *self.folders.unarchived()))
        candidates = [self._by_id(name, BoundBy.BRANCH_NAME) for name in _named_in(branch, known)]
        found = [binding for binding in candidates if binding]
        return found[0] if len(found) == 1 else None

    def _by_id(self, name: str, how: BoundBy) -> Binding | None:
        if name in self.tasks.by_id:
            path = self.tasks.by_id[name][0]
            return self._of_document(self.tasks.read(path), how)
        if not self.folders.exists(name):
            return None
        task = _IMPLICIT_TASK.model_copy(update={"id": name})
        # Approvals are bound to the task's text. A task that is only a folder has none, so its id is used.
        source = Source(_KIND_TRAILER, os.fsencode(name))
        return Binding(task, source, how, self.trailer_kind)

    def _of_document(self, parsed: Parsed[Task], how: BoundBy) -> Binding:
        task = parsed.document
        if task is None or errors(parsed.problems):
            return self.implicit(parsed.problems)
        kind = task.kind if "kind" in task.model_fields_set else self.trailer_kind
        return Binding(task, parsed.source, how, kind)

    def _no_such_task(self, name: str) -> UnknownTaskError:
        hint = suggest(name, self.tasks.by_id, f"write it with `aep-gate start {shlex.quote(name)}`")
        return UnknownTaskError(f"no task is named `{name}`", hint)


def with_work_plans(
    binding: Binding, tasks: Tasks, folders: TaskFolders, changed: Collection[str], branch: str
) -> Binding:
    """Only one task binds, but the work plan of each task that the branch changes or is named after holds."""
    names = [binding.task.id] if binding.is_named else []
    names += folders.touched
    for path in filter(tasks.holds, changed):
        declared = [name for name, paths in tasks.by_id.items() if path in paths]
        # A deleted file declares no id any more.
        names += declared or [id_from_path(path)]
    if binding.how not in (BoundBy.OPTION, BoundBy.TRAILER):
        names += _named_in(branch, folders.unarchived())
    return binding._replace(held_tasks=folders.held_tasks(names, binding.task.id))


def _named_in(branch: str, names: Iterable[str]) -> list[str]:
    """The task ids that appear as whole words in a branch's name, whatever their case and punctuation."""
    if not branch:
        return []
    words = _as_words(branch)
    found = [name for name in names if _as_words(name) in words]
    # In the branch `AUTH-14-2`, the task AUTH-14 is only a part of the task AUTH-14-2.
    return [name for name in found if not _is_start_of_another(name, found)]


def _as_words(text: str) -> str:
    """`Auth/14` as `-auth-14-`."""
    return "-" + re.sub("[^a-z0-9]", "-", text.lower()) + "-"


def _is_start_of_another(name: str, names: Iterable[str]) -> bool:
    return any(other != name and other.startswith(name) for other in names)
