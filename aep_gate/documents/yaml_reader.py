"""YAML to plain values, through libyaml's event stream.

PyYAML's own loaders accept duplicate keys and alias bombs, and read `no` as false and `010` as 8. Here only
`true`, `false` and `null` change type. A number keeps its source text until a field asks for a number.
"""

import re
from dataclasses import dataclass, field
from typing import Any

import yaml
from yaml import AliasEvent, DocumentStartEvent, MappingEndEvent, MappingStartEvent, ScalarEvent, SequenceEndEvent
from yaml import SequenceStartEvent as ListStartEvent

MAX_BYTES = 16 * 2**20
MAX_DEPTH = 100
MAX_ALIASED_VALUES = 100_000

NUMBER = re.compile(r"[-+]?(?:[0-9]{1,64}(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_WORDS: dict[str, bool | None] = {
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys(("null", "Null", "NULL", "~", ""), None),
}
_TOO_DEEP = f"the file nests deeper than {MAX_DEPTH} levels"
_USUAL_CAUSES = (
    (rb"^<{7} ", "conflict_marker", "the file holds merge conflict markers", "resolve the conflict"),
    (rb"^```", "yaml_syntax", "the file holds a Markdown code fence", "remove the ``` lines"),
    (rb"(^ *-?|:)\xc2\xa0", "yaml_syntax", "a no-break space stands where YAML needs a space", "retype the space"),
)


class Numeral(str):
    """An unquoted scalar that looks like a number."""

    __slots__ = ()


class Quoted(str):
    """A scalar that its author marked as text."""

    __slots__ = ()


def number(text: str) -> int | float:
    return int(text) if text.lstrip("+-").isdigit() else float(text)


def line_at(data: bytes, offset: int) -> int:
    """The number, from 1, of the line that holds a byte."""
    return data.count(b"\n", 0, offset) + 1


class YamlError(Exception):
    def __init__(self, code: str, message: str, hint: str, line: int = 1, column: int = 1) -> None:
        super().__init__(message)
        self.code, self.message, self.hint, self.line, self.column = code, message, hint, line, column


def read_yaml(data: bytes) -> Any:
    """The one document in `data`, or None if there is none."""
    if len(data) > MAX_BYTES:
        raise YamlError("too_large", f"the file is larger than {MAX_BYTES // 2**20} MiB", "split it")
    try:
        return _Builder().build(yaml.CSafeLoader(data))
    except yaml.YAMLError as error:
        raise _syntax_error(error, data) from None


def _syntax_error(error: yaml.YAMLError, data: bytes) -> YamlError:
    for pattern, code, message, hint in _USUAL_CAUSES:
        if found := re.search(pattern, data, re.MULTILINE):
            return YamlError(code, message, hint, data.count(b"\n", 0, found.start()) + 1)
    if isinstance(error, yaml.MarkedYAMLError) and (mark := error.problem_mark):
        line, column = mark.line + 1, mark.column + 1
        if re.match(rb" *\t", b"".join(data.splitlines()[mark.line : line])):
            return YamlError("tab_indentation", "the line is indented with a tab", "indent with spaces", line, column)
        if "nesting" in (error.problem or ""):
            return YamlError("too_deep", _TOO_DEEP, "flatten it", line, column)
        cause = " ".join(filter(None, (error.problem, error.context)))
        hint = "check the indentation, and quote text that holds `: ` or starts with one of * & ! { [ @ `"
        return YamlError("yaml_syntax", f"not valid YAML: {cause}", hint, line, column)
    line = data.count(b"\n", 0, getattr(error, "position", 0)) + 1
    cause = getattr(error, "reason", str(error))
    return YamlError("bad_encoding", f"the file is not UTF-8 text: {cause}", "save it as UTF-8", line)


def _refusal(event: Any, code: str, message: str, hint: str) -> YamlError:
    return YamlError(code, message, hint, event.start_mark.line + 1, event.start_mark.column + 1)


