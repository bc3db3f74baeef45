"""From a file to a model, with every fault as a located problem."""

from copy import deepcopy
from typing import Any, Generic, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from aep_gate.documents.field_faults import describe_faults, steps_along
from aep_gate.documents.source import Source
from aep_gate.documents.yaml_errors import YamlError
from aep_gate.documents.yaml_reader import read_yaml
from aep_gate.verdict import InvalidError, Problem, errors

M = TypeVar("M", bound=BaseModel)

# Cutting out a required field makes its parent faulty, so it can take several rounds to leave a valid document.
_SALVAGE_ROUNDS = 4


class Parsed(NamedTuple, Generic[M]):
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
    described = describe_faults(faults, value)
    problems = tuple(source.problem(each.code, each.message, each.hint, each.at, text=each.text) for each in described)
    whole = all(each.is_only_a_stray_key for each in described)
    return Parsed(source, _salvage(model, deepcopy(value), faults), problems, whole)


def _salvage(model: type[M], value: Any, faults: list[ErrorDetails]) -> M | None:
    """The document without its faulty parts, which are cut out of `value` in place."""
    if not isinstance(value, dict):
        return None
    for _ in range(_SALVAGE_ROUNDS):
        # From the end of each list, so that cutting one item does not move the others that are to be cut.
        for fault in sorted(faults, key=_list_indexes, reverse=True):
            _cut_out(value, fault)
        try:
            return model.model_validate(value)
        except ValidationError as error:
            faults = error.errors(include_url=False)
    return None


def _list_indexes(fault: ErrorDetails) -> list[int]:
    return [step for step in fault["loc"] if isinstance(step, int)]


def _cut_out(document: dict[str, Any], fault: ErrorDetails) -> None:
    if steps := steps_along(document, fault["loc"]):
        container, key = steps[-1]
        del container[key]
    elif fault["loc"] == ("title",):
        # Nothing depends on the title, so a document that lacks one can still be checked.
        document["title"] = "untitled"
