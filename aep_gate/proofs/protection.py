"""Whether tests that were removed, skipped or rewritten caught a fault that no test catches now."""

import posixpath
from collections.abc import Sequence

from aep_gate.changes.test_edits import SpeltTest
from aep_gate.formats.results import PASSED, Case
from aep_gate.proofs.fault_bench import Attempt, FaultBench, Outcome
from aep_gate.proofs.noticing import Noticing
from aep_gate.proofs.plantings import Planting
from aep_gate.proofs.replay import OwnTests
from aep_gate.proofs.subject import Subject
from aep_gate.proofs.suites import Suites, focus_on, is_spelt_out
from aep_gate.proofs.test_runs import TestRun
from aep_gate.proofs.tested_code import plantings_for, sample
from aep_gate.verdict import Finding

_MOST_REPORTED = 3
# An edit to settings or hooks may keep every failure from showing. A few emptied functions find that out.
_SAMPLE_WITH_NAMES = 2
_SAMPLE_WITHOUT_NAMES = 8


def lost_protection(subject: Subject, suites: Suites, lost: Sequence[Case], old: TestRun) -> list[Finding]:
    """`lost` are the tests that passed in `old`, the run of the base's tests, and that no longer run."""
    named = [case for case in old.result.cases if case.is_a_test]
    ran = {case.short_name for case in named if case.status == PASSED}
    tests = [test for test in _weakened(subject, lost) if not named or _is_among(test.name, ran)]
    gone = not_merely_moved(subject, tests, lost if named else _gone_by_their_source(subject, tests))
    tests = [test for test in tests if any(_is_test(case, test) for case in gone) or not _twins(subject, test)]
    if not subject.most_faults:
        return _with_no_fault_planted(subject, tests, gone)
    possible = plantings_for(subject.mentions, tests, subject.most_faults)
    comparison = _Comparison(subject, suites, possible[: subject.most_faults], tests)
    findings = comparison.no_longer_caught()
    if not findings and _may_hide_every_failure(subject):
        emptied = sample(
            subject.mentions, subject.base_mentions, _SAMPLE_WITH_NAMES if named else _SAMPLE_WITHOUT_NAMES
        )
        findings = _Comparison(subject, suites, emptied, ()).no_longer_caught()
    if findings:
        return findings

    # What is left to ask is whether the comparison had anything to say about the tests that are gone.
    is_partial = len(possible) > subject.most_faults and not OwnTests(subject.contents).tests
    judged = [] if is_partial else [test for test in tests if not test.uses.isdisjoint(comparison.names_judged)]
    findings = as_no_longer_run([case for case in gone if set(judged).isdisjoint(_sources_of(case, tests))])
    if not findings and comparison.tests_load_a_copy():
        message = "is rewritten, and the tests do not load the code from the checkout"
        return [Finding(message, test.path, test.line) for test in tests]
    return findings


def _with_no_fault_planted(subject: Subject, tests: Sequence[SpeltTest], gone: Sequence[Case]) -> list[Finding]:
    why = "and `faults: 0` leaves no way to compare what the tests notice"
    findings = [Finding(f"{test.name or 'a test'} is rewritten, {why}", test.path, test.line) for test in tests]
    if _may_hide_every_failure(subject):
        findings.append(Finding(f"the branch changes how tests run, {why}"))
    return findings or as_no_longer_run(gone)


class _Comparison:
    """With no `tests` of the base to compare with, those that name each faulty function are taken."""

    def __init__(
        self, subject: Subject, suites: Suites, plantings: Sequence[Planting], tests: Sequence[SpeltTest]
    ) -> None:
        trees = subject.trees
        self._plantings = plantings
        self._old_tests = [(test.path, test.name) for test in tests]
        # A test that kept its name, or that the branch wrote, is the likeliest to notice what the old one did.
        own = OwnTests(subject.contents).tests
        self._likeliest = [*own, *self._old_tests] if tests else []
        self._new_bench = FaultBench(suites, trees.landed, plantings)
        self._old_bench = FaultBench(suites, trees.old_tests, plantings, trees.with_old_inline_tests)
        self._new = Noticing(self._new_bench, subject.mentions, own)
        self._old = Noticing(self._old_bench, subject.base_mentions)
        self.names_judged: set[str] = set()
        """The names of the code in which some test noticed a fault."""

    def no_longer_caught(self) -> list[Finding]:
        """Each tree takes all of its runs in a row, since moving between trees costs time."""
        now = [(each, self._try(self._new_bench, self._new, each, self._likeliest)) for each in self._plantings]
        missed = [planting for planting, attempt in now if attempt.outcome is Outcome.UNNOTICED]
        before = [(each, self._try(self._old_bench, self._old, each, self._old_tests)) for each in missed]
        findings: list[Finding] = []
        for planting, attempt in before:
            is_worth_a_run = attempt.outcome is Outcome.NOTICED and len(findings) < _MOST_REPORTED
            if not is_worth_a_run:
                continue
            if self._new_bench.repeated(planting, self._new.by_any_test(planting)).outcome is Outcome.UNNOTICED:
                findings.append(_as_lost(planting, attempt))
        return findings

    def _try(
        self, bench: FaultBench, noticing: Noticing, planting: Planting, tests: Sequence[tuple[str, str]]
    ) -> Attempt:
        attempt = noticing.by_these(planting, focus_on(tests)) if tests else noticing.by_near_tests(planting)
        attempt = bench.repeated(planting, attempt)
        if attempt.outcome is Outcome.NOTICED:
            self.names_judged.update(planting.names)
        return attempt

    def tests_load_a_copy(self) -> bool:
        if self.names_judged or not self._plantings or not self._old_tests:
            return False
        paths = {planting.path for planting in self._plantings}
        return not self._old_bench.is_loaded(paths, focus_on(self._old_tests))


