"""Checks between documents: references, and the vocabulary that protocols declare."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from aep_gate.documents import facts, structure
from aep_gate.documents.identifiers import split_ref
from aep_gate.documents.parsing import Parsed
from aep_gate.documents.policies import CapabilityPolicy, covers
from aep_gate.documents.predicates import Compare, Fact, OneOf, Predicate, fact_paths, leaves, literal
from aep_gate.documents.principle import Principle
from aep_gate.documents.profile import MergedProfile, Profile
from aep_gate.documents.protocol import Protocol, merge_protocols
from aep_gate.documents.requirements import Requirements
from aep_gate.documents.rulebook import Rulebook, Shelf
from aep_gate.documents.source import KeyPath, Source, suggest
from aep_gate.documents.workflow import Workflow
from aep_gate.verdict import Problem

_SET_KEYS = ("predicates", "evidence", "artifacts", "reviews", "approvals", "conditional", "advisory")


def crosscheck(book: Rulebook) -> list[Problem]:
    """Every problem of a rulebook, each once, in order."""
    problems = [*book.problems, *_protocols(book)]
    users: dict[tuple[str, str], dict[str, Protocol | None]] = {}
    for profile, parsed in book.profiles.own():
        merged = book.profile(profile.id)
        protocols = book.protocols_of(merged) if merged else None
        protocol = merge_protocols(protocols) if protocols else None
        problems += _profile_references(book, profile, parsed.source)
        if protocol:
            problems += _vocabulary(parsed.source, protocol, [profile.completion], (), [profile.capabilities])
        if merged:
            problems += _merged_profile(book, profile, parsed, merged, protocol)
            used = [("principle", name) for name in merged.principles]
            for document in (*used, ("workflow", split_ref(merged.workflow or "")[0])):
                users.setdefault(document, {})[protocol.key if protocol else ""] = protocol

    def protocols_for(noun: str, key: str) -> list[Protocol]:
        using = users.get((noun, key))
        return [protocol for protocol in (using.values() if using else [book.every_protocol]) if protocol]

    for principle, parsed_principle in book.principles.own():
        problems += structure.check_principle(principle, parsed_principle)
        for protocol in protocols_for("principle", principle.id):
            problems += _principle(book, principle, parsed_principle.source, protocol)
    for workflow, parsed_workflow in book.workflows.own():
        problems += structure.check_workflow(workflow, parsed_workflow)
        for protocol in protocols_for("workflow", workflow.id):
            problems += _workflow(workflow, parsed_workflow.source, protocol)
    for lifecycle, parsed_lifecycle in book.lifecycles.own():
        problems += structure.check_lifecycle(lifecycle, parsed_lifecycle)
    for step_map, parsed_map in book.step_maps.own():
        problems += structure.check_steps(step_map, parsed_map)
    problems += _step_map_pins(book)
    return sorted({problem[:5]: problem for problem in problems}.values())


def check_reference(shelf: Shelf[Any], reference: str | None, source: Source, at: KeyPath) -> Iterator[Problem]:
    """The document exists, in the version that the reference pins."""
    if reference is None:
        return
    name, version = split_ref(reference)
    key = f"{name}/{version}" if shelf.noun == "protocol" else name
    document = shelf.get(key)
    if document is None and not shelf.broken & {name, key}:
        hint = suggest(key, shelf.ids(), f"add the {shelf.noun}, or name one that exists")
        code = "unknown_" + shelf.noun.replace(" ", "_")
        yield source.problem(code, f"no {shelf.noun} is named `{key}`", hint, at, text=name)
    elif document and version and version != document.version:
        message = f"{shelf.noun} `{name}` is pinned to version {version}, but the tree holds version {document.version}"
        hint = f"check this document against version {document.version}, then move the pin"
        yield source.problem("version_mismatch", message, hint, at, text=name)


def floor_breaches(policies: Sequence[CapabilityPolicy], floor: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each outright grant that overlaps a floored capability which nothing denies, with that capability."""
    denied = [entry for policy in policies for entry in policy.deny]
    for floored in floor:
        if not any(covers(entry, floored) for entry in denied):
            for grant in (entry for policy in policies for entry in policy.allow):
                if covers(grant, floored) or covers(floored, grant):
                    yield grant, floored


