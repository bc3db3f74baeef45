"""Three-valued evaluation of predicates."""

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from aep_gate.documents.facts import type_of
from aep_gate.documents.model import Facts, FactValue
from aep_gate.documents.predicates import Compare, Defined, Fact, Group, Leaf, Not, OneOf, Predicate, fact_paths
from aep_gate.verdict import Truth

Scales = Mapping[str, Sequence[str]]

_ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def truth_of(predicate: Predicate, facts: Facts, scales: Scales) -> Truth:
    match predicate:
        case Group(word, parts):
            fold = Truth.all if word == "and" else Truth.any
            return fold(truth_of(part, facts, scales) for part in parts)
        case Not(inner):
            return ~truth_of(inner, facts, scales)
        case Defined(path):
            return Truth.of(path in facts)
        case _ if predicate.path not in facts:
            return Truth.UNKNOWN
        case Fact(path):
            return Truth.of(facts[path] not in (False, "", "false"))
        case OneOf(path, values, negated):
            found = Truth.any(_compare(facts[path], "==", value, scales) for value in values)
            return ~found if negated else found
        case Compare(path, symbol, operand):
            other = facts.get(operand.path) if isinstance(operand, Fact) else operand
            return Truth.UNKNOWN if other is None else _compare(facts[path], symbol, other, scales)


def _compare(left: FactValue, symbol: str, right: FactValue, scales: Scales) -> Truth:
    if type_of(left) is not type_of(right):
        return Truth.UNKNOWN
    if symbol not in _ORDERINGS:
        return Truth.of((left == right) == (symbol == "=="))
    if isinstance(left, str):
        scale = next((scale for scale in scales.values() if left in scale and right in scale), None)
        return Truth.of(_ORDERINGS[symbol](scale.index(left), scale.index(right)) if scale else None)
    return Truth.UNKNOWN if isinstance(left, bool) else Truth.of(_ORDERINGS[symbol](left, right))


def unmet_leaves(
    predicate: Predicate, facts: Facts, scales: Scales, wanted: Truth = Truth.TRUE
) -> Iterator[tuple[Leaf, Truth]]:
    """The leaves that keep a predicate from being `wanted`: false where wrong, unknown where unobserved."""
    found = truth_of(predicate, facts, scales)
    if found is wanted:
        return
    if isinstance(predicate, Not):
        yield from unmet_leaves(predicate.inner, facts, scales, ~wanted)
    elif isinstance(predicate, Group):
        for part in predicate.parts:
            yield from unmet_leaves(part, facts, scales, wanted)
    else:
        yield predicate, found if found is Truth.UNKNOWN else Truth.FALSE


def has_alternatives(predicate: Predicate, facts: Facts, scales: Scales, wanted: Truth = Truth.TRUE) -> bool:
    """Whether there is a choice of which unmet leaves to put right."""
    if isinstance(predicate, Not):
        return has_alternatives(predicate.inner, facts, scales, ~wanted)
    if not isinstance(predicate, Group) or truth_of(predicate, facts, scales) is wanted:
        return False
    if predicate.parts and predicate.is_choice(negated=wanted is Truth.FALSE):
        return True
    return any(has_alternatives(part, facts, scales, wanted) for part in predicate.parts)


def describe(leaves: Sequence[Leaf], facts: Facts) -> str:
    """What was seen of each fact that the leaves read."""
    paths = dict.fromkeys(path for leaf in leaves for path in fact_paths(leaf))
    return "; ".join(f"{path} = {show(facts[path])}" if path in facts else f"unobserved: {path}" for path in paths)


def show(value: FactValue) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return value if isinstance(value, str) else str(value).removesuffix(".0")
