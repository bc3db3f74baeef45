"""Has Linux stop some system calls of a job until the warden has answered them.

The warden reads a call's arguments and then lets it go on, so a hostile program could change them in between. That is
enough here: an experiment is ordinary code with a bug in it.
"""

import ctypes
import errno
import fcntl
import os
import struct
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from aep_gate.sandbox.warden.system_calls import ARCHITECTURES, Trap, number_of, system_call

_LOAD, _JUMP_IF_EQUAL, _JUMP_IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_ALLOW, _ASK, _MISSING = 0x7FFF0000, 0x7FC00000, 0x00050000 | errno.ENOSYS
_NUMBER_AT, _ARCHITECTURE_AT, _ARGUMENTS_AT = 0, 4, 16

_SET_FILTER = 1
_KEEP_SPECULATION, _NEW_LISTENER, _WAIT_THROUGH_SIGNALS = 4, 8, 32
_RECEIVE, _SEND, _SET_FLAGS = 0xC0502100, 0xC0182101, 0x40082104
_WAKE_ON_THIS_CPU = 1
_GO_ON = 1
_NOTICE, _ANSWER = struct.Struct("=QIIiIQ6Q"), struct.Struct("=QqiI")
_LONGEST_PATH = 4096

Instruction = tuple[int, int, int, int]


class Call(NamedTuple):
    """A system call that is waiting."""

    thread: int
    number: int
    arguments: tuple[int, ...]

    def integer(self, position: int) -> int:
        return ctypes.c_int(self.arguments[position]).value

    def memory(self, address: int, size: int) -> bytes:
        descriptor = os.open(f"/proc/{self.thread}/mem", os.O_RDONLY)
        try:
            return os.pread(descriptor, size, address)
        finally:
            os.close(descriptor)

    def text(self, position: int) -> str:
        """Reads the string that an argument points at. Empty for a null pointer."""
        address = self.arguments[position]
        return os.fsdecode(self.memory(address, _LONGEST_PATH).partition(b"\0")[0]) if address else ""

    def descriptor(self, position: int) -> str:
        """Gives the link under /proc for the descriptor in an argument."""
        return f"/proc/{self.thread}/fd/{self.integer(position)}"


def install(traps: Iterable[Trap]) -> int:
    """Filters the calling thread and all that it starts. Gives the descriptor on which their calls arrive."""
    system, _, release, _, machine = os.uname()
    version = tuple(int(part) for part in release.replace("-", ".").split(".")[:2] if part.isdecimal())
    if machine not in ARCHITECTURES or version < (5, 5):
        raise OSError(errno.ENOSYS, f"not supported on {system} {release} for {machine}")
    instructions = list(_program(ARCHITECTURES[machine], traps))
    code = ctypes.create_string_buffer(b"".join(struct.pack("=HBBI", *each) for each in instructions))
    program = struct.pack("@HP", len(instructions), ctypes.addressof(code))
    flags = _KEEP_SPECULATION | _NEW_LISTENER | (_WAIT_THROUGH_SIGNALS if version >= (5, 19) else 0)
    return system_call("seccomp", _SET_FILTER, flags, program)


def _program(architecture: int, traps: Iterable[Trap]) -> Iterator[Instruction]:
    # The calls of a 32-bit program have other numbers, and what goes through io_uring passes no filter.
    yield _LOAD, 0, 0, _ARCHITECTURE_AT
    yield _JUMP_IF_EQUAL, 1, 0, architecture
    yield _RETURN, 0, 0, _MISSING
    yield _LOAD, 0, 0, _NUMBER_AT
    yield from _for_the_call("io_uring_setup", [(_RETURN, 0, 0, _MISSING)])
    for trap in traps:
        answer = [(_RETURN, 0, 0, _ASK)]
        if trap.only_if:
            position, bits = trap.only_if
            test = [(_LOAD, 0, 0, _ARGUMENTS_AT + 8 * position), (_JUMP_IF_ANY_BIT, 0, 1, bits)]
            answer = [*test, *answer, (_RETURN, 0, 0, _ALLOW)]
        yield from _for_the_call(trap.name, answer)
    yield _RETURN, 0, 0, _ALLOW


def _for_the_call(name: str, body: list[Instruction]) -> list[Instruction]:
    number = number_of(name)
    return [] if number is None else [(_JUMP_IF_EQUAL, 0, len(body), number), *body]


def serve(listener: int, answer: Callable[[Call], int]) -> None:
    """Answers calls for ever. `answer` gives the error that a call fails with, or 0 to let it go on."""
    with suppress(OSError):
        fcntl.ioctl(listener, _SET_FLAGS, _WAKE_ON_THIS_CPU)
    while True:
        notice = bytearray(_NOTICE.size)
        # Either call fails if the process has been killed meanwhile.
        with suppress(OSError):
            fcntl.ioctl(listener, _RECEIVE, notice)
            identity, thread, _, number, _, _, *arguments = _NOTICE.unpack(notice)
            error = answer(Call(thread, number, tuple(arguments)))
            fcntl.ioctl(listener, _SEND, bytearray(_ANSWER.pack(identity, 0, -error, 0 if error else _GO_ON)))