def floor_problem(source: Source, grant: str, floored: str, at: KeyPath) -> Problem:
    message = f"`{grant}` is allowed outright, but the protocol puts `{floored}` behind an approval"
    hint = f"move it to `require_approval`, or deny `{floored}`"
    return source.problem("production_write_without_approval", message, hint, at, text=grant)


def _loop(shelf: Shelf[Any], start: str, source: Source) -> Iterator[Problem]:
    """A loop of `extends` is one problem, at its first member."""
    seen, key = [], start
    while key not in seen and (document := shelf.get(key)) and document.extends:
        seen.append(key)
        key = document.extends.removeprefix("protocol:") if shelf.noun == "protocol" else split_ref(document.extends)[0]
    if seen and key == start == min(member for member in seen if member in shelf.loaded):
        message = f"the {shelf.noun} extends itself: {' -> '.join([*seen, start])}"
        yield source.problem(
            "extends_cycle", message, "break the loop; a replacement cannot extend its own id", ("extends",)
        )


def _protocols(book: Rulebook) -> Iterator[Problem]:
    for protocol, parsed in book.protocols.own():
        yield from check_reference(book.protocols, protocol.extends, parsed.source, ("extends",))
        yield from _loop(book.protocols, protocol.key, parsed.source)


def _profile_references(book: Rulebook, profile: Profile, source: Source) -> Iterator[Problem]:
    yield from check_reference(book.protocols, profile.protocol, source, ("protocol",))
    yield from check_reference(book.profiles, profile.extends, source, ("extends",))
    yield from check_reference(book.workflows, profile.workflow, source, ("workflow",))
    for index, reference in enumerate(profile.principles):
        yield from check_reference(book.principles, reference, source, ("principles", index))
    for reference in profile.without_principles:
        yield from check_reference(book.principles, reference, source, ("without_principles",))
    yield from _loop(book.profiles, profile.id, source)


def _merged_profile(
    book: Rulebook, profile: Profile, parsed: Parsed[Profile], merged: MergedProfile, protocol: Protocol | None
) -> Iterator[Problem]:
    source = parsed.source
    principles = [principle for name in merged.principles if (principle := book.principles.get(name))]
    certain = [principle for principle in principles if not list(leaves(principle.applies_when))]
    if protocol:
        policies = [merged.capabilities, *(principle.capabilities for principle in certain)]
        for grant, floored in floor_breaches(policies, protocol.approval_floor):
            if grant in profile.capabilities.allow:
                yield floor_problem(source, grant, floored, ("capabilities", "allow"))
    if not merged.workflow and not profile.extends and parsed.whole:
        yield source.problem("missing_field", "the profile has no workflow", "add `workflow`, or extend a profile")
    name = split_ref(merged.workflow or "")[0]
    workflow = book.workflows.get(name)
    if workflow is None or book.workflows.is_doubtful(name):
        return
    if not workflow.in_phase("completion"):
        if profile.workflow:
            message = f"no state of workflow `{name}` has the phase `completion`"
            yield source.problem("unknown_phase", message, "add it to the final state's `phases`", ("workflow",))
        return
    for principle in certain:
        if profile.workflow or principle.id in (split_ref(reference)[0] for reference in profile.principles):
            for timing in principle.timings():
                if timing.name and not workflow.at(timing) and _is_named(book, timing.scope, timing.name):
                    message = (
                        f"principle `{principle.id}` names the {timing.scope} `{timing.name}`, which `{name}` lacks"
                    )
                    hint = "use a workflow that has it, or drop the principle"
                    yield source.problem(f"unknown_{timing.scope}", message, hint, text=principle.id)


def _names(book: Rulebook, scope: str) -> Iterator[str]:
    if scope == "phase" and book.every_protocol:
        yield from book.every_protocol.phases
    for workflow in book.workflows.all():
        yield from workflow.states if scope == "state" else (p for s in workflow.states.values() for p in s.phases)


def _is_named(book: Rulebook, scope: str, name: str) -> bool:
    return name in _names(book, scope)


