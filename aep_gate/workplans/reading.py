"""Reads JSON, JSON Lines and TOML, and says where a file that cannot be read goes wrong."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from aep_gate.documents.files import Tree
from aep_gate.documents.source import Source
from aep_gate.documents.yaml_errors import MAX_DEPTH, line_at
from aep_gate.documents.yaml_reader import MAX_BYTES
from aep_gate.verdict import InvalidError, Problem
from aep_gate.workplans.node import Node

_SURROGATE_ESCAPE = re.compile(rb"\\u[dD][89a-fA-F]")
# json ends a message with `: line 1 column 2`, and tomllib with ` (at line 1, column 2)`.
_PLACE_IN_MESSAGE = re.compile(r"(?::| \(at) line (?P<line>\d+),? column (?P<column>\d+)")


def read_json(source: Source) -> Node:
    value = _decode(source, "JSON", _load_json)
    # Positions come from a YAML parser, which refuses the surrogate pairs that JSON writes an emoji as.
    # It is given other escapes of the same length.
    locatable = _SURROGATE_ESCAPE.sub(rb"\\u00", source.data)
    return Node(Source(source.path, locatable), value)


def read_toml(source: Source) -> Node:
    value = _decode(source, "TOML", _load_toml)
    # The YAML parser cannot find positions in TOML, so the node's source has no text.
    return Node(Source(source.path), value)


def load(tree: Tree, path: str) -> Node:
    """A JSON file that another one refers to. If it is missing or broken it reads as empty: its own check says why."""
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
        if not line.strip():
            continue
        try:
            record = read_json(Source(source.path, line))
        except InvalidError as error:
            yield error.problems[0]._replace(line=number)
            continue
        if not isinstance(record.value, dict):
            yield Problem(source.path, number, 1, "invalid_value", "the record is not an object", "write `{...}`")


def _load_json(data: bytes) -> Any:
    return json.loads(data, object_pairs_hook=_refuse_repeated_keys, parse_constant=_refuse_constant)


def _load_toml(data: bytes) -> Any:
    import tomllib

    return tomllib.loads(data.decode("utf-8-sig"))


class _RepeatedKeyError(Exception):
    def __init__(self, key: str) -> None:
        super().__init__(key)
        self.key = key


def _refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        [(commonest, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise _RepeatedKeyError(commonest)
    return found


def _refuse_constant(word: str) -> None:
    """Python's reader accepts `NaN` and `Infinity`, which are not JSON."""
    raise ValueError(f"{word} is not a number")


def _decode(source: Source, language: str, loads: Callable[[bytes], Any]) -> Any:
    if len(source.data) > MAX_BYTES:
        raise InvalidError([_too_large(source)])
    try:
        value = loads(source.data)
    except RecursionError:
        raise InvalidError([_too_deep(source)]) from None
    except _RepeatedKeyError as error:
        raise InvalidError([_repeated_key(source, error.key)]) from None
    except UnicodeDecodeError as error:
        raise InvalidError([_bad_encoding(source, error)]) from None
    except ValueError as error:
        raise InvalidError([_bad_syntax(source, language, str(error))]) from None
    if _is_too_deep(value):
        raise InvalidError([_too_deep(source)])
    return value


def _too_large(source: Source) -> Problem:
    return Problem(source.path, 1, 1, "too_large", f"the file is larger than {MAX_BYTES // 2**20} MiB", "split it")


def _too_deep(source: Source) -> Problem:
    return Problem(source.path, 1, 1, "too_deep", f"the file nests deeper than {MAX_DEPTH} levels", "flatten it")


def _repeated_key(source: Source, key: str) -> Problem:
    # The reader does not say where it was, so this points at the last place where the key is written.
    offset = source.data.rfind(json.dumps(key).encode())
    line = line_at(source.data, max(offset, 0))
    message = f"the key `{key}` is given twice in one object"
    return Problem(source.path, line, 1, "duplicate_key", message, "keep one of them")


def _bad_encoding(source: Source, error: UnicodeDecodeError) -> Problem:
    message = f"the file is not UTF-8 text: {error.reason}"
    return Problem(source.path, line_at(source.data, error.start), 1, "bad_encoding", message, "save it as UTF-8")


def _bad_syntax(source: Source, language: str, cause: str) -> Problem:
    line = column = 1
    if place := _PLACE_IN_MESSAGE.search(cause):
        line = int(place["line"])
        column = int(place["column"])
        cause = cause[: place.start()]
    code = f"{language.lower()}_syntax"
    return Problem(source.path, line, column, code, f"not valid {language}: {cause}", "correct the syntax here")


def _is_too_deep(value: Any) -> bool:
    """Walks one level at a time, because recursion is what a deep file would exhaust."""
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        below: list[Any] = []
        for each in level:
            if type(each) is dict:
                below += each.values()
            elif type(each) is list:
                below += each
        if not below:
            return False
        level = below
    return True
