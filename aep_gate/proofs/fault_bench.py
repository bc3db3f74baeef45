"""Plants faults in one tree, and finds out which tests notice them.

A failure counts only for a test that passes in a control run. That run goes the same way with placebos in place of the
faults, so a test that reads the source's text, or that always fails in the sandbox, notices nothing.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from aep_gate.formats.results import WHOLE_COMMAND, Case
from aep_gate.languages.syntax.faults import Wrap
from aep_gate.languages.test_runner import WHOLE_SUITE, Focus
from aep_gate.proofs.plantings import Planting
from aep_gate.proofs.suites import CONTROL, REPEATS, Suites, focus_on_cases, wider_than
from aep_gate.proofs.test_runs import TestRun

_CANNOT_BE_LOADED = b"\n) this is not a program (\n"
_HANGS_OR_CRASHES = "(the run hangs or crashes)"
"""Stands among the ids of the tests that notice a fault."""
_PASSES_OF_A_STEADY_TEST = 3 * REPEATS


class Outcome(Enum):
    NOTICED = auto()
    UNNOTICED = auto()
    DISCARDED = auto()
    """The fault does not build, or the tests gave no result."""


class Attempt(NamedTuple):
    outcome: Outcome
    failing: tuple[Case, ...] = ()
    """What failed because of the fault. It is empty if the run hangs or crashes."""
    focus: Focus = WHOLE_SUITE
    """The tests that ran."""
    was_repeated: bool = False


def _unchanged(_path: str, content: bytes) -> bytes:
    return content


class FaultBench:
    def __init__(
        self,
        suites: Suites,
        commit: str,
        plantings: Sequence[Planting],
        adapt: Callable[[str, bytes], bytes] = _unchanged,
    ) -> None:
        """`adapt` fits a planted file to this tree, where the tree has other inline tests than the parsed file."""
        self._suites = suites
        self._commit = commit
        self._adapt = adapt
        first_in_each_file = {planting.path: planting for planting in reversed(plantings)}
        harmless = [each for each in plantings if each.empties or first_in_each_file[each.path] is each]
        self._placebos = self._edits((each, each.fault.placebo) for each in harmless)
        self._controls: dict[Focus, TestRun] = {}
        self._fitted: dict[Focus, Focus] = {}
        self._passes: Counter[str] = Counter()
        """How many control runs each test has passed."""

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
            run = self._run_control(focus, self._placebos)
            if run.unbuilt and self._placebos and run.unbuilt != self._run_control(focus, {}).unbuilt:
                self._placebos = {}
                run = self._run_control(focus, {})
            # A result that the checks did not show may be chance, which running it again brings to light.
            for _ in range(REPEATS if self._suites.fails_unlike_the_checks(run) else 0):
                self._run_control(focus, self._placebos, again=True)
            if self._commit == self._suites.landed and self._suites.has_names_unlike_the_checks(run):
                self._run_control(focus, self._placebos, again=True)
            self._controls[focus] = run
        return self._controls[focus]

    def _run_control(self, focus: Focus, edits: dict[str, bytes], *, again: bool = False) -> TestRun:
        run = self._suites.run(self._commit, CONTROL, focus, edits=edits, again=again, is_control=True)
        self._passes.update(() if run.result.doubt else run.passing.keys())
        return run

    def fitted(self, focus: Focus) -> Focus:
        """Widens a focus to its files or to the whole suite, if some of its tests pass only in that company."""
        focus = focus._replace(stops_at_a_failure=False)
        if focus not in self._fitted:
            self._fitted[focus] = self._fit(focus)
        return self._fitted[focus]

    def _fit(self, focus: Focus) -> Focus:
        control = self.control(focus)
        failing = self._suites.fails_unlike_the_checks(control)
        for wider in wider_than(focus) if failing or control.ran_no_test else ():
            run = self.control(wider)
            if run.passing and (control.ran_no_test or not failing <= run.failing.keys()):
                return self.fitted(wider)
        return focus

    def is_loaded(self, paths: Iterable[str], focus: Focus) -> bool:
        """Whether the tests load any of these files from the checkout, and not from an installed or a built copy."""
        edits = dict.fromkeys(paths, _CANNOT_BE_LOADED)
        run = self._suites.run(self._commit, "a broken copy", focus._replace(stops_at_a_failure=True), edits=edits)
        return bool(run.failing or run.result.doubt)

    def attempt(self, plantings: Sequence[Planting], focus: Focus) -> Attempt:
        """Plants some faults together, and runs the tests in a focus once. A verdict needs it `repeated`."""
        whole = focus._replace(stops_at_a_failure=False)
        whole = self._fitted.get(whole, whole)
        # A test that fails anyway would end the run before the others have had their turn.
        may_stop = focus.stops_at_a_failure and not any(control.failing for control in self._controls.values())
        run = self._with_faults(plantings, whole._replace(stops_at_a_failure=may_stop))
        if run is None:
            return Attempt(Outcome.DISCARDED)
        if run.result.doubt:
            if self.control(whole).result.doubt:
                return Attempt(Outcome.UNNOTICED)
            return Attempt(Outcome.NOTICED if run.hangs_or_crashes else Outcome.DISCARDED, focus=whole)
        if not _failures(run):
            return Attempt(Outcome.UNNOTICED)
        if caused := self._caused_by_the_fault(run, whole):
            return Attempt(Outcome.NOTICED, tuple(caused), whole)
        if may_stop or self.fitted(whole) != whole:
            return self.attempt(plantings, whole)
        return Attempt(Outcome.UNNOTICED)

    def _with_faults(self, plantings: Sequence[Planting], focus: Focus, *, again: bool = False) -> TestRun | None:
        """Gives None if the faults keep something from building that builds in the control run."""
        label = f"a fault in {plantings[0].path}:{plantings[0].fault.lines.start}"
        as_planned = [(each, each.fault.bug) for each in plantings]
        as_a_fallback = [(each, each.fault.fallback or each.fault.bug) for each in plantings]
        for wraps in [as_planned] if as_planned == as_a_fallback else [as_planned, as_a_fallback]:
            run = self._suites.run(self._commit, label, focus, edits=self._edits(wraps), again=again)
            if not run.unbuilt or run.unbuilt <= self.control(focus).unbuilt:
                return run
        return None

    def _caused_by_the_fault(self, run: TestRun, focus: Focus) -> list[Case]:
        failing = _failures(run)
        if not any(self._passes[case.id] for case in failing):
            self.control(focus_on_cases(failing, focus))
        if have_passed := [case for case in failing if self._passes[case.id]]:
            return have_passed
        noticing = _noticing(run, self.control(focus))
        return [case for case in failing if case.id in noticing]

    def repeated(self, planting: Planting, attempt: Attempt) -> Attempt:
        """Runs a noticed fault again, between control runs. It stays noticed by the tests that tell them apart."""
        if attempt.outcome is not Outcome.NOTICED or attempt.was_repeated:
            return attempt
        narrow = focus_on_cases(attempt.failing, attempt.focus)
        # A test may notice the fault only after other tests have run.
        for focus in dict.fromkeys((narrow, attempt.focus)):
            if again := self._noticed_every_time(planting, focus):
                return again
        # If that was chance, more control runs may show which test is flaky.
        for _ in range(REPEATS if attempt.failing else 0):
            self._with_placebo(planting, narrow)
        return Attempt(Outcome.UNNOTICED)

    def _noticed_every_time(self, planting: Planting, focus: Focus) -> Attempt | None:
        noticing: set[str] | None = None
        failing: dict[str, Case] = {}
        for _ in range(REPEATS):
            run = self._with_faults([planting], focus, again=True)
            if run is None or not (run.failing or run.hangs_or_crashes):
                return None
            now = _noticing(run, self._with_placebo(planting, focus))
            noticing, failing = now if noticing is None else noticing & now, run.failing
            if not noticing:
                return None
            if all(self._passes[name] >= _PASSES_OF_A_STEADY_TEST for name in noticing):
                break
        cases = tuple(case for name, case in failing.items() if name in (noticing or ()))
        return Attempt(Outcome.NOTICED, cases, focus, was_repeated=True)

    def _with_placebo(self, planting: Planting, focus: Focus) -> TestRun:
        """Makes a new control run, with the placebo of one fault."""
        run = self._run_control(focus, self._edits([(planting, planting.fault.placebo)]), again=True)
        if run.unbuilt and not run.unbuilt <= self.control(focus).unbuilt:
            return self._run_control(focus, {}, again=True)
        return run


def _failures(run: TestRun) -> list[Case]:
    """A run whose tests all pass can still exit with an error, such as for its coverage. That notices nothing."""
    failing = list(run.failing.values())
    has_named_tests = any(case.is_a_test for case in run.result.cases)
    return [case for case in failing if case.name != WHOLE_COMMAND or not has_named_tests]


def _noticing(run: TestRun, control: TestRun) -> set[str]:
    """Gives the ids of what fails with a fault, and does not in its control run."""
    passing, failing = control.passing, control.failing
    if control.result.doubt or not passing:
        return set()
    if run.hangs_or_crashes:
        return {_HANGS_OR_CRASHES}
    # A file that cannot be loaded fails under a name that no passing run has.
    return {case.id for case in _failures(run) if case.id in passing or not (case.is_a_test or case.id in failing)}
