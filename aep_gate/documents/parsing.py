"""From a file to a model, with every fault as a located problem."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from aep_gate.documents.model import SPELLINGS, Model
from aep_gate.documents.source import KeyPath, Source, suggest
from aep_gate.documents.yaml_reader import YamlError, read_yaml
from aep_gate.verdict import InvalidError, Problem, errors

M = TypeVar("M", bound=BaseModel)

_UNKNOWN_KEY = "remove it; `aep-gate contract show` lists each format's keys"
_EXPECTED = {
    **dict.fromkeys(("dict_type", "model_type", "model_attributes_type"), ("a mapping", "write `key: value` lines")),
    **dict.fromkeys(("list_type", "tuple_type"), ("a list", "write `[a, b]`, or one `- item` a line")),
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), ("a whole number", "write digits only")),
    **dict.fromkeys(("float_type", "float_parsing", "finite_number"), ("a number", "write it as `0.5` or `12`")),
    "bool_type": ("true or false", "write `true` or `false`, without quotes"),
    "string_type": ("text", "put the value in quotes"),
}


@dataclass(frozen=True, slots=True)
class Parsed(Generic[M]):
    """What could be read of one file.

    A file with problems still gives a `document` where cutting out the faulty parts leaves one, so that its
    other problems are found in the same batch. It is `whole` unless something that may matter was cut.
    """

    source: Source
    document: M | None
    problems: tuple[Problem, ...] = ()
    whole: bool = True

    def require(self) -> M:
        if self.document is None or errors(self.problems):
            raise InvalidError(self.problems)
        return self.document


def parse(model: type[M], source: Source) -> Parsed[M]:
    try:
        value = read_yaml(source.data)
    except YamlError as error:
        problem = Problem(source.path, error.line, error.column, error.code, error.message, error.hint)
        return Parsed(Source(source.path), None, (problem,), whole=False)
    if value is None:
        problem = source.problem("empty_document", "the file holds no document", "fill it in or delete it")
        return Parsed(source, None, (problem,), whole=False)
    return parse_value(model, source, value)


def parse_value(model: type[M], source: Source, value: Any) -> Parsed[M]:
    try:
        return Parsed(source, model.model_validate(value))
    except ValidationError as error:
        faults = error.errors(include_url=False)
    problems = tuple(_problems(source, value, faults))
    whole = all(problem.hint == _UNKNOWN_KEY for problem in problems)
    return Parsed(source, _salvage(model, deepcopy(value), faults), problems, whole)


def _problems(source: Source, value: Any, faults: list[ErrorDetails]) -> Iterator[Problem]:
    found = [(fault, *_describe(fault, value)) for fault in faults]
    misspelt = {(fault["loc"][:-1], hint) for fault, code, _, hint in found if code == "unknown_field"}
    for fault, code, message, hint in found:
        at = fault["loc"]
        if code != "missing_field" or (at[:-1], f"did you mean `{at[-1]}`?") not in misspelt:
            yield source.problem(code, message, hint, at, text=fault.get("ctx", {}).get("text", ""))


def _describe(fault: ErrorDetails, document: Any) -> tuple[str, str, str]:
    kind, given, context = fault["type"], fault["input"], fault.get("ctx", {})
    trail = _trail(document, fault["loc"])
    key = next((step for _, step in reversed(trail) if isinstance(step, str)), "")
    subject = f"`{key}`" if key else "the document"
    if kind == "fault":
        return context["code"], context["message"] or f"{subject} cannot be {_shown(given)}", context["hint"]
    if kind == "missing":
        return "missing_field", f"`{fault['loc'][-1]}` is missing", f"add `{fault['loc'][-1]}`"
    if kind == "extra_forbidden":
        return _describe_extra(key, trail[-1][0] if trail else {})
    if kind == "union_tag_not_found":
        return "missing_field", f"{context['discriminator']} is missing".replace("'", "`"), "say which kind this is"
    if kind in ("literal_error", "union_tag_invalid"):
        given = context.get("tag", given)
        choices = context.get("expected", context.get("expected_tags", "")).split("'")[1::2]
        hint = suggest(str(given), choices, f"use one of: {', '.join(choices) or context.get('expected')}")
        return "invalid_value", f"{subject} cannot be {_shown(given)}", hint
    if kind in _EXPECTED:
        expected, hint = _EXPECTED[kind]
        return "invalid_value", f"{subject} must be {expected}, not {_shown(given)}", hint
    return "invalid_value", f"{subject} cannot be {_shown(given)}", fault["msg"].replace("Input should", "it should")


def _describe_extra(key: str, siblings: Any) -> tuple[str, str, str]:
    twins = (name for group in SPELLINGS if key in group for name in group if name != key and name in siblings)
    if twin := next(twins, None):
        return "duplicate_field", f"`{key}` and `{twin}` are one field, given twice", "keep one of them"
    keys = {name for group in SPELLINGS for name in group} | set(_field_names(Model))
    return "unknown_field", f"`{key}` is not a key here", suggest(key, keys - set(siblings), _UNKNOWN_KEY)


def _field_names(model: type[BaseModel]) -> Iterator[str]:
    yield from model.model_fields
    for child in model.__subclasses__():
        yield from _field_names(child)


def _shown(value: Any) -> str:
    if isinstance(value, dict | list | tuple):
        return "a mapping" if isinstance(value, dict) else "a list" if value else "an empty list"
    if value is None or value == "":
        return "empty"
    return f"`{str(value).lower() if isinstance(value, bool) else str(value)[:80]}`"


def _trail(value: Any, at: KeyPath) -> list[tuple[Any, str | int]]:
    """The containers along `at`. Steps that a shorthand or a union added are passed over."""
    trail = []
    for step in at:
        in_list = isinstance(value, list) and isinstance(step, int) and step < len(value)
        if in_list or (isinstance(value, dict) and step in value):
            trail.append((value, step))
            value = value[step]
    return trail


def _salvage(model: type[M], value: Any, faults: list[ErrorDetails]) -> M | None:
    for _ in range(4):
        if not isinstance(value, dict):
            return None
        for fault in sorted(faults, key=_last_first, reverse=True):
            if trail := _trail(value, fault["loc"]):
                container, step = trail[-1]
                del container[step]
            elif fault["loc"] == ("title",):
                value["title"] = "untitled"
        try:
            return model.model_validate(value)
        except ValidationError as error:
            faults = error.errors(include_url=False)
    return None


def _last_first(fault: ErrorDetails) -> list[int]:
    return [step for step in fault["loc"] if isinstance(step, int)]
