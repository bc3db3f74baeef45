"""Runs one command with a time limit, and leaves no process behind."""

import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from enum import Enum
from typing import IO, NamedTuple

from aep_gate.runner.environment import redact
from aep_gate.sandbox.values import Usage

_OUTPUT_KEPT = 64 * 1024
_OUTPUT_SHOWN = 2000
_SECONDS_BETWEEN_UPDATES = 0.2
_SHELL_CANNOT_START = (126, 127)

Progress = Callable[[float, str], None]
"""Called while a command runs, with the seconds so far and its latest output."""


class Ending(Enum):
    EXITED = "exited"
    NOT_STARTED = "not started"
    KILLED = "killed"
    STOPPED = "stopped"
    """At a limit on its time, or on what else it may use."""


class Refusals(NamedTuple):
    """What a sandbox kept a command from."""

    addresses: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()


class Exit(NamedTuple):
    ending: Ending
    status: int | None
    """None unless the command exited by itself."""
    cause: str
    output: str = ""
    """The end of what it printed."""
    seconds: float = 0.0
    usage: Usage = Usage()
    """Known only for an experiment."""
    refused: Refusals = Refusals()


def run_command(
    words: Sequence[str],
    directory: str,
    environment: Mapping[str, str],
    timeout: float,
    progress: Progress | None = None,
    *,
    stdin: IO[bytes] | None = None,
    stdout: IO[bytes] | None = None,
    log: IO[bytes] | None = None,
) -> Exit:
    """`log` is a file that receives all that the command prints, for a caller that needs more than the end of it."""
    if log is None:
        with tempfile.TemporaryFile("a+b") as own_log:
            return run_command(
                words, directory, environment, timeout, progress, stdin=stdin, stdout=stdout, log=own_log
            )
    try:
        process = subprocess.Popen(
            words,
            cwd=directory,
            env={**environment, "PWD": directory},
            stdin=stdin or subprocess.DEVNULL,
            stdout=stdout or log,
            stderr=log,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        return not_started(words[0], directory, str(getattr(error, "strerror", error)))
    return _supervise(process.pid, process.wait, timeout, log, progress)


def not_started(program: str, directory: str, cause: str) -> Exit:
    if not os.path.isdir(directory):
        return Exit(Ending.NOT_STARTED, None, f"its folder `{os.path.basename(directory)}` is not there")
    return Exit(Ending.NOT_STARTED, None, f"could not start `{program}`: {cause}")


def _supervise(group: int, wait: Callable[[], int], timeout: float, log: IO[bytes], progress: Progress | None) -> Exit:
    """Waits for the leader of a process group, and then ends the whole group. `wait` gives its exit status."""
    statuses: list[int] = []
    # A thread notices the end at once, where `Popen.wait(timeout)` would poll.
    waiter = threading.Thread(target=lambda: statuses.append(wait()), daemon=True)
    started = time.monotonic()
    elapsed = 0.0
    waiter.start()
    try:
        with _ended_with_us(group):
            while waiter.is_alive() and elapsed < timeout:
                if progress:
                    progress(elapsed, latest_output(log))
                waiter.join(min(_SECONDS_BETWEEN_UPDATES, timeout - elapsed))
                elapsed = time.monotonic() - started
            status = statuses[0] if statuses else None
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGKILL)
        waiter.join()
    return exit_of(status, timeout, log, time.monotonic() - started)


def exit_of(status: int | None, timeout: float, log: IO[bytes], seconds: float) -> Exit:
    """Describes how a command ended. `status` is negative for a signal, and None if its time ran out."""
    return _exit(status, timeout)._replace(output=_tail(log, _OUTPUT_KEPT), seconds=seconds)


def _exit(status: int | None, timeout: float) -> Exit:
    if status is None:
        return Exit(Ending.STOPPED, None, f"stopped at its time limit of {round(timeout, 1):g} s")
    if status < 0:
        return Exit(Ending.KILLED, None, f"was killed by signal {-status}")
    if status in _SHELL_CANNOT_START:
        return Exit(Ending.NOT_STARTED, None, f"could not start a program (exit status {status})")
    return Exit(Ending.EXITED, status, f"exit status {status}")


@contextmanager
def _ended_with_us(group: int) -> Iterator[None]:
    """SIGKILL runs no clean-up, so a shell waits for our end of a pipe to close and then ends the step's group."""
    words = ("/bin/sh", "-c", f"read _ || kill -s KILL -- -{group}")
    quiet = subprocess.DEVNULL
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True) as watcher:
        try:
            yield
        finally:
            watcher.kill()


def latest_output(log: IO[bytes]) -> str:
    return _tail(log, _OUTPUT_SHOWN)


def _tail(log: IO[bytes], size: int) -> str:
    end = os.fstat(log.fileno()).st_size
    return redact(os.pread(log.fileno(), size, max(0, end - size)).decode(errors="replace"))
