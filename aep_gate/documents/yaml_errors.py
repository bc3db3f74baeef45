"""Why a YAML file was refused, in words that say what to do about it."""

import re
from typing import Any, NamedTuple

import yaml

MAX_DEPTH = 100
TOO_DEEP = f"the file nests deeper than {MAX_DEPTH} levels"


class YamlError(Exception):
    def __init__(self, code: str, message: str, hint: str, line: int = 1, column: int = 1) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.hint = hint
        self.line = line
        self.column = column


class _Cause(NamedTuple):
    pattern: bytes
    code: str
    message: str
    hint: str


# For these, libyaml's own message names a symptom, often on another line.
_USUAL_CAUSES = (
    _Cause(rb"^<{7} ", "conflict_marker", "the file holds merge conflict markers", "resolve the conflict"),
    _Cause(rb"^```", "yaml_syntax", "the file holds a Markdown code fence", "remove the ``` lines"),
    _Cause(
        rb"(^ *-?|:)\xc2\xa0", "yaml_syntax", "a no-break space stands where YAML needs a space", "retype the space"
    ),
)


def line_at(data: bytes, offset: int) -> int:
    """The number, from 1, of the line that holds a byte."""
    return data.count(b"\n", 0, offset) + 1


def event_refusal(event: Any, code: str, message: str, hint: str) -> YamlError:
    """An error at the place of one of the parser's events."""
    return YamlError(code, message, hint, event.start_mark.line + 1, event.start_mark.column + 1)


def explained(error: yaml.YAMLError, data: bytes) -> YamlError:
    """libyaml's error as ours."""
    for cause in _USUAL_CAUSES:
        if found := re.search(cause.pattern, data, re.MULTILINE):
            return YamlError(cause.code, cause.message, cause.hint, line_at(data, found.start()))
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return _bad_syntax(error, error.problem_mark.line + 1, error.problem_mark.column + 1, data)
    # An error with no mark comes from decoding the bytes.
    line = line_at(data, getattr(error, "position", 0))
    reason = getattr(error, "reason", str(error))
    return YamlError("bad_encoding", f"the file is not UTF-8 text: {reason}", "save it as UTF-8", line)


def _bad_syntax(error: yaml.MarkedYAMLError, line: int, column: int, data: bytes) -> YamlError:
    lines = data.splitlines()
    # An error at the end of the file lies past its last line.
    text = lines[line - 1] if line <= len(lines) else b""
    if re.match(rb" *\t", text):
        return YamlError("tab_indentation", "the line is indented with a tab", "indent with spaces", line, column)
    if "nesting" in (error.problem or ""):
        return YamlError("too_deep", TOO_DEEP, "flatten it", line, column)
    cause = " ".join(part for part in (error.problem, error.context) if part)
    hint = "check the indentation, and quote text that holds `: ` or starts with one of * & ! { [ @ `"
    return YamlError("yaml_syntax", f"not valid YAML: {cause}", hint, line, column)
