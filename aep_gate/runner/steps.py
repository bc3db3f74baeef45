"""What a run of a check and an experiment have in common: the terms of one change, and how a step is started."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from aep_gate.documents.step_map import CommandStep
from aep_gate.git.repository import Repository
from aep_gate.runner.checks import Check
from aep_gate.runner.passes import key_of
from aep_gate.runner.process import Progress
from aep_gate.runner.slots import Slot
from aep_gate.runner.step_commands import for_a_person
from aep_gate.runner.step_runs import Run, Site, Trial, run_step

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


class Steps:
    def __init__(self, repository: Repository, slot: Slot, terms: Terms) -> None:
        self._repository = repository
        self._slot = slot
        self._terms = terms
        self.has_run_any = False
        self.words = [word for check in terms.checks for word in (*check.step.run, *check.step.reset)]
        """Those of all the commands that may run."""

    def run(self, check: Check, step: CommandStep, site: Site, commit: str, label: str, trial: Trial) -> Run:
        """Runs `step`, which is the check's own as it has to be started at this site, or its reset."""
        snapshot = self._repository.snapshot(commit)
        task = os.path.join(self._slot.run_directory("task"), "task.yaml")
        with open(task, "wb") as file:
            file.write(self._terms.task)

        def is_claimed(path: str) -> bool:
            inside = os.path.relpath(os.path.realpath(path), site.root)
            return os.path.islink(path) and bool(snapshot.under(inside))

        self.has_run_any = True
        site = site._replace(placeholders={**site.placeholders, "task": task}, is_claimed=is_claimed)
        outputs = self.outputs(check) if step.evidence else []
        progress = self._terms.watcher(f"{check.name} on {label}")
        run = run_step(step, outputs, site, self._terms.timeout, trial, progress)
        # A report quotes these, and must not depend on where the checkout lies.
        run.exit = run.exit._replace(output=run.exit.output.replace(f"{site.root}/", ""))
        run.command = for_a_person(check.step, trial.changed_tests)
        return run

    def outputs(self, check: Check) -> list[tuple[str, str]]:
        """One run of a command serves every check that has that command."""
        twins = [other for other in self._terms.checks if _is_one_command(other, check)]
        return sorted({output for each in (check, *twins) for output in each.evidence.files.items()})

    def key(self, check: Check, commit: str, tests: Sequence[str]) -> str:
        """Gives a key that is equal for two runs of one command on one tree."""
        step, tree = check.step, self._repository.snapshot(commit).id
        task = self._terms.task if "task" in step.placeholders() else b""
        timeout = step.timeout or self._terms.timeout
        return key_of(tree, step.cwd, step.run, tuple(tests), task, self.outputs(check), timeout)


def _is_one_command(one: Check, other: Check) -> bool:
    return (one.step.cwd, one.step.run) == (other.step.cwd, other.step.run)
