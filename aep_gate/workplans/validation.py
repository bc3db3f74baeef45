"""The part of `validate` that covers task folders and a Weyaw workspace.

Weyaw's readers, and git, are imported only when there is something for them to read.
"""

from typing import TYPE_CHECKING

from aep_gate.documents.files import Folder, Tree
from aep_gate.verdict import Problem
from aep_gate.workplans import layout
from aep_gate.workplans.targets import WORKSPACE

if TYPE_CHECKING:
    from aep_gate.git.objects import Snapshot
    from aep_gate.git.repository import Repository

_CURRENT_PARTS = (layout.OWN_HOME, layout.TODO, layout.ACTIVE, layout.CONFIG, layout.ROADMAP, layout.BLUEPRINT)
_GROWING_PARTS = (layout.ARCHIVE, layout.AGENTS, layout.LOGS, layout.KNOWLEDGE)


def on_disk(root: str) -> tuple[int, list[Problem]]:
    """How many files there are under a repository's root, and their problems."""
    tree = Folder(root)
    paths = _files_under(tree, (*_CURRENT_PARTS, *_GROWING_PARTS))
    is_workspace = any(layout.marks_a_workspace(path) for path in paths)
    return _check(tree, paths, is_workspace=is_workspace)


def in_index(repository: "Repository", staged: "Snapshot") -> tuple[int, list[Problem]]:
    """The same for a commit about to be made. Of the parts that only grow, it reads those that the commit changes."""
    from aep_gate.workplans.folders import has_workspace

    if not has_workspace(repository.objects, staged):
        return _check(staged, staged.under(layout.OWN_HOME), is_workspace=False)
    from aep_gate.git.change import Change
    from aep_gate.workplans.workspace import committed_runtime

    paths = _files_under(staged, _CURRENT_PARTS)
    if repository.head:
        paths += Change(repository, repository.head, staged.id).paths
    else:
        paths += staged.under(WORKSPACE)
    files, problems = _check(staged, paths, is_workspace=True)
    return files, [*problems, *committed_runtime(staged.under(layout.RUNTIME))]


def _files_under(tree: Tree, places: tuple[str, ...]) -> list[str]:
    return [path for place in places for path in tree.under(place)]


def _check(tree: Tree, paths: list[str], *, is_workspace: bool) -> tuple[int, list[Problem]]:
    if not is_workspace and not any(layout.marks_a_task(path) for path in paths):
        return 0, []
    from aep_gate.workplans.workspace import check_paths

    return check_paths(tree, paths, is_workspace=is_workspace)
