"""The private folder of one running gate. It holds the scratch checkout, which stays there for the next run."""

import fcntl
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256

from aep_gate.git.cache import in_ci
from aep_gate.runner.background import Background
from aep_gate.runner.mirror import remove
from aep_gate.runner.surroundings import is_inside

MOST_KEPT = 4
_SECONDS_KEPT = 14 * 24 * 3600
_SLOTS_FOR_ONE_WORK_TREE = 2
_BUSY = "busy"


class Slot:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.is_worth_keeping = os.path.isdir(self.path("tree"))
        """Whether a checkout lies here that is whole, and that holds none of the user's private files."""

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def run_directory(self, name: str) -> str:
        folder = os.path.join(self.folder, "runs", name)
        os.makedirs(folder, exist_ok=True)
        return folder

    def remove_run_directories(self) -> None:
        remove(self.path("runs"))


@contextmanager
def open_slot(root: str) -> Iterator[Slot]:
    """A folder that no other gate uses. If the gate is killed, the next one removes it with all that it holds."""
    home = _home(root)
    if home:
        _remove_unless_in_use([entry.path for entry in os.scandir(home) if _was_abandoned(entry.path)])
    # Removing a large checkout takes seconds, so it goes on beside the checks.
    outdated = _outdated(home, root) if home else []
    sweeping = Background(lambda: _remove_unless_in_use(outdated)) if outdated else None
    lock, folder = _take_kept_slot(home, root)
    may_stay = lock is not None
    if lock is None:
        folder = tempfile.mkdtemp(prefix="gate-", dir=home)
        lock = _lock(folder)
    slot = Slot(os.path.realpath(folder))
    try:
        os.makedirs(os.path.join(folder, _BUSY), exist_ok=True)
        yield slot
    finally:
        if may_stay and slot.is_worth_keeping:
            os.rmdir(os.path.join(folder, _BUSY))
        else:
            remove(folder)
        if lock is not None:
            os.close(lock)
        if sweeping:
            sweeping.wait()


def _home(root: str) -> str | None:
    """None where the user has no cache folder that can be used. The system's temporary folder then serves."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    home = os.path.realpath(os.path.join(cache, "aep-gate", "scratch"))
    # Inside the work tree, tools would find the user's packages and settings above the checkout.
    if is_inside(home, root):
        return None
    with suppress(OSError):
        os.makedirs(home, mode=0o700, exist_ok=True)
    return home if os.access(home, os.W_OK) else None


def _slot_names(root: str) -> list[str]:
    name = sha256(os.fsencode(root)).hexdigest()[:8]
    return [f"{name}-{number}" for number in range(_SLOTS_FOR_ONE_WORK_TREE)]


def _take_kept_slot(home: str | None, root: str) -> tuple[int | None, str]:
    # A CI machine may be reused, and one branch's build caches must not reach the judgement of another.
    if home and not in_ci():
        for name in _slot_names(root):
            folder = os.path.join(home, name)
            os.makedirs(folder, mode=0o700, exist_ok=True)
            lock = _lock(folder)
            if lock is not None and not _was_abandoned(folder):
                return lock, folder
            if lock is not None:
                os.close(lock)
    return None, ""


def _lock(folder: str) -> int | None:
    """A descriptor that holds the folder until it is closed or its process dies. None if another gate has it."""
    try:
        descriptor = os.open(folder, os.O_RDONLY)
    except FileNotFoundError:
        return None
    with suppress(BlockingIOError, FileNotFoundError):
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # Its last holder may have removed it between the two calls above.
        if os.path.samestat(os.fstat(descriptor), os.stat(folder)):
            return descriptor
    os.close(descriptor)
    return None


def _was_abandoned(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, _BUSY))


def _outdated(home: str, root: str) -> list[str]:
    """The checkouts that were used longest ago. This work tree's is about to be used."""
    last_used = {os.path.join(home, _slot_names(root)[0]): time.time()}
    for entry in os.scandir(home):
        with suppress(FileNotFoundError):
            last_used.setdefault(entry.path, entry.stat().st_mtime)
    newest_first = sorted(last_used, key=last_used.__getitem__, reverse=True)
    too_old = [folder for folder in newest_first[:MOST_KEPT] if time.time() - last_used[folder] > _SECONDS_KEPT]
    return [*too_old, *newest_first[MOST_KEPT:]]


def _remove_unless_in_use(folders: list[str]) -> None:
    for folder in folders:
        lock = _lock(folder)
        if lock is None:
            continue
        try:
            remove(folder)
        finally:
            os.close(lock)
