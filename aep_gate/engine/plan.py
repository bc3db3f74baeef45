"""Resolution: from a task and the rules to the plan that governs it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from aep_gate.documents.identifiers import split_ref
from aep_gate.documents.model import Facts
from aep_gate.documents.policies import CapabilityPolicy
from aep_gate.documents.principle import Obligation, Principle
from aep_gate.documents.profile import MergedProfile
from aep_gate.documents.protocol import Protocol
from aep_gate.documents.protocol_checks import floor_breaches, floor_problem
from aep_gate.documents.requirements import EvidenceRequirement, Requirements
from aep_gate.documents.rulebook import Rulebook
from aep_gate.documents.source import Source
from aep_gate.documents.task import Task
from aep_gate.documents.task_checks import check_task
from aep_gate.documents.workflow import Workflow
from aep_gate.engine.logic import truth_of
from aep_gate.verdict import InvalidError, Problem, Topic, Truth


@dataclass(frozen=True)
class Plan:
    task: Task
    profile: MergedProfile
    protocol: Protocol
    workflow: Workflow
    principles: tuple[Principle, ...]
    """Those in force."""
    dropped: tuple[str, ...]
    """Those that do not apply, or that the task removed."""
    facts: Facts

    @cached_property
    def obligations(self) -> tuple[Obligation, ...]:
        return tuple(obligation for principle in self.principles for obligation in principle.owed)

    def policies(self, state: str | None = None) -> Iterator[tuple[str, CapabilityPolicy]]:
        """Each document's capability policy, in the order that they apply."""
        yield f"profile {self.profile.id}", self.profile.capabilities
        if state:
            yield f"state {state}", self.workflow.states[state].capabilities
        for principle in self.principles:
            yield f"principle {principle.id}", principle.capabilities
        yield f"task {self.task.id}", self.task.constraints.capabilities

    def requirement_sets(self, *, ways_back: bool = True) -> tuple[Requirements, ...]:
        """The profile's, the principles' and the workflow's. `ways_back` keeps those of transitions that go back."""
        sets = list(self.profile.completion)
        for principle in self.principles:
            sets += principle.requirement_sets()
        sets += self.workflow.requirement_sets(ways_back=ways_back)
        return tuple(sets)

    @cached_property
    def binding_evidence(self) -> tuple[EvidenceRequirement, ...]:
        """Every evidence requirement that could block, whatever its condition."""
        found: list[EvidenceRequirement] = []
        for requirements in self.requirement_sets():
            for inner in requirements.nested(advisory=False):
                found += inner.evidence
        return tuple(found)

    @cached_property
    def topics(self) -> frozenset[Topic]:
        """All that completing this plan may depend on."""
        found: set[Topic] = set()
        for principle in self.principles:
            found.update(asked.topic for asked in principle.verification)
        for requirements in self.requirement_sets(ways_back=False):
            found.update(requirements.topics())
        return frozenset(found)

    @cached_property
    def titles(self) -> dict[str, str]:
        """The title of each principle in force, by its id."""
        return {principle.id: principle.title for principle in self.principles}


def resolve(
    book: Rulebook, task: Task, source: Source, *, given: Facts | None = None, waived: Collection[str] = ()
) -> Plan:
    """`given` facts come from the caller's own observation, and beat the task's and the profile's."""
    if problems := list(check_task(book, task, source)):
        raise InvalidError(problems)
    profile = book.profile(task.profile)
    protocol = book.merged_protocol(profile) if profile else None
    workflow = book.workflows.get(profile.workflow_id) if profile else None
    if not (profile and protocol and workflow):
        message = f"profile `{task.profile}` lacks a usable protocol or workflow"
        raise InvalidError([source.problem("unknown_profile", message, "run `aep-gate validate`")])

    facts = {**profile.facts, **task.constraints.facts, **(given or {}), **_own_facts(task)}
    in_force = []
    dropped = []
    for principle in _listed_principles(book, profile, task, waived):
        # A principle that may or may not apply stays in force.
        may_apply = truth_of(principle.applies_when, facts, protocol.scales) is not Truth.FALSE
        if may_apply and principle.id not in task.principle_overrides.remove:
            in_force.append(principle)
        else:
            dropped.append(principle.id)
    for principle in in_force:
        facts[f"principle.{principle.id}.active"] = True

    plan = Plan(task, profile, protocol, workflow, tuple(in_force), tuple(dropped), facts)
    if problems := list(_misfits(plan, source)):
        raise InvalidError(problems)
    return plan


def _own_facts(task: Task) -> Facts:
    facts = {
        "task.id": task.id,
        "task.kind": task.kind,
        "task.objective": task.objective.summary,
        "task.profile": split_ref(task.profile)[0],
    }
    if task.subject:
        facts["task.subject"] = task.subject
    return facts


def _listed_principles(
    book: Rulebook, profile: MergedProfile, task: Task, waived: Collection[str]
) -> Iterator[Principle]:
    """The profile's, then those that the task adds."""
    for name in dict.fromkeys((*profile.principles, *task.principle_overrides.added_ids)):
        if name not in waived and (principle := book.principles.get(name)):
            yield principle


def _misfits(plan: Plan, source: Source) -> Iterator[Problem]:
    """Where the documents in force do not fit together. The task chose them, so the problem is at its `profile`."""
    workflow = plan.workflow
    at = ("profile",)
    if not workflow.in_phase("completion"):
        message = f"no state of workflow `{workflow.id}` has the phase `completion`"
        yield source.problem("unknown_phase", message, "add it to the final state's `phases`", at)
        return
    for principle in plan.principles:
        for timing in workflow.lacks(principle.timings()):
            message = f"principle `{principle.id}` names the {timing.place}, which `{workflow.id}` lacks"
            hint = "choose a profile that fits this kind of task"
            yield source.problem(f"unknown_{timing.scope}", message, hint, at)
    policies = [policy for _, policy in plan.policies()]
    for grant, floored in floor_breaches(policies, plan.protocol.approval_floor):
        yield floor_problem(source, grant, floored, at)
