"""Step 4: what kind of change this is, and what the rules in force demand of it."""

from dataclasses import dataclass

from aep_gate.changes.contents import Contents
from aep_gate.changes.file_classes import FileClasses
from aep_gate.changes.step_files import Command
from aep_gate.changes.trees import Trees
from aep_gate.documents.project import Project
from aep_gate.documents.step_map import CommandStep
from aep_gate.gate.artifacts import Artifacts
from aep_gate.gate.plans import Plans, resolve_plans
from aep_gate.gate.proposal import Proposal
from aep_gate.gate.work_plan_rows import review_work_plans
from aep_gate.trust.admitted import Admitted
from aep_gate.verdict import InvalidError, Topic, errors
from aep_gate.workplans.report import WorkPlanReport


@dataclass(frozen=True)
class Demands:
    rules: Project
    contents: Contents
    trees: Trees
    artifacts: Artifacts
    plans: Plans
    work_plans: WorkPlanReport
    topics: frozenset[Topic]
    """What the plans, and the lifecycles of the touched artifacts, depend on."""
    declared_by_prefix: str = ""
    """The kind that a conventional prefix declares, if that took a demand away."""


def find_demands(proposal: Proposal, rules: Project, admitted: Admitted) -> Demands:
    """Raises `InvalidError` if the rules cannot judge any change."""
    if errors(rules.problems):
        raise InvalidError(rules.problems)
    contents = contents_of(proposal, rules)
    artifacts = Artifacts(proposal, rules)
    plans = resolve_plans(rules, proposal, contents, admitted, artifacts.added)
    topics = plans.topics | artifacts.evidence_asked()
    work_plans = review_work_plans(proposal, contents.classes)
    return Demands(rules, contents, trees_of(proposal, contents), artifacts, plans, work_plans, topics)


def contents_of(proposal: Proposal, rules: Project) -> Contents:
    commands = []
    for step_map, _ in rules.book.step_maps.own():
        steps = [step for entry in step_map.states.values() for step in entry.steps]
        for step in steps:
            if isinstance(step, CommandStep) and step.evidence:
                commands += [Command(step.cwd, words) for words in (step.run, step.reset) if words]
    return Contents(proposal.effect, FileClasses(rules, proposal.base, proposal.landed, commands))


def trees_of(proposal: Proposal, contents: Contents) -> Trees:
    return Trees(proposal.repository, proposal.commits.base.commit, proposal.commits.landed, contents)
