"""Counts the tests of the base that the branch removes or skips."""

from aep_gate.documents.catalogue import Settler
from aep_gate.documents.topics import any_settled_by
from aep_gate.formats.results import FAILED, PASSED, SKIPPED, Case, Result
from aep_gate.languages.test_runner import WHOLE_SUITE, Focus
from aep_gate.proofs.shown import Explanation, Remedy, Shown
from aep_gate.proofs.subject import Subject
from aep_gate.proofs.suites import Suites
from aep_gate.verdict import Finding


class LostTests:
    is_worth_remembering = True

    def is_called_for(self, subject: Subject) -> bool:
        may_run = subject.runner is not None and subject.runs_proofs
        return subject.given.base is not None or (may_run and any_settled_by(Settler.BASE_TESTS, subject.topics))

    def prove(self, subject: Subject, so_far: Shown) -> Shown:
        base, suites = subject.given.base, None
        if base is None:
            suites = subject.every_suite()
            assert suites is not None
            base = suites.run(subject.trees.base, "the base", is_control=True).result
        if obstacle := _why_not_comparable(subject, base):
            return Shown(explanations=(obstacle,), holds=False)
        removed, skipped = no_longer_run(subject, base, suites)
        findings = tuple(Finding(case.id, name=case.short_name, is_from_a_step=True) for case in (*removed, *skipped))
        return Shown(
            facts={"test.removed": len(removed), "test.newly_skipped": len(skipped)},
            explanations=(Explanation(Settler.BASE_TESTS, Remedy.RESTORE_THE_TESTS, findings=findings),),
            removed_tests=tuple(sorted(case.id for case in removed)),
            skipped_tests=tuple(sorted(case.id for case in skipped)),
            holds=not findings,
        )


def _why_not_comparable(subject: Subject, base: Result) -> Explanation | None:
    unit = [each.result for each in subject.observations if each.pool.suite == "unit" and each.is_affected]
    if doubt := base.doubt or subject.head_tests.doubt:
        return Explanation(Settler.BASE_TESTS, Remedy.REPAIR_THE_CHECK, doubt.text, printed=doubt.printed)
    if not all(result.files for result in unit) or not subject.observations:
        detail = "the unit step has no `junit` report, so its tests have no names"
    elif base.count(FAILED) and not base.count(PASSED):
        detail = "no test passes on the base, so its tests cannot be listed"
    else:
        return None
    return Explanation(Settler.BASE_TESTS, Remedy.REPAIR_THE_CHECK, detail)


def no_longer_run(
    subject: Subject, before: Result, suites: Suites | None = None, focus: Focus = WHOLE_SUITE
) -> tuple[list[Case], list[Case]]:
    """The tests that ran in `before` and are gone from what would land, and those that are skipped there."""
    after = subject.head_tests
    if after.doubt or not any(case.is_a_test for case in after.cases):
        return [], []
    still_run = after.named(PASSED) | after.named(FAILED)
    skips = after.named(SKIPPED)
    ran = {case.id: case for case in before.cases if case.is_a_test and case.status != SKIPPED}
    lost = [case for name, case in ran.items() if name not in still_run]
    removed = [case for case in lost if case.id not in skips]

    still_there = {(case.owner, case.bare_name) for case in after.cases}
    if suites and any((case.owner, case.bare_name) in still_there for case in removed):
        # A parameter may hold the checkout's path, so such ids are compared between two runs in one place.
        in_a_copy = suites.run(subject.trees.landed, "a copy of the head", focus, is_control=True).passing
        # One that is random shows when the same run is made twice.
        suites.run(subject.trees.landed, "a copy of the head", focus, again=True, is_control=True)
        removed = [case for case in removed if case.id not in in_a_copy]
    return removed, [case for case in lost if case.id in skips]
