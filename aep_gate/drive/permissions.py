"""Works out the policy that the guard holds an agent to."""

import os
from collections.abc import Sequence
from datetime import UTC, datetime

from aep_gate.agents.settings import files_that_control_the_hooks
from aep_gate.documents.policies import OPERATIONS
from aep_gate.documents.project import HOME, SIGNED
from aep_gate.documents.step_map import ScopeRule
from aep_gate.drive.branch import Branch, RunOptions
from aep_gate.drive.position import Position
from aep_gate.engine.capabilities import Effect, authorize, strictest
from aep_gate.engine.execution import Execution
from aep_gate.git.layout import Layout
from aep_gate.git.repository import Repository
from aep_gate.guard.commands import commands_of_test_steps
from aep_gate.guard.policy import FORMAT, Policy
from aep_gate.guard.runs import Runs
from aep_gate.verdict import InvalidError
from aep_gate.workplans.targets import TASK_HOMES

_NETWORK_READS = ("network.read:public", "network.read:private")


def policy_for(
    branch: Branch, states: Sequence[str], scope: Sequence[ScopeRule] = (), *, is_driven: bool = False
) -> Policy:
    lead, tools = branch.lead, branch.rules.config.tools
    return Policy(
        format=FORMAT,
        task=lead.task.id,
        state=branch.signed_for(lead, states).state,
        capabilities=_capabilities(branch, states),
        protected=_protected(branch, is_driven=is_driven),
        tools=[[pattern, rule.capability] for rule in tools for pattern in rule.match],
        test_commands=commands_of_test_steps(branch.rules.book),
        scope=[(list(rule.paths), str(rule.write)) for rule in scope],
    )


def _capabilities(branch: Branch, states: Sequence[str]) -> dict[str, list[str]]:
    executions = [branch.signed_for(plan, states) for plan in branch.plans]
    of_tools = [rule.capability for rule in branch.rules.config.tools]
    capabilities = {}
    for name in (*OPERATIONS, *_NETWORK_READS, *of_tools):
        decision = strictest(branch.lead, [(each.plan, authorize(each, name)) for each in executions])
        is_approved = decision.allowed and decision.effect is not Effect.ALLOWED
        effect = "approved" if is_approved else decision.effect
        capabilities[name] = [effect, decision.reason or f"no document grants {name}", decision.missing]
    return capabilities


def _protected(branch: Branch, *, is_driven: bool) -> list[list[str]]:
    protected = [[place, "the rules that it works under"] for place in branch.rules.rule_places]
    protected.append([SIGNED, "people's signed records"])
    binding, root = branch.proposal.binding, branch.repository.root
    protected += [[path, "the settings that run its hooks"] for path in files_that_control_the_hooks(root)]
    if not binding.is_implicit and (is_driven or binding.task.constraints.capabilities.named):
        task = os.path.relpath(os.path.join(root, binding.source.path), root)
        protected.append([task, "the task that binds it"])
    return protected


def _now_on(layout: Layout, now: datetime) -> tuple[Branch, list[str]]:
    """The branch, and the states that a run under way on it has entered."""
    trail = Runs(layout.git_dir).current()
    position = Position.of(trail) if trail else None
    if position is None or position.started["branch"] != Repository(layout.root).current_branch:
        return Branch(layout.root, RunOptions(), now), []
    return Branch(layout.root, RunOptions.of(position), now), position.states


def policy_outside_a_step(layout: Layout) -> tuple[Policy, list[str]]:
    """With the files and folders whose change would outdate it."""
    branch, states = _now_on(layout, datetime.now(UTC))
    proposal, repository, rules = branch.proposal, branch.repository, branch.rules
    commits = proposal.commits
    names = {repository.current_branch, commits.base.name, commits.rules.ref.name, "main", "master"}
    places = [HOME, *TASK_HOMES, rules.task_path, proposal.binding.source.path]
    places += filter(proposal.tasks.holds, proposal.paths)
    if proposal.rules.is_adoption:
        for place in rules.rule_places:
            places += [place, *rules.tree.under(place)]
    files = [os.path.join(layout.root, place) for place in places]
    return policy_for(branch, states), [*layout.ref_files(names, repository.remote), *files]


def as_it_stands(execution: Execution, layout: Layout, now: datetime) -> Execution:
    """The same plan in the state of the run under way, with the approvals that are signed for the work tree."""
    branch, states = _now_on(layout, now)
    try:
        return branch.signed_for(execution.plan, states)
    except InvalidError:
        # The rules on disk gave the plan. Those on the base are invalid, and so admit no approval.
        return execution
