"""The shape of code: its syntax tree without what cannot run. Two files of one shape behave alike."""

from collections.abc import Iterator, Sequence

from tree_sitter import Node

Key = tuple[object, ...]


class Shape:
    """A node of the tree. A leaf has `text`, and any other has `children`."""

    __slots__ = ("_key", "children", "kind", "node", "text")

    def __init__(self, kind: str, node: Node, children: Sequence["Shape"] = (), text: bytes = b"") -> None:
        self.kind = kind
        self.node = node
        self.children = children
        self.text = text
        self._key: Key | None = None

    @property
    def key(self) -> Key:
        """Equal for two shapes exactly when they are the same code, wherever each lies."""
        if self._key is None:
            self._key = (self.kind, self.text, *[child.key for child in self.children])
        return self._key

    @property
    def lines(self) -> range:
        return lines_of(self.node)

    def walk(self) -> Iterator["Shape"]:
        """This shape and all below it, in the order of the source."""
        pending = [self]
        while pending:
            shape = pending.pop()
            yield shape
            pending.extend(reversed(shape.children))

    def names(self) -> set[str]:
        """The identifiers in it."""
        return {shape.text.decode(errors="replace") for shape in self.walk() if "identifier" in shape.kind} - {""}

    def child(self, kind: str) -> "Shape | None":
        for child in self.children:
            if child.kind == kind:
                return child
        return None


def lines_of(node: Node) -> range:
    """Counted from 1. A node that ends with a line break does not lie on the next line."""
    first_row, _ = node.start_point
    last_row, last_column = node.end_point
    if last_column == 0 and last_row > first_row:
        last_row -= 1
    return range(first_row + 1, last_row + 2)


def bytes_of(node: Node | None) -> bytes:
    return (node.text or b"") if node else b""


def text_of(node: Node | None) -> str:
    return bytes_of(node).decode(errors="replace")


def field_text(node: Node, field: str) -> str:
    return text_of(node.child_by_field_name(field))


def parent_type(node: Node) -> str:
    return node.parent.type if node.parent else ""


def ancestors(node: Node) -> Iterator[Node]:
    parent = node.parent
    while parent:
        yield parent
        parent = parent.parent


def sort_runs(shapes: Sequence[Shape], kinds: frozenset[str]) -> list[Shape]:
    """Sorts each unbroken run of shapes whose order means nothing, such as Go's imports."""
    result: list[Shape] = []
    run: list[Shape] = []
    for shape in shapes:
        if shape.kind in kinds:
            run.append(shape)
        else:
            result += [*sorted(run, key=lambda each: repr(each.key)), shape]
            run = []
    return [*result, *sorted(run, key=lambda each: repr(each.key))]
