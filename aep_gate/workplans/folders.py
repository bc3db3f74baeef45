"""Finds the tasks that are folders, from names alone: no file is read, and the archive is never walked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from aep_gate.git.listing import folders_in
from aep_gate.git.objects import Objects, Snapshot
from aep_gate.workplans import layout
from aep_gate.workplans.layout import TaskFolder
from aep_gate.workplans.targets import TASK_HOMES, WORK_PLAN, WORKSPACE


def _is_task(tree: Snapshot, folder: TaskFolder) -> bool:
    if not tree.object_id(folder.path):
        return False
    return any(tree.object_id(path) for path in folder.marks)


def find(tree: Snapshot, name: str) -> TaskFolder | None:
    """The folder of the task with this id."""
    for home in TASK_HOMES:
        folder = TaskFolder(home, name)
        if _is_task(tree, folder):
            return folder
    return None


def has_workspace(objects: Objects, tree: Snapshot) -> bool:
    """Another tool also uses `.aw/`, so it is Weyaw's only if it holds a task."""
    for home in (layout.ACTIVE, layout.TODO, layout.ARCHIVE):
        if any(_is_task(tree, TaskFolder(home, name)) for name in folders_in(objects, tree, home)):
            return True
    return False


@dataclass(frozen=True)
class TaskFolders:
    """The task folders before and after a branch is merged."""

    objects: Objects
    base: Snapshot
    landed: Snapshot
    changed: Sequence[str]
    """Every path that the branch touches."""

    def exists(self, name: str) -> bool:
        """A task that the branch deletes still counts. Otherwise deleting it would free the branch of its plan."""
        return bool(find(self.base, name) or find(self.landed, name))

    @cached_property
    def touched(self) -> list[str]:
        """The tasks whose files the branch changes."""
        folders = (layout.folder_of(path) for path in self.changed)
        names = dict.fromkeys(folder.id for folder in folders if folder)
        return [name for name in names if self.exists(name)]

    def worked_on(self) -> list[str]:
        """The touched tasks, without those that were finished before."""
        return [name for name in self.touched if not self._is_finished(name)]

    def unarchived(self) -> list[str]:
        """The names of the folders where unfinished tasks lie. Some of them may hold no task."""
        names = []
        for home in (layout.OWN_HOME, layout.ACTIVE, layout.TODO):
            names += folders_in(self.objects, self.landed, home)
        return names

    def held_tasks(self, names: Iterable[str], bound_task: str) -> tuple[str, ...]:
        """Of the tasks that a branch changes or names, those whose work plan or verify record it is held to.

        A task that was archived earlier must not make its target files free to change. So it is held only
        when it is the bound task, and no unfinished one is.
        """
        recorded = [name for name in dict.fromkeys(names) if self._has_records(name)]
        unfinished = tuple(name for name in recorded if not self._is_finished(name))
        if not unfinished and bound_task in recorded:
            return (bound_task,)
        return unfinished

    @cached_property
    def changes_workspace(self) -> bool:
        if not any(path.startswith(f"{WORKSPACE}/") for path in self.changed):
            return False
        return has_workspace(self.objects, self.base) or has_workspace(self.objects, self.landed)

    def _has_records(self, name: str) -> bool:
        """Whether the task has a work plan or a verify record, before or after the change."""
        for home in TASK_HOMES:
            for file in (WORK_PLAN, layout.VERIFY):
                path = f"{home}/{name}/{file}"
                if self.base.object_id(path) or self.landed.object_id(path):
                    return True
        return False

    def _is_finished(self, name: str) -> bool:
        """Whether the task was archived before this branch, which does not reopen it."""
        archived = TaskFolder(layout.ARCHIVE, name)
        return find(self.base, name) == archived and find(self.landed, name) in (archived, None)
