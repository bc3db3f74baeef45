"""The few lines of a command's output that are worth showing."""

import re

_NAMES_A_PLACE = re.compile(r"\w\.[A-Za-z]{1,6}(:\[?|\()[0-9]+")
_LONGEST_LINE = 160


def telling_lines(output: str) -> str:
    """The first lines that name a place in a file and the last line, or else the last few."""
    lines = [line.strip()[:_LONGEST_LINE] for line in output.splitlines() if line.strip()]
    placed = [line for line in lines[:-1] if _NAMES_A_PLACE.search(line)]
    return " / ".join([*placed[:2], lines[-1]] if placed else lines[-3:])
