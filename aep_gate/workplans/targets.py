"""Where a task's work plan lies, and which files it lets the task write.

The guard imports this on every tool call of an agent, so it uses only the standard library.
"""

import posixpath
import re
from collections.abc import Iterable

WORKSPACE = ".aw"
WORK_PLAN = "plan.json"
_WORKSPACE_RECORDS = r"\.aw/(config\.toml$|(tasks|agents|logs|roadmap|blueprint|knowledge|\.runtime)/|[^/]+\.md$)"
TASK_HOMES = (
    ".engineering/tasks",
    f"{WORKSPACE}/tasks/active",
    f"{WORKSPACE}/tasks/todo",
    f"{WORKSPACE}/tasks/archive",
)
"""The folders that hold one folder for each task."""


def work_plan_paths(task_id: str) -> list[str]:
    """Where that task's work plan may lie, relative to the repository's root."""
    return [f"{home}/{task_id}/{WORK_PLAN}" for home in TASK_HOMES]


def target_files(work_plan_json: bytes) -> list[str]:
    """The targets of the writing steps. A work plan that cannot be read has none, so it permits nothing."""
    import json

    try:
        work_plan = json.loads(work_plan_json)
    except (ValueError, RecursionError):
        return []
    targets = []
    for step in _list_under(work_plan, "steps"):
        if isinstance(step, dict) and step.get("project_access") == "write":
            targets += [target for target in _list_under(step, "target_files") if isinstance(target, str)]
    return list(dict.fromkeys(targets))


def is_target(path: str, targets: Iterable[str]) -> bool:
    """Whether a path from the root is a target, or lies in a folder that is one. There are no wildcards."""
    # With a `/` at the end of both, `lib` matches `lib/a.py` and not `library.py`.
    closed_path = posixpath.normpath(path) + "/"
    return any(closed_path.startswith(posixpath.normpath(target) + "/") for target in targets)


def _list_under(mapping: object, key: str) -> list[object]:
    value = mapping.get(key) if isinstance(mapping, dict) else None
    return value if isinstance(value, list) else []


def is_workspace_record(path: str) -> bool:
    """Whether it lies where Weyaw keeps what it knows about the work."""
    return bool(re.match(_WORKSPACE_RECORDS, path))
