"""What every proof is given."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from aep_gate.engine.execution import Execution
from aep_gate.formats.results import Result
from aep_gate.proofs.branch_tests import BranchTests
from aep_gate.proofs.shown import Shown
from aep_gate.runner.check_runner import CheckRunner
from aep_gate.runner.checks import Selection
from aep_gate.trust.observation import Observation, tests_in
from aep_gate.verdict import Topic


class GivenReports(NamedTuple):
    """Runs on other trees that another job made."""

    red: Result | None = None
    base: Result | None = None


@dataclass(frozen=True)
class Subject:
    tests: BranchTests
    topics: Collection[Topic]
    """What the rules in force depend on."""
    selection: Selection
    observations: Sequence[Observation]
    """What the checks showed on the tree that would land."""
    runner: CheckRunner | None
    """None if nothing may run."""
    given: GivenReports
    specified: Callable[[Shown], Execution | None]
    """What the engine knows so far, under the plan that asks for a specification."""

    @cached_property
    def head_tests(self) -> Result:
        return tests_in(self.observations)
