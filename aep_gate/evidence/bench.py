"""Runs checks on trees: in place when that is safe, else in a scratch checkout, and each command once."""

import json
import os
import shutil
import stat
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from aep_gate.evidence import scratch
from aep_gate.evidence.checks import Check, Run, run_step
from aep_gate.evidence.process import Exit, Progress, step_environment
from aep_gate.evidence.results import Result
from aep_gate.git.cache import Cache
from aep_gate.git.checkout import work_tree_holds
from aep_gate.git.repository import Repository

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
        # Python trusts bytecode by the second and the size of its source, which two trees can share.
        self._environment = {**step_environment(), "PYTHONDONTWRITEBYTECODE": "1"}
        self._folder: Path | None = None
        self._places: dict[tuple[str, bool], tuple[str, dict[str, str]]] = {}
        self._run_directories: dict[str, Path] = {}
        self._runs: dict[object, Run] = {}
        self.lasting = True
        """Whether every run so far is one that the cache keeps."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._folder:
            # Some tools, such as Go's module cache, leave folders that cannot be written to.
            for folder, names, _files in os.walk(self._folder):
                for name in names:
                    with suppress(OSError):
                        if not os.path.islink(path := os.path.join(folder, name)):
                            os.chmod(path, stat.S_IRWXU)
            shutil.rmtree(self._folder, ignore_errors=True)

    def _new_folder(self) -> Path:
        self._folder = self._folder or Path(tempfile.mkdtemp(prefix="aep-gate-")).resolve()
        return Path(tempfile.mkdtemp(dir=self._folder))

    def run(self, check: Check, commit: str, label: str, tests: Sequence[str] = (), *, in_place: bool = False) -> Run:
        """`in_place` allows the user's work tree, if it holds this very tree."""
        step, tree = check.step, self._repository.snapshot(commit).id
        used = set(step.placeholders())
        twins = (other for other in self._checks if other.step.run == step.run)
        outputs = sorted({output for other in (check, *twins) for output in other.evidence.files.items()})
        program = shutil.which(step.run[0], path=self._environment.get("PATH"))
        key = (tree, step.run, "changed_tests" in used and tuple(tests), "task" in used and self._task, in_place)
        stored_as = (key, outputs, program, step.timeout or self._timeout)
        if key not in self._runs and (stored := self._cache.get(stored_as)):
            self._runs[key] = _load(stored)
        if key not in self._runs:
            in_place = in_place and all(path.startswith("{run_directory}") or self._is_new(path) for _, path in outputs)
            run = self._runs[key] = self._run(check, commit, f"{check.name} on {label}", tests, outputs, in_place)
            ran_in_place = self._places[tree, in_place][0] == self._repository.root
            if _is_worth_keeping(run) and (not ran_in_place or work_tree_holds(self._repository, tree, untracked=True)):
                self._cache.put(stored_as, _dump(run))
            else:
                self.lasting = False
        return self._runs[key]

    def _is_new(self, pattern: str) -> bool:
        """Whether a report can be written there without replacing a file that git tracks."""
        return not self._repository.git.ask("ls-files", "--", f":(glob){pattern}")

    def _run(
        self,
        check: Check,
        commit: str,
        label: str,
        tests: Sequence[str],
        outputs: list[tuple[str, str]],
        in_place: bool,
    ) -> Run:
        snapshot = self._repository.snapshot(commit)
        if (snapshot.id, in_place) not in self._places:
            place = (self._repository.root, self._environment)
            if not (in_place and work_tree_holds(self._repository, snapshot.id)):
                folder = self._new_folder() / os.path.basename(self._repository.root)
                place = (str(folder), scratch.prepare(self._repository, commit, folder, self._environment))
            self._places[snapshot.id, in_place] = place
        directory, environment = self._places[snapshot.id, in_place]
        # The steps on one tree share a run directory, so that a later one can read what an earlier one wrote.
        if snapshot.id not in self._run_directories:
            self._run_directories[snapshot.id] = self._new_folder()
        run_directory = self._run_directories[snapshot.id]
        (run_directory / "task.yaml").write_bytes(self._task)

        def is_claimed(path: str) -> bool:
            real = os.path.realpath(path)
            inside = os.path.relpath(real, os.path.realpath(directory))
            return os.path.islink(path) and bool(snapshot.under(inside))

        return run_step(
            check.step,
            outputs,
            directory,
            environment,
            {"run_directory": str(run_directory), "task": str(run_directory / "task.yaml")},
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
