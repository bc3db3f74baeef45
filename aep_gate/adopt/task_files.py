"""The files that start a task: the task, and where they are called for a specification and a plan."""

from collections.abc import Iterator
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
    """`kind` and `profile` go into a new task. For one that exists, they only say what else it needs."""
    if errors(project.problems):
        raise InvalidError(project.problems)
    tasks = Tasks(project.tree, project)
    path = tasks.by_id.get(name, [f"{TASKS}/{name}.yaml"])[0]
    asked = _task_text(project, name, kind, profile or project.floor_profile)
    try:
        plans = [_resolve(project, Source(path, asked.encode()))]
    except InvalidError as error:
        raise GateError(f"cannot start `{name}`: {error.problems[0].message}", error.problems[0].hint) from None
    if name in tasks.by_id:
        own = _resolve(project, tasks.read(path).source)
        plans = [own, *plans] if profile else [own]
    elif project.tree.under(path):
        raise GateError(f"{path} holds another task", "choose another id, or rename that file")
    files = [TaskFile(path, "" if name in tasks.by_id else asked)]
    if any(needs_a_specification(topic) for each in plans for topic in each.topics):
        files.append(next(_specifications(project, plans[0].task)))
    return [*files, TaskFile(*work_plan_file(project.tree, name))] if plan else files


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


def _specifications(project: Project, task: Task) -> Iterator[TaskFile]:
    """The task's own, then a draft under a name that is free."""
    store = Store.of(project.tree, project)
    if errors(store.problems):
        raise InvalidError(store.problems)
    for artifact, source, _ in store.entries.values():
        is_live = "specification" in lineage(artifact.kind) and artifact.status not in RETIRED_STATUSES
        if is_live and any(kind == "specifies" and target in task.work for kind, target in artifact.edges()):
            yield TaskFile(artifact.path or source.path)
    lifecycle = project.book.lifecycle("specification")
    for name in (task.id, *(f"{task.id}-{number}" for number in range(2, len(store.entries) + 3))):
        front = {
            "id": f"specification:{name}",
            "kind": "specification",
            "status": lifecycle.initial if lifecycle else "draft",
            "relations": [{"specifies": f"task:{task.id}"}],
        }
        path = f"{PLANNING}/specification/{name}.md"
        if front["id"] not in store.entries and not project.tree.under(path):
            yield TaskFile(path, _SPECIFICATION.format(front=yaml.safe_dump(front, sort_keys=False), name=task.id))
