"""Three-valued evaluation of predicates."""

import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from aep_gate.documents.facts import type_of
from aep_gate.documents.model import Facts, FactValue
from aep_gate.documents.predicates import (
    Compare,
    Defined,
    Fact,
    Group,
    Leaf,
    Not,
    OneOf,
    Predicate,
    as_text,
    fact_paths,
)
from aep_gate.documents.protocol import Scales
from aep_gate.verdict import Truth

_ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
# The number 0 equals False, so it is among these.
_FALSY = (False, "", "false")


def truth_of(predicate: Predicate, facts: Facts, scales: Scales) -> Truth:
    match predicate:
        case Group(word, parts):
            truths = [truth_of(part, facts, scales) for part in parts]
            return Truth.all(truths) if word == "and" else Truth.any(truths)
        case Not(inner):
            return ~truth_of(inner, facts, scales)
        case Defined(path):
            return Truth.of(path in facts)
        case _ if predicate.path not in facts:
            return Truth.UNKNOWN
        case Fact(path):
            return Truth.of(facts[path] not in _FALSY)
        case OneOf(path, values, negated):
            found = Truth.any(_compare(facts[path], "==", value, scales) for value in values)
            return ~found if negated else found
        case Compare(path, symbol, operand):
            other = facts.get(operand.path) if isinstance(operand, Fact) else operand
            if other is None:
                return Truth.UNKNOWN
            return _compare(facts[path], symbol, other, scales)


def _compare(left: FactValue, symbol: str, right: FactValue, scales: Scales) -> Truth:
    # Unknown and not false, so that writing `yes` for `true` cannot switch a rule off.
    if type_of(left) is not type_of(right):
        return Truth.UNKNOWN
    if symbol == "==":
        return Truth.of(left == right)
    if symbol == "!=":
        return Truth.of(left != right)

    is_in_order = _ORDERINGS[symbol]
    if isinstance(left, bool):
        return Truth.UNKNOWN
    if not isinstance(left, str):
        return Truth.of(is_in_order(left, right))
    # Text is ordered only by a scale that holds both words.
    for scale in scales.values():
        if left in scale and right in scale:
            return Truth.of(is_in_order(scale.index(left), scale.index(right)))
    return Truth.UNKNOWN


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
    elif found is Truth.UNKNOWN:
        yield predicate, Truth.UNKNOWN
    else:
        # Under a `not`, it is a true leaf that is wrong.
        yield predicate, Truth.FALSE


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
    paths = [path for leaf in leaves for path in fact_paths(leaf)]
    seen = []
    for path in dict.fromkeys(paths):
        seen.append(f"{path} = {as_text(facts[path])}" if path in facts else f"unobserved: {path}")
    return "; ".join(seen)
