"""A task's way through its workflow: which transitions are permitted, and whether it is complete."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from aep_gate.documents.model import Facts
from aep_gate.documents.predicates import ALWAYS
from aep_gate.documents.principle import Obligation, Timing
from aep_gate.documents.requirements import Requirements
from aep_gate.documents.workflow import State, Transition
from aep_gate.engine import answers, rows
from aep_gate.engine.ledger import Evidence, Ledger
from aep_gate.engine.plan import Plan
from aep_gate.verdict import COMPLETION, Origin, Row


class Move(NamedTuple):
    """A transition, with the rows that decide it."""

    transition: Transition
    rows: tuple[Row, ...]

    @property
    def permitted(self) -> bool:
        return not any(row.blocks for row in self.rows)

    @property
    def guard(self) -> Row | None:
        """The row of the transition's `when`, if it has one."""
        return None if self.transition.when == ALWAYS else self.rows[0]


@dataclass(frozen=True)
class Execution:
    ledger: Ledger
    trail: tuple[str, ...]
    """The states entered so far, the current one last."""

    @staticmethod
    def start(plan: Plan, evidence: Evidence) -> "Execution":
        return Execution(Ledger(plan, evidence), (plan.workflow.initial,))

    @property
    def plan(self) -> Plan:
        return self.ledger.plan

    @property
    def state(self) -> str:
        return self.trail[-1]

    @property
    def current(self) -> State:
        return self.plan.workflow.states[self.state]

    @cached_property
    def facts(self) -> Facts:
        """The ledger's facts, and those that depend on where the task stands."""
        facts = dict(self.ledger.facts)
        for name in self.trail:
            facts[f"state.{name}.entered"] = True
        facts["state.current"] = self.state
        facts["workflow.terminal"] = self.current.terminal
        missing = self._count_missing_evidence()
        facts["evidence.missing"] = missing
        facts["required_evidence.missing"] = missing
        return facts

    def _count_missing_evidence(self) -> int:
        missing = 0
        for requirements in self.plan.profile.completion:
            missing += answers.count_missing(requirements, "", self.ledger)
        for principle in self.plan.principles:
            for requirements in principle.requirement_sets():
                missing += answers.count_missing(requirements, principle.id, self.ledger)
        return missing

    def move(self, transition: Transition) -> Move:
        origin = Origin.of_transition(transition.origin, transition.to)
        target = self.plan.workflow.states[transition.to]
        found: list[Row] = []
        if transition.when != ALWAYS:
            found.append(rows.predicate_row(transition.when, origin, self.ledger, self.facts))
        found += self._rows(transition.requires, origin)
        found += self._rows(target.requires, Origin.of_state(transition.to))
        for obligation in self.plan.obligations:
            if self._is_owed_on(transition, obligation.timing):
                found += self._obligation_rows(obligation)
        for principle in self.plan.principles:
            for needed in principle.verification:
                if needed.has_timing and self._is_owed_on(transition, needed.timing):
                    found.append(rows.verification_row(needed, Origin.of_principle(principle.id), self.ledger))
        return Move(transition, tuple(found))

    def _is_owed_on(self, transition: Transition, timing: Timing) -> bool:
        """A transition owes what is due always, before the state that it enters, or during the one that it leaves."""
        if timing.when == "always":
            return True
        state = transition.to if timing.when == "before" else transition.origin
        return state in self.plan.workflow.at(timing)

    @cached_property
    def moves(self) -> tuple[Move, ...]:
        return tuple(self.move(transition) for transition in self.plan.workflow.leaving[self.state])

    @cached_property
    def completion(self) -> tuple[Row, ...]:
        found: list[Row] = []
        for requirements in reversed(self.plan.profile.completion):
            found += self._rows(requirements, COMPLETION)
        for obligation in self.plan.obligations:
            if self._is_owed_at_the_end(obligation.timing):
                found += self._obligation_rows(obligation)
        for principle in self.plan.principles:
            origin = Origin.of_principle(principle.id)
            for evidence in principle.evidence:
                found.append(rows.evidence_row(evidence, origin, self.ledger))
            for verification in principle.verification:
                found.append(rows.verification_row(verification, origin, self.ledger))
        return tuple(found)

    def _is_owed_at_the_end(self, timing: Timing) -> bool:
        if timing.when != "before":
            return timing.when == "always"
        workflow = self.plan.workflow
        states = [workflow.states[name] for name in workflow.at(timing)]
        return any(state.terminal or "completion" in state.phases for state in states)

    def _rows(self, requirements: Requirements, origin: Origin) -> Iterator[Row]:
        return rows.set_rows(requirements, origin, self.ledger, self.facts)

    def _obligation_rows(self, obligation: Obligation) -> Iterator[Row]:
        return self._rows(obligation.requires, Origin.of_principle(obligation.principle))

    @property
    def is_complete(self) -> bool:
        return self.current.terminal and not any(row.blocks for row in self.completion)

    def enter(self, state: str) -> "Execution":
        return replace(self, trail=(*self.trail, state))

    def advance(self) -> "Execution":
        """Take the first permitted transition until there is none, or until a state has just been re-entered."""
        here = self
        while permitted := [move for move in here.moves if move.permitted]:
            state = permitted[0].transition.to
            if state in here.trail:
                return here.enter(state)
            here = here.enter(state)
        return here
