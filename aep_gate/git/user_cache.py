"""The gate's folders in the user's cache, and the locks that tell a running gate's folder from a killed one's."""

import fcntl
import os
from contextlib import suppress

from aep_gate.paths import is_inside


def cache_path(name: str) -> str:
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.path.realpath(os.path.join(cache, "aep-gate", name))


def cache_folder(name: str, root: str) -> str | None:
    """Makes a folder in the cache for work on the work tree `root`. None if the cache cannot be used for that."""
    folder = cache_path(name)
    # Inside the work tree, git would list its files, and tools would find the user's packages and settings above it.
    if is_inside(folder, os.path.realpath(root)):
        return None
    with suppress(OSError):
        os.makedirs(folder, mode=0o700, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else None


def lock_folder(folder: str) -> int | None:
    """Gives a descriptor that holds the folder until it is closed or its process dies. None if another gate has it."""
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
