"""Object stores of the gate's own, for what the user has not committed and all that is made from it.

A private store reads through to the repository's. It lies outside the git directory, so a secret or a large file in
the work tree never gets there. No ref may point into one.
"""

import atexit
import os
import shutil
import tempfile
import time
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path

from aep_gate.errors import GateError
from aep_gate.git.full_disk import naming_a_full_disk
from aep_gate.git.user_cache import cache_folder, cache_path, lock_folder

_OF_A_PROCESS = "process-"
_SECONDS_A_NAMED_STORE_STAYS = 14 * 24 * 3600
_PACK_ENDINGS = (".promisor", ".pack", ".idx")
"""In the order to copy them. Git takes a pack to be there once its index is."""


class PrivateStore:
    def __init__(self, folder: str, users_objects: str) -> None:
        self.folder = folder
        self.objects = os.path.join(folder, "objects")
        self._users_objects = users_objects
        with naming_a_full_disk(os.path.dirname(folder)):
            for name in ("objects/info", "objects/pack", "users/objects"):
                os.makedirs(os.path.join(folder, name), exist_ok=True)
            write_alternates(self.objects, users_objects)

    @property
    def git_settings(self) -> tuple[str, ...]:
        settings = (
            # The clean filter of LFS stores each file that git reads.
            f"lfs.storage={self.folder}/lfs",
            "core.looseCompression=0",
            # A partial clone's fetch of missing objects would start a clean-up of the repository through this store.
            "maintenance.auto=false",
            "gc.auto=0",
        )
        return tuple(word for setting in settings for word in ("-c", setting))

    @property
    def git_variables(self) -> dict[str, str]:
        # LFS looks for the files that it lacks in a folder `lfs` beside each alternate. Git splits the list at colons.
        others = os.environ.get("GIT_ALTERNATE_OBJECT_DIRECTORIES")
        alternates = [f"{self.folder}/users/objects"] if os.pathsep not in self.folder else []
        alternates += [others] if others else []
        return {"GIT_OBJECT_DIRECTORY": self.objects, "GIT_ALTERNATE_OBJECT_DIRECTORIES": os.pathsep.join(alternates)}

    def borrow_lfs_files(self, users_storage: str) -> None:
        with naming_a_full_disk(self.folder), suppress(FileExistsError):
            os.symlink(users_storage, f"{self.folder}/users/lfs")

    def remove(self) -> None:
        with suppress(OSError):
            self._hand_over_fetched_packs()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _hand_over_fetched_packs(self) -> None:
        """Gives a partial clone the objects that git fetched from its remote as it went, so they are fetched once."""
        for mark in Path(self.objects, "pack").glob("*.promisor"):
            for source in map(mark.with_suffix, _PACK_ENDINGS):
                target = Path(self._users_objects, "pack", source.name)
                if not target.exists():
                    # Git's own clean-up removes a file of this name if the copy is cut short.
                    unfinished = target.with_name(f"tmp_pack_{os.getpid()}")
                    shutil.copy(source, unfinished)
                    unfinished.replace(target)


@cache
def store_of_this_process(root: str, users_objects: str) -> PrivateStore:
    """Gives a store that is removed when this process ends or, if it is killed, by the next gate."""
    remove_abandoned_stores()
    home = _home(root)
    with naming_a_full_disk(home):
        folder = tempfile.mkdtemp(prefix=_OF_A_PROCESS, dir=home)
        # Another gate can take the folder for an abandoned one in the instant before it is locked.
        while lock_folder(folder) is None:
            folder = tempfile.mkdtemp(prefix=_OF_A_PROCESS, dir=home)
    store = PrivateStore(folder, users_objects)
    atexit.register(store.remove)
    return store


def named_store(name: str, root: str, users_objects: str) -> PrivateStore:
    """Gives a store that later processes find by its name, until it is removed or has not been used for 14 days."""
    folder = os.path.join(_home(root), sha256(os.fsencode(name)).hexdigest()[:16])
    store = PrivateStore(folder, users_objects)
    os.utime(folder)
    return store


def remove_abandoned_stores() -> None:
    for home in filter(_is_the_users_own, (cache_path("objects"), _temporary_home())):
        for entry in os.scandir(home):
            with suppress(OSError):
                is_outdated = time.time() - entry.stat().st_mtime > _SECONDS_A_NAMED_STORE_STAYS
                lock = lock_folder(entry.path) if is_outdated or entry.name.startswith(_OF_A_PROCESS) else None
                if lock is not None:
                    shutil.rmtree(entry.path, ignore_errors=True)
                    os.close(lock)


def write_alternates(borrower: str, lender: str) -> None:
    """Lets one object directory read another. Those that the lender borrows from are listed too, by absolute path."""
    directories = [os.path.realpath(lender)]
    for directory in directories:
        with suppress(OSError):
            for line in os.fsdecode(Path(directory, "info/alternates").read_bytes()).splitlines():
                borrowed = os.path.realpath(os.path.join(directory, line))
                if borrowed not in directories and os.path.isdir(borrowed):
                    directories.append(borrowed)
    Path(borrower, "info/alternates").write_bytes(os.fsencode("\n".join(directories)) + b"\n")


def _home(root: str) -> str:
    if home := cache_folder("objects", root):
        return home
    home = _temporary_home()
    with suppress(FileExistsError):
        os.mkdir(home, mode=0o700)
    if not _is_the_users_own(home):
        raise GateError(f"{home} is not a folder of yours", "name a folder that you can write to with XDG_CACHE_HOME")
    return home


def _temporary_home() -> str:
    return os.path.realpath(os.environ.get("TMPDIR") or "/tmp") + f"/aep-gate-objects-{os.getuid()}"


def _is_the_users_own(folder: str) -> bool:
    return os.path.isdir(folder) and not os.path.islink(folder) and os.stat(folder).st_uid == os.getuid()
