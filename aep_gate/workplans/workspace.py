"""Checks the parts of a workspace, and the task folders under `.engineering/`, that some paths belong to."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from aep_gate.documents.files import Tree, sources
from aep_gate.documents.project import is_under
from aep_gate.documents.source import Source
from aep_gate.verdict import Problem
from aep_gate.workplans import layout
from aep_gate.workplans.blueprint import check_blueprint
from aep_gate.workplans.contracts import CONTRACTS
from aep_gate.workplans.layout import TaskFolder
from aep_gate.workplans.project_rules import check_segment
from aep_gate.workplans.reading import check_lines, load
from aep_gate.workplans.targets import TASK_HOMES, WORK_PLAN, WORKSPACE
from aep_gate.workplans.task_files import execution_rows, is_titled, results_not_passed

# The contract of each file that belongs to no task, with its path inside the workspace.
_PROJECT_FILES = {
    "workspace-config": r"config\.toml",
    "roadmap-phases": r"roadmap/phases\.json",
    "roadmap-item": r"roadmap/items/[^/]+\.json",
    "agent-group": r"agents/[^/]+/group\.json",
    "agent-session": r"agents/[^/]+/sessions/[^/]+/session\.json",
}


class Checked(NamedTuple):
    files: int
    problems: list[Problem]


def check_paths(tree: Tree, paths: Iterable[str], *, is_workspace: bool) -> Checked:
    """A path brings in its whole task, agent group, blueprint or roadmap, even when its own file is gone.

    Without `is_workspace`, `.aw/` is another tool's and is left alone.
    """
    paths = [path for path in paths if is_workspace or not is_under(path, WORKSPACE)]
    tasks = _tasks_holding(paths, tree)
    groups = _entries_holding(paths, layout.AGENTS)
    has_roadmap = any(is_under(path, layout.ROADMAP) for path in paths)
    # A blueprint is a root document and the folder of the same name.
    blueprints = {entry.removesuffix(".md") for entry in _entries_holding(paths, layout.BLUEPRINT)}

    files = {path for path in paths if is_under(path, WORKSPACE) and not is_under(path, layout.RUNTIME)}
    for task in tasks:
        files.update(tree.under(task.path))
    for group in groups:
        files.update(tree.under(group))
    if has_roadmap:
        files.update(tree.under(layout.ROADMAP))
    files_read, problems = _check_files(tree, files)

    for task in tasks:
        problems += _check_task(tree, task)
    for group in groups:
        problems += _check_group(tree, group)
    if has_roadmap:
        problems += _check_roadmap(tree)
    for blueprint in blueprints:
        problems += check_blueprint(tree, f"{blueprint}.md")
    return Checked(files_read, sorted(set(problems)))


def committed_runtime(paths: Iterable[str]) -> list[Problem]:
    """One problem, however many runtime files there are: a single command removes them all."""
    for path in paths:
        if is_under(path, layout.RUNTIME):
            hint = f"run `git rm -r --cached {layout.RUNTIME}`, and add it to .gitignore"
            return [Source(path).problem("runtime_committed", "runtime state is never committed", hint)]
    return []


def _tasks_holding(paths: list[str], tree: Tree) -> list[TaskFolder]:
    folders = {layout.folder_of(path) for path in paths}
    return [folder for folder in folders if folder and _is_task(tree, folder)]


def _entries_holding(paths: list[str], folder: str) -> set[str]:
    """The files and folders directly inside `folder` that the paths are, or lie in."""
    entries = set()
    for path in paths:
        if path.startswith(f"{folder}/"):
            name = path.removeprefix(f"{folder}/").partition("/")[0]
            entries.add(f"{folder}/{name}")
    return entries


def _is_task(tree: Tree, folder: TaskFolder) -> bool:
    return any(tree.under(path) == [path] for path in folder.marks)


def _contract_of(path: str) -> str | None:
    if folder := layout.folder_of(path):
        name = path.removeprefix(f"{folder.path}/")
        return name.removesuffix(".json") if name in layout.TASK_JSON else None
    inside = path.removeprefix(f"{WORKSPACE}/")
    for contract, pattern in _PROJECT_FILES.items():
        if re.fullmatch(pattern, inside):
            return contract
    return None


def _check_files(tree: Tree, paths: Iterable[str]) -> Checked:
    """Each file that has a contract, and each JSON Lines file."""
    problems: list[Problem] = []
    known = [path for path in paths if _contract_of(path) or path.endswith(".jsonl")]
    readable = list(sources(tree, known, (".json", ".jsonl", ".toml"), problems))
    for source in readable:
        if contract := _contract_of(source.path):
            problems += CONTRACTS[contract].check(source, tree)
        else:
            problems += check_lines(source)
        if is_under(source.path, f"{layout.LOGS}/project-index"):
            problems += check_segment(source)
    return Checked(len(readable), problems)


def _require_file(tree: Tree, path: str, because: str) -> Iterator[Problem]:
    if tree.read(path) is None:
        yield Source(path).problem("missing_file", f"the file is missing: {because}", "restore it")


def _check_group(tree: Tree, group: str) -> Iterator[Problem]:
    if tree.under(f"{group}/sessions"):
        yield from _require_file(tree, f"{group}/group.json", "a session needs its group")


def _check_roadmap(tree: Tree) -> Iterator[Problem]:
    if any(_contract_of(path) for path in tree.under(f"{layout.ROADMAP}/items")):
        yield from _require_file(tree, f"{layout.ROADMAP}/phases.json", "an item has a phase")


def _check_task(tree: Tree, folder: TaskFolder) -> Iterator[Problem]:
    yield from _check_one_folder(tree, folder)
    rows = execution_rows(load(tree, folder.file(layout.EXECUTION)))
    if not all(is_titled(row) for row in rows):
        yield from _require_file(tree, folder.file(WORK_PLAN), "execution.json has rows of a plan")
    if folder.home == layout.ARCHIVE:
        yield from _check_verified(tree, folder)
    else:
        yield from _check_not_retired(tree, folder)


def _check_one_folder(tree: Tree, folder: TaskFolder) -> Iterator[Problem]:
    for home in TASK_HOMES:
        other = TaskFolder(home, folder.id)
        if other != folder and _is_task(tree, other):
            # Sorted, so that checking either folder gives the same problem.
            first, second = sorted((folder.path, other.path))
            message = f"task `{folder.id}` also lies in {first}"
            yield Source(second).problem("duplicate_id", message, "keep one of the two folders")


def _check_verified(tree: Tree, folder: TaskFolder) -> Iterator[Problem]:
    verify = load(tree, folder.file(layout.VERIFY))
    obstacles = results_not_passed(verify) + verify.get("open_risks").items
    if obstacles:
        message = "an archived task needs a verify that passed, with every check passed and no open risk"
        yield obstacles[0].problem("archived_unverified", message, "finish Verify before archiving the task")


def _check_not_retired(tree: Tree, folder: TaskFolder) -> Iterator[Problem]:
    retirement = load(tree, folder.file(layout.TASK_CONFIG)).get("worktree_retirement")
    if retirement.value:
        message = "a task whose worktree is retired stays archived"
        yield retirement.problem("retirement_undone", message, f"move it back to {layout.ARCHIVE}")
