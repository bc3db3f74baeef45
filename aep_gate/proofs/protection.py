"""Whether tests that were removed, skipped or rewritten caught a fault that no test catches now."""

import posixpath
from collections.abc import Iterator, Sequence

from aep_gate.changes.test_edits import OldTest
from aep_gate.formats.results import PASSED, Case
from aep_gate.languages.syntax.source import Function, Source
from aep_gate.proofs.fault_bench import FaultBench, Outcome
from aep_gate.proofs.noticing import Noticing
from aep_gate.proofs.plantings import Planting, choose, in_turn, planter_for, plantings_in
from aep_gate.proofs.replay import OwnTests
from aep_gate.proofs.subject import Subject
from aep_gate.proofs.suites import Suites, TestRun, focus_on, is_spelt_out
from aep_gate.verdict import Finding

_CALLS_FOLLOWED = 2
_MOST_REPORTED = 3
# An edit to settings or hooks may keep every failure from showing. A few emptied functions find that out.
_SAMPLE_WITH_NAMES = 2
_SAMPLE_WITHOUT_NAMES = 8
_FILES_SAMPLED = 20


def lost_protection(subject: Subject, suites: Suites, lost: Sequence[Case], old: TestRun) -> list[Finding]:
    """`lost` are the tests that passed in `old`, the run of the base's tests, and that no longer run."""
    named = [case for case in old.result.cases if case.is_a_test]
    ran = {case.short_name for case in named if case.status == PASSED}
    tests = [test for test in _weakened(subject, lost) if not named or _is_among(test.name, ran)]
    possible = _plantings_for(subject, tests)
    plantings = possible[: subject.most_faults]
    if _may_hide_every_failure(subject):
        most = _SAMPLE_WITH_NAMES if named else _SAMPLE_WITHOUT_NAMES
        plantings += _sample(subject, most)

    comparison = _Comparison(subject, suites, plantings, tests)
    if findings := list(comparison.no_longer_caught()):
        return findings
    # What is left to ask is whether the comparison had anything to say about the tests that are gone.
    gone = list(lost) if named else _gone_by_their_source(subject, tests)
    is_replaced = bool(OwnTests(subject.contents).tests)
    is_partial = len(possible) > subject.most_faults and not is_replaced
    judged = set() if is_partial else comparison.names_judged
    unjudged = [case for case in gone if not any(_is_test(case, t) and not t.uses.isdisjoint(judged) for t in tests)]
    findings = not_merely_moved(subject, tests, unjudged)
    if not findings and comparison.tests_load_a_copy():
        return [
            Finding("is rewritten, and the tests do not load the code from the checkout", t.path, t.line) for t in tests
        ]
    return findings


class _Comparison:
    def __init__(
        self, subject: Subject, suites: Suites, plantings: Sequence[Planting], tests: Sequence[OldTest]
    ) -> None:
        trees, seconds = subject.trees, subject.suite_seconds
        self._plantings = plantings
        self._old_focus = focus_on([(test.path, test.name) for test in tests]) if tests else None
        self._new_bench = FaultBench(suites, trees.landed, plantings, seconds)
        self._old_bench = FaultBench(suites, trees.old_tests, plantings, seconds, trees.with_old_inline_tests)
        self._new = Noticing(self._new_bench, subject.mentions, OwnTests(subject.contents).tests)
        self._old = Noticing(self._old_bench, subject.base_mentions, [(test.path, test.name) for test in tests])
        self.names_judged: set[str] = set()
        """The names of the code in which some test noticed a fault."""

    def no_longer_caught(self) -> Iterator[Finding]:
        """Each tree takes all of its runs in a row, since moving between trees costs time."""
        outcomes = [(planting, self._new.by_near_tests(planting).outcome) for planting in self._plantings]
        self.names_judged.update(
            name for each, outcome in outcomes if outcome is Outcome.NOTICED for name in each.names
        )
        missed = [planting for planting, outcome in outcomes if outcome is Outcome.UNNOTICED]
        before = [(planting, self._old.by_near_tests(planting)) for planting in missed]
        reported = 0
        for planting, attempt in before:
            if attempt.outcome is not Outcome.NOTICED or reported == _MOST_REPORTED:
                continue
            self.names_judged.update(planting.names)
            if self._new.by_any_test(planting).outcome is Outcome.UNNOTICED:
                reported += 1
                tests = [case.short_name for case in attempt.failing if case.is_a_test]
                who = tests[0] if tests else "the base's tests"
                message = f"{who} noticed if {planting.fault.description}, and now no test does"
                yield Finding(message, planting.path, planting.fault.lines.start, name=who, is_from_a_step=bool(tests))

    def tests_load_a_copy(self) -> bool:
        if self.names_judged or not self._plantings or self._old_focus is None:
            return False
        paths = {planting.path for planting in self._plantings}
        return not self._old_bench.is_loaded(paths, self._old_focus)


def _weakened(subject: Subject, lost: Sequence[Case]) -> list[OldTest]:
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


