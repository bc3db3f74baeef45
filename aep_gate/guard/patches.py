"""Reads the `*** Begin Patch` format, in which some models add, edit, move and delete several files at once."""

import re
from itertools import groupby
from typing import Any

_HEADER = re.compile(r"(?m)^[ \t]*\*\*\* (Add File|Update File|Delete File|Move to):(.*)$")


def uses_in_patch(patch: str) -> list[tuple[str, dict[str, Any]]]:
    """The `Write` and `Edit` calls that would do the same. A `Write` with no content removes or moves a file."""
    uses: list[tuple[str, dict[str, Any]]] = []
    _, *parts = _HEADER.split(patch)
    last_path = ""
    for action, named, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        path, lines = named.strip(), body.splitlines(keepends=True)
        if action == "Add File":
            uses.append(("Write", {"file_path": path, "content": _marked(lines, "+")}))
        elif action == "Update File":
            uses.append(("Edit", {"file_path": path, "edits": _replacements(lines)}))
        elif action == "Delete File":
            uses.append(("Write", {"file_path": path}))
        else:
            uses += [("Write", {"file_path": last_path}), ("Write", {"file_path": path})]
        last_path = path
    return uses


def _replacements(lines: list[str]) -> list[dict[str, str]]:
    """One for each run of changed lines that removes some. Lines that are only added replace nothing."""
    edits = []
    for _, grouped in groupby(lines, key=lambda line: line.startswith(("-", "+"))):
        run = list(grouped)
        if removed := _marked(run, "-"):
            edits.append({"old_string": removed, "new_string": _marked(run, "+")})
    return edits


def _marked(lines: list[str], mark: str) -> str:
    return "".join(line[1:] for line in lines if line.startswith(mark))
