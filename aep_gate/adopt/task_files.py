"""The files that start a task: the task, and where they are called for a specification and a plan."""

from itertools import count
from pathlib import Path
from typing import NamedTuple

import yaml

from aep_gate.documents.parsing import parse
from aep_gate.documents.project import Project
from aep_gate.documents.source import Source, suggest
from aep_gate.documents.store import PLANNING, Store
from aep_gate.documents.task import Task
from aep_gate.documents.topics import needs_a_specification
from aep_gate.documents.vocabulary import RETIRED_STATUSES, lineage
from aep_gate.documents.work import TASKS, Tasks
from aep_gate.engine.plan import Plan, resolve
from aep_gate.errors import GateError
from aep_gate.verdict import InvalidError, errors
from aep_gate.workplans.template import work_plan_file

_SPECIFICATION = """\
---
{front}---

# {name}

Say what this task changes, and why.

## Requirements

<!-- Each item names a test, or a predicate such as `tests.unit.failed == 0`, in a code span.
At least one names a test in a file that this branch adds or changes. -->

- Say what must be true: `test_that_shows_it`
"""


class TaskFile(NamedTuple):
    path: str
    text: str = ""
    """Empty for a file that the task already has."""


def task_files(project: Project, name: str, kind: str | None, profile: str | None, *, plan: bool) -> list[TaskFile]:
    """`kind` and `profile` go into a new task. A task that exists is kept, and gains the files that `profile` needs."""
    if errors(project.problems):
        raise InvalidError(project.problems)
    tasks = Tasks(project.tree, project)
    exists = name in tasks.by_id
    path = tasks.by_id[name][0] if exists else f"{TASKS}/{name}.yaml"
    text = _task_text(project, name, kind, profile or project.floor_profile)
    try:
        plans = [_resolve(project, Source(path, text.encode()))]
    except InvalidError as error:
        raise GateError(f"cannot start `{name}`: {error.problems[0].message}", error.problems[0].hint) from None
    if exists:
        own = _resolve(project, tasks.read(path).source)
        plans = [own, *plans] if profile else [own]
    elif project.tree.under(path):
        raise GateError(f"{path} holds another task", "choose another id, or rename that file")
    files = [TaskFile(path, "" if exists else text)]
    if any(needs_a_specification(topic) for each in plans for topic in each.topics):
        files.append(_specification(project, plans[0].task))
    if plan:
        files.append(TaskFile(*work_plan_file(project.tree, name)))
    return files


def write_new(root: str, files: list[TaskFile]) -> None:
    """Writes those that the task does not have yet, and never over a file that is there."""
    for path, text in files:
        if not text:
            continue
        try:
            Path(root, path).parent.mkdir(parents=True, exist_ok=True)
            with open(Path(root, path), "x", encoding="utf-8", newline="\n") as file:
                file.write(text)
        except OSError as error:
            raise GateError(f"cannot write {path}: {error.strerror}", "check what is at that path") from None


def _resolve(project: Project, source: Source) -> Plan:
    return resolve(project.book, parse(Task, source).require(), source)


def _task_text(project: Project, name: str, kind: str | None, profile: str) -> str:
    merged = project.book.profile(profile)
    if merged is None:
        known = project.book.profiles.ids()
        raise GateError(f"no profile is named `{profile}`", suggest(profile, known, f"use one of: {', '.join(known)}"))
    # With no kind, the changed paths give it.
    fields = {"id": name, "kind": kind, "objective": name, "protocol": merged.protocols[-1], "profile": profile}
    return yaml.safe_dump({key: value for key, value in fields.items() if value is not None}, sort_keys=False)


def _specification(project: Project, task: Task) -> TaskFile:
    """The task's own specification, else a draft."""
    store = Store.of(project.tree, project)
    if errors(store.problems):
        raise InvalidError(store.problems)
    for artifact, source, _ in store.entries.values():
        is_live = "specification" in lineage(artifact.kind) and artifact.status not in RETIRED_STATUSES
        if is_live and any(kind == "specifies" and target in task.work for kind, target in artifact.edges()):
            return TaskFile(artifact.path or source.path)
    name = task.id
    numbers = count(2)
    while f"specification:{name}" in store.entries or project.tree.under(_specification_path(name)):
        name = f"{task.id}-{next(numbers)}"
    lifecycle = project.book.lifecycle("specification")
    front = {
        "id": f"specification:{name}",
        "kind": "specification",
        "status": lifecycle.initial if lifecycle else "draft",
        "relations": [{"specifies": f"task:{task.id}"}],
    }
    text = _SPECIFICATION.format(front=yaml.safe_dump(front, sort_keys=False), name=task.id)
    return TaskFile(_specification_path(name), text)


def _specification_path(name: str) -> str:
    return f"{PLANNING}/specification/{name}.md"
