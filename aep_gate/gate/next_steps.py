"""The words for each row: what was seen, and what to do next.

A `Wording` has no truth in it, so nothing here can add a blocker or drop one.
"""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from aep_gate.documents.catalogue import Settler
from aep_gate.documents.facts import domain
from aep_gate.documents.topics import ABOUT_MUTATION, meaning_of, needs_a_specification, needs_checks, settler_of
from aep_gate.gate.assessment import Decided
from aep_gate.gate.check_wording import describe
from aep_gate.gate.commands import Commands
from aep_gate.gate.observations import Observed
from aep_gate.gate.supply import Supply, missing_step
from aep_gate.proofs.shown import Explanation, Remedy
from aep_gate.report.summary import listed
from aep_gate.trust.admitted import Admitted
from aep_gate.verdict import GATE, Actor, Finding, NextStep, Row, Topic, TopicKind, Truth
from aep_gate.workplans.report import WorkPlanReport

_REFUSALS_SHOWN = 5
_ADD_A_TEST = "after adding a test that checks what the changed code does"
_OR_DECLARE = "or, if no test can, put `Task-Kind: refactor` in a commit for a person to approve"
_AUTHORS_STEPS = {
    "task-valid": "after correcting the task or its trailer",
    "change-exists": "after committing a change on a branch; --staged judges the index",
    "workspace-history": "after undoing these changes",
    "workflow-complete": "after meeting the guards that lead to that state",
    "source-tracked": "after committing these with `git add --force`, or having the test step generate them",
    "faults-noticed": "after adding tests for these, if they matter",
    "artifact-file": "after adding the file, or correcting the artifact's path",
    "lifecycle": "after giving it a status that its lifecycle allows",
}
_REMEDIES = {
    Remedy.TEST_MORE_CLOSELY: "after adding tests that notice these faults",
    Remedy.FIX_THE_TESTS: "after making the failing tests pass",
    Remedy.COMMIT_THE_SNAPSHOTS: "after reading and committing these, or writing them to a temporary folder",
    Remedy.RESTORE_THE_TESTS: "after restoring the tests",
    Remedy.COVER_THE_LINES: "after adding tests that run these lines",
    Remedy.PLACE_THE_REPORTS: "after leaving each report in its package's folder, or giving its step a `cwd`",
    Remedy.TRACE_THE_SPECIFICATION: "after tracing each requirement to a passing test",
}


class Wording(NamedTuple):
    detail: str = ""
    next: NextStep | None = None
    findings: tuple[Finding, ...] = ()
    printed: str = ""
    gist: tuple[str, ...] = ()


