"""Step 4: what the rules in force demand of this change."""

from dataclasses import dataclass

from aep_gate.documents.project import Project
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
    artifacts: Artifacts
    plans: Plans
    work_plans: WorkPlanReport
    topics: frozenset[Topic]
    """What the plans, and the lifecycles of the touched artifacts, depend on."""


def find_demands(proposal: Proposal, rules: Project, admitted: Admitted) -> Demands:
    """Raises `InvalidError` if the rules cannot judge any change."""
    if errors(rules.problems):
        raise InvalidError(rules.problems)
    artifacts = Artifacts(proposal, rules)
    plans = resolve_plans(rules, proposal, artifacts.added, admitted.waivers)
    topics = plans.topics | artifacts.evidence_asked()
    return Demands(rules, artifacts, plans, review_work_plans(proposal, rules), topics)
