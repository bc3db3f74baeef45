"""Runs the checks on what would land as the user would, and every other run as an experiment in a sandbox."""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from aep_gate.documents.step_map import CommandStep
from aep_gate.formats.results import Result
from aep_gate.git import in_place
from aep_gate.git.repository import Repository
from aep_gate.runner import private_python
from aep_gate.runner.background import Background
from aep_gate.runner.checks import Check, interpret
from aep_gate.runner.passes import Passes, key_of
from aep_gate.runner.process import Ending, Exit, Progress
from aep_gate.runner.scratch import Scratch, work_trees
from aep_gate.runner.slots import Slot, open_slot
from aep_gate.runner.step_commands import for_a_person
from aep_gate.runner.step_runs import AS_WRITTEN, Run, Site, Trial, run_step
from aep_gate.runner.surroundings import Surroundings
from aep_gate.sandbox.values import most_of

if TYPE_CHECKING:
    from aep_gate.runner.confined import Confined

Watcher = Callable[[str], Progress | None]
"""Given a label for a command that is about to run, how to show its progress."""


def unwatched(_label: str) -> None:
    """Shows no progress."""


class Terms(NamedTuple):
    """What all the runs for one change share."""

    checks: Sequence[Check]
    task: bytes
    """The content of the file that `{task}` names."""
    timeout: int
    watcher: Watcher = unwatched
    afresh: bool = False
    """Whether to use no remembered pass."""
    may_run_in_place: bool = True
    expects_proofs: bool = False
    """Whether the scratch checkout will most likely be needed after the checks."""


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
        self._runs: dict[object, Run] = {}
        self._has_just_run = False
        """Whether the last experiment that was asked for was run, and not answered from an earlier run."""
        self._landed = ""
        self._used_services: dict[Check, None] = {}
        self._preparing: Background | None = None
        self.passes = Passes(repository.common_dir, surroundings, afresh=terms.afresh)
        self.has_run_anything = False
        self.runs_asked_for = 0
        """How many experiments were asked for."""

    @cached_property
    def untracked(self) -> list[str]:
        """The user's ignored paths and installed packages, once the checks have run."""
        return self._surroundings.untracked()

    @property
    def is_confined(self) -> bool:
        """Whether the sandbox of the experiments so far refuses anything."""
        return self._confined.refuses

    @cached_property
    def scratch(self) -> Scratch:
        self._slot.is_worth_keeping = False
        if self._preparing:
            self._preparing.wait()
        return self._new_scratch()

    def _new_scratch(self) -> Scratch:
        return Scratch(self._repository, self._surroundings, self._slot.folder, self._words)

    @property
    def _words(self) -> list[str]:
        return [word for check in self._terms.checks for word in (*check.step.run, *check.step.reset)]

    @cached_property
    def _confined(self) -> "Confined":
        from aep_gate.runner.confined import Confined

        return Confined(self.scratch, self._slot, self._words)

    def _prepare_scratch(self, commit: str) -> None:
        """A first checkout copies every file and installed package. That can go on while the checks run in place."""
        is_there = self._slot.is_worth_keeping or self._preparing or "scratch" in vars(self)
        if self._terms.expects_proofs and not is_there:
            self._preparing = Background(lambda: self._new_scratch().prepare(commit))

    def put_away(self) -> None:
        if self._preparing:
            self._preparing.end()
        if "_confined" in vars(self):
            self._confined.close()
        self._slot.remove_run_directories()
        if "scratch" in vars(self):
            self._slot.is_worth_keeping = self.scratch.put_away()

    def on_what_would_land(self, checks: Mapping[Check, Sequence[str]], commit: str) -> dict[Check, Run]:
        """Runs the checks in order, each with its `{changed_tests}`. Only these runs may be in the work tree."""
        self._landed = commit
        tree = self._repository.snapshot(commit).id
        keys = {check: self._key(check, tree, tests) for check, tests in checks.items()}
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
        return self._run(check, self._moved(check.step), site, commit, "the head", Trial(tests))

    def _in_place(self, check: Check, commit: str, tests: Sequence[str]) -> Run:
        root = self._surroundings.root
        variables = {**self._surroundings.variables, "PYTHONDONTWRITEBYTECODE": "1"}
        variables.update(private_python.turning_imports(work_trees(self._repository), root, variables))
        return self._run(check, check.step, self._site(root, variables, commit), commit, "the head", Trial(tests))

    def _site(self, folder: str, variables: Mapping[str, str], commit: str) -> Site:
        # The steps on one tree share a run directory, so that a later one can read what an earlier one wrote.
        run_directory = self._slot.run_directory(self._repository.snapshot(commit).id)
        return Site(folder, variables, {"run_directory": run_directory})

    def experiment(self, check: Check, commit: str, label: str, trial: Trial = AS_WRITTEN) -> Run:
        """Runs a step in the sandbox, once for each tree and trial unless the trial asks to run again.

        Raises `NoSandboxError` if no sandbox works.
        """
        tree = self._repository.snapshot(commit).id
        terms = (trial.focus, sorted(trial.edits.items()), sorted(trial.without), trial.lists_leftovers)
        key = key_of(self._key(check, tree, trial.changed_tests), check.step.reset, check.step.services, terms)
        self.runs_asked_for += 1
        follows_a_run = trial.follows_another and self._has_just_run
        self._has_just_run = trial.again or key not in self._runs
        if self._has_just_run:
            while True:
                if not follows_a_run:
                    self._confined.begin(commit, trial.without)
                with self.scratch.edited(trial.edits):
                    run = self._after_its_reset(check, commit, label, trial)
                if not self._confined.makes_room_for(run.exit):
                    break
            if trial.lists_leftovers:
                run.left_behind = self.scratch.left_behind()
            self._runs[key] = run
        return self._runs[key]

    def _after_its_reset(self, check: Check, commit: str, label: str, trial: Trial) -> Run:
        reset = self._reset(check, commit, trial) if check.step.reset else None
        if reset and reset.status != 0:
            ending = Ending.NOT_STARTED if reset.ending is Ending.EXITED else reset.ending
            return Run(reset._replace(ending=ending, status=None, cause=f"its `reset` failed: {reset.cause}"))
        site = self._confined.site(check.step, trial)
        run = self._run(check, self._moved(check.step), site, commit, label, trial)
        if reset:
            run.exit = run.exit._replace(usage=most_of([reset.usage, run.exit.usage]))
        return run

    def _reset(self, check: Check, commit: str, trial: Trial) -> Exit:
        self._used_services[check] = None
        step = self._moved(check.step.model_copy(update={"run": check.step.reset, "evidence": None}))
        trial = Trial(limits=trial.limits)
        return self._run(check, step, self._confined.site(step, trial), commit, "its reset", trial).exit

    def reset_services(self) -> None:
        """Leaves each service as what would land sets it up, and not as the last experiment left it."""
        for check in list(self._used_services) if self._landed else ():
            self._confined.begin(self._landed, frozenset())
            self._reset(check, self._landed, AS_WRITTEN)

    def _moved(self, step: CommandStep) -> CommandStep:
        return step.model_copy(update={"run": tuple(map(self.scratch.moved, step.run))})

    def _run(self, check: Check, step: CommandStep, site: Site, commit: str, label: str, trial: Trial) -> Run:
        """Runs `step`, which is the check's own as it has to be started at this site, or its reset."""
        snapshot = self._repository.snapshot(commit)
        task = os.path.join(self._slot.run_directory("task"), "task.yaml")
        with open(task, "wb") as file:
            file.write(self._terms.task)

        def is_claimed(path: str) -> bool:
            inside = os.path.relpath(os.path.realpath(path), site.root)
            return os.path.islink(path) and bool(snapshot.under(inside))

        self.has_run_anything = True
        site = site._replace(placeholders={**site.placeholders, "task": task}, is_claimed=is_claimed)
        outputs = self._outputs(check) if step.evidence else []
        progress = self._terms.watcher(f"{check.name} on {label}")
        run = run_step(step, outputs, site, self._terms.timeout, trial, progress)
        # A report quotes these, and must not depend on where the checkout lies.
        run.exit = run.exit._replace(output=run.exit.output.replace(f"{site.root}/", ""))
        run.command = for_a_person(check.step, trial.changed_tests)
        return run

    def _outputs(self, check: Check) -> list[tuple[str, str]]:
        """One run of a command serves every check that has that command."""
        twins = [other for other in self._terms.checks if _is_one_command(other, check)]
        return sorted({output for each in (check, *twins) for output in each.evidence.files.items()})

    def _leaves_no_trace(self, check: Check) -> bool:
        """Whether its reports can be written in the work tree without git seeing a change."""
        patterns = [pattern for _, pattern in self._outputs(check) if not pattern.startswith("{run_directory}")]
        return all(in_place.ignores(self._repository, os.path.join(check.step.cwd, pattern)) for pattern in patterns)

    def _key(self, check: Check, tree: str, tests: Sequence[str]) -> str:
        step = check.step
        task = self._terms.task if "task" in step.placeholders() else b""
        timeout = step.timeout or self._terms.timeout
        return key_of(tree, step.cwd, step.run, tuple(tests), task, self._outputs(check), timeout)

    def _remember(self, key: str, check: Check, run: Run) -> None:
        # A record may describe the world at one moment, such as a deployment's health, so it is always made anew.
        if interpret(check, run).is_a_pass and not run.records:
            self.passes.keep(key, _dump(run))
        else:
            self.passes.forget(key)


def _is_one_command(one: Check, other: Check) -> bool:
    return (one.step.cwd, one.step.run) == (other.step.cwd, other.step.run)


def _dump(run: Run) -> str:
    reports = {key: report.dump() for key, report in run.reports.items()}
    return json.dumps([run.exit.status, run.exit.cause, run.exit.seconds, run.command, reports])


def _load(dumped: str) -> Run:
    status, cause, seconds, command, reports = json.loads(dumped)
    results = {key: Result.load(report) for key, report in reports.items()}
    return Run(Exit(Ending.EXITED, status, cause, "", seconds), results, command=command)
