"""Checks that a rule keeps to its protocol: its facts, its kinds of evidence, its capabilities, its approval floor."""

from collections.abc import Iterable, Iterator, Sequence

from aep_gate.documents import facts
from aep_gate.documents.catalogue import Domain
from aep_gate.documents.policies import CapabilityPolicy, covers
from aep_gate.documents.predicates import Predicate, fact_paths, leaves, literal, literals_of
from aep_gate.documents.protocol import Protocol
from aep_gate.documents.requirements import Requirements
from aep_gate.documents.source import KeyPath, Source, suggest
from aep_gate.verdict import Problem

# A misspelt key of a requirement set is read as a fact, so these are offered as corrections too.
_SET_KEYS = ("predicates", "evidence", "artifacts", "reviews", "approvals", "conditional", "advisory")
_TYPES_IN_WORDS = {bool: "true or false", float: "a number", str: "text, in quotes"}


def check_requirements(source: Source, protocol: Protocol, requirements: Requirements) -> Iterator[Problem]:
    for condition in requirements.conditions():
        yield from check_predicate(source, protocol, condition)
    for inner in requirements.nested():
        for needed in inner.evidence:
            if needed.kind not in protocol.evidence_kinds:
                message = f"the protocol has no `{needed.kind}` evidence"
                hint = f"add it to `evidence_kinds` of {protocol.key}, or use a protocol that has it"
                yield source.problem("undeclared_evidence_kind", message, hint, text=needed.kind)


def check_capabilities(source: Source, protocol: Protocol, policy: CapabilityPolicy) -> Iterator[Problem]:
    for wanted in policy.named:
        if not any(covers(entry, wanted) for entry in protocol.capabilities):
            hint = f"add it to `capabilities` of {protocol.key}"
            yield source.problem("undeclared_capability", f"the protocol has no `{wanted}`", hint, text=wanted)


def check_predicate(source: Source, protocol: Protocol, predicate: Predicate) -> Iterator[Problem]:
    for path in fact_paths(predicate):
        if not protocol.observes(path):
            yield _unobservable(source, protocol, path)
        elif facts.is_stray(path):
            hint = "check the spelling against the facts in the reference; it stays unknown unless it is declared"
            yield source.problem("unprojected_fact", f"nothing projects `{path}`", hint, text=path, warning=True)
    for leaf in leaves(predicate):
        for value in literals_of(leaf):
            domain = facts.domain(leaf.path)
            if domain and not facts.can_take(domain, value):
                message = f"`{leaf.path}` can never be `{literal(value)}`"
                hint = f"compare it with {_in_words(domain)}"
                yield source.problem("impossible_literal", message, hint, text=leaf.path)


def _unobservable(source: Source, protocol: Protocol, path: str) -> Problem:
    families = [pattern.partition(".")[0] for pattern in protocol.observables]
    otherwise = "declare it under a protocol's `observables`; if it is text to compare with, quote it"
    hint = suggest(path.partition(".")[0], (*families, *_SET_KEYS), otherwise)
    return source.problem("unobservable_fact", f"the protocol cannot observe `{path}`", hint, text=path)


def _in_words(domain: Domain) -> str:
    return " or ".join(domain) if isinstance(domain, tuple) else _TYPES_IN_WORDS[domain]


def floor_breaches(policies: Sequence[CapabilityPolicy], floor: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each outright grant that overlaps a capability on the approval floor, with that capability.

    A capability that some policy denies is safe, whatever another one grants.
    """
    denied = [entry for policy in policies for entry in policy.deny]
    granted = [entry for policy in policies for entry in policy.allow]
    for floored in floor:
        if any(covers(entry, floored) for entry in denied):
            continue
        for grant in granted:
            if covers(grant, floored) or covers(floored, grant):
                yield grant, floored


def floor_problem(source: Source, grant: str, floored: str, at: KeyPath) -> Problem:
    message = f"`{grant}` is allowed outright, but the protocol puts `{floored}` behind an approval"
    hint = f"move it to `require_approval`, or deny `{floored}`"
    return source.problem("production_write_without_approval", message, hint, at, text=grant)
