"""What a task may say, given the rules."""

from collections.abc import Iterator

from aep_gate.documents import facts
from aep_gate.documents.model import FactValue
from aep_gate.documents.predicates import Predicate, leaves, literal, literals_of
from aep_gate.documents.profile import MergedProfile
from aep_gate.documents.protocol import Protocol, Scales, merge_protocols
from aep_gate.documents.references import check_reference
from aep_gate.documents.rulebook import Rulebook
from aep_gate.documents.source import KeyPath, Source, suggest
from aep_gate.documents.task import Task
from aep_gate.documents.vocabulary import TASK_KINDS
from aep_gate.verdict import Problem


def check_task(book: Rulebook, task: Task, source: Source) -> Iterator[Problem]:
    yield from check_task_kind(book, task.kind, source, ("kind",))
    yield from check_reference(book.protocols, task.protocol, source, ("protocol",))
    yield from check_reference(book.profiles, task.profile, source, ("profile",))
    for reference in task.principle_overrides.add:
        yield from check_reference(book.principles, reference, source, ())
    yield from _check_reserved_facts(task, source)

    profile = book.profile(task.profile)
    protocols = book.protocols_of(profile) if profile else None
    if profile and protocols:
        yield from _check_protocol(book, task, source, profile, protocols)
        yield from _check_removals(task, source, profile)
        yield from _check_lowered_facts(task, source, profile, merge_protocols(protocols).scales)


def is_checked_against_principles(task: Task) -> bool:
    """Otherwise `check_task` looks only at protocols, workflows and profiles."""
    return bool(task.principle_overrides.add) or task.kind not in TASK_KINDS


def _check_reserved_facts(task: Task, source: Source) -> Iterator[Problem]:
    for path in task.constraints.facts:
        if facts.domain(path):
            message = f"a task cannot declare `{path}`"
            hint = "remove it: this fact is observed, never declared"
            yield source.problem("reserved_fact", message, hint, ("constraints", "facts", path))


def _check_protocol(
    book: Rulebook, task: Task, source: Source, profile: MergedProfile, protocols: list[Protocol]
) -> Iterator[Problem]:
    """The task's protocol is the profile's, or an ancestor of it. One that does not exist is reported elsewhere."""
    keys = [protocol.key for protocol in protocols]
    if book.protocol_chain(task.protocol) and book.protocols.key_of(task.protocol) not in keys:
        message = f"profile `{profile.id}` does not run under `{task.protocol}`"
        yield source.problem("protocol_mismatch", message, f"write `protocol: {keys[-1]}`", ("protocol",))


def _check_removals(task: Task, source: Source, profile: MergedProfile) -> Iterator[Problem]:
    present = {*profile.principles, *task.principle_overrides.added_ids}
    for name in task.principle_overrides.remove:
        if name not in present:
            message = f"profile `{profile.id}` has no `{name}` to remove"
            hint = suggest(name, present, "remove it from the list")
            yield source.problem("unknown_principle", message, hint, text=name)


def _check_lowered_facts(task: Task, source: Source, profile: MergedProfile, scales: Scales) -> Iterator[Problem]:
    for path, value in task.constraints.facts.items():
        floor = profile.facts.get(path)
        if floor is not None and not is_at_least(value, floor, scales):
            message = f"profile `{profile.id}` sets `{path}` to {literal(floor)}, and a task cannot lower it"
            yield source.problem("lowered_fact", message, "remove it, or raise it", ("constraints", "facts", path))


def is_at_least(value: FactValue, floor: FactValue, scales: Scales) -> bool:
    """Whether `value` keeps or raises `floor`. Values that cannot be ordered do neither."""
    if facts.type_of(value) is not facts.type_of(floor):
        return False
    if isinstance(value, str) or isinstance(floor, str):
        holding_both = [scale for scale in scales.values() if value in scale and floor in scale]
        return value == floor or any(scale.index(value) > scale.index(floor) for scale in holding_both)
    return value >= floor


def check_task_kind(book: Rulebook, kind: str, source: Source, at: KeyPath) -> Iterator[Problem]:
    if kind in TASK_KINDS:
        return
    named = _kinds_named_by_rules(book)
    if kind not in named:
        hint = suggest(kind, (*TASK_KINDS, *named), f"use one of: {', '.join(TASK_KINDS)}")
        yield source.problem("unknown_task_kind", f"`{kind}` is neither a built-in kind nor named by a rule", hint, at)


def _kinds_named_by_rules(book: Rulebook) -> set[str]:
    """The values that the project's own rules compare `task.kind` with."""
    kinds: set[str] = set()
    for predicate in _own_predicates(book):
        for leaf in leaves(predicate):
            if leaf.path == "task.kind":
                kinds.update(str(value) for value in literals_of(leaf))
    return kinds


def _own_predicates(book: Rulebook) -> Iterator[Predicate]:
    sets = [profile.completion for profile, _ in book.profiles.own()]
    for principle, _ in book.principles.own():
        yield principle.applies_when
        sets += principle.requirement_sets()
    for workflow, _ in book.workflows.own():
        sets += workflow.requirement_sets()
    for requirements in sets:
        yield from requirements.conditions()
