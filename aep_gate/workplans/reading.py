"""JSON, JSON Lines and TOML to values that know their place in the file."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from aep_gate.documents.files import Tree
from aep_gate.documents.source import Source
from aep_gate.documents.yaml_reader import MAX_BYTES, MAX_DEPTH
from aep_gate.verdict import InvalidError, Problem

_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")


@dataclass(frozen=True, slots=True)
class Node:
    """A value of any shape. What is absent or mistyped reads as empty, so rules run beside a file's other faults."""

    source: Source
    value: Any = None
    at: tuple[str | int, ...] = ()

    def get(self, *keys: str) -> "Node":
        """The value under the first of `keys` that is there."""
        key = next((key for key in keys if self.has(key)), keys[0])
        return Node(self.source, self.mapping.get(key), (*self.at, key))

    def has(self, key: str) -> bool:
        return key in self.mapping

    @property
    def mapping(self) -> dict[str, Any]:
        return self.value if isinstance(self.value, dict) else {}

    @property
    def items(self) -> "list[Node]":
        listed = self.value if isinstance(self.value, list) else ()
        return [Node(self.source, item, (*self.at, index)) for index, item in enumerate(listed)]

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else ""

    def problem(self, code: str, message: str, hint: str, *, warning: bool = False) -> Problem:
        return self.source.problem(code, message, hint, self.at, warning=warning)


def repeated(names: list[Node], noun: str, code: str = "duplicate_id") -> Iterator[Problem]:
    seen: set[str] = set()
    for name in names:
        if name.text and name.text in seen:
            yield name.problem(code, f"{noun} `{name.text}` is given twice", "rename or remove one of them")
        seen.add(name.text)


def read_json(source: Source) -> Node:
    value = _decode(source, "JSON", lambda data: json.loads(data, object_pairs_hook=_once, parse_constant=_no_constant))
    # Positions come from a YAML parser, which refuses the surrogate pairs that JSON writes an emoji as.
    return Node(Source(source.path, _SURROGATE.sub(rb"\\u00", source.data)), value)


def read_toml(source: Source) -> Node:
    import tomllib

    value = _decode(source, "TOML", lambda data: tomllib.loads(data.decode("utf-8-sig")))
    return Node(Source(source.path), value)


def load(tree: Tree, path: str) -> Node:
    """A JSON file that another one refers to. If it is broken, that is its own problem."""
    try:
        return read_json(Source(path, tree.read(path) or b"null"))
    except InvalidError:
        return Node(Source(path))


def check_lines(source: Source) -> Iterator[Problem]:
    """JSON Lines: one object a line."""
    if len(source.data) > MAX_BYTES:
        yield _too_large(source)
        return
    for number, line in enumerate(source.data.split(b"\n"), start=1):
        try:
            if line.strip() and not isinstance(read_json(Source(source.path, line)).value, dict):
                yield Problem(source.path, number, 1, "invalid_value", "the record is not an object", "write `{...}`")
        except InvalidError as error:
            yield error.problems[0]._replace(line=number)


class _RepeatedKeyError(Exception):
    pass


def _once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        raise _RepeatedKeyError(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return found


def _no_constant(word: str) -> None:
    raise ValueError(f"{word} is not a number")


def _too_large(source: Source) -> Problem:
    return Problem(source.path, 1, 1, "too_large", f"the file is larger than {MAX_BYTES // 2**20} MiB", "split it")


def _decode(source: Source, language: str, loads: Callable[[bytes], Any]) -> Any:
    if len(source.data) > MAX_BYTES:
        raise InvalidError([_too_large(source)])
    line, column = 1, 1
    code, message, hint = "too_deep", f"the file nests deeper than {MAX_DEPTH} levels", "flatten it"
    try:
        value = loads(source.data)
        if not _is_too_deep(value):
            return value
    except RecursionError:
        pass
    except _RepeatedKeyError as error:
        line = source.data.count(b"\n", 0, max(0, source.data.rfind(json.dumps(str(error)).encode()))) + 1
        code, message, hint = "duplicate_key", f"the key `{error}` is given twice in one object", "keep one of them"
    except UnicodeDecodeError as error:
        line = source.data.count(b"\n", 0, error.start) + 1
        code, message, hint = "bad_encoding", f"the file is not UTF-8 text: {error.reason}", "save it as UTF-8"
    except ValueError as error:
        cause = str(error)
        if place := re.search(r"(?::| \(at) line (\d+),? column (\d+)", cause):
            line, column, cause = int(place[1]), int(place[2]), cause[: place.start()]
        code, message, hint = f"{language.lower()}_syntax", f"not valid {language}: {cause}", "correct the syntax here"
    raise InvalidError([Problem(source.path, line, column, code, message, hint)])


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        containers = (each.values() if isinstance(each, dict) else each for each in level if type(each) in (dict, list))
        if not (level := [inner for container in containers for inner in container]):
            return False
    return True
