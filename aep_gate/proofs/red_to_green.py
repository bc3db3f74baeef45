"""The first proof of test-first: a test is red without the change, green with it, and notices a fault in it."""

from collections.abc import Sequence
from typing import NamedTuple

from aep_gate.changes.source_edits import SourceEdit
from aep_gate.formats.results import WHOLE_COMMAND, Case
from aep_gate.languages.registry import language_of
from aep_gate.languages.test_runner import WHOLE_SUITE, Focus
from aep_gate.proofs.change_faults import ChangeFaults
from aep_gate.proofs.fault_bench import Attempt, Outcome
from aep_gate.proofs.ignored_files import ignored_paths, snapshots_written
from aep_gate.proofs.plantings import Place
from aep_gate.proofs.repeats import repeat
from aep_gate.proofs.replay import OwnTests, Red, red_tests
from aep_gate.proofs.set_up import NOT_LOADED, what_it_printed, why_they_cannot_run
from aep_gate.proofs.shown import Remedy, Unproved
from aep_gate.proofs.subject import Subject
from aep_gate.proofs.suites import CONTROL, REPEATS, Suites
from aep_gate.proofs.test_runs import TestRun
from aep_gate.report.summary import count
from aep_gate.verdict import Finding, Truth

RED_TREE = "the base with the branch's tests"
_NOT_REPEATABLE = Unproved(
    Truth.FALSE, Remedy.ADD_A_TEST, "the test that fails without the change does not give the same result each time"
)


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

    def attempt(self, focus: Focus, *, may_narrow: bool = True) -> Proved | Unproved | None:
        """None if every test in the focus also passes without the change."""
        suites, red_tree = self._suites, self._subject.trees.red
        first = suites.run(red_tree, RED_TREE, focus)
        if first.result.doubt and not first.hangs_or_crashes:
            return self._why_there_is_no_result(first, focus)
        has_new_inline_tests = any(edit.is_inline and edit.own for edit in self._subject.contents.test_edits)
        without = [first]
        if first.failing or first.hangs_or_crashes:
            alone = list(first.failing.values()) if may_narrow and not has_new_inline_tests else []
            focus, again = repeat(suites, red_tree, RED_TREE, focus, alone)
            without += again
        elif not has_new_inline_tests:
            return None
        if (wider := self._bench.fitted(focus)) != focus:
            return self.attempt(wider, may_narrow=False)

        control = self._bench.control(focus)
        red = self._red_every_time(without, control)
        if not red.cases:
            return self._why_none_is_green(without, focus) if first.failing or first.hangs_or_crashes else None
        return self._why_it_is_not_the_code(red, first, control, focus) or self._prove(red, focus)

    def _why_there_is_no_result(self, run: TestRun, focus: Focus) -> Unproved:
        control = self._bench.control(focus)
        if control.result.doubt and self._subject.head_tests.is_a_pass:
            return why_they_cannot_run(self._subject, control)
        detail = f"on {RED_TREE}: {run.result.doubt.text if run.result.doubt else ''}"
        return Unproved(Truth.UNKNOWN, Remedy.REPAIR_THE_CHECK, detail, printed=what_it_printed(run))

    def _red_every_time(self, without: Sequence[TestRun], with_change: TestRun) -> Red:
        first, *others = [self._red(run, with_change) for run in without]
        steady = {case.id for case in first.cases if not self._suites.is_left_out_of_the_checks(case)}
        for red in others:
            steady &= {case.id for case in red.cases}
        return Red(*([case for case in cases if case.id in steady] for cases in first))

    def _why_it_is_not_the_code(self, red: Red, without: TestRun, control: TestRun, focus: Focus) -> Unproved | None:
        """Finds something else than the change that may have turned the tests from red to green."""
        subject = self._subject
        if snapshots := snapshots_written(subject, self._suites, control):
            detail = "the tests write a snapshot that is not in the tree, so it can only agree with the code"
            findings = tuple(Finding("is not committed", path, is_from_a_step=True) for path in snapshots)
            return Unproved(Truth.FALSE, Remedy.COMMIT_THE_SNAPSHOTS, detail, findings)
        # A step that fails before or beside its tests may have stumbled on anything, such as a database's revision.
        as_a_whole = _fails_as_a_whole(without)
        if not self._may_carry_state(distrusts_more=as_a_whole):
            return None
        base = self._suites.run(subject.trees.base, "the base", WHOLE_SUITE if as_a_whole else focus, is_control=True)
        if not (_fails_as_a_whole(base) if as_a_whole else all(case.id in base.failing for case in red.cases)):
            return None
        detail = "the untouched base fails in the same way, perhaps on what an earlier run left in a database"
        return Unproved(Truth.UNKNOWN, Remedy.REPAIR_THE_CHECK, f"{detail}; give the step a `reset` that clears it")

    def _may_carry_state(self, *, distrusts_more: bool) -> bool:
        """Says whether a run could find what the checks left. `distrusts_more` doubts a reset and ignored files."""
        subject = self._subject
        if subject.runner is not None and not subject.runner.experiments.are_confined:
            return True
        steps = [check.step for check in self._suites.checks if distrusts_more or not check.step.reset]
        if any(step.services or step.writable for step in steps):
            return True
        copied = set(ignored_paths(subject)) - subject.log.without
        return distrusts_more and bool(copied and subject.contents.test_edits)

    def _red(self, without: TestRun, with_change: TestRun) -> Red:
        # If the branch changes no test, the red tree is the base, and what cannot be loaded there was broken before.
        is_own = self._own.holds if self._subject.contents.test_edits else lambda _case: True
        if without.hangs_or_crashes:
            return Red([], [case for case in with_change.passing.values() if is_own(case) or not case.is_a_test])
        return red_tests(without, with_change, is_own, self._own.lies_in_source)

    def _why_none_is_green(self, without: Sequence[TestRun], focus: Focus) -> Unproved:
        plain = self._suites.run(self._subject.trees.landed, "a copy of the head", focus, is_control=True)
        if self._red_every_time(without, plain).cases:
            detail = "the tests that fail without the change also fail after an edit that changes nothing"
            detail += ", so they depend on the source's text and not on what it does"
            names_its_tests = any(case.is_a_test for case in plain.result.cases)
            if not names_its_tests:
                detail += "; if the test command also runs a linter, give the linter a step of its own"
            return Unproved(Truth.FALSE if names_its_tests else Truth.UNKNOWN, Remedy.ADD_A_TEST, detail)
        if self._red_every_time(without[:1], plain).cases:
            return _NOT_REPEATABLE
        is_obstructed = self._suites.is_worse_than_the_checks(plain) and any(plain.refused)
        if not (plain.failing or plain.result.doubt or is_obstructed):
            detail = "the tests cannot be loaded without the change, but no test that the branch adds passes with it"
            return Unproved(Truth.FALSE, Remedy.ADD_A_TEST, detail)
        if not self._subject.head_tests.is_a_pass:
            return Unproved(Truth.UNKNOWN, Remedy.FIX_THE_TESTS, "what fails without the change does not pass with it")
        return why_they_cannot_run(self._subject, plain)

    def _prove(self, red: Red, focus: Focus) -> Proved | Unproved:
        if not self._subject.most_faults:
            return self._by_the_replay_alone(red, focus, "`faults: 0` has no fault planted")
        proving: dict[str, Case] = {}
        for planting in self.faults.chosen:
            # Each red test should get its chance to notice a fault. After that, one failure says enough.
            stops = len(proving) == len(red.cases)
            attempt = self.faults.attempt(planting, focus._replace(stops_at_a_failure=stops))
            if not proving and _red_tests_that_notice(attempt, red):
                # The proof rests on the first fault that a red test notices.
                attempt = self.faults.repeated(planting, attempt)
            proving.update({case.id: case for case in _red_tests_that_notice(attempt, red)})
        self.faults.widen(focus)
        if not proving:
            return self._without_a_noticed_fault(red, focus)
        judged = self.faults.judged
        how = f"the tests notice {sum(fault.noticed for fault in judged)} of {count(len(judged), 'planted fault')}"
        return self._if_mostly_tested(Proved(list(proving.values()), how))

    def _without_a_noticed_fault(self, red: Red, focus: Focus) -> Proved | Unproved:
        unread = [edit for edit in self._edits if edit.new is None]
        if not self.faults.judged and not any(map(_adds_a_stub, self._edits)):
            why = "the gate has no grammar for this language" if unread else "no fault can be planted in these lines"
            return self._by_the_replay_alone(red, focus, why)
        if unread and (noticing := self._notice_their_undoing(unread, red, focus)):
            how = f"the gate has no grammar for {unread[0].path}, so the replay alone is the proof"
            return self._if_mostly_tested(Proved(noticing, how))
        paths = {planting.path for planting in self.faults.chosen}
        if paths and not red.not_loaded and not self._bench.is_loaded(paths, focus):
            return NOT_LOADED
        detail = "no test that fails without the change notices a fault planted in it"
        return Unproved(Truth.FALSE, Remedy.ADD_A_TEST, detail, _as_findings(red.cases))

    def _by_the_replay_alone(self, red: Red, focus: Focus, why: str) -> Proved | Unproved:
        """With no fault to repeat, it is the passing run that is repeated."""
        green = red.cases
        for _ in range(REPEATS):
            passing = self._suites.run(self._subject.trees.landed, CONTROL, focus, again=True, is_control=True).passing
            green = [case for case in green if case.id in passing]
        return Proved(green, f"{why}, so the replay alone is the proof") if green else _NOT_REPEATABLE

    def _notice_their_undoing(self, edits: Sequence[SourceEdit], red: Red, focus: Focus) -> list[Case]:
        """The one fault that can be planted without a grammar is the file as it was."""
        change, landed = self._subject.contents.change, self._subject.trees.landed
        undone = {edit.path: change.content(edit.file.old) for edit in edits if edit.file.new}
        noticing = red.cases
        for number in range(1 + REPEATS):
            run = self._suites.run(landed, "a part of the change", focus, edits=undone, again=number > 0)
            control = self._suites.run(landed, CONTROL, focus, again=True, is_control=True)
            noticing = [case for case in noticing if case.id in control.passing and case.id not in run.passing]
            if not (noticing and run.failing):
                return []
        return noticing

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


def _fails_as_a_whole(run: TestRun) -> bool:
    return not run.unbuilt and any(case.name == WHOLE_COMMAND for case in run.failing.values())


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
