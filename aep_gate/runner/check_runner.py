"""Runs the checks on what would land: in the user's work tree when it is that tree, else in the scratch checkout."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from aep_gate.formats.results import Result
from aep_gate.git import in_place
from aep_gate.git.repository import Repository
from aep_gate.runner import private_python
from aep_gate.runner.background import Background
from aep_gate.runner.checks import Check, interpret
from aep_gate.runner.passes import Passes
from aep_gate.runner.process import Ending, Exit
from aep_gate.runner.scratch import Scratch, work_trees
from aep_gate.runner.slots import Slot, open_slot
from aep_gate.runner.step_runs import Run, Site, Trial
from aep_gate.runner.steps import Steps, Terms
from aep_gate.runner.surroundings import Surroundings

if TYPE_CHECKING:
    from aep_gate.runner.experiments import Experiments


@contextmanager
def open_runner(repository: Repository, terms: Terms) -> Iterator["CheckRunner"]:
    surroundings = Surroundings(repository.git)
    with open_slot(surroundings.root) as slot:
        runner = CheckRunner(repository, surroundings, slot, terms)
        try:
            yield runner
            runner.reset_services()
            runner.passes.save()
        finally:
            runner.put_away()


class CheckRunner:
    def __init__(self, repository: Repository, surroundings: Surroundings, slot: Slot, terms: Terms) -> None:
        self._repository = repository
        self._surroundings = surroundings
        self._slot = slot
        self._terms = terms
        self._steps = Steps(repository, slot, terms)
        self._landed = ""
        self._preparing: Background | None = None
        self.passes = Passes(repository.common_dir, surroundings, afresh=terms.afresh)

    @cached_property
    def untracked(self) -> list[str]:
        """The user's ignored paths and installed packages, once the checks have run."""
        return self._surroundings.untracked()

    @cached_property
    def scratch(self) -> Scratch:
        self._slot.is_worth_keeping = False
        if self._preparing:
            self._preparing.wait()
        return self._new_scratch()

    def _new_scratch(self) -> Scratch:
        return Scratch(self._repository, self._surroundings, self._slot.folder, self._steps.words)

    @cached_property
    def experiments(self) -> "Experiments":
        from aep_gate.runner.experiments import Experiments

        return Experiments(self._steps, self.scratch, self._slot)

    @property
    def experiments_asked_for(self) -> int:
        return self.experiments.asked_for if "experiments" in vars(self) else 0

    @property
    def has_run_anything(self) -> bool:
        return self._steps.has_run_any or bool(self.experiments_asked_for)

    def reset_services(self) -> None:
        if "experiments" in vars(self) and self._landed:
            self.experiments.reset_services(self._landed)

    def _prepare_scratch(self, commit: str) -> None:
        """A first checkout copies every file and installed package. That can go on while the checks run in place."""
        is_there = self._slot.is_worth_keeping or self._preparing or "scratch" in vars(self)
        if self._terms.expects_proofs and not is_there:
            self._preparing = Background(lambda: self._new_scratch().prepare(commit))

    def put_away(self) -> None:
        if self._preparing:
            self._preparing.end()
        if "experiments" in vars(self):
            self.experiments.close()
        self._slot.remove_run_directories()
        if "scratch" in vars(self):
            self._slot.is_worth_keeping = self.scratch.put_away()

    def on_what_would_land(self, checks: Mapping[Check, Sequence[str]], commit: str) -> dict[Check, Run]:
        """Runs the checks in order, each with its `{changed_tests}`. Only these runs may be in the work tree."""
        self._landed = commit
        tree = self._repository.snapshot(commit).id
        keys = {check: self._steps.key(check, commit, tests) for check, tests in checks.items()}
        remembered = {check: self.passes.look_up(key) for check, key in keys.items()}
        to_run = [check for check in checks if remembered[check] is None]
        watch = None
        if to_run and self._terms.may_run_in_place:
            watch = in_place.watch_if_it_holds(self._repository, tree, self._slot.path("watched-index"))
        if watch:
            self._prepare_scratch(commit)
        # A remembered run leaves no files, so it is run again if a later check may read what it builds.
        if to_run and (watch is None or any(check.reads_other_steps_files for check in to_run)):
            order = list(checks)
            to_run = order[: order.index(to_run[-1]) + 1]

        by_key: dict[str, Run] = {}
        for check, tests in checks.items():
            key = keys[check]
            if key in by_key:
                continue
            if check not in to_run:
                self.passes.use(key)
                by_key[key] = _load(remembered[check])
                continue
            run = self._in_place(check, commit, tests) if watch and self._leaves_no_trace(check) else None
            if watch and run and not watch.is_untouched():
                # The step, or someone else, changed the files under it. Its result is not this tree's.
                watch, run = None, None
            by_key[key] = run or self._in_scratch(check, commit, tests)
            self._remember(key, check, by_key[key])
        return {check: by_key[key] for check, key in keys.items()}

    def _in_scratch(self, check: Check, commit: str, tests: Sequence[str]) -> Run:
        self.scratch.move_to(commit)
        site = self._site(self.scratch.folder, self.scratch.variables, commit)
        # A checkout in which a run is interrupted is not kept.
        with self.scratch.edited({}):
            return self._steps.run(check, self.scratch.moved(check.step), site, commit, "the head", Trial(tests))

    def _in_place(self, check: Check, commit: str, tests: Sequence[str]) -> Run:
        root = self._surroundings.root
        variables = {**self._surroundings.variables, "PYTHONDONTWRITEBYTECODE": "1"}
        variables.update(private_python.turning_imports(work_trees(self._repository), root, variables))
        return self._steps.run(check, check.step, self._site(root, variables, commit), commit, "the head", Trial(tests))

    def _site(self, folder: str, variables: Mapping[str, str], commit: str) -> Site:
        # The steps on one tree share a run directory, so that a later one can read what an earlier one wrote.
        run_directory = self._slot.run_directory(self._repository.snapshot(commit).id)
        return Site(folder, variables, {"run_directory": run_directory})

    def _leaves_no_trace(self, check: Check) -> bool:
        """Whether its reports can be written in the work tree without git seeing a change."""
        patterns = [pattern for _, pattern in self._steps.outputs(check) if not pattern.startswith("{run_directory}")]
        return all(in_place.ignores(self._repository, os.path.join(check.step.cwd, pattern)) for pattern in patterns)

    def _remember(self, key: str, check: Check, run: Run) -> None:
        # A record may describe the world at one moment, such as a deployment's health, so it is always made anew.
        if interpret(check, run).is_a_pass and not run.records:
            self.passes.keep(key, _dump(run))
        else:
            self.passes.forget(key)


def _dump(run: Run) -> str:
    reports = {key: report.dump() for key, report in run.reports.items()}
    return json.dumps([run.exit.status, run.exit.cause, run.exit.seconds, run.command, reports])


def _load(dumped: str) -> Run:
    status, cause, seconds, command, reports = json.loads(dumped)
    results = {key: Result.load(report) for key, report in reports.items()}
    return Run(Exit(Ending.EXITED, status, cause, "", seconds), results, command=command)
