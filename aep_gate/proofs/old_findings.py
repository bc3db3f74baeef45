"""Failures that are older than the branch: a linter's findings that the base has too, and tests that fail there."""

import re
from collections.abc import Sequence

from aep_gate.formats.results import FAILED, Result
from aep_gate.git.change import Change, FileChange
from aep_gate.languages.test_runner import WHOLE_SUITE
from aep_gate.proofs.shown import Shown
from aep_gate.proofs.subject import Subject
from aep_gate.proofs.suites import focus_on_cases, trial_as_written
from aep_gate.runner.checks import interpret
from aep_gate.trust.observation import Observation
from aep_gate.verdict import Finding

NEW_ERRORS = "static_analysis.new_errors"
_LINE_NUMBER = re.compile(r"(?i)(\bline |\.\w{1,5}:)[0-9]+(:[0-9]+)?")


class OldFindings:
    is_worth_remembering = False

    def is_called_for(self, subject: Subject) -> bool:
        return bool(subject.observations)

    def prove(self, subject: Subject, so_far: Shown) -> Shown:
        linters = [each for each in subject.observations if each.pool.kind == "static_analysis"]
        new: dict[str, tuple[Finding, ...]] = {}
        new_errors = 0
        for observation in linters:
            if on_base := _findings_on_the_base(subject, observation):
                found = new_findings(blamed(observation.result), on_base, subject.contents.change)
                new[observation.name] = tuple(found)
                new_errors += len(found)
            else:
                of_records = [getattr(record, "errors", 0) for record in observation.records]
                new_errors += max(observation.result.errors, sum(of_records))
        is_whole = bool(linters) and not any(each.result.doubt for each in linters)
        return Shown(
            facts={NEW_ERRORS: new_errors} if is_whole else {},
            new_findings=new,
            failing_on_the_base=tuple(_tests_failing_on_the_base(subject)),
        )


def blamed(result: Result) -> list[Finding]:
    """The findings that explain why a linter failed. One that fails with no error was told to fail on warnings."""
    if result.doubt or not result.errors:
        return []
    errors = len(result.findings) - result.warnings
    return result.findings[:errors] or result.findings


def _findings_on_the_base(subject: Subject, observation: Observation) -> list[Finding]:
    """None unless the check fails there in the same way, and for findings that can be compared."""
    check = observation.check
    if not blamed(observation.result):
        return []
    if check is None:
        return blamed(subject.given.base_findings or Result())
    if subject.runner is None:
        return []
    trial = trial_as_written(check, subject.contents)
    run = subject.runner.experiments.run(check, subject.trees.base, "the base", trial)
    on_base = interpret(check, run)
    # Another exit status may mean that it crashed before it had seen every file.
    return blamed(on_base) if on_base.exit_status == observation.result.exit_status else []


def new_findings(findings: Sequence[Finding], on_base: Sequence[Finding], change: Change) -> list[Finding]:
    """Findings match by file and message, which holds the rule, and not by line.

    One on a line that the branch adds is old only if the base has it on a line that this one replaces, or on a line of
    the same text. Otherwise fixing one mistake would pay for making the same mistake again.
    """
    files = {file.new.path: file for file in change.files if file.new}
    unmatched: dict[tuple[str, str], list[Finding]] = {}
    for finding in on_base:
        unmatched.setdefault((finding.path, _wording(finding)), []).append(finding)
    places = {path: _Places(change, files[path]) for path in {finding.path for finding in findings} & files.keys()}
    new = []
    for finding in findings:
        place = places.get(finding.path)
        candidates = unmatched.get((place.old_path if place else finding.path, _wording(finding)), [])
        same = [old for old in candidates if place is None or place.may_be_the_same(old.line, finding.line)]
        if same:
            candidates.remove(same[0])
        else:
            new.append(finding)
    return new


def _wording(finding: Finding) -> str:
    return _LINE_NUMBER.sub(r"\1", finding.message)


class _Places:
    def __init__(self, change: Change, file: FileChange) -> None:
        self.old_path = file.paths[0]
        self._added, self._removed = change.lines(file, "+"), change.lines(file, "-")
        self._replaces = {line: hunk.removed for hunk in change.hunks(file) for line in hunk.added}

    def may_be_the_same(self, old_line: int, new_line: int) -> bool:
        if new_line not in self._added:
            return True
        is_moved = self._removed.get(old_line, b"").strip() == self._added[new_line].strip()
        return is_moved or old_line in self._replaces[new_line]


def _tests_failing_on_the_base(subject: Subject) -> list[str]:
    failing = [case for case in subject.head_tests.cases if case.status == FAILED and case.is_a_test]
    suites = subject.every_suite()
    if subject.given.base is not None:
        on_base = subject.given.base.named(FAILED)
    elif failing and suites:
        on_base = suites.run(subject.trees.base, "the base", focus_on_cases(failing, WHOLE_SUITE)).result.named(FAILED)
    else:
        return []
    return [case.id for case in failing if case.id in on_base]
