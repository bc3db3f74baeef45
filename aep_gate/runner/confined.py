"""Starts the commands of experiments in a sandbox, and has each experiment begin from the same files."""

import os
import stat
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import IO

from aep_gate.documents.step_map import CommandStep
from aep_gate.languages import folders
from aep_gate.languages.registry import runner_in
from aep_gate.languages.test_runner import HANDS_OVER
from aep_gate.paths import is_inside
from aep_gate.runner.process import Ending, Exit, Progress, Refusals, exit_of, latest_output, not_started
from aep_gate.runner.room import Room
from aep_gate.runner.scratch import Scratch
from aep_gate.runner.slots import Slot
from aep_gate.runner.step_runs import Site, Trial
from aep_gate.runner.undoing import must_be_undone
from aep_gate.sandbox.choice import start_warden
from aep_gate.sandbox.client import Warden
from aep_gate.sandbox.values import Ended, Fork, Job, Policy, Usage

_MEBIBYTE = 2**20
MOST = Usage(
    seconds=float("inf"),
    memory=os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") * 0.75,
    processes=2000,
    output=512 * _MEBIBYTE,
    disk=32 * 1024 * _MEBIBYTE,
)
"""What no experiment may exceed. Its step's `timeout` limits the time."""
# The C library asks these for users and names, and goes on without them.
_SYSTEM_SOCKETS = ("/var/run/nscd", "/run/nscd", "/run/systemd", "/dev/log")


class Confined:
    def __init__(self, scratch: Scratch, slot: Slot, words: Sequence[str]) -> None:
        """`words` are those of all the commands that may run."""
        self._scratch = scratch
        self._slot = slot
        self._words = words
        self._room = Room(slot, scratch.variables, scratch.folders)
        self._wardens: dict[object, Warden] = {}
        self._commit = ""
        self._written: set[str] | None = set()
        """What has been written since the present experiment began. None if that is not known."""
        self._prepared: set[str] = set()
        """What forking runners wrote as they started on the present tree."""
        self._generation = 0
        """It changes when the files that such runners rely on are taken away."""

    @property
    def refuses(self) -> bool:
        return all(warden.duties.refuses for warden in self._wardens.values())

    def begin(self, commit: str, without: frozenset[str]) -> None:
        """Lays out a tree for a new experiment, with nothing left of the last one."""
        written = self._written
        if commit != self._commit and self._prepared:
            written = None if written is None else written | self._prepared
            self._prepared = set()
            self._generation += 1
        self._room.tidy(written)
        self._scratch.lay_out(commit, without, written)
        self._commit, self._written = commit, set()

    def makes_room_for(self, ending: Exit) -> bool:
        """Says whether a run failed at a write that the next one will be given a private copy for."""
        return bool(ending.status) and self._room.learn_from(ending.refused.paths)

    def site(self, step: CommandStep, trial: Trial) -> Site:
        """Gives where and how a step runs. Raises `NoSandboxError` if it may not."""
        warden = self._warden_for(step)
        variables = self._room.variables
        if warden.duties.refuses:
            self._room.furnish(copies_on_write=warden.watches)
            variables = self._room.confined_variables(self._scratch.folder, is_offline=not step.services)
        start = partial(self._start, warden, trial)
        placeholders = {"run_directory": self._room.run_directory}
        return Site(self._scratch.folder, variables, placeholders, start=start, temporary=self._room.logs)

    def _warden_for(self, step: CommandStep) -> Warden:
        # A sandbox is tied to the checkout's folder, which is made anew if an experiment has emptied it.
        key = (step.services, step.writable, os.stat(self._scratch.folder).st_ino)
        if key not in self._wardens or not self._wardens[key].is_alive:
            scratch, room = self._scratch, self._room
            policy = Policy(
                own=[*scratch.folders, *room.folders],
                temporary=room.temporary,
                shadows=room.shadows,
                writable=[os.path.realpath(os.path.expanduser(path)) for path in step.writable],
                services=step.services,
                needed=[*scratch.variables.values(), *self._words, *scratch.reads_from, self._slot.folder],
            )
            self._wardens[key] = start_warden(policy, self._slot.folder)
        return self._wardens[key]

    def _start(
        self,
        warden: Warden,
        trial: Trial,
        words: Sequence[str],
        directory: str,
        variables: Mapping[str, str],
        timeout: float,
        progress: Progress | None,
        *,
        log: IO[bytes],
    ) -> Exit:
        limits = Usage(*map(min, trial.limits or MOST, MOST._replace(seconds=timeout)))
        # A run of the step as it is written happens once, so a runner that forks would gain nothing.
        fork = self._fork(words, directory, variables) if trial.focus is not None else None
        started = time.monotonic()

        def show_progress() -> None:
            if progress:
                progress(time.monotonic() - started, latest_output(log))

        ended = warden.run(Job(words, directory, variables, log.name, limits, fork), show_progress)
        if ended.written is None:
            self._written = None
        elif self._written is not None:
            self._written.update(ended.written)
        self._prepared.update(path for path in ended.prepared if must_be_undone(path, self._scratch.folders))
        if ended.error:
            return not_started(words[0], directory, ended.error)
        ending = exit_of(ended.status, limits.seconds, log, ended.usage.seconds)
        if ended.exceeded not in ("", "seconds"):
            ending = ending._replace(ending=Ending.STOPPED, cause=_stopped_at(ended.exceeded, limits))
        return ending._replace(usage=ended.usage, refused=self._refusals(ended))

    def _fork(self, words: Sequence[str], directory: str, variables: Mapping[str, str]) -> Fork | None:
        call = runner_in(words)
        # What a script prepares before it starts the runner has to be prepared for each run.
        if call is None or any(word.endswith(HANDS_OVER) for word in words):
            return None
        launcher, options = words[: call.first_option], words[call.first_option :]
        start = call.runner.forking(options, variables, self._scratch.folder)
        if start is None:
            return None
        key = ascii((self._commit, self._generation, launcher, directory))
        return Fork(key, [*launcher, *start.options], {**variables, **start.variables}, options)

    def _refusals(self, ended: Ended) -> Refusals:
        """Leaves out what tools attempt as a matter of course, and do not need."""
        paths = [path for path in ended.refused_paths if folders.CACHES.isdisjoint(path.split("/"))]
        paths = [path for path in paths if not is_inside(path, *self._room.stores)]
        return Refusals(tuple(_real_addresses(ended.refused_addresses)), tuple(paths))

    def close(self) -> None:
        for warden in self._wardens.values():
            warden.close()
        self._room.close()


def _real_addresses(addresses: Iterable[str]) -> Iterator[str]:
    for address in addresses:
        if not address.startswith("/") or (_is_a_socket(address) and not is_inside(address, *_SYSTEM_SOCKETS)):
            yield address


def _is_a_socket(path: str) -> bool:
    return os.path.exists(path) and stat.S_ISSOCK(os.stat(path).st_mode)


def _stopped_at(name: str, limits: Usage) -> str:
    if name == "processes":
        return f"stopped at its limit of {limits.processes:.0f} processes"
    return f"stopped at its {name} limit of {getattr(limits, name) / _MEBIBYTE:.0f} MiB"
