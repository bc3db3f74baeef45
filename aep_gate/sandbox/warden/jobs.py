"""Runs one job at a time within its limits, and leaves none of its processes behind."""

import os
import resource
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO, Any

from aep_gate.sandbox.protocol import UnavailableError
from aep_gate.sandbox.values import Duties, Ended, Job, Policy, Usage, most_of
from aep_gate.sandbox.warden.confined_thread import ConfinedThread
from aep_gate.sandbox.warden.files import Files
from aep_gate.sandbox.warden.forks import ForkServer
from aep_gate.sandbox.warden.processes import Descendants
from aep_gate.sandbox.warden.sockets import Sockets

_SHORTEST_PAUSE = 0.05
_PAUSE_FOR_EACH_SECOND_MEASURING = 20
_SECONDS_FOR_A_RUNNER_TO_ANSWER = 5


class Jobs:
    def __init__(self, policy: Policy, duties: Duties) -> None:
        self._prefix = duties.prefix
        self._files = Files(policy, duties)
        self._sockets = Sockets(policy, duties)
        self._descendants = Descendants()
        self._servers: dict[str, ForkServer] = {}
        self._prepared: list[str] = []
        self._thread = ConfinedThread()
        self.is_abandoned = False
        """Whether the gate has stopped listening."""
        self.has_lost_the_gate = False
        """Whether it did so without a word, as when it is killed."""
        self.are_watched = False
        if sys.platform == "linux":
            from aep_gate.sandbox.warden.linux import confine

            self.are_watched = confine(self._thread, policy, duties, self._files, self._sockets)
        elif duties.needs_the_watch:
            raise UnavailableError("it needs Linux")

    def run(self, job: Job) -> Ended:
        self._files.begin()
        self._sockets.begin()
        self._prepared = []
        _limit_file_size(job.limits.disk)
        outcome: list[int | Exception] = []
        with open(job.log, "ab") as log:
            done = self._thread.start(lambda: self._to_its_end(job, log), outcome)
            usage, exceeded = self._supervise(job, log, done)
        self._end_processes(done)
        self._files.clear_shared_folders()
        ended = Ended(None, usage, exceeded, written=self._files.take_written() if self.are_watched else None)
        ended = ended._replace(
            prepared=self._prepared, refused_paths=self._files.refused, refused_addresses=self._sockets.refused
        )
        if exceeded:
            return ended
        if isinstance(outcome[0], Exception):
            return ended._replace(error=getattr(outcome[0], "strerror", None) or str(outcome[0]))
        return ended._replace(status=outcome[0])

    def _to_its_end(self, job: Job, log: IO[bytes]) -> int:
        """Starts the job and gives its exit status. This runs in the confined thread."""
        status = self._forked(job)
        if status is not None:
            return status
        streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        return self._spawn(job.words, job.folder, job.variables, streams).wait()

    def _forked(self, job: Job) -> int | None:
        """Gives the exit status of a forked run, or None if the job has to start anew."""
        if job.fork is None:
            return None
        if job.fork.key not in self._servers:
            streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
            server = ForkServer(self._spawn(job.fork.words, job.folder, job.fork.variables, streams))
            if server.was_killed:
                return None
            self._servers[job.fork.key] = server
            if server.is_ready:
                self._descendants.spare_all()
                self._prepared = self._files.take_written()
        return self._servers[job.fork.key].run(job.fork.options, job.log, int(job.limits.disk))

    def _spawn(
        self, words: Sequence[str], folder: str, variables: Mapping[str, str], streams: Mapping[str, Any]
    ) -> "subprocess.Popen[bytes]":
        command, environment = [*self._prefix, *words], {**variables, "PWD": folder}
        with self._descendants.starting:
            process = subprocess.Popen(command, cwd=folder, env=environment, start_new_session=True, **streams)
            self._descendants.started(process)
        return process

    def _supervise(self, job: Job, log: IO[bytes], done: threading.Event) -> tuple[Usage, str]:
        """Waits for the job's end or its first excess. Gives the most that it used, and the name of that limit."""
        started, peak, pause = time.monotonic(), Usage(), _SHORTEST_PAUSE
        while True:
            has_ended = done.wait(pause)
            now = time.monotonic()
            alive = self._descendants.alive()
            output = os.fstat(log.fileno()).st_size
            usage = Usage(now - started, sum(alive.values()), len(alive), output, self._files.bytes_written())
            peak = most_of([peak, usage])
            if has_ended:
                # A write that a full file refused may have failed a test, which says nothing of the code.
                return peak, Usage(output=peak.output, disk=peak.disk).exceeds(job.limits)
            if exceeded := "seconds" if self.is_abandoned else peak.exceeds(job.limits):
                return peak, exceeded
            pause = max(_SHORTEST_PAUSE, (time.monotonic() - now) * _PAUSE_FOR_EACH_SECOND_MEASURING)

    def _end_processes(self, done: threading.Event) -> None:
        self._descendants.kill()
        # The confined thread may have been about to start a process, or may wait for a runner that has hung.
        deadline = time.monotonic() + _SECONDS_FOR_A_RUNNER_TO_ANSWER
        while not done.wait(_SHORTEST_PAUSE):
            if time.monotonic() > deadline:
                self._descendants.spared.clear()
            self._descendants.kill()

    def close(self) -> None:
        self._descendants.spared.clear()
        self._descendants.kill()
        self._files.clear_shared_folders()


def _limit_file_size(size: float) -> None:
    """Sets a limit that new processes inherit. It also bounds files that have no name, which cannot be measured."""
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(size), resource.getrlimit(resource.RLIMIT_FSIZE)[1]))
