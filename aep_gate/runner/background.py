"""Work on files that goes on in a process of its own while a check runs. Unlike a thread, it can be ended at once."""

import os
import signal
from collections.abc import Callable
from contextlib import suppress


class Background:
    """Its errors are not reported, so it is only for work that is done again, or can be left undone, if it fails."""

    def __init__(self, work: Callable[[], object]) -> None:
        self._process: int | None = os.fork()
        if self._process:
            # Both sides make the group, so that it exists whichever of them runs first.
            with suppress(OSError):
                os.setpgid(self._process, self._process)
            return
        try:
            os.setpgid(0, 0)
            # If the gate is killed, whoever reads its output must not be kept waiting.
            quiet = os.open(os.devnull, os.O_RDWR)
            for descriptor in (0, 1, 2):
                os.dup2(quiet, descriptor)
            work()
        finally:
            os._exit(0)

    def wait(self) -> None:
        if self._process:
            os.waitpid(self._process, 0)
            self._process = None

    def end(self) -> None:
        if self._process:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process, signal.SIGKILL)
        self.wait()
