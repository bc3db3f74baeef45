"""Reads predicates in both forms: compact text and YAML mappings."""

import re
from functools import lru_cache
from typing import Annotated, Any, NoReturn

from pydantic import PlainValidator

from aep_gate.documents.identifiers import FACT_PATH
from aep_gate.documents.model import FactValue, fact_value, fault
from aep_gate.documents.predicates import (
    ALWAYS,
    NEVER,
    RESERVED_WORDS,
    Compare,
    Defined,
    Fact,
    Not,
    OneOf,
    Predicate,
    group,
    negate,
)
from aep_gate.documents.source import suggest
from aep_gate.documents.yaml_reader import NUMBER, Numeral, Quoted

MAX_DEPTH = 32

_SYMBOLS = ("==", "!=", "<=", ">=", "<", ">")
_OPERATORS = {
    **{symbol: symbol for symbol in _SYMBOLS},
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
_MEMBERSHIP = {"any_of": False, "in": False, "one_of": False, "none_of": True, "not_in": True}
_TESTS = {"exists": Defined, "defined": Defined, "truthy": Fact}
_GROUPS = {"all": "and", "and": "and", "all_of": "and", "any": "or", "or": "or", "none": "or"}
_PATH = re.compile(FACT_PATH)
_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*"|'[^']*'|[=!<>]+|[^\s"'()\[\],=!<>]+|\S""", re.DOTALL)
_WORD = re.compile(r"""[^"'()\[\],=!<>&|]+""")


def _refuse(message: str, hint: str, text: str = "") -> NoReturn:
    raise fault("invalid_predicate", message, hint, text)


def _check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        _refuse(f"the predicate nests deeper than {MAX_DEPTH} levels", "split it into several requirements")


def parse_predicate(value: Any, depth: int = 0) -> Predicate:
    _check_depth(depth)
    if isinstance(value, bool):
        return ALWAYS if value else NEVER
    if isinstance(value, str):
        return _parse_text(str(value), depth)
    if isinstance(value, list):
        return group("and", (parse_predicate(item, depth + 1) for item in value))
    if isinstance(value, dict):
        return group("and", (_entry(key, item, depth + 1) for key, item in value.items()))
    if isinstance(value, Predicate):
        return value
    _refuse("a predicate is missing here", "write one, such as `tests.unit.failed == 0`")


def _entry(key: str, value: Any, depth: int) -> Predicate:
    if key == "not":
        return negate(parse_predicate(value, depth))
    if key in _GROUPS:
        parts = value if isinstance(value, list) else [value]
        joined = group(_GROUPS[key], (parse_predicate(part, depth) for part in parts))
        return negate(joined) if key == "none" else joined
    if not _PATH.fullmatch(key):
        _refuse(f"`{key}` is not a fact path", "write a dotted path, such as `change.code`", key)
    if isinstance(value, dict) and value:
        return group("and", (_constraint(key, name, operand) for name, operand in value.items()))
    if isinstance(value, list):
        return _constraint(key, "any_of", value)
    return Compare(key, "==", _value(key, value))


def _constraint(path: str, name: str, operand: Any) -> Predicate:
    if name in _MEMBERSHIP:
        values = operand if isinstance(operand, list) else [operand]
        return OneOf(path, tuple(_value(path, value) for value in values), _MEMBERSHIP[name])
    if name in _TESTS:
        if not isinstance(operand, bool):
            _refuse(f"`{name}` takes true or false", f"write `{name}: true`", name)
        test = Fact(path) if name == "truthy" else Defined(path)
        return test if operand else Not(test)
    if name not in _OPERATORS:
        hint = suggest(name, [*_OPERATORS, *_MEMBERSHIP, *_TESTS], "use eq, ne, lt, lte, gt, gte, any_of or none_of")
        _refuse(f"`{name}` is not an operator", hint, name)
    names_fact = isinstance(operand, str) and not isinstance(operand, Quoted) and _names_fact(operand)
    return Compare(path, _OPERATORS[name], Fact(operand) if names_fact else _value(path, operand))


def _value(path: str, value: Any) -> FactValue:
    if value is None or isinstance(value, dict | list):
        _refuse(f"`{path}` is not compared with a value", "give it true, false, a number or text", path)
    return fact_value(value)


def _names_fact(word: str) -> bool:
    return "." in word and bool(_PATH.fullmatch(word))


@lru_cache(maxsize=4096)
def _parse_text(text: str, depth: int) -> Predicate:
    reader = _Compact(text)
    predicate = reader.either(depth)
    if reader.tokens:
        reader.expected("`and`, `or` or the end")
    return predicate


class _Compact:
    """Recursive descent: `or` binds loosest, then `and`, then `not`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens: list[str] = _TOKEN.findall(text)[::-1]

    def expected(self, what: str) -> NoReturn:
        found = f"`{self.tokens[-1]}`" if self.tokens else "the end"
        hint = "write `path == value`, `path`, `not P`, `P and Q` or `P or Q`, and quote text that holds spaces"
        _refuse(f"in `{self.text[:200]}`: expected {what}, found {found}", hint, self.text)

    def take(self, *tokens: str) -> str:
        return self.tokens.pop() if self.tokens and self.tokens[-1] in tokens else ""

    def need(self, token: str) -> None:
        if not self.take(token):
            self.expected(f"`{token}`")

    def either(self, depth: int) -> Predicate:
        parts = [self.both(depth)]
        while self.take("or"):
            parts.append(self.both(depth))
        return group("or", parts)

    def both(self, depth: int) -> Predicate:
        parts = [self.term(depth)]
        while self.take("and"):
            parts.append(self.term(depth))
        return group("and", parts)

    def term(self, depth: int) -> Predicate:
        _check_depth(depth)
        if self.take("not"):
            # `not (...)` is one level, as it is in the mapping form.
            return negate(self.term(depth if self.tokens[-1:] == ["("] else depth + 1))
        if self.take("("):
            inner = self.either(depth + 1)
            self.need(")")
            return inner
        if word := self.take("always", "true", "never", "false"):
            return ALWAYS if word in ("always", "true") else NEVER
        path = self.path()
        if path in ("defined", "exists", "missing") and self.take("("):
            defined = Defined(self.path())
            self.need(")")
            return Not(defined) if path == "missing" else defined
        if operator := self.take(*_SYMBOLS):
            names_fact = self.tokens and _names_fact(self.tokens[-1])
            return Compare(path, operator, Fact(self.tokens.pop()) if names_fact else self.value())
        if word := self.take("in", "not"):
            if word == "not":
                self.need("in")
            return OneOf(path, self.values(), negated=word == "not")
        return Fact(path)

    def path(self) -> str:
        if not self.tokens or self.tokens[-1] in RESERVED_WORDS or not _PATH.fullmatch(self.tokens[-1]):
            self.expected("a fact path")
        return self.tokens.pop()

    def values(self) -> tuple[FactValue, ...]:
        self.need("[")
        values: list[FactValue] = []
        while not self.take("]"):
            if values:
                self.need(",")
            values.append(self.value())
        return tuple(values)

    def value(self) -> FactValue:
        token = self.tokens[-1] if self.tokens else ""
        if len(token) > 1 and token[0] in "\"'":
            text = self.tokens.pop()[1:-1]
            return re.sub(r"\\(.)", r"\1", text, flags=re.DOTALL) if token[0] == '"' else text
        if word := self.take("true", "false"):
            return word == "true"
        if token in ("and", "or") or not _WORD.fullmatch(token):
            self.expected("a value")
        self.tokens.pop()
        return fact_value(Numeral(token)) if NUMBER.fullmatch(token) else token


Condition = Annotated[
    Predicate,
    PlainValidator(
        lambda value: parse_predicate(value), json_schema_input_type=str | bool | list[Any] | dict[str, Any]
    ),
]
"""A predicate as a field of a document."""
