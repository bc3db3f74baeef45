"""How faults are written in Go."""

import re
from collections.abc import Iterable

from tree_sitter import Node

from aep_gate.languages.syntax.faults import Planter, Wrap, around, numeric_nudges
from aep_gate.languages.syntax.shapes import field_text, parent_type, text_of
from aep_gate.languages.syntax.source import Function


class GoPlanter(Planter):
    conditions = frozenset({"if_statement", "for_clause"})
    removable = frozenset(
        {
            *("expression_statement", "assignment_statement", "inc_statement", "dec_statement", "send_statement"),
            *("return_statement", "defer_statement", "go_statement", "break_statement", "continue_statement"),
        }
    )
    numbers = frozenset({"int_literal", "float_literal"})
    not_expressions = frozenset({"array_type", "import_declaration"})
    does_nothing = re.compile(r'|return( (nil|0|false|""|,))*|panic \( "[^"]*" \)')

    def emptied(self, function: Function, body: Node) -> tuple[Wrap, Wrap, Wrap | None]:
        start = body.start_byte + 1
        zeroes = ", ".join(f"*new({name})" for name in _result_types(function.shape.node))
        bug = Wrap(start, start, f" if true {{ return {zeroes} }};")
        # A parameter may hide the name of a result's type, and the zero value then does not build.
        placebo, fallback = (Wrap(start, start, f' if {truth} {{ panic("planted") }};') for truth in ("false", "true"))
        return bug, placebo, fallback

    def condition_of(self, node: Node) -> Node | None:
        if node.type == "for_statement" and node.named_children[0].type not in ("block", "for_clause", "range_clause"):
            return node.named_children[0]
        return super().condition_of(node)

    def only_if(self, statement: Node, truth: str) -> Wrap:
        return around(statement, f"if {truth} {{ ", " }")

    def may_remove(self, statement: Node) -> bool:
        return parent_type(statement) in ("statement_list", "block") and super().may_remove(statement)

    def ways_to_nudge(self, function: Function) -> Iterable[tuple[str, str, str]]:
        return numeric_nudges(field_text(function.shape.node, "result"), "u?int[0-9]*", "float(32|64)")


def _result_types(function: Node) -> list[str]:
    result = function.child_by_field_name("result")
    if result is None or result.type != "parameter_list":
        return [text_of(result)] if result else []
    types = []
    for declaration in result.named_children:
        names = [name for name in declaration.children_by_field_name("name") if name.is_named]
        if not declaration.is_extra:
            types += [field_text(declaration, "type")] * max(1, len(names))
    return types
