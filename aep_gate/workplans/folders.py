"""Finds the tasks that are folders, from names alone: no file is read, and the archive is never walked."""

from collections.abc import Sequence
from functools import cached_property

from aep_gate.git.listing import folders_in
from aep_gate.git.objects import Objects, Snapshot
from aep_gate.workplans import layout
from aep_gate.workplans.layout import TaskFolder
from aep_gate.workplans.targets import TASK_HOMES, WORKSPACE


def _is_task(tree: Snapshot, folder: TaskFolder) -> bool:
    return bool(tree.object_id(folder.path)) and any(map(tree.object_id, folder.marks))


def find(tree: Snapshot, name: str) -> TaskFolder | None:
    return next((folder for home in TASK_HOMES if _is_task(tree, folder := TaskFolder(home, name))), None)


def has_workspace(objects: Objects, tree: Snapshot) -> bool:
    homes = (layout.ACTIVE, layout.TODO, layout.ARCHIVE)
    return any(_is_task(tree, TaskFolder(home, name)) for home in homes for name in folders_in(objects, tree, home))


class TaskFolders:
    def __init__(self, objects: Objects, base: Snapshot, landed: Snapshot, changed: Sequence[str]) -> None:
        self._objects = objects
        self._trees = (base, landed)
        self._changed = changed

    def exists(self, name: str) -> bool:
        """A task that the branch deletes still counts, so that deleting it is no way out."""
        return any(find(tree, name) for tree in self._trees)

    def has_records(self, name: str) -> bool:
        """Whether it has a plan or a verify record, before or after the change."""
        paths = [f"{home}/{name}/{file}" for home in TASK_HOMES for file in (layout.PLAN, layout.VERIFY)]
        return any(tree.object_id(path) for tree in self._trees for path in paths)

    def is_finished(self, name: str) -> bool:
        """Whether it was archived before this branch, which does not reopen it."""
        base, landed = (find(tree, name) for tree in self._trees)
        return base == TaskFolder(layout.ARCHIVE, name) and landed in (base, None)

    @cached_property
    def touched(self) -> list[str]:
        names = dict.fromkeys(folder.id for folder in map(layout.folder_of, self._changed) if folder)
        return list(filter(self.exists, names))

    def unarchived(self) -> list[str]:
        """The names of the folders where unfinished tasks lie. Not each is a task."""
        homes = (layout.OWN_HOME, layout.ACTIVE, layout.TODO)
        return [name for home in homes for name in folders_in(self._objects, self._trees[1], home)]

    @cached_property
    def changes_workspace(self) -> bool:
        changed = any(path.startswith(f"{WORKSPACE}/") for path in self._changed)
        return changed and any(has_workspace(self._objects, tree) for tree in self._trees)
