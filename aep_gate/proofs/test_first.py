"""Test-first: no source changes behaviour, or a test proves the change, or the existing tests pin it."""

from collections.abc import Iterator, Sequence

from aep_gate.changes.removals import unused_removals
from aep_gate.changes.reverts import reverted_commit
from aep_gate.documents.catalogue import Settler
from aep_gate.documents.topics import KEEPS_BEHAVIOUR, any_settled_by
from aep_gate.formats.results import PASSED, SKIPPED, Result
from aep_gate.languages.test_runner import WHOLE_SUITE, Focus
from aep_gate.proofs.ignored_files import leave_out_what_tests_make
from aep_gate.proofs.refusals import what_was_refused
from aep_gate.proofs.replay import OwnTests, red_tests
from aep_gate.proofs.shown import Explanation, Remedy, Shown, Unproved
from aep_gate.proofs.subject import Subject
from aep_gate.proofs.suites import Suites, focus_on
from aep_gate.proofs.test_runs import TestRun
from aep_gate.report.summary import count, listed
from aep_gate.verdict import Finding, PlantedFault, Truth

NO_TEST = "the branch adds or changes no test"


class TestFirst:
    is_worth_remembering = True

    def is_called_for(self, subject: Subject) -> bool:
        return any_settled_by(Settler.REPLAY, subject.topics)

    def prove(self, subject: Subject, so_far: Shown) -> Shown:
        if subject.contents.beyond_limits:
            return _keeps_behaviour_on_sight(subject) or _too_large(subject)
        if not OwnTests(subject.contents).tests and (kept := _keeps_behaviour_on_sight(subject)):
            return kept
        if subject.given.red is not None:
            return _from_reports(subject, subject.given.red)
        suites = subject.proving_suites()
        if suites is None:
            return _without_running(subject)
        return _by_running(subject, suites, so_far)


def _keeps_behaviour_on_sight(subject: Subject) -> Shown | None:
    edits = subject.contents.acting_edits
    if KEEPS_BEHAVIOUR not in subject.topics or not edits:
        return None
    removals = unused_removals(edits, subject.mentions.still_mentioned)
    if all(removal.is_the_whole_edit for removal in removals.values()):
        return _kept("It only removes code that nothing mentions.")
    if commit := reverted_commit(subject.repository, subject.trees.base, subject.trees.landed, subject.contents):
        return _kept(f"It exactly reverts the source of commit {commit[:10]}.")
    return None


def _kept(how: str, faults: Sequence[PlantedFault] = ()) -> Shown:
    return Shown(facts={KEEPS_BEHAVIOUR.name: True}, proved=(how,), faults=tuple(faults))


def _red_to_green(tests: Sequence[str], how: str, faults: Sequence[PlantedFault] = ()) -> Shown:
    if len(tests) == 1:
        proved = f"1 test fails without the change and passes with it; {how}."
    else:
        proved = f"{len(tests) or 'The'} tests fail without the change and pass with it; {how}."
    facts = {KEEPS_BEHAVIOUR.name: False}
    return Shown(
        facts=facts, first_result=Truth.TRUE, proved=(proved,), red_to_green=tuple(tests), faults=tuple(faults)
    )


def _unproved(
    subject: Subject, why: Unproved, faults: Sequence[PlantedFault] = (), *, may_be_pinned: bool = False
) -> Shown:
    findings = (*why.findings, *_changed_code(subject)) if why.remedy is Remedy.ADD_A_TEST else why.findings
    return Shown(
        facts={} if may_be_pinned else {KEEPS_BEHAVIOUR.name: False},
        first_result=why.truth,
        explanations=(Explanation(Settler.REPLAY, why.remedy, why.detail, findings, why.printed),),
        faults=tuple(faults),
        holds=False,
    )


def _too_large(subject: Subject) -> Shown:
    first = subject.contents.beyond_limits[0]
    detail = "the change is too large or too deeply nested for faults to be planted in it"
    finding = Finding("is the first file that is beyond the limits", first.path)
    return _unproved(subject, Unproved(Truth.FALSE, Remedy.SPLIT_THE_CHANGE, detail, (finding,)))


def _changed_code(subject: Subject) -> Iterator[Finding]:
    for edit in subject.contents.acting_edits:
        named = [function for function in edit.functions if function.name]
        if named:
            yield Finding(f"changes {listed(f'`{each.name}`' for each in named)}", edit.path, named[0].lines.start)
        elif edit.file.new is None:
            yield Finding("is removed", edit.path)
        else:
            yield Finding("changes", edit.path, min(edit.added_lines, default=0))


def _could_be_a_refactor(subject: Subject) -> bool:
    """Code that is only added replaces nothing that the existing tests could pin."""
    edits = subject.contents.acting_edits
    replaces_code = any(edit.removed_lines or len(edit.file.paths) > 1 for edit in edits)
    return KEEPS_BEHAVIOUR in subject.topics and replaces_code and all(edit.new is not None for edit in edits)


