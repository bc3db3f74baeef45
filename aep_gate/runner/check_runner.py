"""Runs checks on trees, each command once, and remembers what they showed."""

import json
import os
import shutil
from collections.abc import Callable, Sequence
from typing import Self

from aep_gate.formats.results import Result
from aep_gate.git import checkout
from aep_gate.git.cache import Cache
from aep_gate.git.repository import Repository
from aep_gate.runner.checks import Check, Run, run_step
from aep_gate.runner.places import Place, Places
from aep_gate.runner.process import Exit, Progress

Watcher = Callable[[str], Progress | None]
"""Given a label for a command that is about to run, how to show its progress."""


class Bench:
    """A context manager. Whatever ends it, its checkouts and run directories are removed."""

    def __init__(
        self,
        repository: Repository,
        checks: Sequence[Check],
        cache: Cache,
        *,
        task: bytes,
        timeout: int,
        watcher: Watcher = lambda _label: None,
    ) -> None:
        self._repository = repository
        self._checks = checks
        self._cache = cache
        self._task = task
        self._timeout = timeout
        self._watcher = watcher
        self._places = Places(repository)
        self._runs: dict[object, Run] = {}
        self._recalled: dict[str, list[Callable[[], object]]] = {}
        """For each tree, the runs that came from the cache and so left no files."""
        self.lasting = True
        """Whether every run so far is one that the cache keeps."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._places.remove()

    def run(self, check: Check, commit: str, label: str, tests: Sequence[str] = (), *, in_place: bool = False) -> Run:
        """`in_place` allows the user's work tree, if it holds this very tree."""
        step, tree = check.step, self._repository.snapshot(commit).id
        used = set(step.placeholders())
        key = (tree, step.run, "changed_tests" in used and tuple(tests), "task" in used and self._task, in_place)
        if key in self._runs:
            return self._runs[key]
        twins = (other for other in self._checks if other.step.run == step.run)
        outputs = sorted({output for other in (check, *twins) for output in other.evidence.files.items()})
        program = shutil.which(step.run[0], path=self._places.environment.get("PATH"))
        stored_as = (key, outputs, program, step.timeout or self._timeout)

        def place() -> Place:
            return self._places.get(commit, in_place=in_place and all(self._leaves_no_trace(p) for _, p in outputs))

        def execute() -> tuple[Run, bool]:
            here = place()
            run = self._run(check, here, commit, f"{check.name} on {label}", tests, outputs)
            return run, self._places.is_intact(here)

        if stored := self._cache.get(stored_as):
            self._recalled.setdefault(tree, []).append(execute)
            return self._runs.setdefault(key, _load(stored))
        reads_others = any("{run_directory}" in word and not any(p in word for _, p in outputs) for word in step.run)
        if tree in self._recalled and (reads_others or self._places.is_scratch(place())):
            for earlier in self._recalled.pop(tree):
                earlier()
        run, is_intact = execute()
        if is_intact and _is_worth_keeping(run):
            self._cache.put(stored_as, _dump(run))
        else:
            self.lasting = False
        return self._runs.setdefault(key, run)

    def _leaves_no_trace(self, pattern: str) -> bool:
        """Whether a report can be written there without git seeing a change."""
        return pattern.startswith("{run_directory}") or checkout.ignores(self._repository, pattern)

    def _run(
        self, check: Check, place: Place, commit: str, label: str, tests: Sequence[str], outputs: list[tuple[str, str]]
    ) -> Run:
        task = place.run_directory / "task.yaml"
        task.write_bytes(self._task)

        def is_claimed(path: str) -> bool:
            inside = os.path.relpath(os.path.realpath(path), place.directory)
            return os.path.islink(path) and bool(self._repository.snapshot(commit).under(inside))

        return run_step(
            check.step,
            outputs,
            place.directory,
            place.environment,
            {"run_directory": str(place.run_directory), "task": str(task)},
            timeout=self._timeout,
            changed_tests=tests,
            is_claimed=is_claimed,
            progress=self._watcher(label),
        )


def _is_worth_keeping(run: Run) -> bool:
    """A failure with no passing test beside it may be the machine's fault, and must not outlive the repair."""
    if run.exit.status is None or run.records or any(report.fault for report in run.reports.values()):
        return False
    return run.exit.status == 0 or any(report.count("passed") for report in run.reports.values())


def _dump(run: Run) -> bytes:
    return json.dumps([run.exit, run.command, {key: each.dump() for key, each in run.reports.items()}]).encode()


def _load(data: bytes) -> Run:
    ending, command, reports = json.loads(data)
    return Run(Exit(*ending), {key: Result.load(each) for key, each in reports.items()}, command=command)
