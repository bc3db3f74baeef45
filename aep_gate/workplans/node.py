"""A value from one of Weyaw's files, together with its place in that file."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from aep_gate.documents.source import Source
from aep_gate.verdict import Finding, Problem


@dataclass(frozen=True, slots=True)
class Node:
    """A value of any shape.

    What is absent or has the wrong type reads as empty. A file's rules can therefore be checked even when
    its shape is wrong, and all of its problems are reported at once.
    """

    source: Source
    value: Any = None
    at: tuple[str | int, ...] = ()
    """The keys and indexes that lead to it from the file's root."""

    def get(self, *keys: str) -> "Node":
        """The value under the first of `keys` that is there, or else an empty node at the first key."""
        for key in keys:
            if self.has(key):
                return Node(self.source, self.mapping[key], (*self.at, key))
        return Node(self.source, None, (*self.at, keys[0]))

    def has(self, key: str) -> bool:
        return key in self.mapping

    @property
    def mapping(self) -> dict[str, Any]:
        return self.value if isinstance(self.value, dict) else {}

    @property
    def items(self) -> "list[Node]":
        """The entries of a list."""
        listed = self.value if isinstance(self.value, list) else ()
        return [Node(self.source, item, (*self.at, index)) for index, item in enumerate(listed)]

    @property
    def members(self) -> "list[Node]":
        """The values of a mapping."""
        return [self.get(key) for key in self.mapping]

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else ""

    @property
    def key(self) -> str | int:
        """The key or index that it stands under."""
        return self.at[-1]

    def problem(self, code: str, message: str, hint: str, *, warning: bool = False) -> Problem:
        return self.source.problem(code, message, hint, self.at, warning=warning)

    def finding(self, message: str) -> Finding:
        line, _ = self.source.position(self.at)
        return Finding(message, self.source.path, line)


def repeated(names: list[Node], noun: str, code: str = "duplicate_id") -> Iterator[Problem]:
    seen: set[str] = set()
    for name in names:
        if name.text and name.text in seen:
            yield name.problem(code, f"{noun} `{name.text}` is given twice", "rename or remove one of them")
        seen.add(name.text)


def require(entry: Node, *keys: str) -> Iterator[Problem]:
    for key in keys:
        if entry.get(key).value in (None, ""):
            yield entry.problem("missing_field", f"`{key}` is missing", f"add `{key}`")


def forbid(entry: Node, *keys: str, because: str) -> Iterator[Problem]:
    for key in keys:
        if entry.has(key):
            yield entry.get(key).problem("forbidden_field", f"`{key}` does not belong here: {because}", "remove it")
