"""A step map's checks, and what one run of a check shows."""

import posixpath
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from aep_gate.documents.patterns import matcher
from aep_gate.documents.step_map import CommandStep, StepEvidence
from aep_gate.formats.results import FAILED, NO_TEST_RAN, PASSED, WHOLE_COMMAND, Case, Doubt, DoubtKind, Result
from aep_gate.runner.process import Ending
from aep_gate.runner.step_runs import PRINTED, Run


class Check(NamedTuple):
    """A command step that carries evidence."""

    name: str
    step: CommandStep
    evidence: StepEvidence

    @property
    def suite(self) -> str:
        return self.evidence.suite or "unit"

    @property
    def counts_tests(self) -> bool:
        return self.evidence.counts_tests

    @property
    def reads_other_steps_files(self) -> bool:
        """Whether its command names something in the run directory besides its own reports."""
        own = self.evidence.files.values()
        in_run_directory = [word for word in self.step.run if "{run_directory}" in word]
        return any(not any(report in word for report in own) for word in in_run_directory)

    def is_affected_by(self, path: str) -> bool:
        return not self.step.paths or matcher(self.step.paths)(path)

    def holds(self, path: str) -> bool:
        """Whether a file is of the step's own package. Its `paths` also name the packages that it depends on."""
        return path.startswith(f"{self.step.cwd}/") if self.step.cwd else self.is_affected_by(path)

    def from_its_folder(self, path: str) -> str:
        return posixpath.relpath(path, self.step.cwd) if self.step.cwd else path


class Selection(NamedTuple):
    on_head: Sequence[Check] = ()
    """The checks that run on what would land."""
    on_red: Sequence[Check] = ()
    """The test steps that run without the change."""
    not_affected: Sequence[Check] = ()
    """The checks that are left out, because the change touches none of their `paths`."""


def interpret(check: Check, run: Run, *, as_expected: bool = True) -> Result:
    """What a run shows for a check, pessimistically. A non-zero exit beside a clean report is a failure."""
    evidence, status = check.evidence, run.exit.status
    if status is None:
        kind = DoubtKind.NOT_STARTED if run.exit.ending is Ending.NOT_STARTED else DoubtKind.CUT_SHORT
        return Result(doubt=Doubt(kind, run.exit.cause))
    is_inverted = as_expected and check.step.expect == "failure"
    succeeded = bool(status) == is_inverted
    result = _reported(check, run, is_inverted=is_inverted)
    if not succeeded and result.doubt:
        # A command that fails before it writes its report has failed, which says more than that the report is missing.
        result = Result()
    names_tests = bool(result.files or result.doubt)
    if evidence.coverage and succeeded:
        result.add(replace(run.reports[f"coverage:{evidence.coverage}"], files=0))
    result.exit_status = status

    if not check.counts_tests:
        result.errors = result.errors or int(not succeeded)
    elif names_tests and not result.count(PASSED) + result.count(FAILED):
        result.doubt = result.doubt or NO_TEST_RAN
    elif not names_tests or not (succeeded or result.count(FAILED)):
        result.cases.append(Case(check.name, WHOLE_COMMAND, PASSED if succeeded else FAILED, message=run.exit.cause))
    return result


def _reported(check: Check, run: Run, *, is_inverted: bool) -> Result:
    """A step that is expected to fail counts by its exit status, whatever its tests or findings say."""
    result = Result()
    for form, path in check.evidence.files.items():
        if form == "record" or (form != "coverage" and not is_inverted):
            result.add(run.reports[f"{form}:{path}"])
    printed = run.reports.get(f"{PRINTED}:{check.evidence.kind}")
    if printed and not is_inverted and not (result.files or result.doubt):
        result.add(printed)
    return result
