"""A file's bytes, and the way back from a key path to a line and column."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any

import yaml

from aep_gate.verdict import Problem

KeyPath = Sequence[str | int]


def suggest(word: str, choices: Iterable[str], otherwise: str) -> str:
    """A hint that names the nearest choice, if one is near."""
    from difflib import get_close_matches

    near = get_close_matches(word, sorted(set(choices) - {word}), n=1, cutoff=0.7)
    return f"did you mean `{near[0]}`?" if near else otherwise


class Source:
    """Positions are worked out only for a file that has a problem, so valid files do not pay for them."""

    def __init__(self, path: str, data: bytes = b"") -> None:
        self.path = path
        self.data = data

    def problem(
        self, code: str, message: str, hint: str, at: KeyPath = (), *, text: str = "", warning: bool = False
    ) -> Problem:
        """A problem at the key path `at`, or at the first scalar under it that holds `text`."""
        node, mark = self._root, None
        for step in at:
            if found := self._child(node, step):
                mark, node = found
        if text:
            holding = (scalar.start_mark for scalar in _scalars(node) if text in scalar.value)
            mark = _words(node).get(text) or next(holding, mark)
        line, column = (mark.line + 1, mark.column + 1) if mark else (1, 1)
        return Problem(self.path, line, column, code, message, hint, warning)

    @cached_property
    def _root(self) -> Any:
        try:
            return next(iter(yaml.compose_all(self.data, yaml.CSafeLoader)), None)
        except yaml.YAMLError:
            return None

    @staticmethod
    def _child(node: Any, step: str | int) -> tuple[Any, Any] | None:
        if isinstance(node, yaml.MappingNode):
            return _keys(node).get(step)
        if isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
            return node.value[step].start_mark, node.value[step]
        return None


@lru_cache(maxsize=64)
def _keys(node: Any) -> dict[object, tuple[Any, Any]]:
    """Indexed, like `_words`, so that a file with many problems does not take quadratic time."""
    return {key.value: (key.start_mark, value) for key, value in node.value if isinstance(key, yaml.ScalarNode)}


@lru_cache(maxsize=64)
def _words(node: Any) -> dict[str, Any]:
    scalars = reversed(list(_scalars(node)))
    return {word: each.start_mark for each in scalars for word in (each.value, *re.findall(r"[\w.-]+", each.value))}


def _scalars(node: Any) -> Iterator[Any]:
    if isinstance(node, yaml.ScalarNode):
        yield node
    elif isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            if key.value not in ("title", "summary", "description"):
                yield key
                yield from _scalars(value)
    elif node is not None:
        for item in node.value:
            yield from _scalars(item)
