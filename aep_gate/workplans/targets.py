"""Where a task's plan lies, and which files it lets the task write. Standard library only."""

import posixpath
from collections.abc import Iterable

WORKSPACE = ".aw"
STAGES = ("active", "todo", "archive")
TASK_HOMES = (".engineering/tasks", *(f"{WORKSPACE}/tasks/{stage}" for stage in STAGES))
"""The folders that hold one folder for each task."""


def task_folders(task_id: str) -> list[str]:
    return [f"{home}/{task_id}" for home in TASK_HOMES]


def work_plan_paths(task_id: str) -> list[str]:
    """Where that task's plan.json may lie, relative to the repository's root."""
    return [f"{folder}/plan.json" for folder in task_folders(task_id)]


def target_files(plan_json: bytes) -> list[str]:
    """The targets of the writing steps. A plan that cannot be read has none, so it permits nothing."""
    import json

    try:
        steps = _listed(json.loads(plan_json), "steps")
    except (ValueError, RecursionError):
        return []
    writing = (step for step in steps if isinstance(step, dict) and step.get("project_access") == "write")
    found = (target for step in writing for target in _listed(step, "target_files"))
    return list(dict.fromkeys(target for target in found if isinstance(target, str)))


def is_target(path: str, targets: Iterable[str]) -> bool:
    """Whether a path from the root is a target, or lies in a folder that is one. There are no wildcards."""
    inside = posixpath.normpath(path) + "/"
    return any(inside.startswith(posixpath.normpath(target) + "/") for target in targets)


def _listed(mapping: object, key: str) -> list[object]:
    value = mapping.get(key) if isinstance(mapping, dict) else None
    return value if isinstance(value, list) else []
