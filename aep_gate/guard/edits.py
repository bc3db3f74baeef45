"""The judgements that need an edit's text: whether it replaces a whole file, or crosses a closing `---`."""

import re
from typing import Any, NamedTuple

from aep_gate.guard.policy import PLANNING, Refusal

EDITORS = ("Edit", "MultiEdit")
CROSSES = Refusal("planning front matter", "an edit cannot cross the closing `---`; change each side of it on its own")

_OPENING = rb"(\xef\xbb\xbf)?---[ \t]*\r?\n"
_FENCE = rb"(?m)^---[ \t]*\r?$"


class Effect(NamedTuple):
    """What a tool call would do to a file."""

    is_whole: bool
    """Whether it would write the whole file, and not part of it."""
    crosses: bool


def effect_of(tool: str, given: dict[str, Any], path: str, content: bytes) -> Effect:
    """`given` is the call's input, and `content` is the file as it is now."""
    before = content.replace(b"\r\n", b"\n")
    if tool not in EDITORS:
        # A `Write` with no content removes the file, which leaves no front matter open.
        has_fence = tool == "Write" and "content" in given and closing_fence(path, before) is not None
        return Effect(is_whole=True, crosses=has_fence and not closing_fence(path, _text(given, "content")))
    if "edits" not in given and "old_string" not in given:
        # An insertion, or an edit that the agent describes in its own way, names no text that it replaces.
        return Effect(is_whole=not before, crosses=False)
    after = before
    makes_the_file = any_crosses = False
    for edit in given.get("edits", [given]):
        old, new = _text(edit, "old_string"), _text(edit, "new_string")
        # An edit with no text to replace is how the tool makes a new file.
        makes_the_file = makes_the_file or not old
        any_crosses = any_crosses or crosses(path, after, old, new)
        after = after.replace(old, new) if old and edit.get("replace_all") else after.replace(old, new, 1)
    return Effect(makes_the_file or replaces(before, after), any_crosses)


def _text(given: dict[str, Any], key: str) -> bytes:
    return str(given.get(key, "")).replace("\r\n", "\n").encode(errors="replace")


def closing_fence(path: str, content: bytes) -> tuple[int, int] | None:
    """Where the line that ends a planning document's front matter starts and stops."""
    is_planning_document = path.startswith(PLANNING) and path.endswith(".md")
    if not is_planning_document or not re.match(_OPENING, content):
        return None
    found = re.compile(_FENCE).search(content, 1)
    return found.span() if found else None


def crosses(path: str, content: bytes, old: bytes, new: bytes) -> bool:
    """Whether replacing `old` would touch the closing line, or put another one before it."""
    fence = closing_fence(path, content)
    if not fence:
        return False
    fence_start, fence_stop = fence
    growth = len(new) - len(old)
    for found in re.finditer(re.escape(old), content):
        start, stop = found.span()
        if start > fence_stop:
            break
        if stop > fence_start:
            return True
        # An edit above the line may only shift it. Removing the line break before it would join it to that line.
        edited = content[:start] + new + content[stop:]
        if closing_fence(path, edited) != (fence_start + growth, fence_stop + growth):
            return True
    return False


def replaces(before: bytes, after: bytes) -> bool:
    """Whether nothing of a file is left: no line, or for a file of one line, no word."""
    old, new = _lines(before), _lines(after)
    if len(old) == 1:
        old, new = _words(before), _words(after)
    return bool(old) and old.isdisjoint(new)


def _lines(text: bytes) -> set[bytes]:
    return {line.strip() for line in text.splitlines() if line.strip()}


def _words(text: bytes) -> set[bytes]:
    return set(re.findall(rb"\w+", text))
