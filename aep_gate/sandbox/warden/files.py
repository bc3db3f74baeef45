"""Judges and notes each attempt to change a file.

The sandbox itself refuses a write outside the policy's folders. Seeing the attempt lets the gate name the path, undo
just what a job changed, and give the job a private copy of a file in the user's home folder.
"""

import errno
import os
import shutil
import stat
from contextlib import suppress
from enum import Enum, auto

from aep_gate.paths import is_inside
from aep_gate.sandbox.links import make_private
from aep_gate.sandbox.values import Duties, Policy
from aep_gate.sandbox.warden.system_calls import AT_FDCWD, system_call

_MOST_REFUSALS = 200
_EXCHANGE = 2


class Change(Enum):
    CONTENT = auto()
    NEW = auto()
    """An entry is made, which fails if it is there."""
    ENTRY = auto()
    """An entry is removed, renamed or replaced."""
    DETAILS = auto()
    """The mode, owner, attributes or length change. Landlock does not stop all of that."""
    DATES = auto()
    SOURCE_OF_A_LINK = auto()
    """The file gets a second name, through which it can be written. Refused that, installers copy it."""


class Files:
    def __init__(self, policy: Policy, duties: Duties) -> None:
        self._policy = policy
        self._shared = duties.shared
        self._guards_shared = duties.applies_landlock
        """Landlock cannot open a folder and keep what is in it closed."""
        self._own_entries: set[str] = set()
        """Those that the job has made in the shared folders."""
        self._written_in_shared: set[str] = set()
        self._written: set[str] = set()
        self.refused: list[str] = []

    def begin(self) -> None:
        self.refused = []

    def take_written(self) -> list[str]:
        written, self._written = self._written, set()
        return sorted(written)

    def bytes_written(self) -> int:
        total = 0
        for path in (*self._written.copy(), *self._written_in_shared.copy()):
            with suppress(OSError):
                total += os.lstat(path).st_blocks * 512
        return total

    def clear_shared_folders(self) -> None:
        for path in self._own_entries:
            with suppress(OSError):
                if os.path.isdir(path) and not os.path.islink(path):
                    shutil.rmtree(path)
                else:
                    os.unlink(path)
        self._own_entries, self._written_in_shared = set(), set()

    def judge(self, path: str, change: Change, *, follows: bool) -> int:
        """Gives the error that the attempt fails with, or 0 to leave it to the sandbox."""
        if not path.startswith("/") or _changes_nothing(path, change):
            return 0
        real = _resolved(path, follows=follows)
        if change is Change.SOURCE_OF_A_LINK and not is_inside(real, *self._policy.own):
            return 0
        # Build caches set the date of each file that they use, and go on if they cannot.
        if change is not Change.DATES and not is_inside(real, *self._policy.own):
            real = _resolved(self._made_private(path, follows=follows), follows=follows)
        if is_inside(real, *self._policy.own):
            self._written.add(real)
            return 0
        if is_inside(real, *self._policy.writable) or real.endswith(" (deleted)"):
            return 0
        if entry := self._entry_in_a_shared_folder(real):
            if entry in self._own_entries or not os.path.lexists(entry):
                self._own_entries.add(entry)
                self._written_in_shared.add(real)
                return 0
        elif real.startswith(("/dev/", "/proc/")) and change is Change.CONTENT:
            return 0
        if change is not Change.DATES and real not in self.refused and len(self.refused) < _MOST_REFUSALS:
            self.refused.append(real)
        # A read-only mount does not stop a write to a named pipe, at whose other end a server may wait.
        if change in (Change.DETAILS, Change.DATES) or (entry and self._guards_shared) or _is_a_pipe(real):
            return errno.EACCES
        return 0

    def _entry_in_a_shared_folder(self, path: str) -> str:
        for folder in self._shared:
            if path.startswith(f"{folder}/"):
                return f"{folder}/{path.removeprefix(f'{folder}/').partition('/')[0]}"
        return ""

    def _made_private(self, path: str, *, follows: bool) -> str:
        """Replaces each link to the user's files on the way to a path in a shadow. Gives the path."""
        for shadow in self._policy.shadows:
            if not path.startswith(f"{shadow}/"):
                continue
            names = os.path.normpath(path).removeprefix(f"{shadow}/").split("/")
            self._written.update(make_private(shadow, names if follows else names[:-1], self._policy.own, _at_once))
        return path


def _changes_nothing(path: str, change: Change) -> bool:
    """Programs often make a folder that is there, and open a folder to make a file that has no name."""
    if change is Change.NEW:
        return os.path.lexists(path)
    return change is Change.CONTENT and os.path.isdir(path)


def _is_a_pipe(path: str) -> bool:
    return os.path.exists(path) and stat.S_ISFIFO(os.stat(path).st_mode)


def _resolved(path: str, *, follows: bool) -> str:
    folder, name = os.path.split(path.rstrip("/"))
    if follows or name in ("", ".", ".."):
        return os.path.realpath(path)
    return os.path.join(os.path.realpath(folder), name)


def _at_once(folder: str, link: str) -> None:
    """Puts a folder in the place of a link, which other processes of the job may be reading through."""
    system_call("renameat2", AT_FDCWD, os.fsencode(folder), AT_FDCWD, os.fsencode(link), _EXCHANGE)
    os.unlink(folder)
