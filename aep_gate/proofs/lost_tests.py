"""Counts the tests of the base that the branch removes or skips."""

from aep_gate.documents.catalogue import Settler
from aep_gate.documents.topics import any_settled_by
from aep_gate.proofs.branch_tests import on_the_base
from aep_gate.proofs.replay import lost_tests
from aep_gate.proofs.shown import Explanation, Remedy, Shown
from aep_gate.proofs.subject import Subject
from aep_gate.verdict import Finding


class LostTests:
    def is_called_for(self, subject: Subject) -> bool:
        if subject.given.base is not None:
            return True
        is_worth_a_run = any_settled_by(Settler.REPLAY, subject.topics) and subject.tests.may_lose_tests()
        return subject.runner is not None and (any_settled_by(Settler.BASE_TESTS, subject.topics) or is_worth_a_run)

    def prove(self, subject: Subject, so_far: Shown) -> Shown:
        head, base = subject.head_tests, subject.given.base
        if base is None:
            assert subject.runner is not None
            base = on_the_base(subject.runner, subject.selection.on_head, subject.tests.base)
        if base.doubt or head.doubt or not head.files:
            detail = str(base.doubt or head.doubt or "no report names the head's tests")
            return Shown(explanations=(Explanation(Settler.BASE_TESTS, Remedy.REPAIR_THE_CHECK, printed=detail),))
        removed, skipped = lost_tests(base, head)
        if removed and subject.runner:
            # A parameter may hold the checkout's path, so such ids are compared between two runs in one place.
            in_a_copy = on_the_base(subject.runner, subject.selection.on_head, subject.tests.landed_commit)
            removed = [name for name in removed if name not in {case.id for case in in_a_copy.cases}]
        findings = tuple(Finding(name, is_from_a_step=True) for name in (*removed, *skipped))
        return Shown(
            facts={"test.removed": len(removed), "test.newly_skipped": len(skipped)},
            explanations=(Explanation(Settler.BASE_TESTS, Remedy.RESTORE_THE_TESTS, findings=findings),),
            removed_tests=tuple(removed),
            skipped_tests=tuple(skipped),
        )
