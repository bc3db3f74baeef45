"""Tests in a Java file."""

import re
from collections.abc import Sequence

from aep_gate.languages.syntax.shapes import Shape, text_of
from aep_gate.languages.syntax.test_units import TestReader, Unit


class JavaTestReader(TestReader):
    groups_are_classes = True
    hooks = re.compile("setUp|tearDown")
    reaches_out = re.compile(r"\bSystem \. (exit|setProperty)\b|\bsetAccessible\b|\b[A-Z]\w* \. \w+ = ")

    def test_name(self, item: Shape) -> str | None:
        if item.kind != "method_declaration":
            return None
        name = self.source.name_of(item.node)
        return name if name.startswith("test") or re.search(r"@[\w.]*Test", _modifiers(item)) else None

    def group(self, item: Shape) -> tuple[str, Shape] | None:
        body = item.child("class_body")
        return (self.source.name_of(item.node), body) if body else None

    def is_abstract(self, group: Unit) -> bool:
        return "abstract" in _modifiers(group.shape).split()

    def defined_by(self, item: Shape) -> list[str]:
        """What is annotated, such as `@BeforeEach`, acts without being named."""
        named = item.child("variable_declarator") or item
        name = self.source.name_of(named.node)
        return [name] if name and "@" not in _modifiers(item) else []

    def imported_by(self, item: Shape) -> Sequence[tuple[str, Shape]]:
        return [(text_of(item.node).rstrip("; ").rpartition(".")[2], item)]


def _modifiers(item: Shape) -> str:
    modifiers = item.child("modifiers")
    return text_of(modifiers.node) if modifiers else ""
