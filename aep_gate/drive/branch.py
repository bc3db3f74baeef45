"""The work tree at one moment, seen as `check` would see it once committed: its rules, plans and people."""

import os
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cached_property
from hashlib import sha256
from typing import TYPE_CHECKING, NamedTuple

from aep_gate.documents.identifiers import split_ref
from aep_gate.documents.policies import OPERATIONS
from aep_gate.documents.project import HOME, SIGNED, Project
from aep_gate.documents.step_map import ScopeRule
from aep_gate.drive.position import Position
from aep_gate.engine.capabilities import authorize
from aep_gate.engine.execution import Execution
from aep_gate.engine.ledger import Evidence, Ledger, Submission
from aep_gate.engine.plan import Plan, resolve
from aep_gate.errors import GateError
from aep_gate.gate.artifacts import Artifacts, content_digest
from aep_gate.gate.commit_range import default_branch
from aep_gate.gate.judge import propose
from aep_gate.gate.people import People, hear_people, why_not_signer
from aep_gate.gate.plans import Plans, resolve_plans
from aep_gate.gate.proposal import Proposal
from aep_gate.gate.request import Request
from aep_gate.git.layout import Layout
from aep_gate.git.repository import Repository
from aep_gate.git.work_tree import work_commit
from aep_gate.guard.commands import commands_of_test_steps
from aep_gate.guard.install import SETTINGS
from aep_gate.guard.policy import FORMAT, Policy
from aep_gate.guard.runs import Runs
from aep_gate.verdict import InvalidError, errors
from aep_gate.workplans.targets import TASK_HOMES

if TYPE_CHECKING:
    from aep_gate.signing.records import Signed


class Terms(NamedTuple):
    """What the person who started a run named."""

    task: str | None = None
    base: str | None = None
    rules: str | None = None

    @staticmethod
    def of(position: Position | None) -> "Terms":
        return Terms(**position.started["terms"]) if position else Terms()


