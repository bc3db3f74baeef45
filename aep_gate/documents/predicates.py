"""Predicates over facts, and their printed form, which parses back to the same predicate."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from aep_gate.documents.model import FactValue
from aep_gate.documents.yaml_reader import NUMBER

RESERVED_WORDS = frozenset({"and", "or", "not", "in", "true", "false", "always", "never"})
_BARE = re.compile(r"[\w:/@+-]+")


@dataclass(frozen=True, slots=True)
class Fact:
    """A fact path. As a predicate, it holds when the fact is truthy."""

    path: str

    def __str__(self) -> str:
        return self.path


@dataclass(frozen=True, slots=True)
class Compare:
    path: str
    operator: str
    operand: Fact | FactValue

    def __str__(self) -> str:
        operand = self.operand if isinstance(self.operand, Fact) else literal(self.operand)
        return f"{self.path} {self.operator} {operand}"


@dataclass(frozen=True, slots=True)
class OneOf:
    path: str
    values: tuple[FactValue, ...]
    negated: bool = False

    def __str__(self) -> str:
        operator = "not in" if self.negated else "in"
        values = ", ".join(literal(value) for value in self.values)
        return f"{self.path} {operator} [{values}]"


@dataclass(frozen=True, slots=True)
class Defined:
    path: str

    def __str__(self) -> str:
        return f"defined({self.path})"


@dataclass(frozen=True, slots=True)
class Not:
    inner: Predicate

    def __str__(self) -> str:
        return f"not ({self.inner})"


@dataclass(frozen=True, slots=True)
class Group:
    """`and` or `or` over parts. With no parts they are `always` and `never`."""

    word: str
    parts: tuple[Predicate, ...]

    def is_choice(self, *, negated: bool) -> bool:
        """Whether one part is enough to make the group true, or under a `not`, to make it false."""
        return self.word == ("and" if negated else "or")

    def __str__(self) -> str:
        if not self.parts:
            return "always" if self.word == "and" else "never"
        joined = f" {self.word} ".join(map(str, self.parts))
        return f"({joined})"


Leaf = Fact | Compare | OneOf | Defined
Predicate = Leaf | Not | Group

ALWAYS = Group("and", ())
NEVER = Group("or", ())


def group(word: str, parts: Iterable[Predicate]) -> Predicate:
    """A group of one part is that part."""
    members = tuple(parts)
    return members[0] if len(members) == 1 else Group(word, members)


def negate(predicate: Predicate) -> Predicate:
    return predicate.inner if isinstance(predicate, Not) else Not(predicate)


def leaves(predicate: Predicate) -> Iterator[Leaf]:
    if isinstance(predicate, Not):
        yield from leaves(predicate.inner)
    elif isinstance(predicate, Group):
        for part in predicate.parts:
            yield from leaves(part)
    else:
        yield predicate


def fact_paths(predicate: Predicate) -> Iterator[str]:
    """Every fact that it reads, on either side of a comparison."""
    for leaf in leaves(predicate):
        yield leaf.path
        if isinstance(leaf, Compare) and isinstance(leaf.operand, Fact):
            yield leaf.operand.path


def literals_of(leaf: Leaf) -> tuple[FactValue, ...]:
    """The fixed values that a leaf compares its fact with."""
    if isinstance(leaf, OneOf):
        return leaf.values
    if isinstance(leaf, Compare) and not isinstance(leaf.operand, Fact):
        return (leaf.operand,)
    return ()


def as_text(value: FactValue) -> str:
    """A value as reports show it: `true`, `3` and not `3.0`, and text as it is."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    return str(value).removesuffix(".0")


def literal(value: FactValue) -> str:
    """A value as a predicate writes it. Text is quoted where it would be read as something else."""
    if not isinstance(value, str):
        return as_text(value)
    if _BARE.fullmatch(value) and value not in RESERVED_WORDS and not NUMBER.fullmatch(value):
        return value
    escaped = value.replace("\\", "\\\\").replace('"', '\\"')
    return f'"{escaped}"'
