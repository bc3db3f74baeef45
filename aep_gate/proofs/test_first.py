"""Test-first: a test of the branch fails without its change."""

from aep_gate.documents.catalogue import Settler
from aep_gate.documents.topics import any_settled_by
from aep_gate.proofs.replay import Replay, judge_replay
from aep_gate.proofs.shown import Explanation, Remedy, Shown
from aep_gate.proofs.subject import Subject
from aep_gate.verdict import Truth


class TestFirst:
    def is_called_for(self, subject: Subject) -> bool:
        return any_settled_by(Settler.REPLAY, subject.topics)

    def prove(self, subject: Subject, so_far: Shown) -> Shown:
        tests, head = subject.tests, subject.head_tests
        if not tests.text.after:
            replay = Replay(Truth.FALSE, "the branch adds or changes no test")
        elif subject.given.red is not None:
            replay = judge_replay(
                subject.given.red, tests.text, lambda _: head, lambda: subject.given.base, lambda: head
            )
        elif subject.runner is None:
            return Shown()
        elif not subject.selection.on_red:
            replay = Replay(Truth.UNKNOWN, "the step map has no test step to replay")
        else:
            replay = tests.replay(subject.runner, subject.selection.on_red, head)
        explanation = Explanation(Settler.REPLAY, Remedy.ADD_A_TEST, printed=replay.detail)
        return Shown(first_result=replay.red, red_to_green=replay.red_to_green, explanations=(explanation,))
