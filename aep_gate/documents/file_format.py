"""A file format that the gate reads: where its files lie, its JSON Schema, an example, and a check of one file."""

import json
from collections.abc import Callable, Iterable
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from aep_gate import builtin
from aep_gate.documents.files import read_file
from aep_gate.documents.source import Source
from aep_gate.verdict import InvalidError, Problem

_EXAMPLES = Path(builtin.__file__).parent / "examples"

Schema = dict[str, Any]
Check = Callable[[Source, datetime], Iterable[Problem]]
"""Finds the problems of one file, given the time to take as now. It may also raise them as an `InvalidError`."""


class Format(NamedTuple):
    name: str
    place: str
    purpose: str
    make_schema: Callable[[], Schema]
    check: Check

    def schema(self) -> Schema:
        return {**self.make_schema(), "title": self.name, "description": self.purpose}

    def example(self) -> str:
        (path,) = _EXAMPLES.glob(f"{self.name}.*")
        return path.read_text(encoding="utf-8")

    def problems(self, path: str, now: datetime) -> list[Problem]:
        """Those of one file by itself. Whether the rules that it names exist is left to `validate`."""
        try:
            return sorted(set(self.check(read_file(path), now)))
        except InvalidError as error:
            return error.problems


def fingerprint(schema: Schema) -> str:
    canonical = json.dumps(schema, sort_keys=True, separators=(",", ":"))
    return sha256(canonical.encode()).hexdigest()


def top_level_keys(schema: Schema) -> list[str]:
    """The keys that a file may have at its root. Where the schema has alternatives, those of each."""
    return list(dict.fromkeys(_keys(schema, schema.get("$defs", {}))))


def _keys(part: Schema, definitions: dict[str, Schema]) -> list[str]:
    if "$ref" in part:
        name = part["$ref"].rpartition("/")[2]
        return _keys(definitions[name], definitions)
    keys = list(part.get("properties", ()))
    for alternative in part.get("anyOf", ()):
        keys += _keys(alternative, definitions)
    return keys
