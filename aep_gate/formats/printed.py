"""What the readers of a tool's own output share."""

import re

LONGEST_MESSAGE = 200
_LONGEST_LINE = 2000
# Colours, the character set that Rust's tools select after a colour, and hyperlinks.
_TERMINAL_CODE = re.compile(r"\x1b(\[[0-9;?]*[A-Za-z]|\(B|\]8;[^\x07\x1b]*(\x07|\x1b\\))|\x0f")


def without_terminal_codes(text: str) -> str:
    return _TERMINAL_CODE.sub("", text)


def plain(line: str) -> str:
    """A long line keeps its two ends, where a runner puts a test's name and its result."""
    text = without_terminal_codes(line).rstrip()
    half = _LONGEST_LINE // 2
    return text if len(text) <= _LONGEST_LINE else text[:half] + text[-half:]


def before_the_stack(lines: list[str]) -> str:
    """The start of a failure's message as one line. It holds what was expected and what was received."""
    words: list[str] = []
    for line in lines:
        if line[:1].isspace() and line.lstrip().startswith("at "):
            break
        words += line.split()
    return " ".join(words)[:LONGEST_MESSAGE]
