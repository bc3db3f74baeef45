"""Reads a predicate that is written as one line of text, such as `diff.exists and risk != high`."""

import re
from functools import lru_cache
from typing import NoReturn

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
from aep_gate.documents.yaml_reader import NUMBER, Numeral

MAX_DEPTH = 32
SYMBOLS = ("==", "!=", "<=", ">=", "<", ">")
PATH = re.compile(FACT_PATH)

_TOKEN = re.compile(
    r"""
      "(?:[^"\\]|\\.)*"       # text in double quotes, with backslash escapes
    | '[^']*'                 # text in single quotes
    | [=!<>]+                 # an operator
    | [^\s"'()\[\],=!<>]+     # a word, a path or a number
    | \S                      # a bracket, a comma, or a quote that is never closed
    """,
    re.DOTALL | re.VERBOSE,
)
_BARE_VALUE = re.compile(r"""[^"'()\[\],=!<>&|]+""")
_LONGEST_TEXT_SHOWN = 200


def invalid_predicate(message: str, hint: str, text: str = "") -> Exception:
    return fault("invalid_predicate", message, hint, text)


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise invalid_predicate(
            f"the predicate nests deeper than {MAX_DEPTH} levels", "split it into several requirements"
        )


def names_a_fact(operand: str) -> bool:
    """An unquoted operand with a dot in it is another fact. Any other is a value."""
    return "." in operand and bool(PATH.fullmatch(operand))


@lru_cache(maxsize=4096)
def parse_compact(text: str, depth: int) -> Predicate:
    """`depth` is how deep the text already lies in a predicate of the mapping form."""
    reader = _Reader(text)
    predicate = reader.disjunction(depth)
    if reader.tokens:
        reader.expected("`and`, `or` or the end")
    return predicate


class _Reader:
    """Recursive descent: `or` binds loosest, then `and`, then `not`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens: list[str] = _TOKEN.findall(text)[::-1]
        """Those not read yet, with the next one last so that it can be popped."""

    def peek(self) -> str:
        """The next token, or empty text at the end."""
        return self.tokens[-1] if self.tokens else ""

    def take(self, *choices: str) -> str:
        """Reads the next token if it is one of the choices. Otherwise gives empty text."""
        if self.tokens and self.tokens[-1] in choices:
            return self.tokens.pop()
        return ""

    def need(self, token: str) -> None:
        if not self.take(token):
            self.expected(f"`{token}`")

    def expected(self, what: str) -> NoReturn:
        found = f"`{self.peek()}`" if self.tokens else "the end"
        hint = "write `path == value`, `path`, `not P`, `P and Q` or `P or Q`, and quote text that holds spaces"
        raise invalid_predicate(
            f"in `{self.text[:_LONGEST_TEXT_SHOWN]}`: expected {what}, found {found}", hint, self.text
        )

    def disjunction(self, depth: int) -> Predicate:
        parts = [self.conjunction(depth)]
        while self.take("or"):
            parts.append(self.conjunction(depth))
        return group("or", parts)

    def conjunction(self, depth: int) -> Predicate:
        parts = [self.term(depth)]
        while self.take("and"):
            parts.append(self.term(depth))
        return group("and", parts)

    def term(self, depth: int) -> Predicate:
        check_depth(depth)
        if self.take("not"):
            # `not (...)` is one level, as it is in the mapping form, and the bracket counts it.
            inner_depth = depth if self.peek() == "(" else depth + 1
            return negate(self.term(inner_depth))
        if self.take("("):
            inner = self.disjunction(depth + 1)
            self.need(")")
            return inner
        if word := self.take("always", "true", "never", "false"):
            return ALWAYS if word in ("always", "true") else NEVER
        return self.test_of(self.path())

    def test_of(self, path: str) -> Predicate:
        """What follows a path. Before a bracket, the path is the name of a function."""
        if path in ("defined", "exists", "missing") and self.take("("):
            defined = Defined(self.path())
            self.need(")")
            return Not(defined) if path == "missing" else defined
        if operator := self.take(*SYMBOLS):
            operand = Fact(self.tokens.pop()) if names_a_fact(self.peek()) else self.value()
            return Compare(path, operator, operand)
        if self.take("in"):
            return OneOf(path, self.values())
        if self.take("not"):
            self.need("in")
            return OneOf(path, self.values(), negated=True)
        return Fact(path)

    def path(self) -> str:
        token = self.peek()
        if token in RESERVED_WORDS or not PATH.fullmatch(token):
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
        token = self.peek()
        # A token of one character is a quote that was never closed.
        if len(token) > 1 and token[0] in "\"'":
            return _unquoted(self.tokens.pop())
        if word := self.take("true", "false"):
            return word == "true"
        if token in ("and", "or") or not _BARE_VALUE.fullmatch(token):
            self.expected("a value")
        self.tokens.pop()
        return fact_value(Numeral(token)) if NUMBER.fullmatch(token) else token


def _unquoted(token: str) -> str:
    text = token[1:-1]
    if token.startswith("'"):
        return text
    return re.sub(r"\\(.)", r"\1", text, flags=re.DOTALL)
