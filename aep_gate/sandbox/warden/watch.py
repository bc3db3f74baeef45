"""Reads each watched system call as an attempt on a file, a socket or a process, and has it judged."""

import errno
import os
import struct
from collections.abc import Callable
from typing import NamedTuple

from aep_gate.sandbox.warden.files import Change, Files
from aep_gate.sandbox.warden.processes import Descendants
from aep_gate.sandbox.warden.seccomp import Call
from aep_gate.sandbox.warden.sockets import Sockets, unix_path
from aep_gate.sandbox.warden.system_calls import AT_FDCWD, Trap, number_of

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_ANY_BIT = 0xFFFFFFFF
_NO_FOLLOW = 0x100
_LONGEST_ADDRESS = 128
_THE_CALLERS_OWN = {
    "/proc/self": "",
    "/proc/thread-self": "",
    "/dev/fd": "/fd",
    "/dev/stdout": "/fd/1",
    "/dev/stderr": "/fd/2",
}


class Target(NamedTuple):
    """Where a call names a file, by the positions of its arguments."""

    change: Change
    path: int | None
    folder: int | None = None
    """The descriptor that the path is relative to, or that is the file itself."""
    follows: bool = False
    """Whether a link at the end of the path is followed."""
    flags: int | None = None
    """Where the call can be told not to follow it."""


_ENTRY, _ENTRY_AT = Target(Change.ENTRY, 0), Target(Change.ENTRY, 1, 0)
_CONTENT, _CONTENT_AT = Target(Change.CONTENT, 0, follows=True), Target(Change.CONTENT, 1, 0, follows=True)
_DETAILS, _DETAILS_AT = Target(Change.DETAILS, 0, follows=True), Target(Change.DETAILS, 1, 0, follows=True)
_DATES, _DATES_AT = Target(Change.DATES, 0, follows=True), Target(Change.DATES, 1, 0, follows=True)
_FILE_CALLS: dict[str, list[Target]] = {
    **{name: [_CONTENT] for name in ("open", "creat")},
    **{name: [_CONTENT_AT] for name in ("openat", "openat2")},
    **{name: [Target(Change.NEW, 0)] for name in ("mkdir", "mknod")},
    **{name: [Target(Change.NEW, 1, 0)] for name in ("mkdirat", "mknodat")},
    "symlink": [Target(Change.NEW, 1)],
    "symlinkat": [Target(Change.NEW, 2, 1)],
    "link": [Target(Change.SOURCE_OF_A_LINK, 0), Target(Change.NEW, 1)],
    "linkat": [Target(Change.SOURCE_OF_A_LINK, 1, 0), Target(Change.NEW, 3, 2)],
    **{name: [_ENTRY] for name in ("unlink", "rmdir")},
    "unlinkat": [_ENTRY_AT],
    "rename": [_ENTRY, Target(Change.ENTRY, 1)],
    **{name: [_ENTRY_AT, Target(Change.ENTRY, 3, 2)] for name in ("renameat", "renameat2")},
    **{name: [_DETAILS] for name in ("truncate", "chmod", "chown", "setxattr", "removexattr")},
    **{name: [Target(Change.DETAILS, 0)] for name in ("lchown", "lsetxattr", "lremovexattr")},
    **{name: [Target(Change.DETAILS, None, 0)] for name in ("fchmod", "fchown", "fsetxattr", "fremovexattr")},
    **{name: [_DETAILS_AT._replace(flags=2)] for name in ("setxattrat", "removexattrat")},
    "fchmodat": [_DETAILS_AT],
    "fchmodat2": [_DETAILS_AT._replace(flags=3)],
    "fchownat": [_DETAILS_AT._replace(flags=4)],
    **{name: [_DATES] for name in ("utime", "utimes")},
    "futimesat": [_DATES_AT],
    "utimensat": [_DATES_AT._replace(flags=3)],
}
_OTHER_CALLS = ("connect", "sendto", "sendmsg", "sendmmsg", "bind", "listen", "kill")
_CONDITIONS = {"open": (1, _WRITING), "openat": (2, _WRITING), "sendto": (5, _ANY_BIT), "kill": (1, _ANY_BIT)}
TRAPS = [Trap(name, _CONDITIONS.get(name)) for name in (*_FILE_CALLS, *_OTHER_CALLS)]
_NAMES = {number_of(trap.name): trap.name for trap in TRAPS}


