"""Runs one command of a step map: in a clean environment, with a time limit, leaving no process behind."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import IO, NamedTuple

TOKEN_VARIABLES = ("GITHUB_TOKEN", "GH_TOKEN", "GH_ENTERPRISE_TOKEN", "GITLAB_TOKEN", "CI_JOB_TOKEN", "CI_JOB_JWT")

# Beside the tokens: the files through which a step could set the job's outputs, and the agent that signs for a person.
_WITHHELD = re.compile(
    r"GIT_.*|GITHEAD_.*|PRE_COMMIT(_.*)?|ACTIONS_.*|INPUT_.*|SSH_AUTH_SOCK|GITHUB_(OUTPUT|ENV|PATH|STATE|STEP_SUMMARY)"
)
_HOOK_ENVIRONMENT_MARKS = (".install_state_v1", ".install_state_v2", ".prek-hook.json")
_OUTPUT_KEPT = 64 * 1024

Progress = Callable[[float, str], None]
"""Called while a command runs, with the seconds so far and its latest output."""


class Exit(NamedTuple):
    status: int | None
    """None if the command gave no verdict: it did not start, was killed, or ran out of time."""
    cause: str
    output: str
    """The end of what it printed."""


def _tokens() -> list[str]:
    return [token for name in TOKEN_VARIABLES if len(token := os.environ.get(name, "").strip()) >= 4]


def redact(text: str) -> str:
    for token in _tokens():
        text = text.replace(token, "***")
    return text


def step_environment() -> dict[str, str]:
    """The user's environment, without the forge's tokens and without what git and the hook runner added."""
    tokens = _tokens()
    environment = {
        name: value
        for name, value in os.environ.items()
        if name not in TOKEN_VARIABLES and not _WITHHELD.fullmatch(name) and not any(token in value for token in tokens)
    }
    if any(os.path.exists(os.path.join(sys.prefix, mark)) for mark in _HOOK_ENVIRONMENT_MARKS):
        # The hook runner put the gate's own environment first, and the project's tools are not in it.
        own = os.path.realpath(sys.prefix)
        folders = environment.get("PATH", "").split(os.pathsep)
        environment["PATH"] = os.pathsep.join(f for f in folders if os.path.dirname(os.path.realpath(f)) != own)
        environment.pop("VIRTUAL_ENV", None)
    return environment


def run_command(
    words: Sequence[str],
    directory: str,
    environment: Mapping[str, str],
    timeout: float,
    progress: Progress | None = None,
    *,
    stdin: IO[bytes] | None = None,
    stdout: IO[bytes] | None = None,
) -> Exit:
    with tempfile.TemporaryFile("a+b") as log:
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
            return Exit(None, f"could not start `{words[0]}`: {getattr(error, 'strerror', error)}", "")
        started = time.monotonic()
        try:
            with _ended_with_us(process.pid):
                while process.returncode is None and (elapsed := time.monotonic() - started) < timeout:
                    if progress:
                        progress(elapsed, _tail(log, 2000))
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(min(0.2, timeout - elapsed))
            status = process.returncode
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        output = _tail(log, _OUTPUT_KEPT)
    if status is None:
        return Exit(None, f"stopped at its time limit of {timeout:g} s", output)
    if status < 0:
        return Exit(None, f"was killed by signal {-status}", output)
    if status in (126, 127):
        return Exit(None, f"could not start a program (exit status {status})", output)
    return Exit(status, f"exit status {status}", output)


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


def _tail(log: IO[bytes], size: int) -> str:
    end = os.fstat(log.fileno()).st_size
    return redact(os.pread(log.fileno(), size, max(0, end - size)).decode(errors="replace"))
