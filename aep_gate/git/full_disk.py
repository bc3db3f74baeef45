"""Tells when a failure is due to a full disk. Left alone, it names some file that was being copied, or a test."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager

from aep_gate.errors import GateError

_LEAST_FREE_BYTES = 64 * 1024
_WORDS_FOR_IT = (os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT), "Out of diskspace")


class FullDiskError(GateError):
    def __init__(self, folder: str, variable: str = "XDG_CACHE_HOME") -> None:
        super().__init__(
            f"the disk that holds {folder} is full: No space left on device",
            f"make room there, or name another place with {variable}",
        )


def has_room(folder: str, size: int = _LEAST_FREE_BYTES) -> bool:
    """Says whether a file of `size` bytes could be made in a folder. True where the file system does not tell."""
    try:
        disk = os.statvfs(folder)
    except OSError:
        return True
    # Some blocks are reserved for root.
    free_blocks = disk.f_bfree if os.geteuid() == 0 else disk.f_bavail
    lacks_blocks = disk.f_blocks > 0 and free_blocks * disk.f_frsize < size
    lacks_inodes = disk.f_files > 0 and disk.f_favail == 0
    return not (lacks_blocks or lacks_inodes)


def refuse_a_full_disk(folder: str, complaint: str = "") -> None:
    """Raises `FullDiskError` if the folder's disk is full, or if a complaint about work in it says that it was."""
    if not has_room(folder):
        raise FullDiskError(folder)
    # A writer that fails often removes its file, and the disk has room again.
    if any(words in complaint for words in _WORDS_FOR_IT):
        temporary = os.environ.get("TMPDIR") or "/tmp"
        raise FullDiskError(folder) if has_room(temporary) else FullDiskError(temporary, "TMPDIR")


@contextmanager
def naming_a_full_disk(folder: str) -> Iterator[None]:
    """Turns an error of work in `folder` into a `FullDiskError`, if that is its cause."""
    try:
        yield
    except FullDiskError:
        raise
    except (OSError, GateError) as error:
        refuse_a_full_disk(folder, str(error))
        raise
