"""The steps of `check`, from a request to a verdict. `docs/architecture.md` describes each."""

from aep_gate.errors import GateError
from aep_gate.forge.protocol import Forge
from aep_gate.gate.assessment import assess
from aep_gate.gate.declarations import with_a_declaring_prefix
from aep_gate.gate.demands import find_demands
from aep_gate.gate.observations import observe
from aep_gate.gate.people import hear_people
from aep_gate.gate.proposal import propose
from aep_gate.gate.request import Request
from aep_gate.gate.rules_source import rules_in_force
from aep_gate.gate.selection import checks_for
from aep_gate.gate.writing import verdict_without_rules, write_verdict
from aep_gate.git.repository import Repository
from aep_gate.verdict import InvalidError, Verdict


def judge(repository: Repository, request: Request, forge: Forge | None = None) -> Verdict:
    """With no forge, it is the checkout that is judged, and people speak only through signed records."""
    _refuse_a_privileged_job(request, forge)
    proposal = propose(repository, request, forge)
    admitted = hear_people(proposal, forge)
    rules = rules_in_force(proposal.rules, admitted)
    try:
        demands = find_demands(proposal, rules.project, admitted)
        selection = checks_for(proposal, demands)
    except InvalidError as error:
        return verdict_without_rules(proposal, rules, admitted, error.problems, request)
    observed = observe(proposal, demands, admitted, selection, request)
    demands = with_a_declaring_prefix(proposal, demands, admitted, observed.shown)
    assessment = assess(proposal, demands, admitted, observed)
    return write_verdict(proposal, rules, demands, admitted, observed, assessment, request, forge)


def _refuse_a_privileged_job(request: Request, forge: Forge | None) -> None:
    if forge and forge.privileged_event and request.run:
        raise GateError(
            f"a {forge.privileged_event} job holds the repository's secrets, so it must not run the branch's code",
            "start the workflow on pull_request, or pass --no-run with the reports of a job that has no secrets",
        )
