"""What runs in a Go file."""

import re

import tree_sitter_go
from tree_sitter import Node

from aep_gate.languages.syntax.shapes import Shape, ancestors, bytes_of, field_text, parent_type
from aep_gate.languages.syntax.source import Source

_DECLARATIONS = ("const_declaration", "var_declaration", "type_declaration")
_SPECS = ("const_spec", "var_spec", "type_spec", "type_alias")
_OLD_BUILD_LINE = re.compile(rb"//\s*\+build ")
_DEFINES_ANY = re.compile(rb"(?m)(\btype +|^\t)any +\S")


class GoSource(Source):
    acting_comment = re.compile(rb"\A(//(go:|export |extern |line )|//\s*\+build|/\*line )")
    whole_tokens = frozenset({"interpreted_string_literal", "raw_string_literal", "rune_literal"})
    strings = whole_tokens
    never_run = frozenset({";", "\n", "\0", "empty_statement"})
    comma_may_trail = frozenset({"argument_list", "parameter_list", "literal_value", "type_arguments"})
    unordered = frozenset({"import_spec"})
    function_kinds = frozenset({"function_declaration", "method_declaration", "func_literal"})
    import_kinds = frozenset({"import_declaration", "package_clause"})
    value_kinds = frozenset({"const_spec", "var_spec", "field_declaration"})

    @staticmethod
    def grammar() -> object:
        return tree_sitter_go.language()

    def comment_acts(self, node: Node) -> bool:
        """Under cgo, comments are C. In an example, a comment is the output that the test expects."""
        if _OLD_BUILD_LINE.match(bytes_of(node)) and b"//go:build " in self.content:
            # Go reads the old spelling only where the new one is missing.
            return False
        if b'"C"' in self.content or super().comment_acts(node):
            return True
        return b"func Example" in self.content and any(
            field_text(outer, "name").startswith("Example") for outer in ancestors(node)
        )

    def shape_of(self, node: Node) -> Shape | None:
        if node.type == ";" and parent_type(node) == "for_clause":
            # These say which of the loop's three parts are there.
            return self.leaf(node, b";")
        if node.type == "interface_type" and not node.named_child_count and not _DEFINES_ANY.search(self.content):
            return Shape("type_identifier", node, text=b"any")
        if node.type == "int_literal":
            return self.leaf(node, bytes_of(node).lower().replace(b"0o", b"0").replace(b"_", b""))
        if node.type in ("const_spec", "var_spec"):
            version = self.version_shape(node, field_text(node, "name"), node.child_by_field_name("value"))
            return version or super().shape_of(node)
        shape = super().shape_of(node)
        return None if shape and node.type == "statement_list" and not shape.children else shape

    def scope_of(self, node: Node) -> str:
        receiver = re.search(r"(\w+)(\[.*\])?\)$", field_text(node, "receiver"))
        return receiver[1] if receiver else ""

    def import_is_idle(self, item: Shape) -> bool:
        return all(shape.kind != "blank_identifier" for shape in item.walk())

    def defined_by(self, item: Shape) -> list[str]:
        """An exported method may satisfy an interface without ever being named, so it goes only with its type."""
        if item.kind in _DECLARATIONS:
            inner = list(item.walk())
            if any(shape.kind == "call_expression" for shape in inner):
                return []
            specs = [shape.node for shape in inner if shape.kind in _SPECS]
            names = [name.text or b"" for spec in specs for name in spec.children_by_field_name("name")]
            return [name.decode() for name in names if name != b","]
        name = self.name_of(item.node)
        if item.kind == "method_declaration":
            return [self.scope_of(item.node) if name[:1].isupper() else name]
        return [name] if item.kind == "function_declaration" and name not in ("init", "main") else []
