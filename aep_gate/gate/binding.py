"""Step 3: which task the branch is for."""

import os
import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from aep_gate.documents.files import read_file
from aep_gate.documents.parsing import Parsed, parse
from aep_gate.documents.source import Source, suggest
from aep_gate.documents.task import Objective, Task
from aep_gate.documents.vocabulary import task_kind
from aep_gate.documents.work import TASKS, Tasks
from aep_gate.errors import GateError
from aep_gate.verdict import Problem, errors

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

    @property
    def is_implicit(self) -> bool:
        return not self.task.profile


def bind(
    tasks: Tasks, named: str | None, trailers: Mapping[str, str], changed: Collection[str], branch: str
) -> Binding:
    """A task that an earlier change left in the tree binds only when this one names it."""
    kind = task_kind(trailers["task-kind"].lower()) if "task-kind" in trailers else None
    implicit = Binding(_IMPLICIT, Source("the Task-Kind trailer"), "implicit", kind)

    def bound(parsed: Parsed[Task], how: str) -> Binding:
        if parsed.document is None or errors(parsed.problems):
            return implicit._replace(problems=parsed.problems)
        task = parsed.document
        return Binding(task, parsed.source, how, task.kind if "kind" in task.model_fields_set else kind)

    def absent(name: str) -> tuple[str, str]:
        return f"no task is named `{name}`", suggest(name, tasks.by_id, f"write it with `aep-gate start {name}`")

    if named:
        if named in tasks.by_id:
            return bound(tasks.read(tasks.by_id[named][0]), "--task")
        if os.path.isfile(named):
            return bound(parse(Task, read_file(named)), "--task")
        raise GateError(*absent(named))
    if name := trailers.get("task"):
        if name in tasks.by_id:
            return bound(tasks.read(tasks.by_id[name][0]), "Task trailer")
        return implicit._replace(problems=(Source(f"{TASKS}/{name}.yaml").problem("unknown_task", *absent(name)),))
    touched = [path for path in changed if tasks.holds(path) and tasks.exists(path)]
    if len(touched) == 1:
        return bound(tasks.read(touched[0]), "changed task file")
    words = f"-{re.sub('[^a-z0-9]', '-', branch.lower())}-"
    spelt = [name for name in tasks.by_id if f"-{re.sub('[^a-z0-9]', '-', name.lower())}-" in words] if branch else []
    # In `AUTH-14-2`, the task AUTH-14 is only a part of the task AUTH-14-2.
    whole = [name for name in spelt if not any(name != other and other.startswith(name) for other in spelt)]
    return bound(tasks.read(tasks.by_id[whole[0]][0]), "branch name") if len(whole) == 1 else implicit