@dataclass(slots=True)
class _Open:
    """A mapping or list whose end has not come yet."""

    value: Any
    anchor: str | None
    values_before: int
    key: str | None = None
    height: int = 1
    merged: list[Any] = field(default_factory=list)


class _Builder:
    def __init__(self) -> None:
        self.anchors: dict[str, tuple[Any, int, int]] = {}
        self.aliased = 0

    def build(self, parser: Any) -> Any:
        top = _Open([], None, 0)
        stack = [top]
        values = 0
        for event in iter(parser.get_event, None):
            kind = type(event)
            value: Any
            if kind is ScalarEvent:
                values += 1
                value = event.value
                if top.key is not None or type(top.value) is list:
                    value = _scalar(event)
                if event.anchor:
                    self.anchors[event.anchor] = (value, 1, 0)
            elif kind is MappingStartEvent or kind is ListStartEvent:
                _limit_depth(event, len(stack))
                top = _Open({} if kind is MappingStartEvent else [], event.anchor, values)
                stack.append(top)
                values += 1
                continue
            elif kind is MappingEndEvent or kind is SequenceEndEvent:
                done = stack.pop()
                top, value = stack[-1], done.value
                top.height = max(top.height, done.height + 1)
                for other in done.merged:
                    value.update({key: item for key, item in other.items() if key not in value})
                if done.anchor:
                    self.anchors[done.anchor] = (value, values - done.values_before, done.height)
            elif kind is AliasEvent:
                value, size, height = self._alias(event)
                _limit_depth(event, len(stack) + height)
                top.height = max(top.height, height + 1)
                values += size
            else:
                if kind is DocumentStartEvent:
                    start = event
                elif sum(document is not None for document in top.value) > 1:
                    message = "the file holds more than one YAML document"
                    raise _refusal(start, "several_documents", message, "give each document its own file")
                continue
            _add(top, value, event)
        return next((document for document in top.value if document is not None), None)

    def _alias(self, event: Any) -> tuple[Any, int, int]:
        if event.anchor not in self.anchors:
            hint = "define the anchor first, or quote text that starts with `*`"
            raise _refusal(event, "yaml_syntax", f"no anchor is named `{event.anchor}`", hint)
        found = self.anchors[event.anchor]
        self.aliased += found[1]
        if self.aliased > MAX_ALIASED_VALUES:
            message = f"aliases expand to more than {MAX_ALIASED_VALUES:,} values"
            raise _refusal(event, "too_large", message, "use fewer nested aliases")
        return found


def _limit_depth(event: Any, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise _refusal(event, "too_deep", _TOO_DEEP, "flatten it")


def _scalar(event: Any) -> Any:
    text = event.value
    if event.tag and not event.tag.startswith("tag:yaml.org,2002:"):
        hint = "quote text that starts with `!`; a predicate is negated with `not`"
        raise _refusal(event, "yaml_syntax", f"`{event.tag}` is read as a YAML tag", hint)
    if event.style or event.tag == "tag:yaml.org,2002:str":
        return Quoted(text)
    if text in _WORDS:
        return _WORDS[text]
    return Numeral(text) if text[0] <= "9" and NUMBER.fullmatch(text) else text


def _add(top: _Open, value: Any, event: Any) -> None:
    if top.key == "<<":
        others = value if isinstance(value, list) else [value]
        if not all(isinstance(other, dict) for other in others):
            raise _refusal(event, "yaml_syntax", "`<<` merges only mappings", "point it at a mapping's anchor")
        top.merged += others
        top.key = None
    elif top.key is not None:
        top.value[top.key] = value
        top.key = None
    elif type(top.value) is list:
        top.value.append(value)
    elif not isinstance(value, str):
        raise _refusal(event, "yaml_syntax", "a key must be text", "quote text that starts with `{` or `[`")
    elif value in top.value:
        raise _refusal(event, "duplicate_key", f"the key `{value}` is given twice", "keep one of them")
    else:
        top.key = value
