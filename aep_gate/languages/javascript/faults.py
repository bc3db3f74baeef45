"""How faults are written in JavaScript and TypeScript."""

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from aep_gate.languages.syntax.faults import Fault, FaultKind, Planter, Wrap, around
from aep_gate.languages.syntax.shapes import Shape, field_text, lines_of, text_of
from aep_gate.languages.syntax.source import Function

# A string keeps its text, which may be a path that gets deleted. As an object it only stops being `===` to anything.
_LARGER = "typeof v === 'number' ? (v % 1 ? v * 1.001 : v + 1) : typeof v === 'string' ? new String(v) : v"
_SMALLER = "typeof v === 'number' ? (v % 1 ? v * 0.999 : v - 1) : Array.isArray(v) ? v.slice(0, -1) : v"
_OTHER = (
    "typeof v === 'boolean' ? !v : Array.isArray(v) ? [...v].reverse() "
    ": v && v.constructor === Object ? { ...v, [Object.keys(v).pop()]: undefined } : v"
)
_BOUNDING = ("Math.min", "Math.max", "Math.abs", "Math.round", "Math.floor", "Math.ceil")
_TIDYING_METHODS = ("toLowerCase", "toUpperCase", "trim", "trimStart", "trimEnd", "sort", "toSorted")


class JavaScriptPlanter(Planter):
    conditions = frozenset({"if_statement", "while_statement", "do_statement", "ternary_expression"})
    removable = frozenset(
        {"expression_statement", "return_statement", "throw_statement", "break_statement", "continue_statement"}
    )
    numbers = frozenset({"number"})
    not_expressions = frozenset({"type_annotation", "import_statement", "enum_declaration"})
    does_nothing = re.compile(r"|(return )?undefined|return|throw new Error \( '(not implemented|todo)[^']*' \)", re.I)
    nothing = "undefined"

    def emptied(self, function: Function, body: Node) -> tuple[Wrap, Wrap, Wrap | None]:
        if body.type != "statement_block":
            bug, placebo = (around(body, f"({truth} ? {self.nothing} : (", "))") for truth in ("true", "false"))
            return bug, placebo, None
        start, ending = body.start_byte + 1, ""
        for statement in body.named_children[:1]:
            if re.match(r"""super\s*\(|["']use \w+["']""", text_of(statement)):
                start, ending = statement.end_byte, ";"
        result = "" if function.name == "constructor" else self.nothing
        bug, placebo = (Wrap(start, start, f"{ending} if ({truth}) return {result};") for truth in ("true", "false"))
        return bug, placebo, None

    def may_remove(self, statement: Node) -> bool:
        if re.match(r"""super\s*\(|["']use \w+["']""", text_of(statement)):
            return False
        if statement.type == "return_statement" and self.ends_its_function(statement):
            return bool(statement.named_child_count) and statement.prev_named_sibling is not None
        return statement.type != "break_statement" or not _ends_its_switch(statement)

    def shortcuts(self, call: Node) -> list[Node]:
        called, listed = call.child_by_field_name("function"), call.child_by_field_name("arguments")
        if call.type != "call_expression" or not called or not listed or "?." in text_of(called):
            return []
        if field_text(called, "property") in _TIDYING_METHODS:
            return called.children_by_field_name("object")
        plain = [each for each in listed.named_children if each.type not in ("spread_element", "comment")]
        return plain if text_of(called) in _BOUNDING else []

    def one_like(self, number: Node) -> str:
        is_a_key = number.parent is not None and number.parent.child_by_field_name("key") == number
        if is_a_key:
            return ""
        return "1n" if text_of(number).endswith("n") else "1"

    def fault(self, kind: FaultKind, node: Node, happens: str, bug: Wrap, placebo: Wrap) -> Fault:
        # A line that starts with a bracket continues the line above it, where that has no semicolon.
        if kind is not FaultKind.STATEMENT and _starts_a_statement(node):
            bug, placebo = (wrap._replace(before=f"void 0, {wrap.before}") for wrap in (bug, placebo))
        return super().fault(kind, node, happens, bug, placebo)

    def blankings(self, declaration: Node) -> Iterator[Fault]:
        name = declaration.child_by_field_name("name") or declaration.child_by_field_name("property")
        value = declaration.child_by_field_name("value")
        planted_otherwise = (*self.source.function_kinds, *self.numbers, *self.truths, "class", "undefined", "null")
        if name and value and value.type not in planted_otherwise and not text_of(value).startswith("require("):
            bug, placebo = (around(value, f"({truth} ? {self.nothing} : (", "))") for truth in ("true", "false"))
            yield self.fault(FaultKind.BLANKED, name, "has no value", bug, placebo)._replace(
                lines=lines_of(declaration)
            )

    def result_in(self, shape: Shape, function: Function) -> Node | None:
        body = shape.node.child_by_field_name("body") if shape is function.shape else None
        return body if body and body.type != "statement_block" else super().result_in(shape, function)

    def ways_to_nudge(self, function: Function) -> Iterable[tuple[str, str, str]]:
        ways = {"is slightly larger or unequal": _LARGER, "is slightly smaller": _SMALLER, "is garbled": _OTHER}
        return [(happens, f"((v) => {nudged})((", "))") for happens, nudged in ways.items()]


class TypeScriptPlanter(JavaScriptPlanter):
    preamble = "// @ts-nocheck\n"
    nothing = "(undefined as never)"


def _starts_a_statement(node: Node) -> bool:
    outer = node.parent
    while outer and outer.start_byte == node.start_byte:
        if outer.type == "expression_statement":
            return True
        outer = outer.parent
    return False


def _ends_its_switch(statement: Node) -> bool:
    case = statement.parent
    is_last = statement.next_named_sibling is None and case is not None and case.next_named_sibling is None
    return is_last and case is not None and case.type in ("switch_case", "switch_default")
