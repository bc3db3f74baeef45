"""The faults that can be planted in a source file.

A fault only inserts text around the code that it spoils, so the names that the code uses stay in use and it still
builds. Each has a placebo: the same insertion with no effect. A test that reads the source's text fails on both.
"""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import ClassVar, NamedTuple

from tree_sitter import Node

from aep_gate.languages.syntax.shapes import Shape, field_text, lines_of, text_of
from aep_gate.languages.syntax.source import Function, Source, replaced

_BOUNDARIES = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
_LONGEST_QUOTE = 60


class FaultKind(IntEnum):
    """In the order in which they are chosen."""

    EMPTIED = 0
    OPERAND = 1
    BOUNDARY = 2
    CONDITION = 3
    STATEMENT = 4
    VALUE = 5
    BLANKED = 6
    """A constant with no number in it is left without a value."""
    NUDGED = 7
    """A result is slightly off. Many such faults change nothing, so they only serve to compare two sets of tests."""


class Wrap(NamedTuple):
    """Text to insert at two offsets."""

    start: int
    end: int
    before: str
    after: str = ""


class Fault(NamedTuple):
    kind: FaultKind
    lines: range
    description: str
    """It completes "no test notices if ..."."""
    function: Function | None
    bug: Wrap
    placebo: Wrap
    fallback: Wrap | None = None
    """To plant if `bug` does not build."""


def around(node: Node, before: str, after: str) -> Wrap:
    return Wrap(node.start_byte, node.end_byte, before, after)


def _quoted(code: str) -> str:
    text = " ".join(code.split()).removesuffix(";")
    return f"`{text}`" if len(text) <= _LONGEST_QUOTE else f"`{text[: _LONGEST_QUOTE - 3]}...`"


