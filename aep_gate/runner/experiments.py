"""Runs a step on any tree but the one that would land, or on altered code. Each such run is in the sandbox."""

from aep_gate.runner.checks import Check
from aep_gate.runner.confined import Confined
from aep_gate.runner.passes import key_of
from aep_gate.runner.process import Ending, Exit
from aep_gate.runner.scratch import Scratch
from aep_gate.runner.slots import Slot
from aep_gate.runner.step_runs import AS_WRITTEN, Run, Trial
from aep_gate.runner.steps import Steps
from aep_gate.sandbox.values import most_of


class Experiments:
    def __init__(self, steps: Steps, scratch: Scratch, slot: Slot) -> None:
        self._steps = steps
        self._scratch = scratch
        self._confined = Confined(scratch, slot, steps.words)
        self._runs: dict[str, Run] = {}
        self._has_just_run = False
        """Whether the last one that was asked for was run, and not answered from an earlier run."""
        self._used_services: dict[Check, None] = {}
        self.asked_for = 0

    @property
    def are_confined(self) -> bool:
        """False if the user has said that the machine is disposable."""
        return self._confined.refuses

    def run(self, check: Check, commit: str, label: str, trial: Trial = AS_WRITTEN) -> Run:
        """Runs a step in the sandbox, once for each tree and trial unless the trial asks to run again.

        Raises `NoSandboxError` if no sandbox works.
        """
        terms = (trial.focus, sorted(trial.edits.items()), sorted(trial.without), trial.lists_leftovers)
        key = key_of(self._steps.key(check, commit, trial.changed_tests), check.step.reset, check.step.services, terms)
        self.asked_for += 1
        follows_a_run = trial.follows_another and self._has_just_run
        self._has_just_run = trial.again or key not in self._runs
        if self._has_just_run:
            self._runs[key] = self._run_now(check, commit, label, trial._replace(follows_another=follows_a_run))
        return self._runs[key]

    def _run_now(self, check: Check, commit: str, label: str, trial: Trial) -> Run:
        if not trial.follows_another:
            self._confined.begin(commit, trial.without)
        with self._scratch.edited(trial.edits):
            run = self._after_its_reset(check, commit, label, trial)
        if self._confined.makes_room_for(run.exit):
            return self._run_now(check, commit, label, trial)
        if trial.lists_leftovers:
            run.left_behind = self._scratch.left_behind()
        return run

    def _after_its_reset(self, check: Check, commit: str, label: str, trial: Trial) -> Run:
        reset = self._reset(check, commit, trial) if check.step.reset else None
        if reset and reset.status != 0:
            ending = Ending.NOT_STARTED if reset.ending is Ending.EXITED else reset.ending
            return Run(reset._replace(ending=ending, status=None, cause=f"its `reset` failed: {reset.cause}"))
        site = self._confined.site(check.step, trial)
        run = self._steps.run(check, self._scratch.moved(check.step), site, commit, label, trial)
        if reset:
            run.exit = run.exit._replace(usage=most_of([reset.usage, run.exit.usage]))
        return run

    def _reset(self, check: Check, commit: str, trial: Trial) -> Exit:
        self._used_services[check] = None
        step = self._scratch.moved(check.step.model_copy(update={"run": check.step.reset, "evidence": None}))
        trial = Trial(limits=trial.limits)
        return self._steps.run(check, step, self._confined.site(step, trial), commit, "its reset", trial).exit

    def reset_services(self, landed: str) -> None:
        """Leaves each service as what would land sets it up, and not as the last experiment left it."""
        for check in list(self._used_services):
            self._confined.begin(landed, frozenset())
            self._reset(check, landed, AS_WRITTEN)

    def close(self) -> None:
        self._confined.close()
