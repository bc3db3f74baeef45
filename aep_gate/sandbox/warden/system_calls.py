"""Linux's system calls by name, for those that Python has no function for and those that the warden watches."""

import ctypes
import os
from typing import NamedTuple

ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
"""As a seccomp filter names them."""

_EVERYWHERE = {
    "io_uring_setup": 425,
    "openat2": 437,
    "fchmodat2": 452,
    "setxattrat": 463,
    "removexattrat": 466,
    "landlock_create_ruleset": 444,
    "landlock_add_rule": 445,
    "landlock_restrict_self": 446,
}
_NUMBERS = {
    "x86_64": {
        "open": 2,
        "creat": 85,
        "openat": 257,
        "truncate": 76,
        "mkdir": 83,
        "mkdirat": 258,
        "mknod": 133,
        "mknodat": 259,
        "rmdir": 84,
        "unlink": 87,
        "unlinkat": 263,
        "rename": 82,
        "renameat": 264,
        "renameat2": 316,
        "link": 86,
        "linkat": 265,
        "symlink": 88,
        "symlinkat": 266,
        "chmod": 90,
        "fchmod": 91,
        "fchmodat": 268,
        "chown": 92,
        "fchown": 93,
        "lchown": 94,
        "fchownat": 260,
        "utime": 132,
        "utimes": 235,
        "futimesat": 261,
        "utimensat": 280,
        "setxattr": 188,
        "lsetxattr": 189,
        "fsetxattr": 190,
        "removexattr": 197,
        "lremovexattr": 198,
        "fremovexattr": 199,
        "connect": 42,
        "sendto": 44,
        "sendmsg": 46,
        "sendmmsg": 307,
        "bind": 49,
        "listen": 50,
        "kill": 62,
        "prctl": 157,
        "seccomp": 317,
    },
    "aarch64": {
        "openat": 56,
        "truncate": 45,
        "mkdirat": 34,
        "mknodat": 33,
        "unlinkat": 35,
        "renameat": 38,
        "renameat2": 276,
        "linkat": 37,
        "symlinkat": 36,
        "fchmod": 52,
        "fchmodat": 53,
        "fchownat": 54,
        "fchown": 55,
        "utimensat": 88,
        "setxattr": 5,
        "lsetxattr": 6,
        "fsetxattr": 7,
        "removexattr": 14,
        "lremovexattr": 15,
        "fremovexattr": 16,
        "connect": 203,
        "sendto": 206,
        "sendmsg": 211,
        "sendmmsg": 269,
        "bind": 200,
        "listen": 201,
        "kill": 129,
        "prctl": 167,
        "seccomp": 277,
    },
}
_HERE = {**_EVERYWHERE, **_NUMBERS.get(os.uname().machine, {})}
_LIBC = ctypes.CDLL(None, use_errno=True)

AT_FDCWD = -100


class Trap(NamedTuple):
    """A call that waits for the warden."""

    name: str
    only_if: tuple[int, int] | None = None
    """The position of an argument, and bits of which it must have one."""


def number_of(name: str) -> int | None:
    """Gives a call's number, or None if this architecture lacks the call."""
    return _HERE.get(name)


def system_call(name: str, *arguments: int | bytes | None) -> int:
    """Makes a call, and raises `OSError` if it fails."""
    values = [ctypes.c_long(each) if isinstance(each, int) else each for each in (_HERE.get(name, -1), *arguments)]
    result: int = _LIBC.syscall(*values)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
