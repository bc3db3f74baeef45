"""YAML to plain values, through libyaml's event stream.

PyYAML's own loaders accept duplicate keys and alias bombs, and read `no` as false and `010` as 8. Here only
`true`, `false` and `null` change type. A number keeps its source text until a field asks for a number.
"""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import yaml
from yaml import (
    AliasEvent,
    DocumentStartEvent,
    MappingEndEvent,
    MappingStartEvent,
    ScalarEvent,
    SequenceEndEvent,
    SequenceStartEvent,
)

from aep_gate.documents.yaml_errors import MAX_DEPTH, TOO_DEEP, YamlError, event_refusal, explained

MAX_BYTES = 16 * 2**20
MAX_ALIASED_VALUES = 100_000

NUMBER = re.compile(r"[-+]?(?:[0-9]{1,64}(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_WORDS: dict[str, bool | None] = {
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys(("null", "Null", "NULL", "~", ""), None),
}
_STANDARD_TAGS = "tag:yaml.org,2002:"
_TEXT_TAG = f"{_STANDARD_TAGS}str"
_MERGE_KEY = "<<"


class Numeral(str):
    """An unquoted scalar that looks like a number."""

    __slots__ = ()


class Quoted(str):
    """A scalar that its author marked as text."""

    __slots__ = ()


def number(text: str) -> int | float:
    return int(text) if text.lstrip("+-").isdigit() else float(text)


def read_yaml(data: bytes) -> Any:
    """The one document in `data`, or None if there is none."""
    if len(data) > MAX_BYTES:
        raise YamlError("too_large", f"the file is larger than {MAX_BYTES // 2**20} MiB", "split it")
    try:
        return _Builder().build(yaml.CSafeLoader(data))
    except yaml.YAMLError as error:
        raise explained(error, data) from None


@dataclass(slots=True)
class _Open:
    """A mapping or list whose end has not come yet."""

    value: Any
    anchor: str | None
    values_before: int
    """How many values the file had given when this one began."""
    key: str | None = None
    """In a mapping, the key whose value comes next."""
    height: int = 1
    """How many levels deep it is so far, counting itself."""
    merged: list[Any] = field(default_factory=list)
    """The mappings given under `<<`."""


class _Anchored(NamedTuple):
    """A value with an anchor, and what each alias of it adds to the file's size and depth."""

    value: Any
    size: int
    height: int


class _Builder:
    def __init__(self) -> None:
        self.anchors: dict[str, _Anchored] = {}
        self.aliased_values = 0

    def build(self, parser: Any) -> Any:
        """This loop runs for every value of every document, so the common events are handled in place."""
        documents: list[Any] = []
        top = _Open(documents, None, 0)
        stack = [top]
        values = 0
        for event in iter(parser.get_event, None):
            kind = type(event)
            if kind is ScalarEvent:
                values += 1
                # A key is always text, even `true` or `1`.
                is_key = top.key is None and type(top.value) is dict
                value = event.value if is_key else _scalar(event)
                if event.anchor:
                    self.anchors[event.anchor] = _Anchored(value, size=1, height=0)
                _add(top, value, event)
            elif kind is MappingStartEvent or kind is SequenceStartEvent:
                _limit_depth(event, len(stack))
                top = _Open({} if kind is MappingStartEvent else [], event.anchor, values)
                stack.append(top)
                values += 1
            elif kind is MappingEndEvent or kind is SequenceEndEvent:
                closed = stack.pop()
                top = stack[-1]
                top.height = max(top.height, closed.height + 1)
                if closed.merged:
                    _merge(closed)
                if closed.anchor:
                    self.anchors[closed.anchor] = _Anchored(closed.value, values - closed.values_before, closed.height)
                _add(top, closed.value, event)
            elif kind is AliasEvent:
                aliased = self._follow_alias(event)
                _limit_depth(event, len(stack) + aliased.height)
                top.height = max(top.height, aliased.height + 1)
                values += aliased.size
                _add(top, aliased.value, event)
            elif kind is DocumentStartEvent:
                document_start = event
            elif documents and documents[-1] is None:
                # An empty document has ended, such as the one after a final `---`. It does not count.
                documents.pop()
            elif len(documents) > 1:
                message = "the file holds more than one YAML document"
                raise event_refusal(document_start, "several_documents", message, "give each document its own file")
        return documents[0] if documents else None

    def _follow_alias(self, event: Any) -> _Anchored:
        if event.anchor not in self.anchors:
            hint = "define the anchor first, or quote text that starts with `*`"
            raise event_refusal(event, "yaml_syntax", f"no anchor is named `{event.anchor}`", hint)
        anchored = self.anchors[event.anchor]
        self.aliased_values += anchored.size
        if self.aliased_values > MAX_ALIASED_VALUES:
            message = f"aliases expand to more than {MAX_ALIASED_VALUES:,} values"
            raise event_refusal(event, "too_large", message, "use fewer nested aliases")
        return anchored


def _limit_depth(event: Any, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise event_refusal(event, "too_deep", TOO_DEEP, "flatten it")


def _scalar(event: Any) -> Any:
    text = event.value
    if event.tag and not event.tag.startswith(_STANDARD_TAGS):
        hint = "quote text that starts with `!`; a predicate is negated with `not`"
        raise event_refusal(event, "yaml_syntax", f"`{event.tag}` is read as a YAML tag", hint)
    if event.style or event.tag == _TEXT_TAG:
        return Quoted(text)
    if text in _WORDS:
        return _WORDS[text]
    # Signs, the point and the digits all sort at or before "9". Testing that first spares most words the regex.
    if text[0] <= "9" and NUMBER.fullmatch(text):
        return Numeral(text)
    return text


def _add(parent: _Open, value: Any, event: Any) -> None:
    """Puts a finished value where it belongs: under the pending key, at a list's end, or as the next key."""
    if parent.key == _MERGE_KEY:
        parent.merged += _mappings_to_merge(value, event)
        parent.key = None
    elif parent.key is not None:
        parent.value[parent.key] = value
        parent.key = None
    elif type(parent.value) is list:
        parent.value.append(value)
    elif not isinstance(value, str):
        raise event_refusal(event, "yaml_syntax", "a key must be text", "quote text that starts with `{` or `[`")
    elif value in parent.value:
        raise event_refusal(event, "duplicate_key", f"the key `{value}` is given twice", "keep one of them")
    else:
        parent.key = value


def _mappings_to_merge(value: Any, event: Any) -> list[Any]:
    mappings = value if isinstance(value, list) else [value]
    if not all(isinstance(each, dict) for each in mappings):
        raise event_refusal(event, "yaml_syntax", "`<<` merges only mappings", "point it at a mapping's anchor")
    return mappings


def _merge(mapping: _Open) -> None:
    """The mapping's own keys win, and then those of the first mapping merged."""
    for other in mapping.merged:
        for key, value in other.items():
            mapping.value.setdefault(key, value)
