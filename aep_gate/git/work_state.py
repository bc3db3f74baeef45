"""Text that changes whenever a work tree's files or its HEAD do, for a caller that has milliseconds.

Importing `subprocess` and `hashlib` would take a fifth of that time in a small repository, so this uses neither.
"""

import os
from collections.abc import Iterable
from typing import NamedTuple

from aep_gate.errors import GateError

_STATUS = (
    *("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"),
    *("--untracked-files=all", "--ignored=matching", "--ignore-submodules=dirty"),
)
_WITHOUT_LFS = ("-c", "filter.lfs.process=", "-c", "filter.lfs.clean=", "-c", "filter.lfs.required=false")
"""That filter would store each edited file that git compares. Without it, such a file counts as changed."""
_HEADERS = ("# branch.oid ", "# branch.head ")
_FIELDS_BEFORE_THE_PATH = {"1": 8, "u": 10, "?": 1}


class WorkState(NamedTuple):
    text: str
    """It does not see ignored files. Staging a file leaves it as it was."""
    ignored: list[str]
    """The ignored files and folders, from the root. Git does not look inside the folders."""


def work_state(root: str) -> WorkState:
    status = _ask(root, *_WITHOUT_LFS, *_STATUS)
    if status is None:
        raise GateError(f"git cannot read the work tree at {root}", "see `git status`")
    head, paths, ignored = [], set(), []
    for entry in status.split("\0"):
        if entry.startswith(_HEADERS):
            head.append(entry)
        elif entry.startswith("! "):
            ignored.append(entry[2:].removesuffix("/"))
        elif fields := _FIELDS_BEFORE_THE_PATH.get(entry[:1]):
            paths.add(os.path.join(root, entry.split(" ", fields)[-1]))
    changed = sorted(paths)
    submodules = [_ask(path, "rev-parse", "HEAD") or "" for path in changed if os.path.exists(f"{path}/.git")]
    return WorkState("\n".join((*head, *submodules, stamps(changed))), ignored)


def stamps(paths: Iterable[str]) -> str:
    """Text that changes whenever one of the files is written, made or removed."""
    lines = []
    for path in paths:
        try:
            stat = os.lstat(path)
            lines.append(f"{path} {stat.st_ino} {stat.st_size} {stat.st_ctime_ns}")
        except OSError:
            lines.append(path)
    return "\n".join(lines)


def _ask(folder: str, *words: str) -> str | None:
    """The output, or None if git fails. Without optional locks, `git status` does not write the index."""
    command = ("git", "-C", folder, "--no-optional-locks", *words)
    reading, writing = os.pipe()
    streams = [(os.POSIX_SPAWN_DUP2, writing, 1), (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
    with open(reading, "rb") as pipe:
        try:
            process = os.posix_spawnp("git", command, os.environ, file_actions=streams)
        finally:
            os.close(writing)
        output = pipe.read()
    _, status = os.waitpid(process, 0)
    return None if status else os.fsdecode(output)
