"""The gate's end of a warden: a process that starts jobs inside one sandbox, and answers for what they do."""

import json
import os
import select
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import aep_gate
from aep_gate.sandbox.protocol import Sandbox, UnavailableError
from aep_gate.sandbox.values import GOODBYE, Ended, Job, Policy

_HOLDS_THE_GATE = os.path.dirname(os.path.dirname(os.path.abspath(aep_gate.__file__)))
_START = "import sys; sys.path.append(sys.argv[1]); from aep_gate.sandbox.warden.main import main; main()"
_SECONDS_BETWEEN_TICKS = 0.2


class Warden:
    """It ends all of its jobs and itself once its standard input is closed, so nothing outlives the gate."""

    def __init__(self, sandbox: Sandbox, policy: Policy) -> None:
        """Raises `UnavailableError` if it does not start."""
        self.name = sandbox.name
        own_files = (sys.executable, sys.base_prefix, _HOLDS_THE_GATE)
        launcher, self.duties = sandbox.enclose(policy._replace(needed=[*policy.needed, *own_files]))
        words = [*launcher, sys.executable, "-I", "-S", "-B", "-c", _START, _HOLDS_THE_GATE]
        with tempfile.TemporaryFile() as errors:
            try:
                pipe = subprocess.PIPE
                self._process = subprocess.Popen(words, stdin=pipe, stdout=pipe, stderr=errors, start_new_session=True)
            except OSError as error:
                raise UnavailableError(f"cannot start {words[0]}: {error.strerror}") from None
            answer = self._ask([policy, self.duties])
            if answer is None:
                self.close()
                errors.seek(0)
                raise UnavailableError(errors.read().decode(errors="replace").strip().rpartition("\n")[2])
        self.watches: bool = answer["watches"]
        """Whether it sees each attempt to write or to connect."""

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def run(self, job: Job, tick: Callable[[], None] | None = None) -> Ended:
        """Runs a job to its end. `tick` is called a few times a second meanwhile."""
        answer = self._ask(job, tick)
        if answer is None:
            self.close()
            return Ended(-signal.SIGKILL)
        return Ended.load(answer)

    def _ask(self, request: object, tick: Callable[[], None] | None = None) -> Any:
        """Gives the answer, or None if the warden has ended."""
        requests, answers = self._process.stdin, self._process.stdout
        assert requests is not None and answers is not None
        with suppress(BrokenPipeError), open(requests.fileno(), "wb", closefd=False) as pipe:
            pipe.write(json.dumps(request).encode() + b"\n")
        while tick and not select.select([answers], [], [], _SECONDS_BETWEEN_TICKS)[0]:
            tick()
        line = answers.readline()
        return json.loads(line) if line.endswith(b"\n") else None

    def close(self) -> None:
        if self._process.stdin and not self._process.stdin.closed:
            self._process.communicate(f"{GOODBYE}\n".encode())
