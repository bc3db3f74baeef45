"""Says pydantic's validation errors in the words of someone who writes YAML."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pydantic import BaseModel
from pydantic_core import ErrorDetails

from aep_gate.documents.model import SPELLINGS, Model
from aep_gate.documents.source import KeyPath, did_you_mean, nearest, suggest

_LONGEST_VALUE_SHOWN = 80

# For each of pydantic's errors about a type: what was expected, and a hint.
_EXPECTED = {
    **dict.fromkeys(("dict_type", "model_type", "model_attributes_type"), ("a mapping", "write `key: value` lines")),
    **dict.fromkeys(("list_type", "tuple_type"), ("a list", "write `[a, b]`, or one `- item` a line")),
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), ("a whole number", "write digits only")),
    **dict.fromkeys(("float_type", "float_parsing", "finite_number"), ("a number", "write it as `0.5` or `12`")),
    "bool_type": ("true or false", "write `true` or `false`, without quotes"),
    "string_type": ("text", "put the value in quotes"),
}


class FieldFault(NamedTuple):
    code: str
    message: str
    hint: str
    at: KeyPath
    text: str = ""
    """The scalar under `at` to point at."""
    meant: str = ""
    """For an unknown key, the known one that it resembles."""
    is_only_a_stray_key: bool = False
    """Whether it is an unknown key that resembles none, so that the document loses nothing without it."""


class Step(NamedTuple):
    """A mapping or list, and the key or index taken in it."""

    container: Any
    key: str | int


def describe_faults(faults: Sequence[ErrorDetails], document: Any) -> list[FieldFault]:
    """A misspelt key is one fault: that the right spelling is missing is not reported too."""
    described = [_describe(fault, document) for fault in faults]
    misspelt = {(*each.at[:-1], each.meant) for each in described if each.meant}
    return [each for each in described if not (each.code == "missing_field" and each.at in misspelt)]


def steps_along(value: Any, at: KeyPath) -> list[Step]:
    """The way down to `at`. Keys that a shorthand or a union added are not in the document, and are passed over."""
    steps = []
    for key in at:
        is_in_list = isinstance(value, list) and isinstance(key, int) and key < len(value)
        is_in_mapping = isinstance(value, dict) and key in value
        if is_in_list or is_in_mapping:
            steps.append(Step(value, key))
            value = value[key]
    return steps


def _describe(fault: ErrorDetails, document: Any) -> FieldFault:
    kind = fault["type"]
    at = fault["loc"]
    context = fault.get("ctx", {})
    steps = steps_along(document, at)
    key = _last_key(steps)
    subject = f"`{key}`" if key else "the document"

    def cannot_be(given: Any) -> str:
        return f"{subject} cannot be {_shown(given)}"

    if kind == "fault":
        # One of our own validators raised it.
        message = context["message"] or cannot_be(fault["input"])
        return FieldFault(context["code"], message, context["hint"], at, context["text"])
    if kind == "missing":
        return FieldFault("missing_field", f"`{at[-1]}` is missing", f"add `{at[-1]}`", at)
    if kind == "extra_forbidden":
        siblings = steps[-1].container if steps else {}
        return _describe_extra_key(key, siblings, at)
    if kind == "union_tag_not_found":
        tag_key = context["discriminator"].replace("'", "`")
        return FieldFault("missing_field", f"{tag_key} is missing", "say which kind this is", at)
    if kind == "union_tag_invalid":
        tag = context["tag"]
        return FieldFault("invalid_value", cannot_be(tag), _choices_hint(tag, context["expected_tags"]), at)
    if kind == "literal_error":
        given = fault["input"]
        return FieldFault("invalid_value", cannot_be(given), _choices_hint(given, context["expected"]), at)
    if kind in _EXPECTED:
        expected, hint = _EXPECTED[kind]
        return FieldFault("invalid_value", f"{subject} must be {expected}, not {_shown(fault['input'])}", hint, at)
    hint = fault["msg"].replace("Input should", "it should")
    return FieldFault("invalid_value", cannot_be(fault["input"]), hint, at)


def _last_key(steps: Sequence[Step]) -> str:
    """The innermost mapping key, which names a list's items too."""
    for step in reversed(steps):
        if isinstance(step.key, str):
            return step.key
    return ""


def _choices_hint(given: Any, expected: str) -> str:
    """pydantic gives the choices only as text: `'a', 'b' or 'c'`, or `3` for a number."""
    quoted_words = expected.split("'")[1::2]
    return suggest(str(given), quoted_words, f"use one of: {', '.join(quoted_words) or expected}")


def _describe_extra_key(key: str, siblings: Any, at: KeyPath) -> FieldFault:
    if twin := _other_spelling(key, siblings):
        return FieldFault("duplicate_field", f"`{key}` and `{twin}` are one field, given twice", "keep one of them", at)
    message = f"`{key}` is not a key here"
    known = set(_field_names(Model)).union(*SPELLINGS)
    if meant := nearest(key, known - set(siblings)):
        return FieldFault("unknown_field", message, did_you_mean(meant), at, meant=meant)
    hint = "remove it; `aep-gate contract show` lists each format's keys"
    return FieldFault("unknown_field", message, hint, at, is_only_a_stray_key=True)


def _other_spelling(key: str, siblings: Any) -> str | None:
    """A key beside this one that spells the same field."""
    for spellings in SPELLINGS:
        if key not in spellings:
            continue
        for name in spellings:
            if name != key and name in siblings:
                return name
    return None


def _field_names(model: type[BaseModel]) -> Iterator[str]:
    """Those of a model and of every model derived from it."""
    yield from model.model_fields
    for child in model.__subclasses__():
        yield from _field_names(child)


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        return "a mapping"
    if isinstance(value, list | tuple):
        return "a list" if value else "an empty list"
    if value is None or value == "":
        return "empty"
    if isinstance(value, bool):
        return "`true`" if value else "`false`"
    return f"`{str(value)[:_LONGEST_VALUE_SHOWN]}`"
