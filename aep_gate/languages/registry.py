"""Every language that the gate has a grammar for. A new one is added to `LANGUAGES`."""

import os
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from aep_gate.languages.go import Go
from aep_gate.languages.java import Java
from aep_gate.languages.javascript import JavaScript
from aep_gate.languages.language import Language
from aep_gate.languages.python import Python
from aep_gate.languages.rust import Rust

if TYPE_CHECKING:
    from aep_gate.languages.syntax.source import Source
    from aep_gate.languages.test_runner import TestRunner

LANGUAGES: tuple[Language, ...] = (Python(), JavaScript(), Go(), Rust(), Java())
LARGEST_PARSED = 2**20
"""In bytes."""
_SMALL = 2**16


def language_of(path: str) -> Language | None:
    for language in LANGUAGES:
        if path.endswith(language.endings):
            return language
    return None


def parse(path: str, content: bytes) -> "Source | None":
    """None for a file that has no grammar, is not text, is too large or nests too deep."""
    return _parse_small(path, content) if len(content) <= _SMALL else _parse_large(path, content)


def _parse(path: str, content: bytes) -> "Source | None":
    language = language_of(path)
    if language is None or len(content) > LARGEST_PARSED or b"\0" in content:
        return None
    try:
        return language.parse(path, content)
    except RecursionError:
        return None


# A parsed file takes up to a hundred times its size, so few large ones are kept.
_parse_small = lru_cache(maxsize=64)(_parse)
_parse_large = lru_cache(maxsize=4)(_parse)


class RunnerCall(NamedTuple):
    language: Language
    runner: "TestRunner"
    first_option: int
    """Its position among the words of the command."""


def runner_in(words: Sequence[str]) -> RunnerCall | None:
    """The test runner that a command starts."""
    found = []
    for language in LANGUAGES:
        for runner in language.runners():
            position = runner.position_in(words)
            if position is not None:
                found.append(RunnerCall(language, runner, position + 1))
    return min(found, key=lambda call: call.first_option, default=None)


def language_run_by(words: Sequence[str]) -> Language | None:
    """The one language whose tests a command can run, if there is only one."""
    if call := runner_in(words):
        return call.language if call.runner.runs_one_language else None
    programs = {os.path.basename(each) for word in words for each in word.split()}
    found = [language for language in LANGUAGES if not programs.isdisjoint(language.programs)]
    return found[0] if len(found) == 1 else None