def _principle(book: Rulebook, principle: Principle, source: Source, protocol: Protocol) -> Iterator[Problem]:
    preconditions = [policy.precondition for policy in principle.on_failure.chain] if principle.on_failure else []
    predicates = [principle.applies_when, *preconditions]
    yield from _vocabulary(source, protocol, principle.requirement_sets(), predicates, [principle.capabilities])
    for timing in principle.timings():
        if timing.name and not _is_named(book, timing.scope, timing.name) and not book.workflows.broken:
            hint = suggest(timing.name, _names(book, timing.scope), f"name a {timing.scope} of the workflow")
            at = ("requires", f"{timing.when}_{timing.name.replace('-', '_')}")
            message = f"no workflow has the {timing.scope} `{timing.name}`"
            yield source.problem(f"unknown_{timing.scope}", message, hint, at)
    for path in fact_paths(principle.applies_when):
        if facts.domain(path) and not path.startswith("task."):
            message = f"`applies_when` sees only task and profile facts, so `{path}` is never known there"
            hint = "move the condition into a `conditional` requirement"
            yield source.problem("unseen_fact", message, hint, text=path, warning=True)


def _workflow(workflow: Workflow, source: Source, protocol: Protocol) -> Iterator[Problem]:
    failures = [each.on_failure for each in workflow.states.values()] + [
        each.on_failure for each in workflow.transitions
    ]
    preconditions = [policy.precondition for failure in failures if failure for policy in failure.chain]
    policies = [state.capabilities for state in workflow.states.values()]
    yield from _vocabulary(source, protocol, workflow.requirement_sets(), preconditions, policies)
    for name, state in workflow.states.items():
        for grant, floored in floor_breaches([state.capabilities], protocol.approval_floor):
            yield floor_problem(source, grant, floored, ("states", name, "capabilities"))


def _vocabulary(
    source: Source,
    protocol: Protocol,
    sets: Iterable[Requirements],
    predicates: Iterable[Predicate],
    policies: Iterable[CapabilityPolicy],
) -> Iterator[Problem]:
    sets = list(sets)
    for predicate in (*predicates, *(condition for each in sets for condition in each.conditions())):
        yield from _predicate(source, protocol, predicate)
    for kind in (needed.kind for each in sets for inner in each.nested() for needed in inner.evidence):
        if kind not in protocol.evidence_kinds:
            hint = f"add it to `evidence_kinds` of {protocol.key}, or use a protocol that has it"
            yield source.problem("undeclared_evidence_kind", f"the protocol has no `{kind}` evidence", hint, text=kind)
    for wanted in (entry for policy in policies for entry in policy.named):
        if not any(covers(entry, wanted) for entry in protocol.capabilities):
            hint = f"add it to `capabilities` of {protocol.key}"
            yield source.problem("undeclared_capability", f"the protocol has no `{wanted}`", hint, text=wanted)


def _predicate(source: Source, protocol: Protocol, predicate: Predicate) -> Iterator[Problem]:
    for path in fact_paths(predicate):
        if not protocol.observes(path):
            families = (pattern.partition(".")[0] for pattern in protocol.observables)
            otherwise = "declare it under a protocol's `observables`; if it is text to compare with, quote it"
            hint = suggest(path.partition(".")[0], (*families, *_SET_KEYS), otherwise)
            yield source.problem("unobservable_fact", f"the protocol cannot observe `{path}`", hint, text=path)
        elif facts.is_stray(path):
            hint = "check the spelling against the facts in the reference; it stays unknown unless it is declared"
            yield source.problem("unprojected_fact", f"nothing projects `{path}`", hint, text=path, warning=True)
    for leaf in leaves(predicate):
        values = leaf.values if isinstance(leaf, OneOf) else (leaf.operand,) if isinstance(leaf, Compare) else ()
        for value in values:
            if not isinstance(value, Fact) and (can := facts.domain(leaf.path)) and not facts.can_take(can, value):
                words = {bool: "true or false", float: "a number", str: "text, in quotes"}
                hint = "compare it with " + (" or ".join(can) if isinstance(can, tuple) else words[can])
                message = f"`{leaf.path}` can never be `{literal(value)}`"
                yield source.problem("impossible_literal", message, hint, text=leaf.path)


def _step_map_pins(book: Rulebook) -> Iterator[Problem]:
    for step_map, parsed in book.step_maps.own():
        pin_problems = list(check_reference(book.workflows, step_map.workflow, parsed.source, ("workflow",)))
        yield from pin_problems
        name = split_ref(step_map.workflow)[0]
        if not pin_problems and (workflow := book.workflows.get(name)) and not book.workflows.is_doubtful(name):
            for state in step_map.states:
                yield from structure.check_state(workflow, state, parsed.source, ("states", state))
