"""Checks the parts of a workspace, and the task folders of our own, that some paths belong to."""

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
from aep_gate.workplans.shapes import ROWS
from aep_gate.workplans.targets import TASK_HOMES, WORKSPACE
from aep_gate.workplans.task_rules import is_titled, why_not_passed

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
    """A path stands for its whole task, agent group, blueprint or roadmap, also when its file is gone."""
    paths = [path for path in paths if is_workspace or not is_under(path, WORKSPACE)]
    tasks = [folder for folder in set(filter(None, map(layout.folder_of, paths))) if _is_task(tree, folder)]
    groups, roots = _parts(paths, layout.AGENTS), _parts(paths, layout.BLUEPRINT)
    wholes = {folder.path for folder in tasks} | groups
    wholes |= {layout.ROADMAP for path in paths if is_under(path, layout.ROADMAP)}
    files = {path for path in paths if is_under(path, WORKSPACE) and not is_under(path, layout.RUNTIME)}
    files.update(path for whole in wholes for path in tree.under(whole))

    problems: list[Problem] = []
    known = [path for path in files if _contract_of(path) or path.endswith(".jsonl")]
    read = list(sources(tree, known, (".json", ".jsonl", ".toml"), problems))
    for source in read:
        contract = _contract_of(source.path)
        problems += CONTRACTS[contract].check(source, tree) if contract else check_lines(source)
        problems += check_segment(source) if is_under(source.path, f"{layout.LOGS}/project-index") else ()
    for folder in tasks:
        problems += _check_task(tree, folder)
    for group in groups:
        problems += _needs(tree, f"{group}/group.json", tree.under(f"{group}/sessions"), "a session needs its group")
    if layout.ROADMAP in wholes:
        items = tree.under(f"{layout.ROADMAP}/items")
        problems += _needs(
            tree, f"{layout.ROADMAP}/phases.json", list(filter(_contract_of, items)), "an item has a phase"
        )
    for root in {root.removesuffix(".md") for root in roots}:
        problems += check_blueprint(tree, f"{root}.md")
    return Checked(len(read), sorted(set(problems)))


def committed_runtime(paths: Iterable[str]) -> list[Problem]:
    hint = f"run `git rm -r --cached {layout.RUNTIME}`, and add it to .gitignore"
    found = [path for path in paths if is_under(path, layout.RUNTIME)]
    return [Source(path).problem("runtime_committed", "runtime state is never committed", hint) for path in found[:1]]


def _parts(paths: list[str], home: str) -> set[str]:
    """The entries of the folder `home` that the paths lie in."""
    return {f"{home}/{path[len(home) + 1 :].partition('/')[0]}" for path in paths if path.startswith(f"{home}/")}


def _is_task(tree: Tree, folder: TaskFolder) -> bool:
    return any(tree.under(path) == [path] for path in folder.marks)


def _contract_of(path: str) -> str | None:
    if folder := layout.folder_of(path):
        name = path.removeprefix(f"{folder.path}/")
        return name.removesuffix(".json") if name in layout.TASK_JSON else None
    inside = path.removeprefix(f"{WORKSPACE}/")
    return next((name for name, pattern in _PROJECT_FILES.items() if re.fullmatch(pattern, inside)), None)


def _needs(tree: Tree, path: str, dependents: list[str], why: str) -> Iterator[Problem]:
    if dependents and tree.read(path) is None:
        yield Source(path).problem("missing_file", f"the file is missing: {why}", "restore it")


def _check_task(tree: Tree, folder: TaskFolder) -> Iterator[Problem]:
    for other in (TaskFolder(home, folder.id) for home in TASK_HOMES if home != folder.home):
        if _is_task(tree, other):
            first, second = sorted((folder.path, other.path))
            message = f"task `{folder.id}` also lies in {first}"
            yield Source(second).problem("duplicate_id", message, "keep one of the two folders")
    execution = load(tree, f"{folder.path}/{layout.EXECUTION}")
    if not all(map(is_titled, execution.get(*ROWS).items)):
        why = "execution.json has rows of a plan"
        yield from _needs(tree, f"{folder.path}/{layout.WORK_PLAN}", [execution.source.path], why)
    if folder.home == layout.ARCHIVE:
        for place in why_not_passed(load(tree, f"{folder.path}/{layout.VERIFY}"))[:1]:
            message = "an archived task needs a verify that passed, with every check passed and no open risk"
            yield place.problem("archived_unverified", message, "finish Verify before archiving the task")
    elif (retirement := load(tree, f"{folder.path}/task-config.json").get("worktree_retirement")).value:
        message = "a task whose worktree is retired stays archived"
        yield retirement.problem("retirement_undone", message, f"move it back to {layout.ARCHIVE}")
