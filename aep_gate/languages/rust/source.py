"""What runs in a Rust file, and the tests that lie inside it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import tree_sitter_rust
from tree_sitter import Node

from aep_gate.languages.syntax.shapes import Shape, bytes_of, field_text, parent_type, sort_runs, text_of
from aep_gate.languages.syntax.source import Source, replaced, without_trailing_comma

_FOR_TESTS_ONLY = re.compile(rb"#\[\s*(cfg\(\s*(all\(\s*)?test\s*[,)]|(\w+::)*(test|rstest|bench)\s*[\](])")
_FOR_TOOLS_ONLY = re.compile(
    rb"#!?\[\s*((allow|expect|warn|deny|forbid|doc|deprecated|must_use|inline|rustfmt::\w+)\s*[\](=]"
    rb"|cfg_attr\(\s*(docsrs|doc)\s*,)"
)
_LIFETIMES = ("lifetime", "lifetime_parameter")
_HOLDS_ITEMS = ("source_file", "declaration_list")
_DEFINITIONS = ("function_item", "struct_item", "enum_item", "const_item", "static_item", "type_item", "trait_item")
_COMMENTS = frozenset({"line_comment", "block_comment"})


class Item(NamedTuple):
    """An item with the attributes and comments above it."""

    above: Sequence[Node]
    node: Node

    @property
    def start(self) -> int:
        return (self.above[0] if self.above else self.node).start_byte

    @property
    def is_for_tests(self) -> bool:
        return any(_FOR_TESTS_ONLY.match(bytes_of(each)) for each in self.above)


def items_in(holder: Node) -> Iterator[Item]:
    above: list[Node] = []
    for child in holder.children:
        is_inner_comment = child.type in _COMMENTS and bytes_of(child).startswith((b"//!", b"/*!"))
        if child.type == "attribute_item" or (child.type in _COMMENTS and not is_inner_comment):
            above.append(child)
        else:
            yield Item(above, child)
            above = []
    for child in above:
        yield Item((), child)


class RustSource(Source):
    comments = _COMMENTS
    whole_tokens = frozenset({"string_literal", "raw_string_literal", "char_literal", "boolean_literal"})
    strings = frozenset({"string_literal", "raw_string_literal", "char_literal"})
    never_run = frozenset({"empty_statement"})
    comma_may_trail = frozenset(
        {
            *("arguments", "parameters", "array_expression", "field_initializer_list", "field_declaration_list"),
            *("enum_variant_list", "struct_pattern", "tuple_struct_pattern"),
        }
    )
    function_kinds = frozenset({"function_item"})
    class_kinds = frozenset({"impl_item", "trait_item", "mod_item"})
    import_kinds = frozenset({"use_declaration", "extern_crate_declaration", "attributed_use"})
    mark_kinds = frozenset({"attribute_item", "inner_attribute_item"})
    value_kinds = frozenset({"const_item", "static_item", "macro_definition", "enum_variant"})

    def __init__(self, content: bytes, *, with_tests: bool = False) -> None:
        self._with_tests = with_tests
        super().__init__(content)

    @staticmethod
    def grammar() -> object:
        return tree_sitter_rust.language()

    def comment_acts(self, node: Node) -> bool:
        """The crate displaydoc makes error messages out of doc comments."""
        return b"displaydoc" in self.content and bytes_of(node).startswith((b"///", b"/**"))

    def shapes_of(self, node: Node, children: Sequence[Node] | None = None) -> list[Shape]:
        if node.type not in _HOLDS_ITEMS or children is not None:
            return super().shapes_of(node, children)
        shapes = []
        for item in items_in(node):
            if item.is_for_tests and not self._with_tests:
                continue
            parts = super().shapes_of(node, [*item.above, item.node])
            if len(parts) > 1 and item.node.type == "use_declaration":
                # An attribute belongs to the import below it, so the two are not sorted apart.
                parts = [Shape("attributed_use", item.node, parts)]
            elif len(parts) > 1 and self._with_tests:
                parts = [Shape("attributed_item", item.node, parts)]
            shapes += parts
        return sort_runs(shapes, frozenset({"use_declaration"}))

    def shape_of(self, node: Node) -> Shape | None:
        match node.type:
            case "attribute_item" | "inner_attribute_item" if _FOR_TOOLS_ONLY.match(bytes_of(node)):
                return None
            case "use_list":
                names = [shape for shape in self.shapes_of(node) if shape.kind not in ("{", ",", "}")]
                return Shape(node.type, node, sorted(names, key=lambda name: repr(name.key)))
            case "token_tree" if parent_type(node) == "macro_invocation":
                return Shape(node.type, node, without_trailing_comma(self.shapes_of(node)))
            case "match_arm" | "where_clause":
                shapes = self.shapes_of(node)
                return Shape(node.type, node, shapes[:-1] if shapes[-1].kind == "," else shapes)
            case "block" if parent_type(node) in ("match_arm", "closure_expression"):
                return self._without_needless_braces(node)
            case "reference_type" | "self_parameter" | "type_parameters" | "type_arguments" | "generic_type":
                return self._without_lifetimes(node)
            case "const_item" | "static_item":
                version = self.version_shape(node, field_text(node, "name"), node.child_by_field_name("value"))
                return version or super().shape_of(node)
        return super().shape_of(node)

    def _without_needless_braces(self, block: Node) -> Shape:
        """rustfmt adds and removes those around a lone expression, by the length of the line."""
        shapes = self.shapes_of(block)
        if len(shapes) == 3 and not shapes[1].kind.endswith(("_statement", "_declaration", "_item")):
            return shapes[1]
        return Shape(block.type, block, shapes)

    def _without_lifetimes(self, node: Node) -> Shape | None:
        """They decide whether code builds, and never what it does."""
        shapes = [shape for shape in self.shapes_of(node) if shape.kind not in (*_LIFETIMES, "<", ",", ">")]
        if node.type == "generic_type" and len(shapes) == 1:
            return shapes[0]
        return Shape(node.type, node, shapes) if shapes else None

    def brackets_are_redundant(self, node: Node) -> bool:
        """`(a.f)()` calls a field, and `a.f()` a method."""
        return parent_type(node) != "call_expression"

    def name_of(self, node: Node) -> str:
        return field_text(node, "name") or field_text(node, "type").partition("<")[0]

    def defined_by(self, item: Shape) -> list[str]:
        is_exported = re.search(r"no_mangle|export_name|ctor|\bused\b", text_of(item.node.prev_named_sibling)[:60])
        name = field_text(item.node, "name")
        return [name] if item.kind in _DEFINITIONS and name != "main" and not is_exported else []

    def import_is_idle(self, item: Shape) -> bool:
        return item.kind == "use_declaration" and not item.child("visibility_modifier")

    def inline_tests(self) -> dict[str, bytes]:
        found: dict[str, bytes] = {}
        for place, item in self._items(self.root, ""):
            if item.is_for_tests:
                found[place] = found.get(place, b"") + self.content[item.start : item.node.end_byte] + b"\n"
        for owner, (start, end) in self._documentation().items():
            if b"```" in self.content[start:end]:
                found[owner] = self.content[start:end]
        return found

    def examples(self) -> dict[str, list[bytes]]:
        found = {}
        for owner, text in self.inline_tests().items():
            if owner.startswith("//"):
                bare = re.sub(rb"(?m)^\s*//[/!]\s*|\r", b"", text)
                found[owner.replace("/", ".")] = re.findall(rb"(?s)```.*?```", bare)
        return found

    def as_tests(self) -> Source:
        return RustSource(self.content, with_tests=True)

    def test_code(self) -> Source | None:
        items = [text for owner, text in self.inline_tests().items() if not owner.startswith("//")]
        return RustSource(b"".join(items), with_tests=True) if items else None

    def with_tests_of(self, other: Source) -> bytes:
        own, others = self.inline_tests(), other.inline_tests()
        edits = []
        for owner, (start, end) in self._documentation().items():
            if owner in own or owner in others:
                edits.append((start, end, others.get(owner, b"")))
        ends = {"": len(self.content)}
        for place, item in self._items(self.root, ""):
            body = item.node.child_by_field_name("body")
            if item.is_for_tests:
                edits.append((item.start, item.node.end_byte, b""))
            elif body and body.type == "declaration_list":
                ends[f"{place}/{_heading(item.node)}"] = body.end_byte - 1
        edits += [(end, end, b"\n" + others[place]) for place, end in ends.items() if place in others]
        return replaced(self.content, edits)

    def _items(self, holder: Node, place: str) -> Iterator[tuple[str, Item]]:
        """Every item that is not inside a test item, with the modules and impls around it."""
        for item in items_in(holder):
            yield place, item
            body = item.node.child_by_field_name("body")
            if body and body.type == "declaration_list" and not item.is_for_tests:
                yield from self._items(body, f"{place}/{_heading(item.node)}")

    def _documentation(self) -> dict[str, tuple[int, int]]:
        """Where the doc comment of the file and of each named item lies, or would lie."""
        inner = [child for child in self.root.children if bytes_of(child).startswith(b"//!")]
        found = {"//!": _first_run(inner) or (0, 0)}
        for place, item in self._items(self.root, ""):
            name = field_text(item.node, "name")
            if name and not item.is_for_tests:
                outer = [each for each in item.above if bytes_of(each).startswith(b"///")]
                found[f"///{place}/{name}"] = _first_run(outer) or (item.start, item.start)
        return found


def _heading(node: Node) -> str:
    return " ".join(field_text(node, field) for field in ("name", "trait", "type"))


def _first_run(comments: Sequence[Node]) -> tuple[int, int] | None:
    """The span of the first comments that follow each other. Each includes its line break."""
    if not comments:
        return None
    last = comments[0]
    for comment in comments[1:]:
        if comment.prev_sibling == last:
            last = comment
    return comments[0].start_byte, last.end_byte
