"""What the engine says of a run: its records and the branch's, given to it as `check` would give them."""

import json
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cached_property
from typing import Any

from aep_gate.documents.catalogue import Settler
from aep_gate.documents.records import Record, Records
from aep_gate.documents.topics import any_settled_by
from aep_gate.drive.branch import Branch
from aep_gate.drive.course import Course, with_a_red_step
from aep_gate.drive.position import Place, Position
from aep_gate.engine.execution import Execution, Move
from aep_gate.engine.ledger import Evidence, Ledger, Submission
from aep_gate.engine.plan import Plan
from aep_gate.errors import GateError
from aep_gate.formats.results import Result
from aep_gate.gate import red
from aep_gate.gate.assess import assess, goal
from aep_gate.gate.gather import Observed
from aep_gate.gate.next_steps import Adviser
from aep_gate.gate.observations import Seen
from aep_gate.gate.selection import Selection
from aep_gate.gate.submit import asks_for_a_specification, evidence_for, for_task, trace_specifications
from aep_gate.gate.work_plan_rows import review_work_plans
from aep_gate.guard.runs import Event, Trail, read_whole, write_whole
from aep_gate.proofs.replay import Replay
from aep_gate.runner.check_runner import CheckRunner, Terms, open_runner
from aep_gate.runner.checks import Check
from aep_gate.verdict import GATE, Finding, Row, Topic, Truth


def dump_records(records: Iterable[Record]) -> list[dict[str, Any]]:
    """In the format of an evidence file."""
    return [
        {
            **each.model_dump(mode="json", exclude={"observed_at"}, exclude_none=True),
            "observed_at": str(each.observed_at),
        }
        for each in records
    ]


def _records(event: Event) -> list[Record]:
    return list(Records.model_validate(event["records"]).root)


def keep_seen(trail: Trail, name: str, seen: Seen) -> None:
    """A report's tests and lines can be many, so they lie beside the trail."""
    stored = [seen.name, seen.pool, seen.command, seen.output[-2000:], seen.result.dump()]
    write_whole(f"{trail.folder}/{name}", json.dumps(stored))


def _seen(trail: Trail, event: Event) -> Seen:
    try:
        stored = json.loads(read_whole(f"{trail.folder}/{event['result']}") or b"")
        name, (kind, suite), command, output, result = stored
    except ValueError:
        raise GateError(f"{trail.folder}/{event['result']} is missing or damaged", "start a new run") from None
    return Seen(name, (kind, suite), Result.load(result), _records(event), command, output)


def bench_for(branch: Branch, checks: Sequence[Check]) -> AbstractContextManager[CheckRunner]:
    """For the trees other than the work tree: the red one, and the base."""
    terms = Terms(checks, branch.proposal.binding.source.data, branch.rules.config.timeout)
    return open_runner(branch.repository, terms)


