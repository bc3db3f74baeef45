"""Patterns of an agent's tool calls. People copy them from Claude Code's own settings, which spell some differently."""

import re
from collections.abc import Iterator
from typing import Annotated

from pydantic import AfterValidator, Field

from aep_gate.documents.model import Many, Text
from aep_gate.documents.typed_lists import lines_of

_FILE_TOOLS = ("Read", "Glob", "Grep", "Write", "Edit", "MultiEdit", "NotebookEdit")
_TOOLS = {name.lower(): name for name in (*_FILE_TOOLS, "Bash", "PowerShell", "Monitor", "WebFetch", "WebSearch")}
# An argument runs to the `)` that ends the line, or that a separator and another tool's name follow.
_CALL = re.compile(r"([\w*-]+)(?:\s*\((.*?)\)(?=[,;\s]*$|[,;|\s]+[\w*-]+\s*(?:[(,;|]|$)))?")
_CALLS = re.compile(rf"(?:(?>{_CALL.pattern})[,;|\s]*)+")


def _meant(texts: tuple[str, ...]) -> tuple[str, ...]:
    """Each pattern as it is written, and as it was meant."""
    found = list(texts)
    for text in texts:
        for line in filter(_CALLS.fullmatch, lines_of(text)):
            for tool, argument in _CALL.findall(line):
                found += _spellings(_TOOLS.get(tool.lower(), tool), argument)
    return tuple(dict.fromkeys(found))


def _spellings(tool: str, argument: str) -> Iterator[str]:
    if not argument:
        yield tool
        if tool.startswith("mcp__") and tool.count("__") == 1:
            # A server's name stands for all its tools.
            yield f"{tool}__*"
        return
    yield f"{tool}({argument})"
    if argument.endswith(":*"):
        yield f"{tool}({argument.removesuffix(':*')}*)"
    if tool == "WebFetch" and argument.startswith("domain:"):
        host = argument.removeprefix("domain:")
        yield from (f"{tool}(*://{host})", f"{tool}(*://{host}[:/?#]*)")
    if tool in _FILE_TOOLS:
        # The guard compares paths from the root, with nothing in front.
        path = argument.removeprefix("./").lstrip("/")
        yield f"{tool}({path}*)" if path.endswith("/") else f"{tool}({path})"


ToolPatterns = Annotated[Many[Text], Field(min_length=1), AfterValidator(_meant)]