class Watch:
    def __init__(self, files: Files, sockets: Sockets) -> None:
        self._files = files
        self._sockets = sockets
        self._descendants = Descendants()
        self._others: dict[str, Callable[[Call], int]] = {
            "connect": lambda call: self._reach(call, *call.arguments[1:3]),
            "sendto": lambda call: self._reach(call, *call.arguments[4:6]),
            "sendmsg": self._send_message,
            "sendmmsg": self._send_message,
            "bind": self._bind,
            "listen": self._listen,
            "kill": self._kill,
        }

    def answer(self, call: Call) -> int:
        """Gives the error that the call fails with, or 0 if it may go on."""
        name = _NAMES[call.number]
        try:
            return self._on_files(call, name) if name in _FILE_CALLS else self._others[name](call)
        except FileNotFoundError:
            # The descriptor that it names is not open.
            return errno.EBADF
        except Exception:
            # Such as for a process that forbids reading its memory. What cannot be judged is refused.
            return errno.EPERM

    def _on_files(self, call: Call, name: str) -> int:
        if name == "openat2" and not struct.unpack("=Q", call.memory(call.arguments[2], 8))[0] & _WRITING:
            return 0
        for target in _FILE_CALLS[name]:
            path = _absolute(call, "" if target.path is None else call.text(target.path), target.folder)
            follows = target.follows and (target.flags is None or not call.integer(target.flags) & _NO_FOLLOW)
            if error := self._files.judge(path, target.change, follows=follows):
                return error
        return 0

    def _send_message(self, call: Call) -> int:
        return self._reach(call, *struct.unpack("=QI", call.memory(call.arguments[1], 12)))

    def _reach(self, call: Call, pointer: int, size: int) -> int:
        if not pointer or not size:
            return 0
        address = _address(call, pointer, size)
        if path := unix_path(address):
            return self._sockets.judge_file(_absolute(call, path))
        return self._sockets.judge(address, call.descriptor(0))

    def _bind(self, call: Call) -> int:
        self._listen(call)
        path = unix_path(_address(call, *call.arguments[1:3]))
        return self._files.judge(_absolute(call, path), Change.NEW, follows=False) if path else 0

    def _listen(self, call: Call) -> int:
        self._sockets.note_own(call.descriptor(0))
        return 0

    def _kill(self, call: Call) -> int:
        """A positive target is a process, 0 the caller's group, -1 every process, and any other a group."""
        target, own = call.integer(0), self._descendants.table()
        if target == 0 or target in own or any(each.group == -target for each in own.values()):
            return 0
        return errno.EPERM if os.path.exists(f"/proc/{abs(target)}") else errno.ESRCH


def _address(call: Call, pointer: int, size: int) -> bytes:
    return call.memory(pointer, min(size & _ANY_BIT, _LONGEST_ADDRESS))


def _absolute(call: Call, path: str, folder: int | None = None) -> str:
    """Gives a path as the warden has to spell it to mean the same file as the caller."""
    own = f"/proc/{call.thread}"
    if path.startswith("/"):
        for spelling, place in _THE_CALLERS_OWN.items():
            if path == spelling or path.startswith(f"{spelling}/"):
                return own + place + path.removeprefix(spelling)
        return path
    if folder is None or call.integer(folder) == AT_FDCWD:
        start = os.readlink(f"{own}/cwd")
    else:
        start = os.readlink(call.descriptor(folder))
    return os.path.join(start, path) if path else start
