"""Reads a predicate from a document, where it may be a mapping, a list, a line of text, or a mixture."""

from typing import Annotated, Any

from pydantic import PlainValidator

from aep_gate.documents.compact_predicates import (
    PATH,
    SYMBOLS,
    check_depth,
    invalid_predicate,
    names_a_fact,
    parse_compact,
)
from aep_gate.documents.model import FactValue, fact_value
from aep_gate.documents.predicates import ALWAYS, NEVER, Compare, Defined, Fact, Not, OneOf, Predicate, group, negate
from aep_gate.documents.source import suggest
from aep_gate.documents.yaml_reader import Quoted

_COMPARISONS = {
    **{symbol: symbol for symbol in SYMBOLS},
    "eq": "==",
    "equals": "==",
    "ne": "!=",
    "not_equals": "!=",
    "lt": "<",
    "lte": "<=",
    "le": "<=",
    "gt": ">",
    "gte": ">=",
    "ge": ">=",
}
_ONE_OF = ("any_of", "in", "one_of")
_NONE_OF = ("none_of", "not_in")
_TESTS: dict[str, type[Defined | Fact]] = {"exists": Defined, "defined": Defined, "truthy": Fact}
# The word that joins the parts under each key. `none` is then negated.
_GROUPS = {"all": "and", "and": "and", "all_of": "and", "any": "or", "or": "or", "none": "or"}


def parse_predicate(value: Any, depth: int = 0) -> Predicate:
    check_depth(depth)
    if isinstance(value, bool):
        return ALWAYS if value else NEVER
    if isinstance(value, str):
        return parse_compact(str(value), depth)
    if isinstance(value, list):
        return group("and", (parse_predicate(item, depth + 1) for item in value))
    if isinstance(value, dict):
        return group("and", (_entry(key, item, depth + 1) for key, item in value.items()))
    if isinstance(value, Predicate):
        return value
    raise invalid_predicate("a predicate is missing here", "write one, such as `tests.unit.failed == 0`")


def _entry(key: str, value: Any, depth: int) -> Predicate:
    """One key of a mapping: `not`, a group such as `any`, or a fact's path."""
    if key == "not":
        return negate(parse_predicate(value, depth))
    if key in _GROUPS:
        joined = group(_GROUPS[key], (parse_predicate(part, depth) for part in _as_list(value)))
        return negate(joined) if key == "none" else joined
    if not PATH.fullmatch(key):
        raise invalid_predicate(f"`{key}` is not a fact path", "write a dotted path, such as `change.code`", key)
    if isinstance(value, dict) and value:
        return group("and", (_constraint(key, operator, operand) for operator, operand in value.items()))
    if isinstance(value, list):
        return _constraint(key, "any_of", value)
    return Compare(key, "==", _value(key, value))


def _constraint(path: str, operator: str, operand: Any) -> Predicate:
    """`path: {operator: operand}`."""
    if operator in _ONE_OF or operator in _NONE_OF:
        values = tuple(_value(path, value) for value in _as_list(operand))
        return OneOf(path, values, negated=operator in _NONE_OF)
    if operator in _TESTS:
        if not isinstance(operand, bool):
            raise invalid_predicate(f"`{operator}` takes true or false", f"write `{operator}: true`", operator)
        test = _TESTS[operator](path)
        return test if operand else Not(test)
    if operator not in _COMPARISONS:
        known = (*_COMPARISONS, *_ONE_OF, *_NONE_OF, *_TESTS)
        hint = suggest(operator, known, "use eq, ne, lt, lte, gt, gte, any_of or none_of")
        raise invalid_predicate(f"`{operator}` is not an operator", hint, operator)
    is_unquoted_text = isinstance(operand, str) and not isinstance(operand, Quoted)
    if is_unquoted_text and names_a_fact(operand):
        return Compare(path, _COMPARISONS[operator], Fact(operand))
    return Compare(path, _COMPARISONS[operator], _value(path, operand))


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _value(path: str, value: Any) -> FactValue:
    if value is None or isinstance(value, dict | list):
        raise invalid_predicate(f"`{path}` is not compared with a value", "give it true, false, a number or text", path)
    return fact_value(value)


def _read_field(value: Any) -> Predicate:
    # pydantic would pass its own context to `parse_predicate` as the second argument.
    return parse_predicate(value)


Condition = Annotated[
    Predicate, PlainValidator(_read_field, json_schema_input_type=str | bool | list[Any] | dict[str, Any])
]
"""A predicate as a field of a document."""
