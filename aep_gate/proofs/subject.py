"""What every proof is given."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from aep_gate.changes.contents import Contents
from aep_gate.changes.mentions import Mentions
from aep_gate.changes.trees import Trees
from aep_gate.documents.catalogue import Settler
from aep_gate.documents.config import GateConfig
from aep_gate.documents.topics import ABOUT_MUTATION, any_settled_by
from aep_gate.engine.execution import Execution
from aep_gate.formats.results import Result
from aep_gate.git.repository import Repository
from aep_gate.proofs.run_log import RunLog
from aep_gate.proofs.shown import Shown
from aep_gate.proofs.suites import Suites
from aep_gate.runner.check_runner import CheckRunner
from aep_gate.runner.checks import Check, Selection
from aep_gate.trust.observation import Observation, tests_in
from aep_gate.verdict import Topic

MUTATION = "mutation"
"""The suite, and the claim, that AEP's `mutation-testing` principle asks for."""


class GivenReports(NamedTuple):
    """Runs on other trees that another job made."""

    red: Result | None = None
    base: Result | None = None
    old: Result | None = None
    base_findings: Result | None = None


NONE_GIVEN = GivenReports()


@dataclass(frozen=True)
class Subject:
    repository: Repository
    config: GateConfig
    contents: Contents
    trees: Trees
    topics: Collection[Topic]
    """What the rules in force depend on."""
    selection: Selection
    observations: Sequence[Observation]
    """What the checks showed on the tree that would land."""
    runner: CheckRunner | None
    """None if nothing may run."""
    specified: Callable[[Shown], Execution | None]
    """What the engine knows so far, under the plan that asks for a specification."""
    runs_proofs: bool = True
    """False where only failures matter, as on a push to a feature branch."""
    given: GivenReports = NONE_GIVEN
    lacks_a_sandbox: bool = False
    """Whether that is why nothing may run."""

    @property
    def most_faults(self) -> int:
        return self.config.faults

    @cached_property
    def head_tests(self) -> Result:
        return tests_in(each for each in self.observations if each.is_affected)

    @cached_property
    def mentions(self) -> Mentions:
        return Mentions(self.repository, self.trees.landed, self.contents.classes)

    @cached_property
    def base_mentions(self) -> Mentions:
        return Mentions(self.repository, self.trees.base, self.contents.classes)

    @cached_property
    def log(self) -> RunLog:
        return RunLog(sum(each.seconds for each in self.observations if each.pool.kind == "test_result"))

    @property
    def stands_in_for_a_mutation_tool(self) -> bool:
        is_asked = any(topic in self.topics for topic in ABOUT_MUTATION)
        return is_asked and not any(each.pool.suite == MUTATION for each in self.observations)

    @property
    def counts_faults(self) -> bool:
        """Whether a rule depends on how many faults go unnoticed, so that each must meet the whole suite."""
        return any_settled_by(Settler.FAULTS, self.topics) or self.stands_in_for_a_mutation_tool

    @property
    def test_checks(self) -> list[Check]:
        """The steps that run the project's tests and expect them to pass."""
        checks = [check for check in self.selection.on_head if check.step.expect == "success"]
        of_tests = [check for check in checks if check.evidence.kind in ("test_result", "contract_result")]
        return [check for check in of_tests if check.suite != MUTATION]

    def every_suite(self) -> Suites | None:
        """None if nothing may run."""
        return self._suites(self.test_checks)

    def proving_suites(self) -> Suites | None:
        """The unit suite, and the steps that the step map gives for the branch's own tests."""
        if not (self.runs_proofs and self.selection.on_red):
            return None
        unit = [check for check in self.test_checks if check.evidence.is_the_unit_suite]
        return self._suites(unit, self.selection.on_red)

    def _suites(self, whole: Sequence[Check], replayed: Sequence[Check] = ()) -> Suites | None:
        if self.runner is None:
            return None
        return Suites(self.repository, self.runner, self.log, (self.trees.landed, self.head_tests), whole, replayed)
