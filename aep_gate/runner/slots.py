"""The private folder of one running gate. It holds the scratch checkout, which stays there for the next run."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256

from aep_gate.git.cache import in_ci
from aep_gate.git.full_disk import FullDiskError, has_room, naming_a_full_disk, refuse_a_full_disk
from aep_gate.git.private_store import remove_abandoned_stores
from aep_gate.git.user_cache import cache_folder, lock_folder
from aep_gate.runner.background import Background
from aep_gate.runner.mirror import remove

MOST_KEPT = 16
_MOST_KEPT_ON_A_TIGHT_DISK = 4
_BYTES_FREE_ON_A_TIGHT_DISK = 2**30
_SECONDS_KEPT = 14 * 24 * 3600
_SLOTS_FOR_ONE_WORK_TREE = 2
_BUSY = "busy"


class Slot:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.is_worth_keeping = os.path.isdir(self.path("tree"))
        """Whether a checkout lies here that is whole, and that holds none of the user's private files."""
        self.ran_out_of_room = False
        """Whether the disk was full after the last step, whose failure may be due to nothing else."""

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def run_directory(self, name: str) -> str:
        """Makes the folder for a step that is about to run. Refuses if an earlier one has filled the disk."""
        refuse_a_full_disk(os.path.dirname(self.folder))
        folder = os.path.join(self.folder, "runs", name)
        os.makedirs(folder, exist_ok=True)
        return folder

    def remove_run_directories(self) -> None:
        if os.path.isdir(self.path("runs")) and not has_room(self.folder):
            self.ran_out_of_room = True
        remove(self.path("runs"))


@contextmanager
def open_slot(root: str) -> Iterator[Slot]:
    """Gives a folder that no other gate uses. If the gate is killed, the next one removes it with all that it holds.

    Where the user has no cache folder that can be used, the system's temporary folder serves.
    """
    remove_abandoned_stores()
    home = cache_folder("scratch", root)
    with _sweeping(home, root), _held_slot(home, root) as slot:
        parent = os.path.dirname(slot.folder)
        with naming_a_full_disk(parent):
            yield slot
        if slot.ran_out_of_room:
            slot.is_worth_keeping = False
            raise FullDiskError(parent)


@contextmanager
def _sweeping(home: str | None, root: str) -> Iterator[None]:
    """Removes the slots of killed gates, and those that there is no room to keep."""
    if not home:
        yield
        return
    _remove_unless_in_use([entry.path for entry in os.scandir(home)], only_if=_was_abandoned)
    # Removing a large checkout takes seconds, so it goes on beside the checks.
    outdated = _outdated(home, root)
    sweeping = Background(lambda: _remove_unless_in_use(outdated)) if outdated else None
    try:
        yield
    finally:
        if sweeping:
            sweeping.wait()


@contextmanager
def _held_slot(home: str | None, root: str) -> Iterator[Slot]:
    parent = home or tempfile.gettempdir()
    with naming_a_full_disk(parent):
        lock, folder = _take_kept_slot(home, root)
        may_stay = lock is not None
        if lock is None:
            folder = tempfile.mkdtemp(prefix="gate-", dir=parent)
            lock = lock_folder(folder)
        os.makedirs(os.path.join(folder, _BUSY), exist_ok=True)
    slot = Slot(os.path.realpath(folder))
    try:
        yield slot
    finally:
        if may_stay and slot.is_worth_keeping:
            os.rmdir(os.path.join(folder, _BUSY))
        else:
            remove(folder)
        if lock is not None:
            os.close(lock)


def _slot_names(root: str) -> list[str]:
    name = sha256(os.fsencode(root)).hexdigest()[:8]
    return [f"{name}-{number}" for number in range(_SLOTS_FOR_ONE_WORK_TREE)]


def _take_kept_slot(home: str | None, root: str) -> tuple[int | None, str]:
    # A CI machine may be reused, and one branch's build caches must not reach the judgement of another.
    if home and not in_ci():
        for name in _slot_names(root):
            folder = os.path.join(home, name)
            os.makedirs(folder, mode=0o700, exist_ok=True)
            lock = lock_folder(folder)
            if lock is not None and not _was_abandoned(folder):
                return lock, folder
            if lock is not None:
                os.close(lock)
    return None, ""


def _was_abandoned(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, _BUSY))


def _outdated(home: str, root: str) -> list[str]:
    """The checkouts that were used longest ago. This work tree's is about to be used."""
    last_used = {os.path.join(home, _slot_names(root)[0]): time.time()}
    for entry in os.scandir(home):
        with suppress(FileNotFoundError):
            last_used.setdefault(entry.path, entry.stat().st_mtime)
    newest_first = sorted(last_used, key=last_used.__getitem__, reverse=True)
    most = MOST_KEPT if has_room(home, _BYTES_FREE_ON_A_TIGHT_DISK) else _MOST_KEPT_ON_A_TIGHT_DISK
    too_old = [folder for folder in newest_first[:most] if time.time() - last_used[folder] > _SECONDS_KEPT]
    return [*too_old, *newest_first[most:]]


def _remove_unless_in_use(folders: list[str], only_if: Callable[[str], bool] = os.path.exists) -> None:
    for folder in filter(only_if, folders):
        lock = lock_folder(folder)
        if lock is None:
            continue
        try:
            # The gate that was using it may have finished since, and left it in order.
            if only_if(folder):
                remove(folder)
        finally:
            os.close(lock)
