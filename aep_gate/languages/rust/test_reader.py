"""Tests in a Rust file."""

import re
from collections.abc import Sequence

from aep_gate.languages.syntax.shapes import Shape, field_text, text_of
from aep_gate.languages.syntax.test_units import TestReader


class RustTestReader(TestReader):
    reaches_out = re.compile(r"\b(exit|set_var|set_current_dir|unsafe|ctor)\b")

    def test_name(self, item: Shape) -> str | None:
        inner = _without_attributes(item)
        if inner.kind == "function_item" and re.search(r"#\[(\w+::)*(test|rstest)\b", _attributes(item)):
            # With cases, the function's name becomes that of a module of tests.
            has_cases = re.search(r"#\[(case|values|files)\b", text_of(inner.node))
            return None if has_cases else field_text(inner.node, "name")
        # A macro that stands among the tests makes one, and is given its name first. In braces, it may make many.
        invocation = inner.child("macro_invocation") or inner
        arguments = invocation.child("token_tree") if invocation.kind == "macro_invocation" else None
        name = arguments.child("identifier") if arguments and not arguments.child("{") else None
        return name.text.decode() if name else None

    def group(self, item: Shape) -> tuple[str, Shape] | None:
        inner = _without_attributes(item)
        body = inner.child("declaration_list") if inner.kind == "mod_item" else None
        return (field_text(inner.node, "name"), body) if body else None

    def defined_by(self, item: Shape) -> list[str]:
        inner = _without_attributes(item)
        name = self.source.name_of(inner.node)
        return [name] if name else []

    def imported_by(self, item: Shape) -> Sequence[tuple[str, Shape]]:
        listed = [shape for shape in item.walk() if shape.kind == "use_list"]
        origin = Shape("origin", item.node, text=text_of(item.node).partition("{")[0].encode())
        members = listed[0].children if listed else [item]
        found = []
        for member in members:
            names = re.findall(r"\w+|\*", text_of(member.node))
            found.append((names[-1] if names else "", Shape(item.kind, item.node, [origin, member])))
        return found


def _without_attributes(item: Shape) -> Shape:
    return item.children[-1] if item.kind == "attributed_item" else item


def _attributes(item: Shape) -> str:
    return " ".join(text_of(child.node) for child in item.children if child.kind == "attribute_item")
