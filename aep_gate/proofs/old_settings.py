"""What the base's check settings find in the branch's files, and the branch's own settings hide."""

import re
from collections.abc import Iterator

from aep_gate.formats.results import FAILED
from aep_gate.proofs.old_findings import blamed, new_findings
from aep_gate.proofs.subject import Subject
from aep_gate.proofs.suites import trial_as_written
from aep_gate.runner.check_runner import CheckRunner
from aep_gate.runner.checks import Check, interpret
from aep_gate.trust.observation import Observation
from aep_gate.verdict import Finding

_ABOUT_COVERAGE = re.compile(rb"(?i)cov|fail.under|threshold|omit|exclude|lines|branches")


def hidden_from_linters(subject: Subject) -> Iterator[Finding]:
    runner = subject.runner
    if not runner or not subject.contents.settings_edits:
        return
    for observation in subject.observations:
        check = observation.check
        if check is None or check.evidence.record or observation.result.doubt or not observation.is_affected:
            continue
        # The tests themselves are judged on the old-tests tree. Here it is only a threshold that they may miss.
        if not check.counts_tests or (observation.result.is_a_pass and _may_lower_a_threshold(subject)):
            yield from _hidden_from(subject, runner, check, observation)


def _hidden_from(subject: Subject, runner: CheckRunner, check: Check, observation: Observation) -> Iterator[Finding]:
    trial = trial_as_written(check, subject.contents)
    result = interpret(check, runner.experiments.run(check, subject.trees.old_settings, "the base's settings", trial))
    if result.is_a_pass or any(case.status == FAILED and case.is_a_test for case in result.cases):
        return
    if errors := blamed(result):
        on_base = interpret(check, runner.experiments.run(check, subject.trees.base, "the base", trial))
        still_reported = set(blamed(observation.result))
        for finding in new_findings(errors, blamed(on_base), subject.contents.change):
            if finding not in still_reported:
                yield finding._replace(message=f"under the base's settings, {check.name} finds: {finding.message}")
    elif observation.result.is_a_pass:
        yield Finding(f"{check.name} fails under the base's settings, and passes under the branch's")


def _may_lower_a_threshold(subject: Subject) -> bool:
    change = subject.contents.change
    for edit in subject.contents.settings_edits:
        lines = [*change.lines(edit.file, "-").values(), *change.lines(edit.file, "+").values()]
        if edit.affects_tests and any(map(_ABOUT_COVERAGE.search, lines)):
            return True
    return False
