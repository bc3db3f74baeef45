"""How faults are written in Python."""

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from aep_gate.languages.python.source import indentation
from aep_gate.languages.syntax.faults import Fault, FaultKind, Planter, Wrap, around
from aep_gate.languages.syntax.shapes import Shape, ancestors, field_text, text_of
from aep_gate.languages.syntax.source import Function

# A string keeps its text, which may be a path that gets deleted. It only stops being equal to anything.
_UNEQUAL = "type('Text', (str,), {'__eq__': lambda *_: False, '__ne__': lambda *_: True, '__hash__': str.__hash__})(v)"
_LARGER = f"v + 1 if type(v) is int else v * 1.001 if type(v) is float else {_UNEQUAL} if type(v) is str else v"
_SMALLER = "v - 1 if type(v) is int else v * 0.999 if type(v) is float else v[:-1] if type(v) in (list, tuple) else v"
_SPOILT = "{**v, **dict.fromkeys([*v][-1:])}"
_OTHER = f"not v if type(v) is bool else v[::-1] if type(v) is list else {_SPOILT} if type(v) is dict else v"
_BOUNDING = ("min", "max")
_TIDYING_FUNCTIONS = ("abs", "round", "sorted")
_TIDYING_METHODS = ("lower", "upper", "casefold", "title", "capitalize", "strip", "lstrip", "rstrip")


class PythonPlanter(Planter):
    true, false, conjunction, disjunction, negation = "True", "False", "and", "or", "not "
    nothing = "None"
    conditions = frozenset({"if_statement", "elif_clause", "while_statement"})
    removable = frozenset(
        {
            *("expression_statement", "return_statement", "raise_statement", "delete_statement"),
            *("break_statement", "continue_statement"),
        }
    )
    numbers = frozenset({"integer", "float"})
    not_expressions = frozenset({"type", "case_pattern", "assert_statement"})
    does_nothing = re.compile(r":?|\.\.\.|return( None)?|raise NotImplementedError( \( [^()]*\))?")

    def emptied(self, function: Function, body: Node) -> tuple[Wrap, Wrap, Wrap | None]:
        first = function.shape.children[-1].children[0].node
        while first.parent and first.parent != body:
            first = first.parent
        opening, indent = self._own_line(first)
        start = first.start_byte
        bug, placebo = (Wrap(start, start, f"{opening}if {truth}: return\n{indent}") for truth in ("True", "False"))
        return bug, placebo, None

    def _own_line(self, statement: Node) -> tuple[str, str]:
        """What puts a statement that follows a colon on a line of its own, and that line's indentation."""
        content = self.source.content
        indent = indentation(content, statement.start_byte).decode()
        before = content[content.rfind(b"\n", 0, statement.start_byte) + 1 : statement.start_byte]
        return (f"\n{indent}    ", f"{indent}    ") if before.strip() else ("", indent)

    def condition_of(self, node: Node) -> Node | None:
        if node.type in ("conditional_expression", "if_clause"):
            parts = [child for child in node.named_children if not child.is_extra]
            return parts[1] if node.type == "conditional_expression" else parts[0]
        return super().condition_of(node)

    def comparisons_in(self, node: Node) -> list[Node]:
        return node.children_by_field_name("operators") if node.type == "comparison_operator" else []

    def only_if(self, statement: Node, truth: str) -> Wrap:
        return around(statement, f"{self._own_line(statement)[0]}if {truth}: ", "")

    def replaced_if(self, expression: Node, truth: str, code: str) -> Wrap:
        return around(expression, f"(({code}) if {truth} else (", "))")

    def shortcuts(self, call: Node) -> list[Node]:
        called, listed = call.child_by_field_name("function"), call.child_by_field_name("arguments")
        if call.type != "call" or not called or not listed or listed.type != "argument_list":
            return []
        if field_text(called, "attribute") in _TIDYING_METHODS:
            return called.children_by_field_name("object")
        plain = [each for each in listed.named_children if not re.search("keyword|splat|comment", each.type)]
        if text_of(called) in _BOUNDING and len(plain) == 2:
            return plain
        return plain[:1] if text_of(called) in _TIDYING_FUNCTIONS else []

    def may_remove(self, statement: Node) -> bool:
        beside = (statement.prev_sibling, statement.next_sibling)
        if any(each and each.type == ";" for each in beside):
            return False
        text = text_of(statement)
        is_a_bare_annotation = statement.children[0].type == "assignment" and not field_text(
            statement.children[0], "right"
        )
        if text == "..." or is_a_bare_annotation:
            return False
        if statement.type == "return_statement" and self.ends_its_function(statement):
            function = self.source.function_around(statement)
            is_alone = function is not None and len(function.shape.children[-1].children) == 1
            return not is_alone and text not in ("return", "return None")
        return True

    def blankings(self, declaration: Node) -> Iterator[Fault]:
        name, value = declaration.child_by_field_name("left"), declaration.child_by_field_name("right")
        if name and value and declaration.child_by_field_name("type") and _is_in_a_class(declaration):
            # A test that passes its own value for a dataclass's field does not depend on the default.
            bug, placebo = self.only_if(declaration, self.false), self.only_if(declaration, self.true)
            yield self.fault(FaultKind.STATEMENT, declaration, "is removed", bug, placebo)
        is_an_expression = value and value.type not in ("assignment", "none", "yield", *self.numbers, *self.truths)
        if name and value and is_an_expression and not text_of(name).startswith("__"):
            bug, placebo = around(value, "(None and (", "))"), around(value, "(None or (", "))")
            fault = self.fault(FaultKind.BLANKED, name, "has no value", bug, placebo)
            yield fault._replace(lines=range(fault.lines.start, declaration.end_point[0] + 2))

    def nudges(self, function: Function) -> Iterator[Fault]:
        yield from super().nudges(function)
        for shape in function.shape.walk():
            if shape.kind == "raise_statement" and len(shape.children) == 2:
                error = shape.children[1].node
                bug, placebo = around(error, "(Exception() or (", "))"), around(error, "(", ")")
                yield self.fault(FaultKind.NUDGED, error, "is another kind of error", bug, placebo)

    def result_in(self, shape: Shape, function: Function) -> Node | None:
        result = super().result_in(shape, function)
        return result if result and result.type != "none" else None

    def ways_to_nudge(self, function: Function) -> Iterable[tuple[str, str, str]]:
        ways = {"is slightly larger or unequal": _LARGER, "is slightly smaller": _SMALLER, "is garbled": _OTHER}
        return [(happens, f"(lambda v: {nudged})((", "))") for happens, nudged in ways.items()]


def _is_in_a_class(node: Node) -> bool:
    return any(outer.type == "class_definition" for outer in ancestors(node))
