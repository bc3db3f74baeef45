"""What the gate's steps say of a run, given the results in its trail and the branch as it is now."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from aep_gate.documents.catalogue import Settler
from aep_gate.documents.topics import any_settled_by
from aep_gate.drive.branch import Branch
from aep_gate.drive.course import Course
from aep_gate.drive.kept_results import kept_observation, records_of
from aep_gate.drive.position import Place, Position, Role
from aep_gate.engine.execution import Execution, Move
from aep_gate.engine.ledger import Evidence, Ledger
from aep_gate.engine.plan import Plan
from aep_gate.errors import GateError
from aep_gate.gate.assessment import Decided, assess, with_checks
from aep_gate.gate.commands import Commands
from aep_gate.gate.declarations import with_a_declaring_prefix
from aep_gate.gate.demands import Demands
from aep_gate.gate.evidence import evidence_for
from aep_gate.gate.gate_rows import check_row
from aep_gate.gate.observations import Observed, runner_terms, subject_of
from aep_gate.gate.outcomes import goal, outcome_of
from aep_gate.gate.writing import adviser_for
from aep_gate.guard.runs import Trail
from aep_gate.proofs.prove import prove
from aep_gate.proofs.shown import Explanation, Remedy, Shown
from aep_gate.runner.check_runner import open_runner
from aep_gate.trust.observation import Observation
from aep_gate.verdict import GATE, Row, Topic, Truth

# A release or an incident has a workflow and no change, and the run has walked that workflow itself.
_NOT_FOR_A_RUN = ("change-exists", "workflow-complete")


class Situation:
    def __init__(self, branch: Branch, course: Course, position: Position, trail: Trail) -> None:
        self.branch = branch
        self.course = course
        self.position = position
        self._trail = trail

    @cached_property
    def plans(self) -> list[Plan]:
        """Those that follow the run's workflow. All of them must permit a move."""
        return self._on_the_workflow(self._declared)

    def _on_the_workflow(self, demands: Demands) -> list[Plan]:
        workflow = self.course.workflow
        plans = [planned.plan for planned in demands.plans.each if planned.plan.workflow.id == workflow.id]
        if not plans:
            raise GateError(f"the task no longer follows workflow {workflow.id}", "start a new run")
        is_yet_to_write = self.course.has_a_model and self.position.state in workflow.before_implementation()
        return list(map(self.branch.plan_with_code, plans)) if is_yet_to_write else plans

    @cached_property
    def topics(self) -> frozenset[Topic]:
        return frozenset(topic for plan in self._on_the_workflow(self.branch.demands) for topic in plan.topics)

    @cached_property
    def _demands(self) -> Demands:
        return replace(self.branch.demands, topics=self.branch.demands.topics | self.topics)

    @property
    def outdated(self) -> list[Place]:
        """The checks on the way here that ran on another tree than the present one."""
        position = self.position
        on_the_way = [place for place in position.having(Role.CHECK) if place[0] in position.way]
        return [place for place in on_the_way if position.trees[place] != self.branch.tree]

    @property
    def _is_near_the_end(self) -> bool:
        workflow, state = self.course.workflow, self.position.state
        is_last = goal(workflow) in (state, *workflow.successors(state))
        return is_last and state not in workflow.before_implementation()

    @cached_property
    def _observed(self) -> Observed:
        position = self.position
        observations = []
        for place, event in position.having(Role.CHECK).items():
            if position.trees[place] == self.branch.tree:
                observations.append(kept_observation(self._trail, event, self.course.check_at(place)))
        return Observed(self.course.selection, tuple(observations), self._shown(observations))

    def _shown(self, observations: list[Observation]) -> Shown:
        """Until the end, a test that the run saw fail stands in for the proof, which takes longer.

        That test may have been rewritten since, so near the end the change is proved as `check` proves it.
        """
        branch, selection = self.branch, self.course.selection
        red_results = [event["failed"] for event in self.position.having(Role.RED).values()]
        may_be_a_refactor = bool(red_results) and not any(red_results) and bool(branch.demands.contents.acting_edits)
        is_proved = self._is_near_the_end or may_be_a_refactor
        compares_tests = bool(observations) and any_settled_by(Settler.BASE_TESTS, self.topics)
        terms = runner_terms(branch.proposal, self._demands, selection, branch.request(None))
        with open_runner(branch.repository, terms) as runner:
            may_use = runner if is_proved or compares_tests else None
            shown = prove(subject_of(branch.proposal, self._demands, branch.admitted, selection, observations, may_use))
        if is_proved and selection.on_red and any_settled_by(Settler.REPLAY, self.topics):
            return shown
        others = tuple(each for each in shown.explanations if each.settler is not Settler.REPLAY)
        if not red_results:
            return replace(shown, first_result=Truth.UNKNOWN, explanations=others)
        why = Explanation(Settler.REPLAY, Remedy.ADD_A_TEST, "the tests pass without the change")
        return replace(shown, first_result=Truth.of(any(red_results)), explanations=(*others, why))

    @cached_property
    def _declared(self) -> Demands:
        """The demands as `check` would hold the branch to them, once the proofs are known."""
        branch = self.branch
        return with_a_declaring_prefix(branch.proposal, branch.demands, branch.admitted, self._observed.shown)

    @cached_property
    def _evidence(self) -> Evidence:
        branch, observed = self.branch, self._observed
        of_the_world = [record for event in self.position.observations for record in records_of(event)]
        return evidence_for(
            branch.proposal, self._demands, branch.admitted, observed.observations, observed.shown, of_the_world
        )

    @cached_property
    def executions(self) -> list[Execution]:
        return [Execution(Ledger(plan, self._evidence), tuple(self.position.states)) for plan in self.plans]

    @property
    def failing(self) -> list[Row]:
        rows = [check_row(each, self._observed.shown) for each in self._observed.observations]
        return [row for row in rows if row.blocks]

    def completion(self, state: str) -> list[Row]:
        """The workflow's own conditions, and all else that `check` would block on."""
        rows: list[Row] = []
        for execution in self.executions:
            rows += (execution if execution.state == state else execution.enter(state)).completion
        rows += [row for row in self.ahead if any_settled_by(Settler.REPLAY, row.unmet_topics)]
        return [*rows, *self._beyond_the_workflow]

    @cached_property
    def _beyond_the_workflow(self) -> list[Row]:
        """The gate's own rows, and those of the floors that follow another workflow."""
        branch = self.branch
        assessment = assess(branch.proposal, self._declared, branch.admitted, self._observed, self._evidence)
        rows = [each.row for each in assessment.decided if each.row.origin == GATE]
        rows = [row for row in rows if row.id not in _NOT_FOR_A_RUN]
        for outcome in assessment.outcomes if branch.proposal.files else ():
            if outcome.execution.plan.workflow.id != self.course.workflow.id:
                rows += outcome.rows
        waived = branch.admitted.waivers
        rows += [row for row in self.failing if row.id not in waived]
        return list({(row.id, row.requirement): row for row in rows if row.blocks}.values())

    @cached_property
    def moves(self) -> list[Move]:
        """In the order to try them: the workflow's own, but with the ways back first when a check has failed."""
        workflow = self.course.workflow
        found = []
        for transition in workflow.leaving[self.position.state]:
            rows = [row for execution in self.executions for row in execution.move(transition).rows]
            # There is no way out of the last state, so the run waits before it.
            if transition.to == goal(workflow) and not self.course.states[transition.to].steps:
                rows += self.completion(transition.to)
            found.append(Move(transition, tuple(rows)))
        if self.failing:
            found.sort(key=lambda move: move.transition.to not in self.position.way)
        return found

    @property
    def ahead(self) -> list[Row]:
        """All that the plans still ask before the work is complete."""
        rows = [row for plan in self.plans for row in outcome_of(plan, self._evidence).rows]
        return [row for row in rows if row.blocks and row.origin != GATE]

    def explained(self, rows: Iterable[Row]) -> list[Row]:
        """The blockers among `rows` and the failing checks, each once, with what was seen."""
        branch, observed = self.branch, self._observed
        checks = {check_row(each, observed.shown).id for each in observed.observations}
        unique = {(row.origin, row.requirement): row for row in rows if row.id not in checks}.values()
        decided = [Decided(row) for row in unique if row.origin == GATE]
        decided += with_checks([row for row in unique if row.origin != GATE], observed)
        commands = Commands(has_signers=bool(branch.proposal.signers))
        adviser = adviser_for(branch.proposal, self._demands, branch.admitted, observed, commands)
        worded = [adviser.worded(each) for each in decided if each.row.blocks]
        # The driver runs the checks itself, so advice to run `check` again would mislead.
        return [replace(row, next=None) if row.next and row.next.only_checks_again else row for row in worded]
