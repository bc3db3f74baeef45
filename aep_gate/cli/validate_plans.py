"""The part of `validate` that covers task folders and a Weyaw workspace: how many files, and their problems."""

from pathlib import Path
from typing import TYPE_CHECKING

from aep_gate.cli.workspace import project_root
from aep_gate.documents.files import Folder, Tree
from aep_gate.verdict import Problem
from aep_gate.workplans import layout
from aep_gate.workplans.targets import WORKSPACE

if TYPE_CHECKING:
    from aep_gate.git.objects import Snapshot
    from aep_gate.git.repository import Repository

_CURRENT = (layout.OWN_HOME, layout.TODO, layout.ACTIVE, layout.CONFIG, layout.ROADMAP, layout.BLUEPRINT)
_GROWING = (layout.ARCHIVE, layout.AGENTS, layout.LOGS, f"{WORKSPACE}/knowledge")


def on_disk(root: str | None) -> tuple[int, list[Problem]]:
    if root is None:
        here = (Path.cwd(), *Path.cwd().parents)
        root = project_root() or str(next((folder for folder in here if (folder / ".git").exists()), here[0]))
    tree = Folder(root)
    paths = [path for place in (*_CURRENT, *_GROWING) for path in tree.under(place)]
    return _check(tree, paths, any(map(layout.marks_a_workspace, paths)))


def in_index(repository: "Repository", staged: "Snapshot") -> tuple[int, list[Problem]]:
    """Of the parts that only grow, such as the archive, a commit pays for those that it changes."""
    from aep_gate.workplans.folders import has_workspace

    if not has_workspace(repository.objects, staged):
        return _check(staged, staged.under(layout.OWN_HOME), False)
    from aep_gate.git.change import Change
    from aep_gate.workplans.workspace import committed_runtime

    paths = [path for place in _CURRENT for path in staged.under(place)]
    paths += Change(repository, repository.head, staged.id).paths if repository.head else staged.under(WORKSPACE)
    files, problems = _check(staged, paths, True)
    return files, [*problems, *committed_runtime(staged.under(layout.RUNTIME))]


def _check(tree: Tree, paths: list[str], is_workspace: bool) -> tuple[int, list[Problem]]:
    if not is_workspace and not any(path in folder.marks for path in paths if (folder := layout.folder_of(path))):
        return 0, []
    from aep_gate.workplans.workspace import check_paths

    return check_paths(tree, paths, is_workspace=is_workspace)
