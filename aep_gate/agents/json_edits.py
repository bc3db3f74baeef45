"""Adds to a JSON document and leaves every other character of it as it was.

Reading and writing it again would lose comments, and would respell numbers, escapes and lists that are on one line.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

Place = Sequence[str | int]
"""The keys and indexes that lead to a value."""

_TEXT_OR_COMMENT = re.compile(r'(?s)"(?:[^"\\]|\\.)*+"?|//[^\r\n]*|/\*.*?(?:\*/|\Z)')
_BETWEEN_VALUES = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: str | int
    start: int
    value_start: int
    end: int


def without_comments(text: str) -> str:
    """Spaces take their place, so that every line and column stays."""

    def blanked(found: re.Match[str]) -> str:
        return found[0] if found[0].startswith('"') else re.sub(r"[^\r\n]", " ", found[0])

    return _TEXT_OR_COMMENT.sub(blanked, text)


def with_member(text: str, place: Place, key: str | None, value: Any) -> str:
    """The document with one more member at the end of an object, or with no key, at the end of a list."""
    bare = without_comments(text)
    opening = _skip(bare, 0)
    for step in place:
        members, _ = _members(bare, opening)
        # Of two members with one key, every reader takes the last.
        opening = {member.key: member.value_start for member in members}[step]
    members, closing = _members(bare, opening)
    name = "" if key is None else f"{json.dumps(key)}: "
    if members and "\n" not in bare[opening:closing]:
        end = members[-1].end
        return f"{text[:end]}, {name}{json.dumps(value)}{text[end:]}"

    line_break = "\r\n" if "\r\n" in text else "\n"
    unit = _unit_of_indentation(bare)
    outer = _indentation_at(bare, opening)
    has_its_own_line = bool(members) and "\n" in bare[opening : members[-1].start]
    inner = _indentation_at(bare, members[-1].start) if has_its_own_line else outer + unit
    lines = f"{name}{json.dumps(value, indent=unit)}".split("\n")
    added = "".join(f"{line_break}{inner}{line}" for line in lines)
    # It goes after any comment, which is about the member before it.
    head = text[:closing].rstrip()
    tail = text[len(head) :]
    if members:
        end = members[-1].end
        head = f"{head[:end]},{head[end:]}"
    elif "\n" not in text[len(head) : closing]:
        tail = f"{line_break}{outer}{text[closing:]}"
    return head + added + tail


def _members(bare: str, opening: int) -> tuple[list[_Member], int]:
    """Those of the object or list that opens there, and where it closes."""
    members: list[_Member] = []
    start = _skip(bare, opening + 1)
    while bare[start] not in "]}":
        key, value_start = len(members), start
        if bare[opening] == "{":
            key, after_the_key = _DECODER.raw_decode(bare, start)
            value_start = _skip(bare, after_the_key)
        _, end = _DECODER.raw_decode(bare, value_start)
        members.append(_Member(key, start, value_start, end))
        start = _skip(bare, end)
    return members, start


def _skip(bare: str, position: int) -> int:
    gap = _BETWEEN_VALUES.match(bare, position)
    return gap.end() if gap else position


def _indentation_at(bare: str, position: int) -> str:
    line = bare[bare.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip())]


def _unit_of_indentation(bare: str) -> str:
    first_indented = re.search(r'\n([ \t]+)"', bare)
    return first_indented[1] if first_indented else "  "