class Branch:
    def __init__(self, root: str, terms: Terms, now: datetime) -> None:
        self.repository = Repository(root)
        self.commit = work_commit(self.repository)
        self.terms = terms
        self.now = now

    @cached_property
    def proposal(self) -> Proposal:
        repository, (task, base, rules) = self.repository, self.terms

        def against(base: str | None) -> Proposal:
            request = Request(base, self.commit, rules=rules, task=task, branch=repository.current_branch, now=self.now)
            return propose(repository, request)

        try:
            return against(base)
        except GateError:
            # A conflict with the base, or having no base yet, stops a merge and not the work that leads to one.
            tip = repository.resolve(base) if base else default_branch(repository)
            return against(repository.merge_base(tip.commit, self.commit) if tip else repository.head or self.commit)

    @cached_property
    def rules(self) -> Project:
        rules = self.proposal.standing_rules
        if errors(rules.problems):
            raise InvalidError(rules.problems, "the rules in force are invalid; `aep-gate validate` lists the problems")
        return rules

    @cached_property
    def people(self) -> People:
        return hear_people(self.proposal, None, self.now)

    @cached_property
    def artifacts(self) -> Artifacts:
        return Artifacts(self.proposal, self.rules)

    @cached_property
    def plans(self) -> Plans:
        proposal = self.proposal
        return resolve_plans(
            self.rules, proposal.binding, proposal.paths, self.artifacts.added, self.people.waivers, proposal.submodules
        )

    @cached_property
    def tree(self) -> str:
        """What a check's result is bound to. A signature does not change it."""
        return self.proposal.unsigned_tree(self.repository.snapshot(self.commit))

    @property
    def lead(self) -> Plan:
        """The plan whose workflow is walked: that of the task's own profile, else the strictest."""
        named = split_ref(self.proposal.binding.task.profile)[0]
        return next((each.plan for each in self.plans.each if each.plan.profile.id == named), self.plans.strictest)

    def plan_with_code(self, plan: Plan) -> Plan:
        """The plan as it will be once source has changed, for the states that come before that."""
        facts = {**plan.facts, "change.code": True}
        return resolve(
            self.rules.book, plan.task, self.proposal.binding.source, given=facts, waived=self.people.waivers
        )

    def said(self) -> dict[str, str]:
        """The signed records that count, in words, each by a digest of what was signed."""
        heard = ((record, self._in_words(record)) for record in self.proposal.signatures.valid)
        return {
            sha256(each.payload).hexdigest(): f"{words} by {each.statement.signer}" for each, words in heard if words
        }

    def _in_words(self, record: "Signed") -> str:
        statement, people, proposal = record.statement, self.people, self.proposal
        if statement.type == "waiver":
            return f"waiver of {statement.waives}" * (people.waivers.get(statement.waives) is statement)
        if why_not_signer(proposal, record):
            return ""
        if statement.type == "attestation":
            counts = bool(people.attested) and statement.tree == proposal.unsigned_tree(proposal.landed)
            return f"attestation for {statement.verifier}" * counts
        if statement.type == "artifact-approval":
            entry = self.artifacts.store.entries.get(statement.artifact)
            counts = entry is not None and statement.digest == content_digest(entry, proposal.landed)
            return f"approval of {statement.artifact}" * counts
        counts = not statement.approval or (statement.approval, statement.signer) in people.named
        return f"approval {statement.approval or 'of the change'}" * (counts and statement.digest == proposal.digest)

    def signed_for(self, plan: Plan, states: Sequence[str]) -> Execution:
        """An execution that knows only what people have signed, which is all that a capability depends on."""
        submissions = list(map(Submission, self.people.records(self.now)))
        ledger = Ledger(plan, Evidence(submissions, (), self.now, vetted=True))
        return Execution(
            ledger, tuple(states) if states and states[-1] in plan.workflow.states else (plan.workflow.initial,)
        )

    def policy(self, states: Sequence[str], scope: Sequence[ScopeRule] = (), *, is_driven: bool = False) -> Policy:
        """The plans on the lead's workflow grant. One on another workflow can only take away."""
        config, lead = self.rules.config, self.lead
        executions = [self.signed_for(each.plan, states) for each in self.plans.each]
        capabilities = {}
        for name in (
            *OPERATIONS,
            "network.read:public",
            "network.read:private",
            *(rule.capability for rule in config.tools),
        ):
            asked = [(authorize(each, name), each.plan.workflow.id == lead.workflow.id) for each in executions]
            heard = [decision for decision, grants in asked if grants or decision.effect != "not_granted"]
            decision = min(heard, key=lambda each: (each.allowed, each.effect != "denied", each.effect == "allowed"))
            effect = "approved" if decision.allowed and decision.effect != "allowed" else decision.effect
            capabilities[name] = [effect, decision.reason or f"no document grants {name}", decision.missing]
        protected = [[place, "the rules that it works under"] for place in self.rules.rule_places]
        protected += [[SIGNED, "people's signed records"]]
        protected += [[path, "the settings that run its guard"] for path in (SETTINGS, ".claude/settings.local.json")]
        binding = self.proposal.binding
        if not binding.is_implicit and (is_driven or binding.task.constraints.capabilities.named):
            task = os.path.relpath(os.path.join(self.repository.root, binding.source.path), self.repository.root)
            protected += [[task, "the task that binds it"]]
        tools = [[pattern, rule.capability] for rule in config.tools for pattern in rule.match]
        state = self.signed_for(lead, states).state
        rules = [(list(rule.paths), str(rule.write)) for rule in scope]
        return Policy(
            FORMAT, lead.task.id, state, capabilities, protected, tools, commands_of_test_steps(self.rules.book), rules
        )


def _now_on(layout: Layout, now: datetime) -> tuple[Branch, list[str]]:
    """The branch, and the states that a run under way on it has entered."""
    trail, name = Runs(layout.git_dir).current(), Repository(layout.root).current_branch
    position = Position.of(trail) if trail else None
    position = position if position and position.started["branch"] == name else None
    return Branch(layout.root, Terms.of(position), now), position.states if position else []


def standing_policy(layout: Layout) -> tuple[Policy, list[str]]:
    """The policy outside an llm step, and the files and folders whose change would outdate it."""
    branch, states = _now_on(layout, datetime.now(UTC))
    proposal, repository, rules = branch.proposal, branch.repository, branch.rules
    names = {repository.current_branch, proposal.commits.base.name, proposal.commits.rules.name, "main", "master"}
    places = [HOME, *TASK_HOMES, rules.task_path, proposal.binding.source.path]
    places += filter(proposal.tasks.holds, proposal.paths)
    if proposal.is_adoption:
        places += [path for place in rules.rule_places for path in (place, *rules.tree.under(place))]
    files = [*layout.ref_files(names, repository.remote), *(os.path.join(layout.root, place) for place in places)]
    return branch.policy(states), files


def as_it_stands(execution: Execution, layout: Layout, now: datetime) -> Execution:
    """The same plan in the state of the run under way, with the approvals that are signed for the work tree."""
    try:
        branch, states = _now_on(layout, now)
        return branch.signed_for(execution.plan, states)
    except GateError:
        return execution
