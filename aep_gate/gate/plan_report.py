"""What the task folders of a branch add to its verdict. A branch that has none gets the defaults."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from aep_gate.documents.model import Facts
from aep_gate.documents.project import Project
from aep_gate.gate.people import People
from aep_gate.gate.proposal import Proposal
from aep_gate.verdict import Finding, Graph, Problem, Row, Topic, Truth


class PlanReport(NamedTuple):
    facts: Facts = {"plan.exists": False, "plan.under_way": False, "verify.exists": False}
    problems: Sequence[Problem] = ()
    rows: Sequence[Row] = ()
    relaxations: Sequence[str] = ()
    graphs: Sequence[Graph] = ()
    advice: Mapping[Topic, tuple[Sequence[Finding], str]] = {}
    """For a fact, what lies behind it and what to type."""

    def explained(self, row: Row) -> Row:
        told = [self.advice[topic] for topic, _ in row.topics if topic in self.advice]
        if row.truth is Truth.TRUE or not told:
            return row
        return replace(row, next=told[0][1], findings=(*row.findings, *(each for found, _ in told for each in found)))


def plan_report(proposal: Proposal, rules: Project, people: People) -> PlanReport:
    folders = proposal.folders
    if not (proposal.binding.planned or folders.touched or folders.changes_workspace):
        return PlanReport()
    from aep_gate.gate.plan_review import review

    return review(proposal, rules, [person.name for person in people.approvers])
