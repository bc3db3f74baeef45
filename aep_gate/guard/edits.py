"""The judgements that need an edit's text: whether it replaces a whole file, or crosses a closing `---`."""

import re

from aep_gate.guard.policy import PLANNING, Refusal

CROSSES = Refusal("planning front matter", "an edit cannot cross the closing `---`; change each side of it on its own")

_FENCE = rb"(?m)^---[ \t]*\r?$"


def closing_fence(path: str, content: bytes) -> tuple[int, int] | None:
    """Where the line that ends a planning document's front matter lies."""
    if not (
        path.startswith(PLANNING) and path.endswith(".md") and re.match(rb"(\xef\xbb\xbf)?---[ \t]*\r?\n", content)
    ):
        return None
    found = re.compile(_FENCE).search(content, 1)
    return found.span() if found else None


def crosses(path: str, content: bytes, old: bytes, new: bytes) -> bool:
    """Whether replacing `old` would touch the closing line, or put another one before it."""
    if not (fence := closing_fence(path, content)):
        return False
    # The line breaks on either side are part of it: without one, it is no longer a line of its own.
    opening, end = fence
    for found in re.finditer(re.escape(old), content):
        start, stop = found.span()
        if start > end:
            break
        moved = opening + len(new) - len(old)
        if stop > opening or closing_fence(path, content[:start] + new + content[stop:]) != (
            moved,
            moved + end - opening,
        ):
            return True
    return False


def replaces(before: bytes, after: bytes) -> bool:
    """Whether nothing of a file is left: no line, or for a file of one line, no word."""
    old, new = ({line.strip() for line in text.splitlines()} - {b""} for text in (before, after))
    if len(old) == 1:
        old, new = (set(re.findall(rb"\w+", text)) for text in (before, after))
    return bool(old) and old.isdisjoint(new)
