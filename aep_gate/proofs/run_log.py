"""What the experiments for one change have taught: which tests are flaky, and whose names differ from run to run."""

import re
from dataclasses import replace

from aep_gate.formats.results import WORST_LAST, Case, Result
from aep_gate.proofs.limits import Limits
from aep_gate.proofs.test_runs import TestRun

VARYING_WORD = "${…}"
_HOLDS_A_DIGIT = re.compile(r"(?<!\S)(?=[^\s0-9]*[0-9])\S+")
_MOST_RESTARTS = 20


class Restart(Exception):
    """A lesson has been learnt that earlier conclusions did not take into account. The proofs are made again."""


class RunLog:
    def __init__(self, suite_seconds: float) -> None:
        self.limits = Limits(suite_seconds)
        self.flaky: dict[str, Case] = {}
        """The tests that passed and failed in runs that were alike."""
        self.without: frozenset[str] = frozenset()
        """The ignored paths that experiments get no copy of."""
        self.tried_twice: dict[object, bool] = {}
        """For each run that was cut short and made again, whether its control finished."""
        self.obstructed: TestRun | None = None
        """A control run that failed, and from which the sandbox kept something."""
        self._first: dict[object, TestRun] = {}
        self._varying: set[str] = set()
        self._restarts = 0

    def compare(self, key: object, run: TestRun) -> None:
        """Compares a run with the first that had the same key. Raises `Restart` if that teaches something."""
        first = self._first.setdefault(key, run)
        known = len(self.flaky) + len(self._varying)
        names = [{case.id: case for case in each.result.cases if case.is_a_test} for each in (first, run)]
        vanished = {_with_a_steady_name(case).id for name, case in names[0].items() if name not in names[1]}
        appeared = {_with_a_steady_name(case).id for name, case in names[1].items() if name not in names[0]}
        self._varying |= vanished & appeared

        one, other = (each._replace(result=self.as_evidence(each.result)) for each in (first, run))
        for passing, failing in ((one.passing, other.failing), (other.passing, one.failing)):
            self.flaky.update({name: case for name, case in failing.items() if name in passing})
        if len(self.flaky) + len(self._varying) > known and self._restarts < _MOST_RESTARTS:
            self._restarts += 1
            raise Restart

    def as_evidence(self, result: Result) -> Result:
        """Leaves out the flaky tests, and makes one test of those whose names differ only by chance."""
        if not (self.flaky or self._varying):
            return result
        cases, merged = [], dict[str, Case]()
        for case in result.cases:
            steady = _with_a_steady_name(case) if self._varying else case
            if steady.id not in self._varying:
                cases.append(case)
            elif WORST_LAST.index(case.status) >= WORST_LAST.index(merged.get(steady.id, case).status):
                merged[steady.id] = steady
        return replace(result, cases=[case for case in (*cases, *merged.values()) if case.id not in self.flaky])


def _with_a_steady_name(case: Case) -> Case:
    """Leaves the parameters out of a test's name, or else each word that holds a digit."""
    if case.parameters:
        return case._replace(name=f"{case.name.removesuffix(case.parameters)}[…]")
    return case._replace(name=_HOLDS_A_DIGIT.sub(VARYING_WORD, case.name))
