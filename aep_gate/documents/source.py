"""A file's bytes, and the way back from a key path to a line and column."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any

import yaml

from aep_gate.verdict import Problem

KeyPath = Sequence[str | int]

# What these keys hold is written for people, so a word found there is not the one that a problem is about.
_PROSE_KEYS = ("title", "summary", "description")


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that `word` is probably a misspelling of."""
    from difflib import get_close_matches

    near = get_close_matches(word, sorted(set(choices) - {word}), n=1, cutoff=0.7)
    return near[0] if near else None


def suggest(word: str, choices: Iterable[str], otherwise: str) -> str:
    """A hint that names the nearest choice, or `otherwise` if none is near."""
    near = nearest(word, choices)
    return otherwise if near is None else did_you_mean(near)


def did_you_mean(choice: str) -> str:
    return f"did you mean `{choice}`?"


class Source:
    """Positions are worked out only for a file that has a problem, so valid files do not pay for them."""

    def __init__(self, path: str, data: bytes = b"") -> None:
        self.path = path
        self.data = data

    def problem(
        self, code: str, message: str, hint: str, at: KeyPath = (), *, text: str = "", warning: bool = False
    ) -> Problem:
        """A problem at the key path `at`, or at the first scalar under it that holds `text`."""
        line, column = self.position(at, text)
        return Problem(self.path, line, column, code, message, hint, warning)

    def position(self, at: KeyPath, text: str = "") -> tuple[int, int]:
        """The line and column, from 1. A step of `at` that the file does not have is passed over."""
        node = self._root
        mark = None
        for step in at:
            if child := _child(node, step):
                mark, node = child
        if text:
            mark = _mark_of_text(node, text) or mark
        if mark is None:
            return 1, 1
        return mark.line + 1, mark.column + 1

    @cached_property
    def _root(self) -> Any:
        """PyYAML's node tree of the first document, or None if there is none that can be read."""
        try:
            documents = iter(yaml.compose_all(self.data, yaml.CSafeLoader))
            return next(documents, None)
        except yaml.YAMLError:
            return None


class LazySource(Source):
    """A file that is read only if its bytes, or a position in it, are asked for."""

    def __init__(self, path: str, read: Callable[[], bytes | None]) -> None:
        self.path = path
        self._read = read

    @cached_property
    def data(self) -> bytes:  # type: ignore[override]
        return self._read() or b""


def _child(node: Any, step: str | int) -> tuple[Any, Any] | None:
    """Where a mapping's key or a list's item starts, and the node that it holds."""
    if isinstance(node, yaml.MappingNode):
        return _key_index(node).get(step)
    if isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
        item = node.value[step]
        return item.start_mark, item
    return None


def _mark_of_text(node: Any, text: str) -> Any:
    """The start of the first scalar that has `text` as a whole word, or else of the first that contains it."""
    if mark := _word_index(node).get(text):
        return mark
    for scalar in _scalars(node):
        if text in scalar.value:
            return scalar.start_mark
    return None


# Without the two indexes below, a file with many problems would take quadratic time.
@lru_cache(maxsize=64)
def _key_index(mapping: Any) -> dict[object, tuple[Any, Any]]:
    return {key.value: (key.start_mark, value) for key, value in mapping.value if isinstance(key, yaml.ScalarNode)}


@lru_cache(maxsize=64)
def _word_index(node: Any) -> dict[str, Any]:
    """Where each scalar, and each word in one, first appears."""
    marks: dict[str, Any] = {}
    for scalar in _scalars(node):
        for word in (scalar.value, *re.findall(r"[\w.-]+", scalar.value)):
            marks.setdefault(word, scalar.start_mark)
    return marks


def _scalars(node: Any) -> Iterator[Any]:
    if isinstance(node, yaml.ScalarNode):
        yield node
    elif isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            if key.value not in _PROSE_KEYS:
                yield key
                yield from _scalars(value)
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from _scalars(item)
