"""What runs in a Java file."""

import re

import tree_sitter_java
from tree_sitter import Node

from aep_gate.languages.syntax.shapes import Shape, field_text, text_of
from aep_gate.languages.syntax.source import Source

_FOR_THE_COMPILER_ONLY = ("Override", "SuppressWarnings", "SafeVarargs", "FunctionalInterface")


class JavaSource(Source):
    comments = frozenset({"line_comment", "block_comment"})
    # The compiler reads these escapes before it looks for comments, so one can end a comment early.
    acting_comment = re.compile(rb"(?i)\\u+00(0a|0d|2a|2f)")
    whole_tokens = frozenset({"string_literal", "character_literal"})
    strings = whole_tokens
    blocks = frozenset({"block"})
    comma_may_trail = frozenset({"array_initializer", "element_value_array_initializer", "enum_body"})
    unordered = frozenset({"import_declaration"})
    function_kinds = frozenset({"method_declaration", "constructor_declaration", "compact_constructor_declaration"})
    class_kinds = frozenset({"class_declaration", "interface_declaration", "enum_declaration", "record_declaration"})
    import_kinds = frozenset({"import_declaration", "package_declaration"})
    mark_kinds = frozenset({"annotation", "marker_annotation", "superclass", "super_interfaces"})
    value_kinds = frozenset({"field_declaration", "constant_declaration", "enum_constant"})

    @staticmethod
    def grammar() -> object:
        return tree_sitter_java.language()

    def shape_of(self, node: Node) -> Shape | None:
        match node.type:
            case "annotation" | "marker_annotation" if field_text(node, "name") in _FOR_THE_COMPILER_ONLY:
                return None
            case "modifiers":
                modifiers = self.shapes_of(node)
                return Shape(node.type, node, modifiers) if modifiers else None
            case "variable_declarator":
                version = self.version_shape(node, field_text(node, "name"), node.child_by_field_name("value"))
                return version or super().shape_of(node)
        return super().shape_of(node)

    def definitions(self) -> list[Shape]:
        """A Java file holds one class, so its members take the place of top-level items."""
        found = list(self.shape.children)
        for item in self.shape.children:
            body = item.child("class_body")
            found += body.children if body else ()
        return found

    def import_is_idle(self, item: Shape) -> bool:
        return item.kind == "import_declaration"

    def defined_by(self, item: Shape) -> list[str]:
        """A framework finds what is annotated, and a public method may override another, with no name in sight."""
        modifiers = " ".join(text_of(child) for child in item.node.children if child.type == "modifiers")
        may_override = item.kind == "method_declaration" and not re.search("private|static", modifiers)
        if "@" in modifiers or may_override or item.kind == "constructor_declaration":
            return []
        return [name for name in super().defined_by(item) if name != "main"]
