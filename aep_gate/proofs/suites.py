"""Runs some or all of a project's tests on a tree, in the scratch checkout."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from aep_gate.changes.contents import Contents
from aep_gate.changes.file_classes import FileClass, holds_tests, is_a_program
from aep_gate.formats.results import FAILED, PASSED, WHOLE_COMMAND, Case, DoubtKind, Result, combined
from aep_gate.git.repository import Repository
from aep_gate.languages.registry import LANGUAGES, language_run_by
from aep_gate.languages.test_runner import WHOLE_SUITE, Focus
from aep_gate.runner.check_runner import CheckRunner
from aep_gate.runner.checks import Check, interpret
from aep_gate.runner.process import Ending
from aep_gate.runner.step_runs import Run, Trial

_MOST_NAMES = 200
_BUILD_FAILURE = re.compile("|".join(language.build_failure for language in LANGUAGES if language.build_failure))


class TestRun(NamedTuple):
    result: Result
    seconds: float = 0.0
    timed_out: bool = False
    was_killed: bool = False
    does_not_build: bool = False
    output: str = ""

    @property
    def failing(self) -> dict[str, Case]:
        return {case.id: case for case in self.result.cases if case.status == FAILED}

    @property
    def passing(self) -> dict[str, Case]:
        failing = self.failing
        return {case.id: case for case in self.result.cases if case.status == PASSED and case.id not in failing}


class Suites:
    def __init__(
        self, repository: Repository, runner: CheckRunner, whole: Sequence[Check], replayed: Sequence[Check] = ()
    ) -> None:
        """`replayed` are the steps that the step map gives for running the branch's own tests, if it has any."""
        self._repository = repository
        self._runner = runner
        self._whole = whole
        self._near = replayed or whole

    def run(
        self,
        commit: str,
        label: str,
        focus: Focus = WHOLE_SUITE,
        *,
        edits: Mapping[str, bytes] | None = None,
        time_limit: float | None = None,
        again: bool = False,
    ) -> TestRun:
        """The same command on the same files runs only once, unless it is asked for `again`."""
        tree = self._repository.snapshot(commit)
        files = [path for path in focus.files if tree.is_file(path)]
        runs = []
        is_narrow = bool(focus.files or focus.names)
        for check in self._near if is_narrow or not self._whole else self._whole:
            own_files = files_for(check, files)
            if focus.files and not own_files:
                continue
            listed = changed_tests_for(check, own_files)
            # Where the step names the files itself, the runner is only told which of their tests to run.
            in_folder = () if listed else tuple(map(check.from_its_folder, own_files))
            trial = Trial(listed, focus._replace(files=in_folder), edits or {}, time_limit, again)
            runs.append(_as_test_run(check, self._runner.in_scratch(check, commit, label, trial)))
            if focus.stops_at_a_failure and (runs[-1].failing or runs[-1].result.doubt):
                break
        return TestRun(
            combined(run.result for run in runs),
            sum(run.seconds for run in runs),
            any(run.timed_out for run in runs),
            any(run.was_killed for run in runs),
            any(run.does_not_build for run in runs),
            "".join(run.output for run in runs if run.failing or run.result.doubt),
        )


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


def _as_test_run(check: Check, run: Run) -> TestRun:
    without_coverage = check._replace(evidence=check.evidence.model_copy(update={"coverage": None}))
    result = interpret(without_coverage, run, as_expected=False)
    if result.doubt and result.doubt.kind is DoubtKind.NO_TEST_RAN:
        result = Result(result.cases)
    elif check.evidence.record and not result.doubt:
        # A step that writes its own record names no tests, so it counts as one.
        records = [record for group in run.records.values() for record in group]
        has_failed = result.errors or any(getattr(record, "failed", 0) for record in records)
        result = Result([Case(check.name, WHOLE_COMMAND, FAILED if has_failed else PASSED)])
    ending = run.exit.ending
    does_not_build = bool(run.exit.status) and bool(_BUILD_FAILURE.search(run.exit.output))
    # A test may print a compiler's words itself, so a test that ran and failed counts for more than they do.
    if any(case.status == FAILED and case.is_a_test for case in result.cases):
        does_not_build = False
    return TestRun(
        result, run.exit.seconds, ending is Ending.TIMED_OUT, ending is Ending.KILLED, does_not_build, run.exit.output
    )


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
    if not cases or not all(case.is_a_test for case in cases) or len(cases) > _MOST_NAMES:
        return within._replace(stops_at_a_failure=False)
    return Focus(within.files, tuple(dict.fromkeys(case.short_name for case in cases)))
