"""The first proof of test-first: a test is red without the change, green with it, and notices a fault in it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from aep_gate.changes.source_edits import SourceEdit
from aep_gate.formats.results import Case
from aep_gate.languages.registry import language_of
from aep_gate.languages.test_runner import Focus
from aep_gate.proofs.change_faults import ChangeFaults
from aep_gate.proofs.fault_bench import Attempt, Outcome
from aep_gate.proofs.plantings import Place, Planting
from aep_gate.proofs.replay import OwnTests, Red, red_tests
from aep_gate.proofs.set_up import NOT_LOADED, what_scratch_lacks
from aep_gate.proofs.shown import Remedy, Unproved
from aep_gate.proofs.subject import Subject
from aep_gate.proofs.suites import Suites, TestRun, focus_on_cases
from aep_gate.report.summary import count
from aep_gate.verdict import Finding, Truth

RED_TREE = "the base with the branch's tests"
_BY_CHANCE = re.compile(
    rb"(?i)rand|uuid|secrets|getpid|process\.pid|\b(hash|id)\(|\btime\(\)|time_ns|perf_counter|monotonic|hrtime"
    rb"|[.:]now\(\)|nanotime|unixnano|currenttime"
)
_REPEATS = 4


class Proved(NamedTuple):
    tests: Sequence[Case]
    how: str


class RedToGreen:
    """One attempt is made for each set of tests. The faults and their outcomes are shared between attempts."""

    def __init__(self, subject: Subject, suites: Suites) -> None:
        self._subject = subject
        self._suites = suites
        self._edits = subject.contents.acting_edits
        self._own = OwnTests(subject.contents)
        self.faults = ChangeFaults(subject, suites)
        self._bench = self.faults.bench

    def attempt(self, focus: Focus) -> Proved | Unproved | None:
        """None if every test in the focus also passes without the change."""
        without = self._suites.run(self._subject.trees.red, RED_TREE, focus)
        if doubt := without.result.doubt:
            return Unproved(
                Truth.UNKNOWN, Remedy.REPAIR_THE_CHECK, f"on {RED_TREE}: {doubt.text}", printed=doubt.printed
            )
        has_new_inline_tests = any(edit.is_inline and edit.own for edit in self._subject.contents.test_edits)
        if not without.failing and not has_new_inline_tests:
            return None
        if not has_new_inline_tests:
            focus = focus_on_cases(list(without.failing.values()), focus)
        control = self._bench.control(focus)
        red = self._red(without, control)
        if not red.cases:
            return self._why_none_is_green(without, focus) if without.failing else None
        return self._prove(red, focus)

    def _red(self, without: TestRun, with_change: TestRun) -> Red:
        # If the branch changes no test, the red tree is the base, and what cannot be loaded there was broken before.
        is_own = self._own.holds if self._subject.contents.test_edits else lambda _case: True
        return red_tests(without, with_change, is_own, self._own.lies_in_source)

    def _why_none_is_green(self, without: TestRun, focus: Focus) -> Unproved:
        plain = self._suites.run(self._subject.trees.landed, "a copy of the head", focus)
        failing = _as_findings(list(plain.failing.values()))
        if self._red(without, plain).cases:
            detail = "the tests that fail without the change also fail after an edit that changes nothing"
            detail += ", so they depend on the source's text and not on what it does"
            names_its_tests = any(case.is_a_test for case in plain.result.cases)
            if not names_its_tests:
                detail += "; if the test command also runs a linter, give the linter a step of its own"
            return Unproved(Truth.FALSE if names_its_tests else Truth.UNKNOWN, Remedy.ADD_A_TEST, detail)
        if not (plain.failing or plain.result.doubt):
            detail = "the tests cannot be loaded without the change, but no test that the branch adds passes with it"
            return Unproved(Truth.FALSE, Remedy.ADD_A_TEST, detail)
        if not self._subject.head_tests.is_a_pass:
            return Unproved(Truth.UNKNOWN, Remedy.FIX_THE_TESTS, "what fails without the change does not pass with it")
        detail = "the tests fail in a scratch checkout even with the change, so their environment is broken there"
        return Unproved(Truth.UNKNOWN, Remedy.REPAIR_THE_CHECK, detail + what_scratch_lacks(self._subject), failing)

    def _prove(self, red: Red, focus: Focus) -> Proved | Unproved:
        proving: dict[str, Case] = {}
        witness = None
        for planting in self.faults.chosen:
            # Each red test should get its chance to notice a fault. After that, one failure says enough.
            stops = len(proving) == len(red.cases)
            attempt = self.faults.attempt(planting, focus._replace(stops_at_a_failure=stops))
            if noticing := _red_tests_that_notice(attempt, red):
                proving.update({case.id: case for case in noticing})
                witness = witness or (planting, noticing)
        self.faults.widen(focus)
        if witness is None:
            return self._without_a_noticed_fault(red, focus)
        if not self._is_repeatable(*witness, focus):
            detail = "the test that fails without the change does not give the same result each time"
            return Unproved(Truth.FALSE, Remedy.ADD_A_TEST, detail, _as_findings(witness[1]))
        judged = self.faults.judged
        how = f"the tests notice {sum(fault.noticed for fault in judged)} of {count(len(judged), 'planted fault')}"
        return self._if_mostly_tested(Proved(list(proving.values()), how))

    def _without_a_noticed_fault(self, red: Red, focus: Focus) -> Proved | Unproved:
        unread = [edit for edit in self._edits if edit.new is None]
        if not self.faults.judged and not any(map(_adds_a_stub, self._edits)):
            why = "the gate has no grammar for this language" if unread else "no fault can be planted in these lines"
            return Proved(red.cases, f"{why}, so the replay alone is the proof")
        if unread and (noticing := self._notice_their_undoing(unread, red, focus)):
            how = f"the gate has no grammar for {unread[0].path}, so the replay alone is the proof"
            return self._if_mostly_tested(Proved(noticing, how))
        paths = {planting.path for planting in self.faults.chosen}
        if paths and not red.not_loaded and not self._bench.is_loaded(paths, focus):
            return NOT_LOADED
        detail = "no test that fails without the change notices a fault planted in it"
        return Unproved(Truth.FALSE, Remedy.ADD_A_TEST, detail, _as_findings(red.cases))

    def _notice_their_undoing(self, edits: Sequence[SourceEdit], red: Red, focus: Focus) -> list[Case]:
        """The one fault that can be planted without a grammar is the file as it was."""
        change = self._subject.contents.change
        undone = {edit.path: change.content(edit.file.old) for edit in edits if edit.file.new}
        run = self._suites.run(self._subject.trees.landed, "a part of the change", focus, edits=undone)
        return [case for case in red.cases if run.failing and case.id not in run.passing]

    def _is_repeatable(self, planting: Planting, tests: Sequence[Case], focus: Focus) -> bool:
        """A test that fails by chance, or from its second run on, would seem to notice any fault."""
        ids = {case.id for case in tests}
        for _ in range(_REPEATS if self._may_depend_on_chance() else 0):
            ids -= self._suites.run(self._subject.trees.red, RED_TREE, focus, again=True).passing.keys()
            if self._bench.attempt([planting], focus, again=True).outcome is not Outcome.NOTICED:
                return False
            ids &= self._bench.with_placebo(planting, focus).passing.keys()
        return bool(ids & self._bench.with_placebo(planting, focus).passing.keys())

    def _may_depend_on_chance(self) -> bool:
        contents = self._subject.contents
        added = (line for edit in contents.test_edits for line in contents.change.lines(edit.file, "+").values())
        return any(map(_BY_CHANCE.search, added))

    def _if_mostly_tested(self, proved: Proved) -> Proved | Unproved:
        """At least half of the changed lines must lie outside the functions whose emptying goes unnoticed."""
        lines: dict[Place, int] = {}
        for edit in self._edits:
            lines.update({(edit.path, function): number for function, number in edit.functions.items()})
        untested = _size(lines, self.faults.emptied(Outcome.UNNOTICED))
        tried = _size(lines, self.faults.emptied(*Outcome))
        # The functions that the cap left out are taken to be like those that were tried.
        in_all_functions = _size(lines, [planting.place for planting in self.faults.possible if planting.empties])
        needless = round(in_all_functions * untested / tried) if tried else 0
        total = sum(lines.values()) + sum(map(_lines_outside_functions, self._edits))
        if 2 * needless <= total:
            return proved
        detail = f"{needless} of the {total} changed lines are in functions that no test needs"
        findings = [fault.finding for fault in self.faults.judged if fault.empties and not fault.noticed]
        return Unproved(Truth.FALSE, Remedy.ADD_A_TEST, detail, tuple(findings))


def _red_tests_that_notice(attempt: Attempt, red: Red) -> list[Case]:
    """A test that only imports the new code fails with any fault that breaks the import, so that does not count."""
    if attempt.outcome is not Outcome.NOTICED:
        return []
    if not attempt.failing:
        return red.cases
    failing = {case.id for case in attempt.failing}
    by_name = [case for case in red.cases if case.id in failing]
    did_not_load = not any(case.is_a_test for case in attempt.failing)
    return by_name or (list(red.failed) if did_not_load else [])


def _adds_a_stub(edit: SourceEdit) -> bool:
    """For an edit in which nothing could be planted: whether it holds a function or a class that does nothing."""
    language = language_of(edit.path)
    if edit.new is None or language is None:
        return False
    classes = [shape for shape in edit.new.shape.walk() if shape.kind in edit.new.class_kinds]
    had = {edit.old.name_of(each.node) for each in edit.old.shape.walk() if each.children} if edit.old else set()
    adds_a_class = any(edit.new.name_of(shape.node) not in had for shape in classes)
    return bool(edit.functions) or (adds_a_class and not language.is_compiled)


def _size(lines: dict[Place, int], places: Sequence[Place]) -> int:
    return sum(lines.get(place, 0) for place in places)


def _lines_outside_functions(edit: SourceEdit) -> int:
    return sum(1 for line in edit.added_lines if not (edit.new and edit.new.function_at(line)))


def _as_findings(cases: Sequence[Case]) -> tuple[Finding, ...]:
    return tuple(case.finding for case in cases if case.is_a_test)
