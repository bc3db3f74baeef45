"""A test runner that is started once, and forks for each run. `builtin/pytest_forks` is the other end."""

import json
import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress

_PREFIX = b"aep-gate "


class ForkServer:
    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        """Waits until the runner is ready, or has ended because it cannot fork for this project."""
        self._process = process
        self.is_ready = self._next_word() == "ready"
        self.was_killed = not self.is_ready and process.wait() < 0

    def _next_word(self) -> str:
        """Gives what the runner says next. Empty once it has ended."""
        for line in self._process.stdout or ():
            if line.startswith(_PREFIX):
                return line.removeprefix(_PREFIX).strip().decode(errors="replace")
        return ""

    def run(self, options: Sequence[str], log: str, largest_file: int) -> int | None:
        """Gives the exit status of one run, or None if no run was forked."""
        if not (self.is_ready and self._process.stdin):
            return None
        with suppress(BrokenPipeError):
            os.write(self._process.stdin.fileno(), json.dumps([options, log, largest_file]).encode() + b"\n")
        self.is_ready = self._next_word() == "forked"
        if not self.is_ready:
            return None
        # A test may have killed the runner, and that run then counts as killed.
        return int(self._next_word() or -signal.SIGKILL)
