"""What a task may say, given the rules."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from aep_gate.documents import facts
from aep_gate.documents.crosscheck import check_reference
from aep_gate.documents.identifiers import split_ref
from aep_gate.documents.model import FactValue
from aep_gate.documents.predicates import Compare, OneOf, Predicate, leaves, literal
from aep_gate.documents.protocol import merge_protocols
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
    for path in task.constraints.facts:
        if facts.domain(path):
            hint = "remove it: this fact is observed, never declared"
            yield source.problem(
                "reserved_fact", f"a task cannot declare `{path}`", hint, ("constraints", "facts", path)
            )
    profile = book.profile(task.profile)
    protocols = book.protocols_of(profile) if profile else None
    if not profile or not protocols:
        return
    keys = [protocol.key for protocol in protocols]
    if book.protocol_chain(task.protocol) and task.protocol.removeprefix("protocol:") not in keys:
        message = f"profile `{profile.id}` does not run under `{task.protocol}`"
        yield source.problem("protocol_mismatch", message, f"write `protocol: {keys[-1]}`", ("protocol",))
    present = {*profile.principles, *(split_ref(reference)[0] for reference in task.principle_overrides.add)}
    for name in task.principle_overrides.remove:
        if name not in present:
            hint = suggest(name, present, "remove it from the list")
            yield source.problem(
                "unknown_principle", f"profile `{profile.id}` has no `{name}` to remove", hint, text=name
            )
    scales = merge_protocols(protocols).scales
    for path, value in task.constraints.facts.items():
        if path in profile.facts and not is_at_least(value, profile.facts[path], scales):
            message = (
                f"profile `{profile.id}` sets `{path}` to {literal(profile.facts[path])}, and a task cannot lower it"
            )
            yield source.problem("lowered_fact", message, "remove it, or raise it", ("constraints", "facts", path))


def is_at_least(value: FactValue, floor: FactValue, scales: Mapping[str, Sequence[str]]) -> bool:
    """Whether `value` keeps or raises `floor`. Values that cannot be ordered do neither."""
    if facts.type_of(value) is not facts.type_of(floor):
        return False
    if isinstance(value, str) or isinstance(floor, str):
        ranked = (scale for scale in scales.values() if value in scale and floor in scale)
        return value == floor or any(scale.index(value) > scale.index(floor) for scale in ranked)
    return value >= floor


def check_task_kind(book: Rulebook, kind: str, source: Source, at: KeyPath) -> Iterator[Problem]:
    if kind not in TASK_KINDS and kind not in (named := set(_kinds_in(_conditions(book)))):
        hint = suggest(kind, (*TASK_KINDS, *named), f"use one of: {', '.join(TASK_KINDS)}")
        yield source.problem("unknown_task_kind", f"`{kind}` is neither a built-in kind nor named by a rule", hint, at)


def _conditions(book: Rulebook) -> Iterator[Predicate]:
    sets = [profile.completion for profile, _ in book.profiles.own()]
    for principle, _ in book.principles.own():
        yield principle.applies_when
        sets += principle.requirement_sets()
    for workflow, _ in book.workflows.own():
        sets += workflow.requirement_sets()
    yield from (condition for each in sets for condition in each.conditions())


def _kinds_in(predicates: Iterable[Predicate]) -> Iterator[str]:
    for leaf in (leaf for predicate in predicates for leaf in leaves(predicate) if leaf.path == "task.kind"):
        if isinstance(leaf, OneOf):
            yield from map(str, leaf.values)
        elif isinstance(leaf, Compare):
            yield str(leaf.operand)
