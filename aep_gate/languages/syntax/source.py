"""One parsed source file. Each language has a subclass, which fills in the tables and overrides what it must."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import ClassVar, NamedTuple

from tree_sitter import Language, Node, Parser

from aep_gate.languages.syntax.shapes import Shape, ancestors, bytes_of, field_text, parent_type, sort_runs

Token = tuple[str, bytes, int]

_CLOSING_BRACKETS = frozenset({")", "]", "}", ">"})
_OPENING_BRACKETS = frozenset({"(", "[", "{", "<"})
_TAKE_ONE_STATEMENT = frozenset(
    {"if_statement", "else_clause", "while_statement", "for_statement", "for_in_statement", "enhanced_for_statement"}
)
_NEED_NO_BRACES = frozenset(
    {"expression_statement", "return_statement", "throw_statement", "break_statement", "continue_statement"}
)
_VERSION_NAME = re.compile(r"(?i)_*((package|pkg|lib|app)_?)?version(_info|_tuple)?_*")
_VERSION_VALUE = re.compile(r"""["'`]v?([0-9]+(?:\.[0-9]+)+[\w.+-]*)["'`]|\(([0-9]+(?:, ?[0-9]+)+)\)""")
# Python, JavaScript and Java end a line at some of these, where the grammars do not.
_HIDDEN_LINE_BREAK = re.compile(rb"\r(?!\n|\Z)|\xe2\x80[\xa8\xa9]")


class Function(NamedTuple):
    name: str
    """Empty for a callback."""
    qualified_name: str
    shape: Shape

    @property
    def lines(self) -> range:
        return self.shape.lines


class Version(NamedTuple):
    """A constant that may hold the package's version."""

    name: str
    value: str


@cache
def _parser(grammar: Callable[[], object]) -> Parser:
    return Parser(Language(grammar()))


class Source:
    comments: ClassVar[frozenset[str]] = frozenset({"comment"})
    acting_comment: ClassVar[re.Pattern[bytes]] = re.compile(rb"\A#!")
    """What makes a comment more than a comment."""
    whole_tokens: ClassVar[frozenset[str]] = frozenset()
    """Nodes that are compared by their text, spaces included."""
    strings: ClassVar[frozenset[str]] = frozenset()
    never_run: ClassVar[frozenset[str]] = frozenset()
    """Nodes that are left out, such as separators and types."""
    blocks: ClassVar[frozenset[str]] = frozenset()
    """Braces that the language does not require around a single statement."""
    comma_may_trail: ClassVar[frozenset[str]] = frozenset()
    unordered: ClassVar[frozenset[str]] = frozenset()
    """Nodes whose order among their like means nothing."""
    function_kinds: ClassVar[frozenset[str]] = frozenset()
    class_kinds: ClassVar[frozenset[str]] = frozenset()
    import_kinds: ClassVar[frozenset[str]] = frozenset()
    value_kinds: ClassVar[frozenset[str]] = frozenset()
    """Declarations of constants, variables and fields."""
    mark_kinds: ClassVar[frozenset[str]] = frozenset()
    """Decorators, annotations that run, and base classes."""

    def __init__(self, content: bytes) -> None:
        """Raises RecursionError for code that nests hundreds of levels deep."""
        self.content = content
        self._tree = _parser(self.grammar).parse(content)
        self.root = self._tree.root_node
        self.versions: list[Version] = []
        self.shape = Shape("file", self.root, self.finish(self.shapes_of(self.root)))
        self.key = self.shape.key

    @staticmethod
    def grammar() -> object:
        raise NotImplementedError

    @property
    def is_well_formed(self) -> bool:
        return not self.root.has_error

    def behaves_like(self, other: "Source") -> bool:
        """Whether the edit from `other` to this file is inert."""
        return self.is_well_formed and other.is_well_formed and self.key == other.key

    # The shape.

    def shape_of(self, node: Node) -> Shape | None:
        """None for what cannot run. A language overrides this for the nodes that it treats in its own way."""
        kind = node.type
        if kind in self.comments:
            return self.leaf(node, bytes_of(node).rstrip()) if self.comment_acts(node) else None
        if kind in self.never_run:
            return None
        if kind == "parenthesized_expression":
            inner = self.shapes_of(node)
            if len(inner) == 3 and self.brackets_are_redundant(node):
                return inner[1]
            return Shape(kind, node, inner)
        if kind in self.blocks and parent_type(node) in _TAKE_ONE_STATEMENT:
            inner = self.shapes_of(node)
            return inner[1] if len(inner) == 3 and inner[1].kind in _NEED_NO_BRACES else Shape(kind, node, inner)
        if not node.child_count or kind in self.whole_tokens:
            return self.leaf(node, bytes_of(node))
        return Shape(kind, node, self.shapes_of(node))

    def shapes_of(self, node: Node, children: Sequence[Node] | None = None) -> list[Shape]:
        """The shapes of a node's children, or of those that are given."""
        shapes = []
        position = node.start_byte
        for child in node.children if children is None else children:
            # A grammar may hide tokens. Any text between two children is kept, so that nothing can hide there.
            if children is None and child.start_byte > position:
                shapes += self._hidden(child, position, child.start_byte)
            position = child.end_byte
            shape = self.shape_of(child)
            if shape is not None:
                shapes.append(shape)
        if children is None and node.end_byte > position:
            shapes += self._hidden(node, position, node.end_byte)
        if node.type in self.comma_may_trail:
            shapes = without_trailing_comma(shapes)
        return sort_runs(shapes, self.unordered) if self.unordered else shapes

    def _hidden(self, beside: Node, start: int, end: int) -> list[Shape]:
        text = self.content[start:end].replace(b"\\\r\n", b"").replace(b"\\\n", b"").strip()
        return [Shape("hidden", beside, text=text)] if text else []

    def leaf(self, node: Node, text: bytes) -> Shape:
        return Shape(node.type, node, text=text)

    def finish(self, top_level: list[Shape]) -> list[Shape]:
        """A last pass over the file's own items, for what depends on all of them."""
        return top_level

    def comment_acts(self, node: Node) -> bool:
        text = bytes_of(node)
        if self.acting_comment.search(text) or _HIDDEN_LINE_BREAK.search(text):
            return True
        if b"\n" not in text.rstrip():
            return False
        # A comment of several lines between two pieces of code can end a statement.
        before = self.content[self.content.rfind(b"\n", 0, node.start_byte) + 1 : node.start_byte]
        after = self.content[node.end_byte : node.end_byte + 200].partition(b"\n")[0]
        return bool(before.strip() and after.strip())

    def brackets_are_redundant(self, node: Node) -> bool:
        """The tree around a bracketed expression keeps its precedence, so as a rule they are."""
        return True

    def version_shape(self, node: Node, name: str, value: Node | None) -> Shape | None:
        """For a constant such as `__version__`, a shape that leaves its value out."""
        found = _VERSION_NAME.fullmatch(name) and _VERSION_VALUE.fullmatch(bytes_of(value).decode(errors="replace"))
        if not found or self.is_in_a_function(node):
            return None
        self.versions.append(Version(name, found[1] or ".".join(re.findall("[0-9]+", found[2]))))
        return Shape("version", node, [Shape("identifier", node, text=name.encode())])

    # The outline.

    def is_in_a_function(self, node: Node) -> bool:
        return any(outer.type in self.function_kinds for outer in ancestors(node))

    def name_of(self, node: Node) -> str:
        """Of a function or a class."""
        return field_text(node, "name")

    def is_a_mark(self, shape: Shape, parent: Shape) -> bool:
        return shape.kind in self.mark_kinds

    def declared_name(self, shape: Shape) -> str:
        """Of a function, a class, a type or a field. Empty for anything else."""
        is_named_by_a_field = shape.kind.endswith(("_definition", "_declaration", "_item", "_variant", "assignment"))
        if not is_named_by_a_field or not shape.children:
            return ""
        return self.name_of(shape.node) or field_text(shape.node, "left")

    def scope_of(self, node: Node) -> str:
        """The type of a method that is written outside it, as in Go."""
        return ""

    @cached_property
    def functions(self) -> list[Function]:
        """Outer ones first. A callback inside another function is a part of that function."""
        return list(self._functions_in(self.shape, "", is_nested=False))

    def _functions_in(self, shape: Shape, scope: str, *, is_nested: bool) -> Iterator[Function]:
        for child in shape.children:
            if not child.children:
                continue
            is_function = child.kind in self.function_kinds
            name = self.name_of(child.node) if is_function or child.kind in self.class_kinds else ""
            parts = (scope, self.scope_of(child.node) if is_function else "", name)
            qualified = ".".join(part for part in parts if part)
            if is_function and (name or not is_nested):
                yield Function(name, qualified, child)
            yield from self._functions_in(child, qualified, is_nested=is_nested or is_function)

    def function_around(self, node: Node) -> Function | None:
        """The innermost function that holds a node."""
        for outer in ancestors(node):
            if outer.id in self._function_by_node:
                return self._function_by_node[outer.id]
        return None

    @cached_property
    def _function_by_node(self) -> dict[int, Function]:
        return {function.shape.node.id: function for function in self.functions}

    def function_at(self, line: int) -> Function | None:
        """The innermost function that holds a line."""
        return self._function_by_line.get(line)

    @cached_property
    def _function_by_line(self) -> dict[int, Function]:
        return {line: function for function in self.functions for line in function.lines}

    def definitions(self) -> Sequence[Shape]:
        """The items that a change can remove one by one."""
        return self.shape.children

    def defined_by(self, item: Shape) -> list[str]:
        """The names that a top-level item defines. None are given for one that acts without being named."""
        is_definition = item.kind in self.function_kinds or item.kind in self.class_kinds
        return [self.name_of(item.node)] if is_definition else []

    def import_is_idle(self, item: Shape) -> bool:
        """Whether an import does nothing but make names known in this file."""
        return False

    @cached_property
    def tokens_by_line(self) -> dict[int, list[Token]]:
        """The kind, text and depth of each token that runs. The depth shows a change of indentation or brackets."""
        found: dict[int, list[Token]] = {}
        pending = [(child, 0) for child in reversed(self.shape.children)]
        while pending:
            shape, depth = pending.pop()
            if shape.children:
                pending += [(child, depth + 1) for child in reversed(shape.children)]
            elif shape.text:
                for line in shape.lines:
                    found.setdefault(line, []).append((shape.kind, shape.text, depth))
        return found

    def tokens_on(self, lines: Iterable[int]) -> list[Token]:
        return [token for line in lines for token in self.tokens_by_line.get(line, ())]

    # Tests that lie inside a source file.

    def inline_tests(self) -> dict[str, bytes]:
        """Their text, by what they belong to."""
        return {}

    def examples(self) -> dict[str, list[bytes]]:
        """The tests in its documentation, by the name of what they document."""
        return {}

    def as_tests(self) -> "Source":
        """This file, read as a file of tests."""
        return self

    def test_code(self) -> "Source | None":
        """Its inline tests that are code, read as a file of tests."""
        return None

    def with_tests_of(self, other: "Source") -> bytes:
        """This file's code, with the inline tests of another version of it."""
        return self.content


def without_trailing_comma(shapes: list[Shape]) -> list[Shape]:
    """In JavaScript, `[,]` and `[a,,]` have holes, so their last comma stays."""
    is_trailing = len(shapes) > 2 and shapes[-2].kind == "," and shapes[-1].kind in _CLOSING_BRACKETS
    if is_trailing and shapes[-3].kind != "," and shapes[-3].kind not in _OPENING_BRACKETS:
        return [*shapes[:-2], shapes[-1]]
    return shapes


def replaced(content: bytes, replacements: Sequence[tuple[int, int, bytes]]) -> bytes:
    """`content` with some spans, which must not overlap, given other text. Those at one offset keep their order."""
    pieces = []
    position = 0
    for start, end, text in sorted(replacements, key=lambda each: each[:2]):
        pieces += [content[position:start], text]
        position = max(position, end)
    return b"".join([*pieces, content[position:]])