class Planter:
    """The defaults are those of the languages that look like C."""

    true: ClassVar[str] = "true"
    false: ClassVar[str] = "false"
    conjunction: ClassVar[str] = "&&"
    disjunction: ClassVar[str] = "||"
    negation: ClassVar[str] = "!"
    nothing: ClassVar[str] = "null"
    conditions: ClassVar[frozenset[str]] = frozenset({"if_statement", "while_statement", "ternary_expression"})
    removable: ClassVar[frozenset[str]] = frozenset()
    numbers: ClassVar[frozenset[str]] = frozenset()
    truths: ClassVar[frozenset[str]] = frozenset({"true", "false"})
    not_expressions: ClassVar[frozenset[str]] = frozenset()
    """Nodes inside which nothing is planted, such as patterns and types."""
    does_nothing: ClassVar[re.Pattern[str]] = re.compile("")
    """The tokens of a function's body, joined by spaces, when emptying it would change nothing or it is a stub."""
    preamble: ClassVar[str] = ""
    """A first line that keeps warnings about the planted code from stopping the build."""

    def __init__(self, source: Source) -> None:
        self.source = source

    def planted(self, wraps: Iterable[Wrap]) -> bytes:
        """The file with some faults, or their placebos, in it."""
        content = self.source.content
        insertions = []
        for wrap in sorted(wraps):
            insertions.append((wrap.start, wrap.start, wrap.before.encode()))
            insertions.append((wrap.end, wrap.end, wrap.after.encode()))
        first_line = re.match(rb"(\xef\xbb\xbf)?(#![^\[].*\n)?", content)
        start = first_line.end() if first_line else 0
        return replaced(content, [(start, start, self.preamble.encode()), *insertions])

    def emptying(self, function: Function) -> Fault | None:
        body = function.shape.node.child_by_field_name("body")
        tokens = [each.text for each in function.shape.children[-1].walk() if each.text not in (b"", b"{", b"}", b";")]
        if not body or self.does_nothing.fullmatch(b" ".join(tokens[:40]).decode(errors="replace")):
            return None
        description = f"`{function.name}` is emptied" if function.name else "this callback is emptied"
        return Fault(FaultKind.EMPTIED, function.lines, description, function, *self.emptied(function, body))

    def small_faults(self, lines: set[int]) -> Iterator[Fault]:
        """Those that touch one of the lines, in the order of the source."""
        pending = list(reversed(self.source.shape.children))
        while pending:
            shape = pending.pop()
            if shape.kind in self.not_expressions or lines.isdisjoint(shape.lines):
                continue
            pending.extend(reversed(shape.children))
            for fault in self._faults_at(shape):
                if not lines.isdisjoint(fault.lines):
                    yield fault

    def _faults_at(self, shape: Shape) -> Iterator[Fault]:
        node = shape.node
        condition = self.condition_of(node)
        if condition:
            yield self._guarded(FaultKind.CONDITION, condition, "is never true", self.conjunction)
        operator = field_text(node, "operator") if shape.children else ""
        if operator in (self.conjunction, self.disjunction):
            yield from self._operands(node, operator)
        yield from self._boundaries(node)
        if shape.kind in self.removable and self.source.is_in_a_function(node) and self.may_remove(node):
            bug, placebo = self.only_if(node, self.false), self.only_if(node, self.true)
            yield self.fault(FaultKind.STATEMENT, node, "is removed", bug, placebo)
        if shape.kind in self.numbers and (one := self.one_like(node)):
            bug = around(node, "(", f" + {one})")
            yield self.fault(FaultKind.VALUE, node, "is one larger", bug, around(node, "(", ")"))
        if shape.kind in self.truths:
            bug = around(node, f"({self.negation}", ")")
            yield self.fault(FaultKind.VALUE, node, "is reversed", bug, around(node, "(", ")"))
        if shape.kind in self.source.value_kinds and not self.source.is_in_a_function(node):
            yield from self.blankings(node)

    def fault(self, kind: FaultKind, node: Node, happens: str, bug: Wrap, placebo: Wrap) -> Fault:
        description = f"{_quoted(text_of(node))} {happens}"
        return Fault(kind, lines_of(node), description, self.source.function_around(node), bug, placebo)

    def _guarded(self, kind: FaultKind, node: Node, happens: str, operator: str) -> Fault:
        """`false && (x)` is always false, and `true || (x)` is always true."""
        deciding, idle = (self.false, self.true) if operator == self.conjunction else (self.true, self.false)
        bug = around(node, f"({deciding} {operator} (", "))")
        return self.fault(kind, node, happens, bug, around(node, f"({idle} {operator} (", "))"))

    def _operands(self, node: Node, operator: str) -> Iterator[Fault]:
        """An operand of `and` is dropped by making it true, and one of `or` by making it false."""
        other = self.disjunction if operator == self.conjunction else self.conjunction
        for side in ("left", "right"):
            operand = node.child_by_field_name(side)
            if operand and field_text(operand, "operator") != operator:
                yield self._guarded(FaultKind.OPERAND, operand, "is dropped", other)

    def _boundaries(self, node: Node) -> Iterator[Fault]:
        for operator in self.comparisons_in(node):
            moved = _BOUNDARIES.get(operator.type)
            if not moved:
                continue
            content = self.source.content
            left, right = content[node.start_byte : operator.start_byte], content[operator.end_byte : node.end_byte]
            other = f"{left.decode(errors='replace')}{moved}{right.decode(errors='replace')}"
            bug = around(node, f"({self.false} {self.conjunction} ", f" {self.disjunction} {other})")
            placebo = around(node, f"({self.true} {self.conjunction} ", f" {self.disjunction} {self.false})")
            yield self.fault(FaultKind.BOUNDARY, node, f"becomes {_quoted(other)}", bug, placebo)

    def nudges(self, function: Function) -> Iterator[Fault]:
        for shape in function.shape.walk():
            result = self.result_in(shape, function)
            if result and self.source.function_around(result) == function:
                yield from self._nudges_of(result, function)
            yield from self.skippings(shape)

    def skippings(self, call: Shape) -> Iterator[Fault]:
        """For a call that only bounds or tidies a value."""
        for part in self.shortcuts(call.node) if call.children else ():
            yield self._replaced(call.node, f"becomes {_quoted(text_of(part))}", text_of(part))

    def _nudges_of(self, result: Node, function: Function) -> Iterator[Fault]:
        """A result that is written out field by field loses each field in turn."""
        fields = [pair.child_by_field_name("value") for pair in result.named_children if pair.type == "pair"]
        if fields and "comprehension" not in result.type:
            yield from (self._replaced(value, "has no value", self.nothing) for value in fields if value)
            return
        for happens, before, after in self.ways_to_nudge(function):
            yield self.fault(FaultKind.NUDGED, result, happens, around(result, before, after), around(result, "(", ")"))

    def _replaced(self, node: Node, happens: str, code: str) -> Fault:
        bug, placebo = self.replaced_if(node, self.true, code), self.replaced_if(node, self.false, code)
        return self.fault(FaultKind.NUDGED, node, happens, bug, placebo)

    # What a language says in its own way.

    def emptied(self, function: Function, body: Node) -> tuple[Wrap, Wrap, Wrap | None]:
        """The bug, its placebo and its fallback."""
        raise NotImplementedError

    def condition_of(self, node: Node) -> Node | None:
        """The condition of an `if` or a loop, without the brackets that the statement itself requires."""
        condition = node.child_by_field_name("condition") if node.type in self.conditions else None
        if condition and condition.type == "parenthesized_expression" and condition.named_child_count == 1:
            return condition.named_children[0]
        return condition

    def comparisons_in(self, node: Node) -> list[Node]:
        return node.children_by_field_name("operator") if node.type == "binary_expression" else []

    def only_if(self, statement: Node, truth: str) -> Wrap:
        return around(statement, f"{{ if ({truth}) {{ ", " } }")

    def replaced_if(self, expression: Node, truth: str, code: str) -> Wrap:
        return around(expression, f"({truth} ? ({code}) : (", "))")

    def shortcuts(self, call: Node) -> Iterable[Node]:
        """For a call that only bounds or tidies a value, such as `max(a, b)`, the parts that could stand for it."""
        return ()

    def may_remove(self, statement: Node) -> bool:
        """A compiler demands the `return` that ends a function, and emptying the function covers it."""
        return statement.type != "return_statement" or not self.ends_its_function(statement)

    def ends_its_function(self, statement: Node) -> bool:
        outer = statement.parent
        if outer and outer.type == "statement_list":
            outer = outer.parent
        if not outer or not outer.parent or outer.parent.type not in self.source.function_kinds:
            return False
        later = statement.next_named_sibling
        while later and later.is_extra:
            later = later.next_named_sibling
        return later is None

    def one_like(self, number: Node) -> str:
        """The number 1, written so that it can be added to this one. Empty if it cannot be."""
        return "1"

    def blankings(self, declaration: Node) -> Iterable[Fault]:
        return ()

    def result_in(self, shape: Shape, function: Function) -> Node | None:
        """The expression that a `return` gives back."""
        values = [child.node for child in shape.children if child.node.is_named]
        return values[0] if shape.kind in ("return_statement", "return_expression") and len(values) == 1 else None

    def ways_to_nudge(self, function: Function) -> Iterable[tuple[str, str, str]]:
        """Each says what happens to a result, and gives the text to put before and after it."""
        return ()


def numeric_nudges(type_name: str, whole: str, fractional: str) -> list[tuple[str, str, str]]:
    """For a language that declares a function's result. `whole` and `fractional` are patterns of type names."""
    if re.fullmatch(whole, type_name):
        return [("is one larger", "((", ") + 1)"), ("is one smaller", "((", ") - 1)")]
    if re.fullmatch(fractional, type_name):
        return [("is slightly larger", "((", ") * 1.001)"), ("is slightly smaller", "((", ") * 0.999)")]
    return []