def _as_lost(planting: Planting, attempt: Attempt) -> Finding:
    tests = [case.short_name for case in attempt.failing if case.is_a_test]
    who = tests[0] if tests else "the base's tests"
    message = f"{who} noticed if {planting.fault.description}, and now no test does"
    return Finding(message, planting.path, planting.fault.lines.start, name=who, is_from_a_step=bool(tests))


def _weakened(subject: Subject, lost: Sequence[Case]) -> list[SpeltTest]:
    """The tests of the base that may now catch less."""
    contents, mentions = subject.contents, subject.base_mentions
    tests = [test for edit in contents.test_edits for test in edit.rewritten]
    names = {case.short_name for case in lost if not any(_is_test(case, test) for test in tests)}
    for edit in contents.test_edits:
        if edit.is_support and edit.changed_helpers:
            names.update(edit.changed_helpers)
        elif edit.is_support and edit.changed_helpers is None:
            # A snapshot is named after the file of its tests.
            for path in mentions.test_files_named_after(posixpath.basename(edit.path).removeprefix("test_")):
                tests += mentions.tests_in(path)
    tests += mentions.tests_using(names)
    return list({(test.path, test.name, test.line): test for test in tests}.values())


def _is_among(name: str, names: set[str]) -> bool:
    """A runner may add a test's parameters to its name, or cut the name short."""
    if not is_spelt_out(name) or name in names:
        return True
    return any(each.startswith(name[:-1]) or name.startswith(each) for each in names)


def _is_test(case: Case, test: SpeltTest) -> bool:
    if not is_spelt_out(test.name):
        return case.is_in(test.path) or not case.is_placed
    return test.name == case.short_name or case.name.endswith(test.name)


def _sources_of(case: Case, tests: Sequence[SpeltTest]) -> list[SpeltTest]:
    """The tests that may be this case. One with no name stands only for the cases that no other names."""
    possible = [test for test in tests if _is_test(case, test)]
    return [test for test in possible if is_spelt_out(test.name)] or possible


def _may_hide_every_failure(subject: Subject) -> bool:
    contents = subject.contents
    if any(edit.affects_tests for edit in contents.settings_edits):
        return True
    return any(edit.changed_helpers is None and edit.may_reach_other_files for edit in contents.test_edits)


def _gone_by_their_source(subject: Subject, tests: Sequence[SpeltTest]) -> list[Case]:
    """Where the runner names no tests, those that the branch's files no longer define."""
    edits = subject.contents.test_edits
    defined = {test.name for edit in edits for test in edit.tests_after}
    deleted = {edit.path for edit in edits if edit.file.new is None}
    edited = {edit.file.paths[0] for edit in edits}
    gone = []
    for test in tests:
        is_gone = test.name not in defined if test.name else test.path in deleted
        if is_gone and test.path in edited:
            gone.append(Case("", test.name or test.path, PASSED, test.path, test.line))
    return gone


def _twins(subject: Subject, test: SpeltTest) -> set[str]:
    """The names under which the branch has the very same test. There are none if what it shares has changed."""
    edits = subject.contents.test_edits
    if any(edit.is_support and edit.changed_helpers != frozenset() for edit in edits):
        return set()
    on_the_branch = [other for edit in edits for other in edit.tests_after]
    # Comparing whole tests is slow. A twin uses the same names, apart from its own old and new one.
    alike = [other for other in on_the_branch if len(other.uses ^ test.uses) <= 2]
    return {other.name for other in alike if other.identity() == test.identity()}


def not_merely_moved(subject: Subject, tests: Sequence[SpeltTest], gone: Sequence[Case]) -> list[Case]:
    """A test that runs under another name, or in another file, is not gone."""
    passing = {(case.short_name, case.parameters) for case in subject.head_tests.cases if case.status == PASSED}
    has_names = any(case.is_a_test for case in subject.head_tests.cases)
    twins = {test: _twins(subject, test) for test in tests} if gone else {}
    still_gone = []
    for case in gone:
        its_sources = [test for test in tests if _is_test(case, test)]
        names = {name for test in its_sources for name in twins[test]}
        if not any(not has_names or (name, case.parameters) in passing for name in names):
            still_gone.append(case)
    return still_gone


def as_no_longer_run(gone: Sequence[Case]) -> list[Finding]:
    why = "no longer runs, and no planted fault shows that other tests cover it"
    return [case.finding._replace(message=f"{why}: {case.finding.message}") for case in gone]
