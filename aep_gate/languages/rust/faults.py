"""How faults are written in Rust."""

import re
from collections.abc import Iterable

from tree_sitter import Node

from aep_gate.languages.syntax.faults import Planter, Wrap, around, numeric_nudges
from aep_gate.languages.syntax.shapes import Shape, field_text, text_of
from aep_gate.languages.syntax.source import Function


class RustPlanter(Planter):
    conditions = frozenset({"if_expression", "while_expression", "match_pattern"})
    removable = frozenset({"expression_statement"})
    numbers = frozenset({"integer_literal", "float_literal"})
    truths = frozenset({"boolean_literal"})
    not_expressions = frozenset(
        {
            *("token_tree", "macro_definition", "attribute_item", "array_type", "type_arguments"),
            *(
                "range_pattern",
                "tuple_pattern",
                "tuple_struct_pattern",
                "or_pattern",
                "slice_pattern",
                "struct_pattern",
            ),
        }
    )
    does_nothing = re.compile(r'|0|false|None|""|Ok \( \( \) \)|(todo|unimplemented) ! \( [^()]*\)')
    preamble = "#![allow(warnings, unused)]\n"

    def emptied(self, function: Function, body: Node) -> tuple[Wrap, Wrap, Wrap | None]:
        start = body.start_byte + 1
        is_fallible = re.match(r"[\w:]*Result\b", field_text(function.shape.node, "return_type"))
        zero = "Ok(Default::default())" if is_fallible else "Default::default()"
        bug = Wrap(start, start, f" if true {{ return {zero}; }}")
        # Many types have no default. A test then has to notice that the function never returns.
        placebo, fallback = (Wrap(start, start, f" if {truth} {{ panic!(); }}") for truth in ("false", "true"))
        return bug, placebo, fallback

    def condition_of(self, node: Node) -> Node | None:
        condition = super().condition_of(node)
        return None if condition is None or condition.type in ("let_condition", "let_chain") else condition

    def only_if(self, statement: Node, truth: str) -> Wrap:
        return around(statement, f"if {truth} {{ ", " }")

    def may_remove(self, statement: Node) -> bool:
        text = text_of(statement)
        is_the_result = text.startswith("return") and self.ends_its_function(statement)
        return text.endswith(";") and not is_the_result and not text.startswith(("debug_assert", "assert"))

    def one_like(self, number: Node) -> str:
        holder = number.parent
        if holder and holder.type in ("field_expression", "match_pattern", "negative_literal"):
            return ""
        return "1.0" if number.type == "float_literal" else "1"

    def result_in(self, shape: Shape, function: Function) -> Node | None:
        if shape is function.shape.children[-1] and len(shape.children) > 2:
            last = shape.children[-2]
            return last.node if not text_of(last.node).endswith(";") else None
        return super().result_in(shape, function)

    def ways_to_nudge(self, function: Function) -> Iterable[tuple[str, str, str]]:
        return numeric_nudges(field_text(function.shape.node, "return_type"), "[iu]([0-9]+|size)", "f(32|64)")
