"""The work tree at one moment, seen as `check` would see it once committed: its rules, plans and people."""

from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from aep_gate.documents.project import Project
from aep_gate.drive.position import Position
from aep_gate.engine.execution import Execution
from aep_gate.engine.ledger import Ledger
from aep_gate.engine.plan import Plan, resolve
from aep_gate.gate.demands import Demands, find_demands
from aep_gate.gate.digest import unsigned_tree
from aep_gate.gate.people import hear_people
from aep_gate.gate.proposal import Proposal, propose
from aep_gate.gate.request import Request
from aep_gate.gate.rules_source import rules_in_force
from aep_gate.git.errors import NoBaseError
from aep_gate.git.repository import Repository
from aep_gate.git.work_tree import work_commit
from aep_gate.trust.admitted import Admitted
from aep_gate.trust.engine_input import Derived, engine_input
from aep_gate.verdict import InvalidError, errors


class RunOptions(NamedTuple):
    """What the person who started a run named."""

    task: str | None = None
    base: str | None = None
    rules: str | None = None

    @staticmethod
    def of(position: Position | None) -> "RunOptions":
        return RunOptions(**position.started["terms"]) if position else RunOptions()


class Branch:
    """Each of the gate's steps is taken when its result is first asked for."""

    def __init__(self, root: str, options: RunOptions, now: datetime) -> None:
        self.repository = Repository(root)
        self.commit = work_commit(self.repository)
        self.options = options
        self.now = now

    def request(self, base: str | None) -> Request:
        return Request(
            base=base,
            head=self.commit,
            rules=self.options.rules,
            task=self.options.task,
            branch=self.repository.current_branch,
            allows_a_conflict=True,
            now=self.now,
        )

    @cached_property
    def proposal(self) -> Proposal:
        try:
            return propose(self.repository, self.request(self.options.base))
        except NoBaseError:
            # Having no base yet stops a merge, and not the work that leads to one.
            return propose(self.repository, self.request(self.repository.head or self.commit))

    @cached_property
    def admitted(self) -> Admitted:
        return hear_people(self.proposal)

    @cached_property
    def rules(self) -> Project:
        rules = rules_in_force(self.proposal.rules, self.admitted).project
        if errors(rules.problems):
            raise InvalidError(rules.problems, "the rules in force are invalid; `aep-gate validate` lists the problems")
        return rules

    @cached_property
    def demands(self) -> Demands:
        return find_demands(self.proposal, self.rules, self.admitted)

    @cached_property
    def tree(self) -> str:
        """What a check's result is bound to. A signature does not change it."""
        return unsigned_tree(self.repository, self.repository.snapshot(self.commit))

    @property
    def is_committed(self) -> bool:
        return self.commit == self.repository.head

    @property
    def plans(self) -> list[Plan]:
        return [planned.plan for planned in self.demands.plans.each]

    @property
    def lead(self) -> Plan:
        """The plan whose workflow is walked."""
        return self.demands.plans.lead(self.proposal.binding)

    def plan_with_code(self, plan: Plan) -> Plan:
        """The plan as it will be once source has changed, for the states that come before that."""
        facts = {**plan.facts, "change.code": True}
        source = self.proposal.binding.source
        return resolve(self.rules.book, plan.task, source, given=facts, waived=self.admitted.waivers)

    def signed_for(self, plan: Plan, states: Sequence[str]) -> Execution:
        """An execution that knows only what people have signed, which is all that a capability depends on."""
        ledger = Ledger(plan, engine_input(self.admitted, (), Derived(), plan.task, self.now))
        is_under_way = bool(states) and states[-1] in plan.workflow.states
        return Execution(ledger, tuple(states) if is_under_way else (plan.workflow.initial,))
