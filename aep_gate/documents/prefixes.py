"""The kind of change that a conventional prefix declares, as in `refactor(parser): split the lexer`."""

import re
from collections.abc import Sequence

_PREFIX = re.compile(r"\s*(?P<type>[A-Za-z]+)(?:\((?P<scope>[^)]*)\))?!?\s*:\s*\S")
# `feat` and `fix` are missing, because they declare what the gate assumes anyway.
_KINDS = {
    **dict.fromkeys(("refactor", "perf", "style", "chore", "revert", "test", "tests", "types"), "refactor"),
    **dict.fromkeys(("build", "ci"), "infrastructure-change"),
    **dict.fromkeys(("doc", "docs"), "documentation"),
    **dict.fromkeys(("deps", "deps-dev"), "dependency-upgrade"),
    "release": "release",
}


def declared_kind(title: str, subjects: Sequence[str]) -> str:
    """That of the pull request's title, or else the first commit's if every commit has one. Otherwise empty."""
    of_commits = list(map(_kind_in, subjects))
    return _kind_in(title) or (of_commits[0] if of_commits and all(of_commits) else "")


def _kind_in(line: str) -> str:
    prefix = _PREFIX.match(line)
    if not prefix or prefix["type"].lower() not in _KINDS:
        return ""
    scope = (prefix["scope"] or "").lower()
    return _KINDS[scope if scope in ("deps", "deps-dev", "release") else prefix["type"].lower()]
