"""Finds the tests of the base that the branch's code breaks, and those of which no run can tell."""

from collections.abc import Iterator
from typing import NamedTuple

from aep_gate.formats.results import FAILED, PASSED, SKIPPED, WHOLE_COMMAND, Case, Result
from aep_gate.languages.test_runner import WHOLE_SUITE, Focus
from aep_gate.proofs.refusals import what_was_refused
from aep_gate.proofs.repeats import repeat
from aep_gate.proofs.subject import Subject
from aep_gate.proofs.suites import REPEATS, Suites, focus_on_cases, is_spelt_out, wider_than
from aep_gate.proofs.test_runs import TestRun
from aep_gate.runner.output import telling_lines
from aep_gate.verdict import Finding

OLD_TREE = "the branch with the base's tests"


class Replayed(NamedTuple):
    focus: Focus
    run: TestRun
    findings: list[Finding]


def replay_old_tests(subject: Subject, suites: Suites, focus: Focus, *, may_affect_any: bool) -> Replayed:
    """Runs the base's tests on the branch's code. `may_affect_any` says that its edits could act on any test."""
    replay = _Replay(subject, suites, may_affect_any=may_affect_any)
    old = suites.run(subject.trees.old_tests, OLD_TREE, focus)
    for wider in wider_than(focus):
        if not replay.needs_more_company(old, focus):
            break
        focus, old = wider, suites.run(subject.trees.old_tests, OLD_TREE, wider)
    return Replayed(focus, old, list(replay.findings(old, focus)))


class _Replay:
    def __init__(self, subject: Subject, suites: Suites, *, may_affect_any: bool) -> None:
        self._subject = subject
        self._suites = suites
        self._may_affect_any = may_affect_any
        self._rewritten = [test for edit in subject.contents.test_edits for test in edit.rewritten]

    def _failing(self, old: TestRun) -> list[Case]:
        """Lists what fails on the branch's code, and does not show as a failure on what would land."""
        on_head = self._subject.head_tests.named(FAILED)
        failing = [case for name, case in old.failing.items() if name not in on_head]
        if any(case.is_a_test for case in old.result.cases) and all(case.name == WHOLE_COMMAND for case in failing):
            # A coverage threshold fails for want of the branch's new tests. `hidden_from_linters` judges the threshold.
            return []
        return failing

    def _on_the_base(self, focus: Focus, *, again: bool = False) -> TestRun:
        return self._suites.run(self._subject.trees.base, "the base", focus, again=again, is_control=True)

    def _in_a_copy(self, focus: Focus) -> TestRun:
        return self._suites.run(self._subject.trees.landed, "a copy of the head", focus, is_control=True)

    def needs_more_company(self, old: TestRun, focus: Focus) -> bool:
        """Says whether the narrowing itself may be why no test ran, or why one failed."""
        if old.ran_no_test and self._rewritten:
            return True
        failing = self._failing(old)
        return self._fail_alone(failing, focus) and self._fail_on_the_base(failing, focus)

    def _fail_alone(self, cases: list[Case], focus: Focus) -> bool:
        return bool(cases) and self._fail_on_the_base(cases, focus_on_cases(cases, focus))

    def _fail_on_the_base(self, cases: list[Case], focus: Focus) -> bool:
        failing = self._on_the_base(focus).failing
        return any(case.id in failing for case in cases)

    def findings(self, old: TestRun, focus: Focus) -> Iterator[Finding]:
        if old.result.doubt:
            if not self._subject.head_tests.doubt:
                yield no_result(old)
            return
        if old.ran_no_test and self._rewritten:
            yield Finding("the base's tests gave no result on the branch's code: no test ran")
        if failing := self._failing(old):
            yield from self._broken(old, focus, failing)
        yield from self._skipped_only_here(old, focus)
        for case in self._subject.log.flaky.values():
            if self._is_rewritten(case) or self._no_longer_runs(case):
                why = "is too flaky to show whether the branch's code meets it"
                yield _saying(f"is rewritten or no longer runs, and {why}", case.finding)

    def _no_longer_runs(self, case: Case) -> bool:
        on_head = [each for each in self._subject.head_tests.cases if each.status != SKIPPED]
        return not any((each.owner, each.bare_name) == (case.owner, case.bare_name) for each in on_head)

    def _broken(self, old: TestRun, focus: Focus, failing: list[Case]) -> Iterator[Finding]:
        # An honest branch is not to wait for a person because a test that it never touched was unlucky.
        times = REPEATS if all(map(self._is_rewritten, failing)) else 2 * REPEATS
        alone = [] if self._fail_alone(failing, focus) else failing
        repeated = repeat(self._suites, self._subject.trees.old_tests, OLD_TREE, focus, alone, times)
        on_the_base = self._on_the_base(repeated.focus).failing
        self._on_the_base(repeated.focus, again=True)
        # All of the branch's tests run there, since it may be another of them that makes this one pass.
        copy = self._in_a_copy(WHOLE_SUITE) if on_the_base else TestRun(Result())
        in_a_copy = copy.failing
        for case in failing:
            if case.id not in on_the_base or case.id not in in_a_copy:
                yield as_broken(case, old, fails_on_the_base=case.id in on_the_base)
            elif self._may_affect_any or self._is_rewritten(case):
                yield _cannot_run(case, copy)

    def _skipped_only_here(self, old: TestRun, focus: Focus) -> Iterator[Finding]:
        """A test may skip itself when it cannot reach its database, and so pass for one that has nothing to say."""
        skipped = [case for case in old.result.cases if case.status == SKIPPED]
        on_head = self._subject.head_tests.named(PASSED) if skipped else set()
        for case in skipped:
            if case.id in on_head and (self._may_affect_any or self._is_rewritten(case)):
                copy = self._in_a_copy(focus)
                if case.id not in copy.passing:
                    yield _cannot_run(case, copy)

    def _is_rewritten(self, case: Case) -> bool:
        if not case.is_a_test:
            return bool(self._rewritten)
        for test in self._rewritten:
            is_in_its_file = case.is_in(test.path) or not case.is_placed
            if is_in_its_file and (not is_spelt_out(test.name) or test.name in case.name):
                return True
        return False


def as_broken(case: Case, run: TestRun, *, fails_on_the_base: bool = False) -> Finding:
    also = " (it fails on the base too)" if fails_on_the_base else ""
    return _saying(f"fails on the branch's code{also}", _finding_of(case, run))


def _cannot_run(case: Case, control: TestRun) -> Finding:
    finding = _finding_of(case, control)
    if refused := what_was_refused(control):
        finding = finding._replace(message=f"{case.short_name if case.is_a_test else case.owner}: {refused}")
    return _saying("cannot run in the sandbox, so the branch's edits may hide that it fails", finding)


def _finding_of(case: Case, run: TestRun) -> Finding:
    if case.is_a_test:
        return case.finding
    name = f"the base's {case.owner} tests" if case.name == WHOLE_COMMAND else case.id
    return case.finding._replace(message=f"{name}: {telling_lines(run.output) or case.message}")


def _saying(what: str, finding: Finding) -> Finding:
    return finding._replace(message=f"{what}: {finding.message}")


def no_result(run: TestRun) -> Finding:
    cause = run.result.doubt.text if run.result.doubt else ""
    return Finding(f"the base's tests gave no result on the branch's code: {cause}")
