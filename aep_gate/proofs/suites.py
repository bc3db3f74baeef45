"""Runs some or all of a project's tests on a tree, as an experiment."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from aep_gate.changes.contents import Contents
from aep_gate.changes.file_classes import FileClass, holds_tests, is_a_program
from aep_gate.formats.results import SKIPPED, Case, Result
from aep_gate.git.repository import Repository
from aep_gate.languages.registry import language_run_by
from aep_gate.languages.test_runner import WHOLE_SUITE, Focus
from aep_gate.proofs.run_log import VARYING_WORD, RunLog
from aep_gate.proofs.test_runs import TestRun, of_a_step, together
from aep_gate.runner.check_runner import CheckRunner
from aep_gate.runner.checks import Check
from aep_gate.runner.passes import key_of
from aep_gate.runner.step_runs import Trial

REPEATS = 3
"""How often a result that a verdict rests on has to come again."""
CONTROL = "a control run"
_MOST_NAMES = 200


class Suites:
    def __init__(
        self,
        repository: Repository,
        runner: CheckRunner,
        log: RunLog,
        head: tuple[str, Result],
        whole: Sequence[Check],
        replayed: Sequence[Check] = (),
    ) -> None:
        """`head` is the commit that would land, and what its checks showed.

        `replayed` are the steps that the step map gives for running the branch's own tests, if it has any.
        """
        self._repository = repository
        self._runner = runner
        self._log = log
        self.landed, self._on_the_head = head
        self._whole = whole
        self._near = replayed or whole

    @property
    def checks(self) -> list[Check]:
        return [*self._whole, *self._near]

    def run(
        self,
        commit: str,
        label: str,
        focus: Focus = WHOLE_SUITE,
        *,
        edits: Mapping[str, bytes] | None = None,
        without: frozenset[str] | None = None,
        again: bool = False,
        is_control: bool = False,
    ) -> TestRun:
        """Runs the same tests on the same files only once, unless it is asked to `again`. May raise `Restart`.

        In a control run the code does what its tree's does, whatever the edits. The result holds no flaky test.
        """
        log = self._log
        if log.flaky:
            # A flaky test must not end the run before the others have had their turn.
            focus = focus._replace(stops_at_a_failure=False)
        trial = Trial(
            focus=focus,
            edits=edits or {},
            without=log.without if without is None else without,
            lists_leftovers=not again and (is_control or without is not None),
            again=again,
        )
        key = key_of([check.name for check in self.checks], commit, focus, trial.edits, sorted(trial.without))
        run = self._within_limits(commit, label, trial, key, is_control=is_control)
        if is_control and any(run.refused) and (run.result.doubt or self.is_worse_than_the_checks(run)):
            log.obstructed = log.obstructed or run
        if (is_control or not edits) and not (run.result.doubt or focus.stops_at_a_failure):
            log.compare(key, run)
        return run._replace(result=log.as_evidence(run.result))

    def _within_limits(self, commit: str, label: str, trial: Trial, key: str, *, is_control: bool) -> TestRun:
        """A run that is cut short is tried once more, after a control run has shown what the tests need."""
        log, focus = self._log, (trial.focus or WHOLE_SUITE)._replace(stops_at_a_failure=False)
        is_trusted = is_control and commit == self.landed
        limits = log.limits.for_a_control() if is_trusted else log.limits.for_a_first_try(focus)
        run = self._once(commit, label, trial._replace(limits=limits))
        if run.was_cut_short and not is_trusted and key not in log.tried_twice:
            has_finished = not self.run(self.landed, CONTROL, focus, again=True, is_control=True).result.doubt
            if has_finished:
                limits = log.limits.for_a_second_try(focus)
                run = self._once(commit, label, trial._replace(limits=limits, again=True))
            if run.was_cut_short:
                log.tried_twice[key] = has_finished
        if not run.was_cut_short:
            log.limits.note(focus, run.usage, is_control=is_control)
        return run._replace(hangs_or_crashes=run.was_cut_short and log.tried_twice.get(key, False))

    def _once(self, commit: str, label: str, trial: Trial) -> TestRun:
        focus = trial.focus or WHOLE_SUITE
        tree = self._repository.snapshot(commit)
        files = [path for path in focus.files if tree.is_file(path)]
        runs: list[TestRun] = []
        is_narrow = bool(focus.files or focus.names)
        for check in self._near if is_narrow or not self._whole else self._whole:
            own_files = files_for(check, files)
            if focus.files and not own_files:
                continue
            listed = changed_tests_for(check, own_files)
            # Where the step names the files itself, the runner is only told which of their tests to run.
            in_folder = () if listed else tuple(map(check.from_its_folder, own_files))
            own_focus = focus._replace(files=in_folder)
            own = trial._replace(changed_tests=listed, focus=own_focus, follows_another=bool(runs))
            runs.append(of_a_step(check, self._runner.experiments.run(check, commit, label, own)))
            if focus.stops_at_a_failure and (runs[-1].failing or runs[-1].result.doubt):
                break
        return together(runs)

    @cached_property
    def _checks(self) -> TestRun:
        return TestRun(self._log.as_evidence(self._on_the_head))

    def fails_unlike_the_checks(self, run: TestRun) -> set[str]:
        """Gives the ids of what fails in a run, and did not in the checks on what would land."""
        return run.failing.keys() - self._checks.failing.keys() - self._log.flaky.keys() - run.unbuilt

    def is_worse_than_the_checks(self, run: TestRun) -> bool:
        """Says whether a test fails or is skipped that passed in the checks."""
        skipped = run.result.named(SKIPPED)
        return bool(self.fails_unlike_the_checks(run)) or bool(skipped and not skipped.isdisjoint(self._checks.passing))

    def is_left_out_of_the_checks(self, case: Case) -> bool:
        """Says whether narrowing has made a step run a test that the step as it is written does not."""
        if not case.is_a_test or not set(self._near) <= set(self._whole) or not self._names_in_the_checks:
            return False
        return case.short_name not in self._names_in_the_checks

    @cached_property
    def _names_in_the_checks(self) -> set[str]:
        return {case.short_name for case in self._checks.result.cases if case.is_a_test}

    def has_names_unlike_the_checks(self, run: TestRun) -> bool:
        known = {case.id for case in self._checks.result.cases if case.is_a_test}
        return bool(known) and any(case.is_a_test and case.id not in known for case in run.result.cases)


def wider_than(focus: Focus) -> Iterator[Focus]:
    """Gives the whole files of a focus, and then the whole suite."""
    if focus.files and focus.names:
        yield Focus(focus.files)
    if focus.files or focus.names:
        yield WHOLE_SUITE


def files_for(check: Check, files: Sequence[str]) -> list[str]:
    """Those of some files of tests that a step could run: they lie in its folder, and are in its language."""
    in_folder = [path for path in files if check.holds(path)]
    language = language_run_by(check.step.run)
    return [path for path in in_folder if path.endswith(language.endings)] if language else in_folder


def changed_tests_for(check: Check, files: Sequence[str]) -> tuple[str, ...]:
    """What `{changed_tests}` stands for in a step. Helpers are left out where their names tell them from tests."""
    if "changed_tests" not in check.step.placeholders():
        return ()
    return tuple(map(check.from_its_folder, runnable(files_for(check, files))))


def changed_test_files(contents: Contents) -> list[str]:
    return [file.new.path for file in contents.files(FileClass.TESTS) if file.new]


def trial_as_written(check: Check, contents: Contents) -> Trial:
    return Trial(changed_tests_for(check, changed_test_files(contents)))


def runnable(files: Sequence[str]) -> list[str]:
    programs = [path for path in files if is_a_program(path) and not path.endswith(("conftest.py", "__init__.py"))]
    in_a_test_folder = [path for path in programs if re.search(r"(^|/)(tests?|spec|__tests__)/", path)]
    return [path for path in files if holds_tests(path)] or in_a_test_folder


def focus_on(tests: Sequence[tuple[str, str]]) -> Focus:
    """Each test is a file and a name. An empty name, or one that is filled in when it runs, means the whole file."""
    files = tuple(dict.fromkeys(path for path, _ in tests))
    names = tuple(dict.fromkeys(name for _, name in tests))
    return Focus(files, names if all(map(is_spelt_out, names)) and len(names) <= _MOST_NAMES else ())


def is_spelt_out(name: str) -> bool:
    """False for a test's name that is not known, or that is filled in when it runs, such as `adds %d`."""
    return bool(name) and "%" not in name and "$" not in name


def focus_on_cases(cases: Sequence[Case], within: Focus) -> Focus:
    """Some tests that ran within a focus."""
    are_named = all(case.is_a_test and VARYING_WORD not in case.name for case in cases)
    if not cases or not are_named or len(cases) > _MOST_NAMES:
        return within._replace(stops_at_a_failure=False)
    return Focus(within.files, tuple(dict.fromkeys(case.short_name for case in cases)))
