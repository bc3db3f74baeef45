"""How faults are written in Java."""

import re
from collections.abc import Iterable

from tree_sitter import Node

from aep_gate.languages.syntax.faults import Planter, Wrap, numeric_nudges
from aep_gate.languages.syntax.shapes import field_text, parent_type
from aep_gate.languages.syntax.source import Function

_ZEROES = {
    **dict.fromkeys(("byte", "short", "int", "long", "float", "double", "char"), "0"),
    "boolean": "false",
    "void": "",
    "": "",
}


class JavaPlanter(Planter):
    conditions = frozenset({"if_statement", "while_statement", "do_statement", "for_statement", "ternary_expression"})
    removable = frozenset({"expression_statement", "return_statement", "throw_statement", "continue_statement"})
    numbers = frozenset({"decimal_integer_literal", "hex_integer_literal", "decimal_floating_point_literal"})
    not_expressions = frozenset({"annotation", "switch_label", "assert_statement"})
    does_nothing = re.compile(r"|return( null| 0| false)?|throw new UnsupportedOperationException \( [^()]*\)")

    def emptied(self, function: Function, body: Node) -> tuple[Wrap, Wrap, Wrap | None]:
        start = body.start_byte + 1
        for statement in body.named_children:
            if statement.type == "explicit_constructor_invocation":
                start = statement.end_byte
        zero = _ZEROES.get(field_text(function.shape.node, "type"), "null")
        # A constructor that returns early leaves its final fields unset, which does not build.
        placebo, fallback = (Wrap(start, start, f" if ({truth}) throw new Error();") for truth in ("false", "true"))
        return Wrap(start, start, f" if (true) return {zero};"), placebo, fallback

    def may_remove(self, statement: Node) -> bool:
        return parent_type(statement) != "switch_rule" and super().may_remove(statement)

    def ways_to_nudge(self, function: Function) -> Iterable[tuple[str, str, str]]:
        return numeric_nudges(field_text(function.shape.node, "type"), "int|long", "double")
