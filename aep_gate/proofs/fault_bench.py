"""Plants faults in one tree, and finds out which tests notice them.

A failure counts only for a test that passes in a control run. That run goes the same way with placebos in place of the
faults, so a test that reads the source's text, or that always fails in a scratch checkout, notices nothing.
"""

from collections.abc import Callable, Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from aep_gate.formats.results import WHOLE_COMMAND, Case
from aep_gate.languages.syntax.faults import Wrap
from aep_gate.languages.test_runner import Focus
from aep_gate.proofs.plantings import Planting
from aep_gate.proofs.suites import Suites, TestRun, focus_on_cases

# A fault may cause an endless loop. A run that takes this much longer than its control has noticed it.
_TIME_FACTOR = 4
_EXTRA_SECONDS = 4
_CANNOT_BE_LOADED = b"\n) this is not a program (\n"


class Outcome(Enum):
    NOTICED = auto()
    UNNOTICED = auto()
    DISCARDED = auto()
    """The fault does not build, or the tests gave no result."""


class Attempt(NamedTuple):
    outcome: Outcome
    failing: tuple[Case, ...] = ()
    """What failed because of the fault. It is empty after a time-out or a crash."""


def _unchanged(_path: str, content: bytes) -> bytes:
    return content


class FaultBench:
    def __init__(
        self,
        suites: Suites,
        commit: str,
        plantings: Sequence[Planting],
        suite_seconds: float,
        adapt: Callable[[str, bytes], bytes] = _unchanged,
    ) -> None:
        """`adapt` fits a planted file to this tree, where the tree has other inline tests than the parsed file."""
        self._suites = suites
        self._commit = commit
        self._suite_seconds = suite_seconds
        self._adapt = adapt
        first_in_each_file = {planting.path: planting for planting in reversed(plantings)}
        harmless = [each for each in plantings if each.empties or first_in_each_file[each.path] is each]
        self._placebos = self._edits((each, each.fault.placebo) for each in harmless)
        self._controls: dict[Focus, TestRun] = {}
        self._sound: set[str] = set()
        """The tests that passed in a control run."""

    def _edits(self, wraps: Iterable[tuple[Planting, Wrap]]) -> dict[str, bytes]:
        by_path: dict[str, list[tuple[Planting, Wrap]]] = {}
        for planting, wrap in wraps:
            by_path.setdefault(planting.path, []).append((planting, wrap))
        edits = {}
        for path, pairs in by_path.items():
            planter = pairs[0][0].planter
            edits[path] = self._adapt(path, planter.planted(wrap for _, wrap in pairs))
        return edits

    def control(self, focus: Focus) -> TestRun:
        focus = focus._replace(stops_at_a_failure=False)
        if focus not in self._controls:
            run = self._suites.run(self._commit, "a control run", focus, edits=self._placebos)
            if run.does_not_build and self._placebos:
                self._placebos = {}
                run = self._suites.run(self._commit, "a control run", focus)
            self._controls[focus] = run
            self._sound.update(() if run.result.doubt else run.passing)
        return self._controls[focus]

    def with_placebo(self, planting: Planting, focus: Focus) -> TestRun:
        """A run with one fault's placebo, made anew each time."""
        edits = self._edits([(planting, planting.fault.placebo)])
        run = self._suites.run(self._commit, "a control run", focus, edits=edits, again=True)
        return self._suites.run(self._commit, "a control run", focus, again=True) if run.does_not_build else run

    def is_loaded(self, paths: Iterable[str], focus: Focus) -> bool:
        """Whether the tests load any of these files from the checkout, and not from an installed or a built copy."""
        edits = dict.fromkeys(paths, _CANNOT_BE_LOADED)
        run = self._suites.run(self._commit, "a broken copy", focus._replace(stops_at_a_failure=True), edits=edits)
        return bool(run.failing or run.result.doubt)

    def attempt(self, plantings: Sequence[Planting], focus: Focus, *, again: bool = False) -> Attempt:
        """Plants some faults together, and runs the tests in a focus."""
        if any(control.failing for control in self._controls.values()):
            # A test that fails anyway would end the run before the others have had their turn.
            focus = focus._replace(stops_at_a_failure=False)
        run = self._run([(each, each.fault.bug) for each in plantings], focus, again)
        if run.does_not_build and any(each.fault.fallback for each in plantings):
            run = self._run([(each, each.fault.fallback or each.fault.bug) for each in plantings], focus, again)
        if run.does_not_build:
            return Attempt(Outcome.DISCARDED)
        if run.result.doubt:
            is_the_faults_doing = (run.timed_out or run.was_killed) and not self.control(focus).result.doubt
            return Attempt(Outcome.NOTICED if is_the_faults_doing else Outcome.DISCARDED)
        failing = _failures(run)
        if not failing:
            return Attempt(Outcome.UNNOTICED)
        if caused := self._caused_by_the_fault(failing, focus):
            return Attempt(Outcome.NOTICED, tuple(caused))
        if focus.stops_at_a_failure:
            return self.attempt(plantings, focus._replace(stops_at_a_failure=False), again=again)
        return Attempt(Outcome.UNNOTICED)

    def _run(self, wraps: Sequence[tuple[Planting, Wrap]], focus: Focus, again: bool) -> TestRun:
        control = self._controls.get(focus._replace(stops_at_a_failure=False))
        slowest_control = max((each.seconds for each in self._controls.values()), default=None)
        # Until something has run here, the time that a first build takes is not known.
        limit = None
        if slowest_control is not None:
            usual = control.seconds if control else self._suite_seconds + slowest_control
            limit = usual * _TIME_FACTOR + _EXTRA_SECONDS
        planting = wraps[0][0]
        label = f"a fault in {planting.path}:{planting.fault.lines.start}"
        return self._suites.run(self._commit, label, focus, edits=self._edits(wraps), time_limit=limit, again=again)

    def _caused_by_the_fault(self, failing: Sequence[Case], focus: Focus) -> list[Case]:
        if self._sound.isdisjoint(case.id for case in failing):
            self.control(focus_on_cases(failing, focus))
        if sound := [case for case in failing if case.id in self._sound]:
            return sound
        # A file that cannot be loaded fails under a name that no passing run has.
        control = self.control(focus)
        if control.result.doubt or not control.passing:
            return []
        return [case for case in failing if case.id not in control.failing]


def _failures(run: TestRun) -> list[Case]:
    """A run whose tests all pass can still exit with an error, such as for its coverage. That notices nothing."""
    failing = list(run.failing.values())
    has_named_tests = any(case.is_a_test for case in run.result.cases)
    return [case for case in failing if case.name != WHOLE_COMMAND or not has_named_tests]