def _without_running(subject: Subject) -> Shown:
    if subject.runner and subject.runs_proofs:
        return _unproved(
            subject, Unproved(Truth.UNKNOWN, Remedy.REPAIR_THE_CHECK, "the step map has no test step to replay")
        )
    if subject.contents.test_edits:
        return _unproved(subject, Unproved(Truth.UNKNOWN, Remedy.RUN_THE_CHECKS, "the proofs were not run"))
    # A job that is handed reports is the last word, and it can never prove a refactor.
    if _could_be_a_refactor(subject) and (subject.runner or subject.lacks_a_sandbox or not subject.observations):
        detail = f"{NO_TEST}; whether the existing tests pin it as a refactor was not tried"
        return _unproved(subject, Unproved(Truth.FALSE, Remedy.RUN_THE_CHECKS, detail), may_be_pinned=True)
    return _unproved(subject, Unproved(Truth.FALSE, Remedy.ADD_A_TEST, NO_TEST))


def _from_reports(subject: Subject, on_red: Result) -> Shown:
    """Another job ran the red tree. No fault can be planted from here, so the replay alone is the proof."""
    own, head, base = OwnTests(subject.contents), subject.head_tests, subject.given.base
    if doubt := on_red.doubt or head.doubt:
        return _unproved(subject, Unproved(Truth.UNKNOWN, Remedy.REPAIR_THE_CHECK, doubt.text, printed=doubt.printed))
    without = TestRun(on_red)
    red = red_tests(without, TestRun(head), own.holds, own.lies_in_source)
    # A file that the base cannot load either is missing from the red tree's run for another reason.
    base_loads = base is not None and not base.doubt and bool(base.count(PASSED))
    loaded_before = base is not None and base_loads and bool(without.failing.keys() - TestRun(base).failing.keys())
    if proving := [*red.failed, *(red.not_loaded if loaded_before else ())]:
        tests = [case.id for case in proving if case.is_a_test]
        return _red_to_green(tests, "the tests ran in another job, so no fault was planted")
    if red.not_loaded:
        why = Unproved(Truth.UNKNOWN, Remedy.RUN_THE_CHECKS, "a run on the untouched base is needed to tell")
    elif without.failing:
        why = Unproved(Truth.UNKNOWN, Remedy.FIX_THE_TESTS, "what fails without the change does not pass with it")
    else:
        why = _why_nothing_is_red(subject, own)
    return _unproved(subject, why)


def _by_running(subject: Subject, suites: Suites, so_far: Shown) -> Shown:
    """The cheaper proofs come first: the tests near the change, then a refactor, and then every test."""
    from aep_gate.proofs.pinned import Pinning, pin
    from aep_gate.proofs.red_to_green import Proved, RedToGreen

    own, proof = OwnTests(subject.contents), RedToGreen(subject, suites)
    outcome = None
    for focus in _near_focuses(subject, own):
        leave_out_what_tests_make(subject, suites, focus)
        if outcome := proof.attempt(focus):
            break

    pinning = Pinning()
    if not isinstance(outcome, Proved):
        if own.tests and (kept := _keeps_behaviour_on_sight(subject)):
            return kept
        if _could_be_a_refactor(subject) and subject.head_tests.is_a_pass and not so_far.breaks_old_tests:
            pinning = pin(subject, suites)
            if not pinning.obstacle:
                faults = count(len(pinning.faults), "fault")
                return _kept(f"It is a refactor: the base's tests notice the {faults} planted in it.", pinning.faults)
        outcome = outcome or proof.attempt(WHOLE_SUITE)

    if isinstance(outcome, Proved):
        return _red_to_green([case.id for case in outcome.tests if case.is_a_test], outcome.how, proof.faults.judged)
    why = outcome or _why_nothing_is_red(subject, own, suites)
    if pinning.obstacle and why.truth is Truth.FALSE:
        detail = f"{why.detail}, and it is not proved to be a refactor: {pinning.obstacle}"
        why = why._replace(detail=detail, findings=(*why.findings, *pinning.findings))
    if not why.printed:
        why = why._replace(printed=what_was_refused(subject.log.obstructed))
    return _unproved(subject, why, proof.faults.judged or pinning.faults)


def _near_focuses(subject: Subject, own: OwnTests) -> Iterator[Focus]:
    if own.tests:
        yield focus_on(own.tests)
    edits = subject.contents.acting_edits
    names = {function.name for edit in edits for function in edit.functions} - {""}
    if naming := subject.mentions.tests_using(names, [edit.path for edit in edits]):
        yield focus_on([(test.path, test.name) for test in naming])


def _why_nothing_is_red(subject: Subject, own: OwnTests, suites: Suites | None = None) -> Unproved:
    from aep_gate.proofs.set_up import why_the_base_has_the_change

    if not subject.contents.test_edits:
        return Unproved(Truth.FALSE, Remedy.ADD_A_TEST, NO_TEST)
    if flaky := [case.finding for case in subject.log.flaky.values() if own.holds(case)]:
        detail = "the branch's test is flaky: it passes and fails on the same code, so it proves nothing"
        return Unproved(Truth.FALSE, Remedy.ADD_A_TEST, detail, tuple(flaky))
    named = [case for case in subject.head_tests.cases if case.is_a_test]
    if own.tests and named and not any(case.status != SKIPPED and own.holds(case) for case in named):
        findings = tuple(Finding(name, path) for path, name in own.tests if name)
        detail = "the branch's tests never ran here: they were skipped, or the runner did not find them"
        return Unproved(Truth.UNKNOWN, Remedy.ADD_A_TEST, detail, findings)
    if suites and own.tests and (why := why_the_base_has_the_change(subject, suites)):
        return why
    return Unproved(Truth.FALSE, Remedy.ADD_A_TEST, "the branch's tests also pass without the change")
