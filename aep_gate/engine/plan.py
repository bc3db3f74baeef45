"""Resolution: from a task and the rules to the plan that governs it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from aep_gate.documents.identifiers import split_ref
from aep_gate.documents.model import Facts, FactValue
from aep_gate.documents.policies import CapabilityPolicy
from aep_gate.documents.principle import Obligation, Principle
from aep_gate.documents.profile import MergedProfile
from aep_gate.documents.protocol import Protocol, merge_protocols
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
        yield from ((f"principle {principle.id}", principle.capabilities) for principle in self.principles)
        yield f"task {self.task.id}", self.task.constraints.capabilities

    def requirement_sets(self, *, ways_back: bool = True) -> tuple[Requirements, ...]:
        owed = (each for principle in self.principles for each in principle.requirement_sets())
        return (*self.profile.completion, *owed, *self.workflow.requirement_sets(ways_back=ways_back))

    @cached_property
    def binding_evidence(self) -> tuple[EvidenceRequirement, ...]:
        """Every evidence requirement that could block, whatever its condition."""
        nested = (inner for each in self.requirement_sets() for inner in each.nested(advisory=False))
        return tuple(needed for inner in nested for needed in inner.evidence)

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
    problems = list(check_task(book, task, source))
    profile = book.profile(task.profile)
    protocols = book.protocols_of(profile) if profile else None
    workflow = book.workflows.get(split_ref(profile.workflow or "")[0]) if profile else None
    if problems or not (profile and protocols and workflow):
        message = f"profile `{task.profile}` lacks a usable protocol or workflow"
        raise InvalidError(problems or [source.problem("unknown_profile", message, "run `aep-gate validate`")])
    protocol = merge_protocols(protocols)
    facts: dict[str, FactValue] = {**profile.facts, **task.constraints.facts, **(given or {}), **_own_facts(task)}
    overrides = task.principle_overrides
    names = dict.fromkeys((*profile.principles, *(split_ref(reference)[0] for reference in overrides.add)))
    listed = [principle for name in names if name not in waived and (principle := book.principles.get(name))]
    in_force = {
        principle.id: principle
        for principle in listed
        if principle.id not in overrides.remove
        and truth_of(principle.applies_when, facts, protocol.scales) is not Truth.FALSE
    }
    facts.update({f"principle.{name}.active": True for name in in_force})
    dropped = tuple(principle.id for principle in listed if principle.id not in in_force)
    plan = Plan(task, profile, protocol, workflow, tuple(in_force.values()), dropped, facts)
    if problems := list(_misfits(plan, source)):
        raise InvalidError(problems)
    return plan


def _own_facts(task: Task) -> Facts:
    facts = {"task.id": task.id, "task.kind": task.kind, "task.objective": task.objective.summary}
    facts["task.profile"] = split_ref(task.profile)[0]
    return {**facts, "task.subject": task.subject} if task.subject else facts


def _misfits(plan: Plan, source: Source) -> Iterator[Problem]:
    workflow, at = plan.workflow, ("profile",)
    if not workflow.in_phase("completion"):
        message = f"no state of workflow `{workflow.id}` has the phase `completion`"
        yield source.problem("unknown_phase", message, "add it to the final state's `phases`", at)
        return
    for principle in plan.principles:
        for timing in principle.timings():
            if timing.name and not workflow.at(timing):
                message = (
                    f"principle `{principle.id}` names the {timing.scope} `{timing.name}`, which `{workflow.id}` lacks"
                )
                yield source.problem(
                    f"unknown_{timing.scope}", message, "choose a profile that fits this kind of task", at
                )
    for grant, floored in floor_breaches([policy for _, policy in plan.policies()], plan.protocol.approval_floor):
        yield floor_problem(source, grant, floored, at)
