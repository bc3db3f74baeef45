"""Checks each document of a rulebook against the others."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from aep_gate.documents import facts, structure
from aep_gate.documents.identifiers import split_ref
from aep_gate.documents.parsing import Parsed
from aep_gate.documents.predicates import fact_paths, leaves
from aep_gate.documents.principle import Principle, Timing
from aep_gate.documents.profile import MergedProfile, Profile
from aep_gate.documents.protocol import Protocol
from aep_gate.documents.protocol_checks import (
    check_capabilities,
    check_predicate,
    check_requirements,
    floor_breaches,
    floor_problem,
)
from aep_gate.documents.references import check_extends_loop, check_reference
from aep_gate.documents.rulebook import Rulebook
from aep_gate.documents.source import Source, suggest
from aep_gate.documents.step_map import StepMap
from aep_gate.documents.workflow import Workflow
from aep_gate.verdict import Problem


class _Usage:
    """The protocols that each principle, or each workflow, runs under, going by the profiles that use it."""

    def __init__(self, book: Rulebook) -> None:
        self._book = book
        self._protocols: dict[str, dict[str, Protocol]] = defaultdict(dict)

    def add(self, document_id: str, protocol: Protocol | None) -> None:
        """With a broken protocol the document still counts as used, so that one fault stays one problem."""
        protocols = self._protocols[document_id]
        if protocol:
            protocols[protocol.key] = protocol

    def protocols_of(self, document_id: str) -> list[Protocol]:
        """A document that no profile uses is checked against all the protocols together."""
        if document_id in self._protocols:
            return list(self._protocols[document_id].values())
        every = self._book.every_protocol
        return [every] if every else []


def crosscheck(book: Rulebook) -> list[Problem]:
    """Every problem of a rulebook, each once, in order."""
    problems = list(book.problems)
    for declared, parsed_protocol in book.protocols.own():
        problems += check_reference(book.protocols, declared.extends, parsed_protocol.source, ("extends",))
        problems += check_extends_loop(book.protocols, declared.key, parsed_protocol.source)

    principle_usage = _Usage(book)
    workflow_usage = _Usage(book)
    for profile, parsed_profile in book.profiles.own():
        problems += _check_profile_references(book, profile, parsed_profile.source)
        merged = book.profile(profile.id)
        if merged is None:
            continue
        protocol = book.merged_protocol(merged)
        problems += _check_profile(book, profile, parsed_profile, merged, protocol)
        for name in merged.principles:
            principle_usage.add(name, protocol)
        workflow_usage.add(merged.workflow_id, protocol)

    for principle, parsed_principle in book.principles.unchecked():
        book.principles.known.note(parsed_principle.source.path, principle.id)
        problems += structure.check_principle(principle, parsed_principle)
        for protocol in principle_usage.protocols_of(principle.id):
            problems += _check_principle(book, principle, parsed_principle.source, protocol)
    for workflow, parsed_workflow in book.workflows.own():
        problems += structure.check_workflow(workflow, parsed_workflow)
        for protocol in workflow_usage.protocols_of(workflow.id):
            problems += _check_workflow(workflow, parsed_workflow.source, protocol)
    for lifecycle, parsed_lifecycle in book.lifecycles.own():
        problems += structure.check_lifecycle(lifecycle, parsed_lifecycle)
    for step_map, parsed_map in book.step_maps.own():
        problems += structure.check_steps(step_map, parsed_map)
        problems += _check_step_map(book, step_map, parsed_map.source)
    return _each_once(problems)


def _each_once(problems: Iterable[Problem]) -> list[Problem]:
    """A document that runs under two protocols gets the same problem from each, with only the hint differing."""
    distinct = {(each.path, each.line, each.column, each.code, each.message): each for each in problems}
    return sorted(distinct.values())


def _check_profile_references(book: Rulebook, profile: Profile, source: Source) -> Iterator[Problem]:
    yield from check_reference(book.protocols, profile.protocol, source, ("protocol",))
    yield from check_reference(book.profiles, profile.extends, source, ("extends",))
    yield from check_reference(book.workflows, profile.workflow, source, ("workflow",))
    for index, reference in enumerate(profile.principles):
        yield from check_reference(book.principles, reference, source, ("principles", index))
    for reference in profile.without_principles:
        yield from check_reference(book.principles, reference, source, ("without_principles",))
    yield from check_extends_loop(book.profiles, profile.id, source)


def _check_profile(
    book: Rulebook, profile: Profile, parsed: Parsed[Profile], merged: MergedProfile, protocol: Protocol | None
) -> Iterator[Problem]:
    """What a profile only inherits is reported at the ancestor that declares it."""
    source = parsed.source
    principles = _always_in_force(book, merged)
    if protocol:
        yield from check_requirements(source, protocol, profile.completion)
        yield from check_capabilities(source, protocol, profile.capabilities)
        policies = [merged.capabilities, *(principle.capabilities for principle in principles)]
        for grant, floored in floor_breaches(policies, protocol.approval_floor):
            if grant in profile.capabilities.allow:
                yield floor_problem(source, grant, floored, ("capabilities", "allow"))
    if not merged.workflow and not profile.extends and parsed.whole:
        yield source.problem("missing_field", "the profile has no workflow", "add `workflow`, or extend a profile")
    workflow = book.workflows.get(merged.workflow_id)
    if workflow and not book.workflows.is_doubtful(workflow.id):
        yield from _check_fit(book, profile, source, workflow, principles)


def _always_in_force(book: Rulebook, profile: MergedProfile) -> list[Principle]:
    """The principles whose `applies_when` reads no fact. The others are checked when a task is resolved."""
    found = []
    for name in profile.principles:
        principle = book.principles.get(name)
        if principle and not list(leaves(principle.applies_when)):
            found.append(principle)
    return found


def _check_fit(
    book: Rulebook, profile: Profile, source: Source, workflow: Workflow, principles: list[Principle]
) -> Iterator[Problem]:
    """The workflow has the phase `completion`, and each phase and state that the principles name."""
    if not workflow.in_phase("completion"):
        if profile.workflow:
            message = f"no state of workflow `{workflow.id}` has the phase `completion`"
            yield source.problem("unknown_phase", message, "add it to the final state's `phases`", ("workflow",))
        return
    if not profile.workflow:
        # The workflow is inherited, so only the principles that this profile adds are its to answer for.
        added = {split_ref(reference)[0] for reference in profile.principles}
        principles = [principle for principle in principles if principle.id in added]
    for principle in principles:
        for timing in workflow.lacks(principle.timings()):
            # A name that no workflow has is the principle's own problem.
            if timing.name in _known_names(book, timing):
                message = f"principle `{principle.id}` names the {timing.place}, which `{workflow.id}` lacks"
                hint = "use a workflow that has it, or drop the principle"
                yield source.problem(f"unknown_{timing.scope}", message, hint, text=principle.id)


def _known_names(book: Rulebook, timing: Timing) -> Iterator[str]:
    """Every state or every phase of the rulebook, whichever the timing names. Workflows are read only if need be."""
    if timing.scope == "state":
        for workflow in book.workflows.all():
            yield from workflow.states
        return
    if book.every_protocol:
        yield from book.every_protocol.phases
    for workflow in book.workflows.all():
        for state in workflow.states.values():
            yield from state.phases


def _check_principle(book: Rulebook, principle: Principle, source: Source, protocol: Protocol) -> Iterator[Problem]:
    yield from check_predicate(source, protocol, principle.applies_when)
    if principle.on_failure:
        for policy in principle.on_failure.chain:
            yield from check_predicate(source, protocol, policy.precondition)
    for requirements in principle.requirement_sets():
        yield from check_requirements(source, protocol, requirements)
    yield from check_capabilities(source, protocol, principle.capabilities)

    for timing in principle.timings():
        # A workflow that cannot be read may be the one that has the name.
        if timing.name and timing.name not in _known_names(book, timing) and not book.workflows.broken:
            hint = suggest(timing.name, _known_names(book, timing), f"name a {timing.scope} of the workflow")
            at = ("requires", f"{timing.when}_{timing.name.replace('-', '_')}")
            yield source.problem(f"unknown_{timing.scope}", f"no workflow has the {timing.place}", hint, at)
    for path in fact_paths(principle.applies_when):
        if facts.domain(path) and not path.startswith(("task.", "author.")):
            message = f"`applies_when` sees only task and profile facts, so `{path}` is never known there"
            hint = "move the condition into a `conditional` requirement"
            yield source.problem("unseen_fact", message, hint, text=path, warning=True)


def _check_workflow(workflow: Workflow, source: Source, protocol: Protocol) -> Iterator[Problem]:
    for policy in workflow.failure_policies():
        yield from check_predicate(source, protocol, policy.precondition)
    for requirements in workflow.requirement_sets():
        yield from check_requirements(source, protocol, requirements)
    for name, state in workflow.states.items():
        yield from check_capabilities(source, protocol, state.capabilities)
        for grant, floored in floor_breaches([state.capabilities], protocol.approval_floor):
            yield floor_problem(source, grant, floored, ("states", name, "capabilities"))


def _check_step_map(book: Rulebook, step_map: StepMap, source: Source) -> Iterator[Problem]:
    """Its workflow exists in the pinned version, and has each of its states."""
    if problems := list(check_reference(book.workflows, step_map.workflow, source, ("workflow",))):
        yield from problems
        return
    workflow = book.workflows.get(split_ref(step_map.workflow)[0])
    if workflow and not book.workflows.is_doubtful(workflow.id):
        for state in step_map.states:
            yield from structure.check_state(workflow, state, source, ("states", state))
