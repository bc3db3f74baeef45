"""Starts a test runner once, and has it fork for each planted fault. Where it cannot, each run starts anew."""

import json
import os
import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO

from aep_gate.languages.registry import runner_in
from aep_gate.runner.process import Exit, Progress, run_command, supervise

_PREFIX = b"aep-gate "
_SECONDS_TO_START = 60


class Forks:
    """For the runs on one tree. `root` is its checkout."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._servers: dict[object, _Server] = {}

    def run_command(
        self,
        words: Sequence[str],
        directory: str,
        environment: Mapping[str, str],
        timeout: float,
        progress: Progress | None = None,
        *,
        log: IO[bytes],
    ) -> Exit:
        call = runner_in(words)
        start = call.runner.forking(words[call.first_option :], environment, self._root) if call else None
        if call and start:
            launcher = tuple(words[: call.first_option])
            if (launcher, directory) not in self._servers:
                variables = {**environment, **start.variables, "PWD": directory}
                self._servers[launcher, directory] = _Server([*launcher, *start.options], directory, variables)
            server = self._servers[launcher, directory]
            if child := server.fork(words[call.first_option :], log.name):
                return supervise(child, server.exit_status, timeout, log, progress)
        return run_command(words, directory, environment, timeout, progress, log=log)

    def close(self) -> None:
        for server in self._servers.values():
            server.close()
        self._servers.clear()


class _Server:
    """It ends by itself once its standard input is closed, so it does not outlive the gate."""

    def __init__(self, words: Sequence[str], directory: str, environment: Mapping[str, str]) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        with suppress(OSError, ValueError):
            self._process = subprocess.Popen(
                words,
                cwd=directory,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        deadline = threading.Timer(_SECONDS_TO_START, self._kill)
        deadline.daemon = True
        deadline.start()
        self._is_ready = self._next_word() == "ready"
        deadline.cancel()

    def _next_word(self) -> str:
        """Empty once it has ended."""
        for line in self._process.stdout if self._process and self._process.stdout else ():
            if line.startswith(_PREFIX):
                return line.removeprefix(_PREFIX).strip().decode(errors="replace")
        return ""

    def fork(self, options: Sequence[str], log: str) -> int | None:
        """The id of the new run's process."""
        if not (self._is_ready and self._process and self._process.stdin):
            return None
        with suppress(BrokenPipeError):
            os.write(self._process.stdin.fileno(), json.dumps([list(options), log]).encode() + b"\n")
        word = self._next_word()
        self._is_ready = word.isdecimal()
        return int(word) if self._is_ready else None

    def exit_status(self) -> int:
        """A test may have killed the server, and that run then counts as killed."""
        return int(self._next_word() or -signal.SIGKILL)

    def _kill(self) -> None:
        if self._process:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def close(self) -> None:
        self._kill()
        if self._process:
            self._process.communicate()
