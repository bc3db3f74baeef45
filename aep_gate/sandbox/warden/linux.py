"""Confines the thread that starts the jobs, with what Linux offers to any process."""

import os
import struct
import threading
from collections.abc import Sequence
from contextlib import suppress

from aep_gate.sandbox.protocol import UnavailableError
from aep_gate.sandbox.values import Duties, Policy
from aep_gate.sandbox.warden import seccomp
from aep_gate.sandbox.warden.confined_thread import ConfinedThread
from aep_gate.sandbox.warden.files import Files
from aep_gate.sandbox.warden.sockets import Sockets
from aep_gate.sandbox.warden.system_calls import system_call
from aep_gate.sandbox.warden.watch import TRAPS, Watch

_DROP_CAPABILITY, _ADOPT_ORPHANS, _NO_NEW_PRIVILEGES = 24, 36, 38
_CAPABILITIES_KEPT = {0: "chown", 1: "dac_override", 3: "fowner", 5: "kill", 6: "setgid", 7: "setuid", 10: "low ports"}
"""Root's tests may own files and change user. They cannot mount, set the clock, restart or reconfigure the machine."""

_WRITE_FILE, _TRUNCATE, _MOVE = 1 << 1, 1 << 14, 1 << 13
_MAKE_AND_REMOVE = 0b1_1111_1111_0000
_MAKE_DEVICES = 1 << 6 | 1 << 11
_OWN_SOCKETS_AND_SIGNALS = 0b11
_ASK_FOR_THE_VERSION, _PATH_BENEATH = 1, 1
_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/tty", "/dev/ptmx", "/dev/pts")


def confine(thread: ConfinedThread, policy: Policy, duties: Duties, files: Files, sockets: Sockets) -> bool:
    """Says whether the warden now watches the jobs' system calls. Raises `UnavailableError` if it fails in a duty."""
    with suppress(OSError):
        system_call("prctl", _ADOPT_ORPHANS, 1, 0, 0, 0)
    if not duties.refuses:
        return False
    thread.call(_give_up_privileges)
    if duties.applies_landlock:
        thread.call(lambda: _apply_landlock([*policy.own, *policy.writable, *duties.shared, *_DEVICES]))
    try:
        listener = thread.call(_filter_calls)
    except OSError as error:
        if duties.needs_the_watch:
            raise UnavailableError(f"seccomp cannot watch connections: {error.strerror}") from None
        return False
    watch = Watch(files, sockets)
    threading.Thread(target=seccomp.serve, args=(listener, watch.answer), daemon=True).start()
    return True


def _filter_calls() -> int:
    system_call("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    return seccomp.install(TRAPS)


def _give_up_privileges() -> None:
    for capability in set(range(64)) - _CAPABILITIES_KEPT.keys():
        # It fails for a user who has no privileges, and for a number that the kernel does not have.
        with suppress(OSError):
            system_call("prctl", _DROP_CAPABILITY, capability, 0, 0, 0)


def _apply_landlock(writable: Sequence[str]) -> None:
    try:
        version = system_call("landlock_create_ruleset", None, 0, _ASK_FOR_THE_VERSION)
        rights = _WRITE_FILE | _MAKE_AND_REMOVE | (_MOVE if version >= 2 else 0) | (_TRUNCATE if version >= 3 else 0)
        attributes = struct.pack("=QQQ", rights, 0, _OWN_SOCKETS_AND_SIGNALS if version >= 6 else 0)
        rules = system_call("landlock_create_ruleset", attributes, len(attributes), 0)
        for path in filter(os.path.exists, writable):
            allowed = rights & (~_MAKE_DEVICES if os.path.isdir(path) else _WRITE_FILE | _TRUNCATE)
            place = os.open(path, os.O_PATH)
            system_call("landlock_add_rule", rules, _PATH_BENEATH, struct.pack("=Qi", allowed, place), 0)
            os.close(place)
        system_call("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
        system_call("landlock_restrict_self", rules, 0)
    except OSError as error:
        raise UnavailableError(f"the kernel does not offer it: {error.strerror}") from None
