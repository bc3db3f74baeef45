"""What one run of some tests showed."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from aep_gate.formats.results import FAILED, PASSED, WHOLE_COMMAND, Case, DoubtKind, Result, combined
from aep_gate.languages.registry import LANGUAGES
from aep_gate.runner.checks import Check, interpret
from aep_gate.runner.process import Ending, Refusals
from aep_gate.runner.step_runs import Run
from aep_gate.sandbox.values import Usage, most_of

_BUILD_FAILURE = re.compile("|".join(language.build_failure for language in LANGUAGES if language.build_failure))


class TestRun(NamedTuple):
    result: Result
    usage: Usage = Usage()
    was_cut_short: bool = False
    """Whether it crashed, or was stopped at a limit."""
    hangs_or_crashes: bool = False
    """Whether it was cut short twice, and the same tests finish on what would land."""
    ran_no_test: bool = False
    unbuilt: frozenset[str] = frozenset()
    """The packages, or else the steps, whose code did not build."""
    output: str = ""
    refused: Refusals = Refusals()
    left_behind: Sequence[str] = ()

    @property
    def failing(self) -> dict[str, Case]:
        return {case.id: case for case in self.result.cases if case.status == FAILED}

    @property
    def passing(self) -> dict[str, Case]:
        failing = self.failing
        return {case.id: case for case in self.result.cases if case.status == PASSED and case.id not in failing}

    @property
    def is_a_pass(self) -> bool:
        return bool(self.passing) and not (self.failing or self.result.doubt)


def of_a_step(check: Check, run: Run) -> TestRun:
    without_coverage = check._replace(evidence=check.evidence.model_copy(update={"coverage": None}))
    result = interpret(without_coverage, run, as_expected=False)
    ran_no_test = result.doubt is not None and result.doubt.kind is DoubtKind.NO_TEST_RAN
    if ran_no_test:
        result = Result(result.cases)
    elif check.evidence.record and not result.doubt:
        # A step that writes its own record names no tests, so it counts as one.
        records = [record for group in run.records.values() for record in group]
        has_failed = result.errors or any(getattr(record, "failed", 0) for record in records)
        result = Result([Case(check.name, WHOLE_COMMAND, FAILED if has_failed else PASSED)])
    return TestRun(
        result,
        run.exit.usage,
        was_cut_short=run.exit.ending in (Ending.STOPPED, Ending.KILLED),
        ran_no_test=ran_no_test,
        unbuilt=_unbuilt(check, run, result),
        output=run.exit.output,
        refused=run.exit.refused,
        left_behind=run.left_behind,
    )


def _unbuilt(check: Check, run: Run, result: Result) -> frozenset[str]:
    if result.unbuilt:
        return frozenset(result.unbuilt)
    # A test may print a compiler's words itself, so a test that ran and failed counts for more than they do.
    has_a_failing_test = any(case.status == FAILED and case.is_a_test for case in result.cases)
    if run.exit.status and not has_a_failing_test and _BUILD_FAILURE.search(run.exit.output):
        return frozenset([check.name])
    return frozenset()


def together(runs: Sequence[TestRun]) -> TestRun:
    """Joins the runs of several steps."""
    addresses = dict.fromkeys(address for run in runs for address in run.refused.addresses)
    paths = dict.fromkeys(path for run in runs for path in run.refused.paths)
    return TestRun(
        combined(run.result for run in runs),
        most_of(run.usage for run in runs),
        was_cut_short=any(run.was_cut_short for run in runs),
        ran_no_test=bool(runs) and all(run.ran_no_test for run in runs),
        unbuilt=frozenset().union(*(run.unbuilt for run in runs)),
        output="".join(run.output for run in runs if not run.is_a_pass),
        refused=Refusals(tuple(addresses), tuple(paths)),
        left_behind=runs[-1].left_behind if runs else (),
    )