@dataclass(frozen=True)
class Adviser:
    observed: Observed
    admitted: Admitted
    work_plans: WorkPlanReport
    commands: Commands
    task: str
    """The name to suggest for the task."""
    profile: str

    def worded(self, decided: Decided) -> Row:
        row = decided.row
        if row.waived or (row.truth is Truth.TRUE and not decided.stands_for):
            return row
        wording = self._wording(decided)
        step = None if row.truth is Truth.TRUE else wording.next
        return replace(row, **wording._replace(next=step)._asdict())

    def _wording(self, decided: Decided) -> Wording:
        row = decided.row
        wrong_first = sorted(row.topics, key=lambda pair: pair[1] is not Truth.FALSE)
        topics = [topic for topic, _ in wrong_first]
        if decided.causes:
            parts = [describe(each, self.observed.shown) for each in decided.stands_for]
            hints = [Wording(detail, None, findings, printed) for detail, findings, printed in parts]
            hints.append(Wording(next=self.commands.run_again(decided.causes[0])))
        elif row.origin == GATE and (own := self._about_a_gate_row(row)):
            hints = [own]
        else:
            hints = list(map(self._about, topics))

        is_explained = any(hint.detail or hint.printed for hint in hints)
        # Beside a reason, the bare value that a proof or a failing check gives, or the lack of a value, adds nothing.
        is_bare = bool(topics) and all(each in row.unobserved or settler_of(each) is Settler.REPLAY for each in topics)
        is_bare = is_bare or any(each.truth is Truth.FALSE for each in decided.stands_for)
        own_detail = "" if is_explained and is_bare and row.origin != GATE else row.detail
        is_quoting = any(map(_may_hold_a_steps_text, topics))
        steps = [hint.next for hint in hints if hint.next]
        gists = [text for hint in hints for text in hint.gist]
        return Wording(
            _joined(["" if is_quoting else own_detail, *(hint.detail for hint in hints)]),
            steps[0] if steps else self.commands.check(Actor.AUTHOR, f"once the work meets `{row.requirement}`"),
            tuple(dict.fromkeys([*row.findings, *(finding for hint in hints for finding in hint.findings)])),
            _joined([own_detail if is_quoting else "", *(hint.printed for hint in hints)]),
            tuple(text for text in (own_detail if row.origin == GATE else "", *gists) if text),
        )

    def _about_a_gate_row(self, row: Row) -> Wording | None:
        kind = row.id.partition(":")[0]
        if kind == "documents-valid":
            return Wording(next=NextStep(Actor.AUTHOR, "aep-gate validate"))
        if kind == "source-covered":
            return Wording(next=self.commands.check(Actor.GATE, "after adding these to the `paths` of a test step"))
        if kind == "no-objection":
            return self._about_objections()
        expectations = self.observed.shown.expectations
        if kind == "expectations-approved" and expectations and not expectations.were_run:
            if wording := self._about_the_sandbox():
                return wording
            remark = "runs them; with --no-run, `aep-gate old-tree` names the commit to test for --old-junit"
            return Wording(next=self.commands.check(Actor.GATE, remark))
        if kind in _AUTHORS_STEPS:
            return Wording(next=self.commands.check(Actor.AUTHOR, _AUTHORS_STEPS[kind]))
        return None

    def _about_the_sandbox(self) -> Wording | None:
        if self.observed.shown.no_sandbox is None:
            return None
        why, how_to_get_one = self.observed.shown.no_sandbox
        return Wording(why, self.commands.check(Actor.GATE, how_to_get_one), gist=(why,))

    def _about(self, topic: Topic) -> Wording:
        settler = settler_of(topic)
        if topic in ABOUT_MUTATION and self.observed.shown.explanation(Settler.FAULTS):
            settler = Settler.FAULTS
        if settler is Settler.PERSON:
            return self._about_people(topic)
        if topic in self.work_plans.advice:
            advice = self.work_plans.advice[topic]
            return Wording(next=advice.next, findings=tuple(advice.findings))
        if needs_a_specification(topic) and (wording := self._about_the_specification(topic)):
            return wording
        if explanation := self.observed.shown.explanation(settler):
            return self._explained(explanation, topic)
        if settler is Settler.WORK_PLAN:
            start = f"aep-gate start {shlex.quote(self.task)} --plan"
            return Wording(next=NextStep(Actor.AUTHOR, start, "writes a plan to fill in"))
        if settler is Settler.ARTIFACT_STORE:
            show = "aep-gate contract show planning-document"
            return Wording(next=NextStep(Actor.AUTHOR, show, "then add it under .engineering/planning/"))
        return self._about_checks(topic) if needs_checks([topic]) else Wording()

    def _explained(self, explanation: Explanation, topic: Topic) -> Wording:
        step: NextStep | None
        match explanation.remedy:
            case Remedy.WRITE_A_SPECIFICATION:
                start = f"aep-gate start {shlex.quote(self.task)} --profile {self.profile}"
                step = NextStep(Actor.AUTHOR, start, "writes a specification to fill in")
            case Remedy.APPROVE_THE_SPECIFICATION:
                step = self.commands.approve()
            case Remedy.ADD_A_TEST:
                step = self.commands.check(Actor.AUTHOR, _ADD_A_TEST)._replace(otherwise=_OR_DECLARE)
            case Remedy.SPLIT_THE_CHANGE:
                step = self.commands.check(Actor.AUTHOR, "after splitting the change")._replace(otherwise=_OR_DECLARE)
            case Remedy.OPEN_THE_SANDBOX:
                step = self.commands.check(Actor.GATE, "once the step lists what its tests may reach")
            case Remedy.RUN_THE_CHECKS:
                if wording := self._about_the_sandbox():
                    return wording
                step = self.commands.check(Actor.GATE)
            case Remedy.REPAIR_THE_CHECK:
                step = self._about_checks(topic).next or self.commands.check(Actor.GATE, "once the check can run")
            case remedy:
                step = self.commands.check(Actor.AUTHOR, _REMEDIES[remedy])
        return Wording(explanation.detail, step, explanation.findings, explanation.printed)

    def _about_the_specification(self, topic: Topic) -> Wording | None:
        explanation = self.observed.shown.explanation(Settler.SPECIFICATION)
        is_missing = explanation is not None and explanation.remedy is Remedy.WRITE_A_SPECIFICATION
        if meaning_of(topic).artifact and not is_missing:
            return Wording("its status must be `approved`, and a person must approve it", self.commands.approve())
        return self._explained(explanation, topic) if explanation else None

    def _about_checks(self, topic: Topic) -> Wording:
        observed, kind = self.observed, meaning_of(topic).evidence
        selection, observations = observed.selection, observed.observations
        claimed = claims(observed.claimed)
        if not selection.on_head and not observations:
            step = NextStep(Actor.GATE, "aep-gate init", "writes the step map")
            return Wording(claimed or "no step map gives any check", step)
        if not observed.may_run and not any(kind in (each.pool.kind, "") for each in observations):
            detail = claimed or "the checks were not run"
            return Wording(detail, self.commands.check(Actor.GATE), gist=(detail,))
        is_recorded = any(record.kind == kind for each in observations for record in each.records)
        if is_recorded and settler_of(topic) is not Settler.REPLAY:
            return Wording(claimed)
        if not observed.may_run:
            return Wording(claimed, self.commands.check(Actor.GATE))
        supply = Supply([check.evidence for check in selection.on_head], [check.evidence for check in selection.on_red])
        if missing_step(topic, supply):
            return Wording(
                claimed, NextStep(Actor.GATE, "aep-gate doctor", "names the rules that no check can satisfy")
            )
        return Wording(claimed)

    def _about_objections(self) -> Wording:
        admitted = self.admitted
        if admitted.objectors:
            read = NextStep(Actor.PERSON, f"gh pr view {admitted.pull_request} --comments")
            return Wording(f"changes requested by {', '.join(admitted.objectors)}", read)
        detail = admitted.unread.detail if admitted.unread else ""
        return Wording(detail, self.commands.check(Actor.GATE, "once the reviews can be read"))

    def _about_people(self, topic: Topic) -> Wording:
        admitted = self.admitted
        if admitted.objectors:
            return self._about_objections()
        reasons = [admitted.unread.detail] if admitted.unread else []
        reasons += map(str, admitted.refusals[:_REFUSALS_SHOWN])
        if not reasons and not admitted.approvers:
            reasons = ["no person has approved it yet"]
        return Wording(_joined(reasons), self.commands.approve(meaning_of(topic).approval), gist=tuple(reasons))


def claims(paths: Sequence[str]) -> str:
    return f"{listed(paths)}: claimed, not observed" if paths else ""


def _may_hold_a_steps_text(topic: Topic) -> bool:
    """The engine quotes the value of such a fact, and a step's own record gives it."""
    return topic.kind is TopicKind.FACT and settler_of(topic) is Settler.CHECK and domain(topic.name) is str


def _joined(parts: Sequence[str]) -> str:
    return "; ".join(dict.fromkeys(part for part in parts if part))
