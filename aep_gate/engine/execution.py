"""A task's way through its workflow: which transitions are permitted, and whether it is complete."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from aep_gate.documents.model import Facts, FactValue
from aep_gate.documents.predicates import ALWAYS
from aep_gate.documents.principle import Timing
from aep_gate.documents.workflow import State, Transition
from aep_gate.engine import rows
from aep_gate.engine.ledger import Evidence, Ledger
from aep_gate.engine.plan import Plan
from aep_gate.verdict import Row


class Move(NamedTuple):
    """A transition, with the rows that decide it."""

    transition: Transition
    rows: tuple[Row, ...]

    @property
    def permitted(self) -> bool:
        return not any(row.blocks for row in self.rows)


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
        facts: dict[str, FactValue] = {**self.ledger.facts, **{f"state.{name}.entered": True for name in self.trail}}
        facts.update({"state.current": self.state, "workflow.terminal": self.current.terminal})
        sets = [("completion", each) for each in self.plan.profile.completion]
        sets += [(f"principle {p.id}", each) for p in self.plan.principles for each in p.requirement_sets()]
        missing = sum(rows.count_missing(each, source, self.ledger) for source, each in sets)
        return {**facts, "evidence.missing": missing, "required_evidence.missing": missing}

    def _obligation_rows(self, is_owed: Callable[[Timing], bool]) -> Iterator[Row]:
        for obligation in self.plan.obligations:
            if is_owed(obligation.timing):
                source = f"principle {obligation.principle}"
                yield from rows.set_rows(obligation.requires, source, self.ledger, self.facts)

    def move(self, transition: Transition) -> Move:
        workflow = self.plan.workflow

        def is_owed(timing: Timing) -> bool:
            state = transition.to if timing.when == "before" else transition.origin
            return timing.when == "always" or state in workflow.at(timing)

        source = f"transition {transition.origin} -> {transition.to}"
        found = [rows.predicate_row(transition.when, source, self.ledger, self.facts)] * (transition.when != ALWAYS)
        found += rows.set_rows(transition.requires, source, self.ledger, self.facts)
        found += rows.set_rows(
            workflow.states[transition.to].requires, f"state {transition.to}", self.ledger, self.facts
        )
        found += self._obligation_rows(is_owed)
        for principle in self.plan.principles:
            for needed in principle.verification:
                if (needed.before or needed.during or needed.always) and is_owed(needed.timing):
                    found.append(rows.verification_row(needed, f"principle {principle.id}", self.ledger))
        return Move(transition, tuple(found))

    @cached_property
    def moves(self) -> tuple[Move, ...]:
        return tuple(map(self.move, self.plan.workflow.leaving[self.state]))

    @cached_property
    def completion(self) -> tuple[Row, ...]:
        workflow = self.plan.workflow
        final = {name for name, state in workflow.states.items() if state.terminal or "completion" in state.phases}

        def is_owed(timing: Timing) -> bool:
            return timing.when == "always" or (timing.when == "before" and not final.isdisjoint(workflow.at(timing)))

        found: list[Row] = []
        for requirements in reversed(self.plan.profile.completion):
            found += rows.set_rows(requirements, "completion", self.ledger, self.facts)
        found += self._obligation_rows(is_owed)
        for principle in self.plan.principles:
            source = f"principle {principle.id}"
            found += (rows.evidence_row(needed, source, self.ledger) for needed in principle.evidence)
            found += (rows.verification_row(needed, source, self.ledger) for needed in principle.verification)
        return tuple(found)

    @property
    def is_complete(self) -> bool:
        return self.current.terminal and not any(row.blocks for row in self.completion)

    def enter(self, state: str) -> "Execution":
        return replace(self, trail=(*self.trail, state))

    def advance(self) -> "Execution":
        """Take the first permitted transition until there is none, or until a state has just been re-entered."""
        here = self
        while move := next((move for move in here.moves if move.permitted), None):
            here = here.enter(move.transition.to)
            if here.state in here.trail[:-1]:
                break
        return here