class Standing:
    def __init__(self, branch: Branch, course: Course, position: Position, trail: Trail) -> None:
        self.branch, self.course, self.position, self.trail = branch, course, position, trail

    @cached_property
    def plans(self) -> list[Plan]:
        """Those that follow the run's workflow. All of them must permit a move."""
        branch, workflow = self.branch, self.course.workflow
        plans = [each.plan for each in branch.plans.each if each.plan.workflow.id == workflow.id] or [branch.lead]
        if plans[0].workflow.id != workflow.id:
            raise GateError(f"the task no longer follows workflow {workflow.id}", "start a new run")
        is_yet_to_write = self.course.has_a_model and self.position.state in workflow.before_implementation()
        return list(map(branch.plan_with_code, plans)) if is_yet_to_write else plans

    @cached_property
    def topics(self) -> frozenset[Topic]:
        return frozenset(topic for plan in self.plans for topic in plan.topics)

    @property
    def outdated(self) -> list[Place]:
        """The checks on the way here that ran on another tree than the present one."""
        position = self.position
        return [
            at for at in position.having("check") if at[0] in position.way and position.trees[at] != self.branch.tree
        ]

    @cached_property
    def observed(self) -> Observed:
        branch, position = self.branch, self.position
        checks = [Check("check", step, evidence) for step, evidence in self.course.evidence("check").values()]
        observed = Observed(red.BranchTests(branch.proposal, branch.rules.config), Selection(checks, []))
        current = (event for at, event in position.having("check").items() if position.trees[at] == branch.tree)
        observed.seen = [_seen(self.trail, event) for event in current]
        if first := position.having("red").values():
            is_red = any(event["failed"] for event in first)
            observed.replay = Replay(Truth.of(is_red), "" if is_red else "the tests pass without the change")
        observed.replay = self._final_replay(observed) or observed.replay
        if observed.on_head.files and any_settled_by(Settler.BASE_TESTS, self.topics):
            with bench_for(branch, checks) as bench:
                base = red.on_the_base(bench, checks, branch.proposal.commits.base.commit)
            observed.compare_with_base(base)
        observed.measure_coverage(branch.proposal.change, branch.rules)
        observed.facts.update(review_work_plans(branch.proposal, branch.rules).facts)
        return observed

    def _final_replay(self, observed: Observed) -> Replay | None:
        """The test that was red may have been rewritten since, so before the end it is proved as `check` proves it."""
        workflow, state = self.course.workflow, self.position.state
        is_last = (
            goal(workflow) in (state, *workflow.successors(state)) and state not in workflow.before_implementation()
        )
        if not is_last or not any_settled_by(Settler.REPLAY, self.topics):
            return None
        checks = [
            Check("red", step, evidence)
            for step, evidence in with_a_red_step(self.course).evidence("red").values()
            if {"run_directory", "task", "changed_tests"}.issuperset(step.placeholders())
        ]
        if not checks:
            return None
        with bench_for(self.branch, checks) as bench:
            return observed.tests.replay(bench, checks, observed.on_head)

    @cached_property
    def _traced(self) -> tuple[Evidence, str, list[Finding]]:
        branch = self.branch
        evidence = evidence_for(
            branch.proposal, self.observed, branch.people, branch.artifacts, self.topics, branch.now
        )
        # The world moves on, so here a later record replaces an earlier one, and nothing is folded.
        records = (record for event in self.position.observations for record in _records(event))
        later = map(Submission, for_task(records, self.plans[0].task))
        evidence = evidence._replace(submissions=[*evidence.submissions, *later])
        asking = asks_for_a_specification(self.plans)
        return trace_specifications(branch.proposal, asking, evidence, self.observed) if asking else (evidence, "", [])

    @cached_property
    def executions(self) -> list[Execution]:
        return [Execution(Ledger(plan, self._traced[0]), tuple(self.position.states)) for plan in self.plans]

    @property
    def failing(self) -> list[Row]:
        return [each.row() for each in self.observed.seen if each.truth is not Truth.TRUE]

    def completion(self, state: str) -> list[Row]:
        """As in `check`, every check that ran must have passed, named by a rule or not."""
        ends = (each if each.state == state else each.enter(state) for each in self.executions)
        unproved = (row for row in self.ahead if any_settled_by(Settler.REPLAY, row.unmet_topics))
        return [*(row for each in ends for row in each.completion), *unproved, *self.failing]

    @cached_property
    def moves(self) -> list[Move]:
        """In the order to try them: the workflow's own, but with the ways back first when a check has failed."""
        workflow, found = self.course.workflow, []
        for transition in workflow.leaving[self.position.state]:
            rows = [row for each in self.executions for row in each.move(transition).rows]
            # There is no way out of the last state, so the run waits before it.
            if transition.to == goal(workflow) and not self.course.states[transition.to].steps:
                rows += self.completion(transition.to)
            found.append(Move(transition, tuple(rows)))
        return sorted(found, key=lambda move: bool(self.failing) and move.transition.to not in self.position.way)

    @property
    def ahead(self) -> list[Row]:
        """All that still stands between the work and its completion."""
        rows = (row for plan in self.plans for row in assess(plan, self._traced[0]).rows)
        return [row for row in rows if row.blocks and row.origin != GATE]

    def explained(self, rows: Iterable[Row]) -> list[Row]:
        """The blockers among `rows` and the failing checks, each once, with what was seen."""
        plan = self.plans[0]
        adviser = Adviser(self.observed, self.branch.people, True, plan.task.id, plan.profile.id, *self._traced[1:])
        advised = adviser.advise((row for row in rows if row.origin != GATE), [])
        return [
            replace(row, next="") if row.next.startswith("aep-gate check") else row for row in advised if row.blocks
        ]
