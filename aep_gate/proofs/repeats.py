"""Chance proves nothing, so a failure that a verdict rests on has to come again and again."""

from collections.abc import Sequence
from typing import NamedTuple

from aep_gate.formats.results import Case
from aep_gate.languages.test_runner import Focus
from aep_gate.proofs.suites import REPEATS, Suites, focus_on_cases
from aep_gate.proofs.test_runs import TestRun


class Repeated(NamedTuple):
    focus: Focus
    """The narrowest in which the failures come again."""
    runs: list[TestRun]


def repeat(
    suites: Suites, commit: str, label: str, focus: Focus, failing: Sequence[Case], times: int = REPEATS
) -> Repeated:
    """Runs some tests that failed within a focus again, or with none given the whole focus.

    One that then passes is flaky, or fails only in the company of others. Repeating the whole focus tells which.
    """
    narrow = focus_on_cases(failing, focus)
    runs: list[TestRun] = []
    while narrow != focus and len(runs) < times:
        runs.append(suites.run(commit, label, narrow, again=True))
        if runs[-1].ran_no_test or not runs[-1].passing.keys().isdisjoint(case.id for case in failing):
            narrow = focus
    if narrow != focus:
        return Repeated(narrow, runs)
    return Repeated(focus, [suites.run(commit, label, focus, again=True) for _ in range(times)])