def _is_test(case: Case, test: OldTest) -> bool:
    if not is_spelt_out(test.name):
        return case.is_in(test.path) or not case.is_placed
    return test.name == case.short_name or case.name.endswith(test.name)


def _may_hide_every_failure(subject: Subject) -> bool:
    contents = subject.contents
    if any(edit.affects_tests for edit in contents.settings_edits):
        return True
    return any(edit.changed_helpers is None and edit.may_reach_other_files for edit in contents.test_edits)


def _sample(subject: Subject, most: int) -> list[Planting]:
    """One emptied function for each of some files of tests."""
    mentions, found = subject.base_mentions, []
    for path in mentions.test_files[:_FILES_SAMPLED]:
        names = {name for test in mentions.tests_in(path) for name in test.uses}
        emptied = (each for place in _functions_named(subject, names) for each in _emptying(*place))
        found.append(list(emptied)[:most])
        if len([group for group in found if group]) == most:
            break
    return list({planting.place: planting for planting in in_turn(found)}.values())[:most]


def _emptying(path: str, source: Source, function: Function) -> list[Planting]:
    return plantings_in(path, source, [function], set())


def _plantings_for(subject: Subject, tests: Sequence[OldTest]) -> list[Planting]:
    """The faults in the functions that some tests name, and then in those that these functions call."""
    names = {name for test in tests for name in test.uses}
    plantings = _in_constants(subject, names)
    seen: set[tuple[str, Function]] = set()
    for _ in range(1 + _CALLS_FOLLOWED):
        places = [place for place in _functions_named(subject, names) if (place[0], place[2]) not in seen]
        seen.update((path, function) for path, _, function in places)
        plantings += in_turn([_all_faults(*place) for place in places])
        names = {name for _, _, function in places for name in function.shape.names()}
        if len(plantings) > subject.most_faults:
            break
    return plantings


def _all_faults(path: str, source: Source, function: Function) -> list[Planting]:
    planter = planter_for(path, source)
    nudges = [Planting(path, planter, fault) for fault in planter.nudges(function)]
    faults = [*plantings_in(path, source, [function], set(function.lines)), *nudges]
    return choose(faults, len(faults))


def _sources(subject: Subject, names: set[str]) -> Iterator[tuple[str, Source]]:
    for path in subject.mentions.source_files(names):
        if source := subject.mentions.source(path):
            yield path, source


def _functions_named(subject: Subject, names: set[str]) -> list[tuple[str, Source, Function]]:
    """A constructor or an operator is named by its class. A method counts first if its class is named too."""
    named, perhaps = [], []
    for path, source in _sources(subject, names):
        for function in source.functions:
            *scopes, name = function.qualified_name.split(".")
            is_implicit = name.startswith("__") or name in ("constructor", "fmt")
            scope_is_named = not scopes or scopes[-1] in names
            if scope_is_named and (bool(scopes) if is_implicit else name in names):
                named.append((path, source, function))
            elif name in names and not is_implicit:
                perhaps.append((path, source, function))
    return named or perhaps


def _in_constants(subject: Subject, names: set[str]) -> list[Planting]:
    plantings = []
    for path, source in _sources(subject, names):
        named = [item for item in source.definitions() if not names.isdisjoint(source.defined_by(item))]
        lines = {line for item in named if item.kind not in source.class_kinds for line in item.lines}
        plantings += plantings_in(path, source, [], {line for line in lines if not source.function_at(line)})[:3]
    return plantings


def _gone_by_their_source(subject: Subject, tests: Sequence[OldTest]) -> list[Case]:
    """Where the runner names no tests, those that the branch's files no longer define."""
    defined = {name for edit in subject.contents.test_edits for name, _ in edit.bodies}
    deleted = {edit.path for edit in subject.contents.test_edits if edit.file.new is None}
    edited = {edit.file.paths[0] for edit in subject.contents.test_edits}
    gone = [t for t in tests if t.path in edited and (t.name not in defined if t.name else t.path in deleted)]
    return [Case("", test.name or test.path, PASSED, test.path, test.line) for test in gone]


def not_merely_moved(subject: Subject, tests: Sequence[OldTest], gone: Sequence[Case]) -> list[Finding]:
    """A test that runs under another name, or in another file, is not gone."""
    passing = [case for case in subject.head_tests.cases if case.status == PASSED]
    has_names = any(case.is_a_test for case in passing)
    findings: dict[str, Finding] = {}
    for case in gone:
        bodies = [test.body for test in tests if _is_test(case, test)]
        twins = {name for edit in subject.contents.test_edits for name, body in edit.bodies if body in bodies}
        runs_as = [other for other in passing if other.short_name in twins and other.parameters == case.parameters]
        if not (runs_as if has_names else twins):
            finding = case.finding
            message = f"no longer runs, and no planted fault shows that other tests cover it: {finding.message}"
            findings.setdefault(case.id, finding._replace(message=message))
    return list(findings.values())
