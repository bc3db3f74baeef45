"""The base of every document model, and the field types they share."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, GetPydanticSchema, model_validator
from pydantic_core import PydanticCustomError, core_schema

from aep_gate.documents.yaml_reader import Numeral, number

T = TypeVar("T")

FactValue = bool | int | float | str
Facts = Mapping[str, FactValue]

SPELLINGS: list[tuple[str, ...]] = []
"""For each field that has several accepted keys, those keys."""


class Model(BaseModel):
    # Building a validator takes milliseconds, so each is built when its first document is read.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Shorthand(Model):
    """A model that may be written as the bare value of one field: `test_result` for `{kind: test_result}`."""

    shorthand: ClassVar[str]

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, value: Any) -> Any:
        return {cls.shorthand: value} if isinstance(value, str) else value


def fault(code: str, message: str, hint: str, text: str = "") -> PydanticCustomError:
    """What a validator raises. `text` is the scalar to point at."""
    return PydanticCustomError("fault", "{message}", {"message": message, "code": code, "hint": hint, "text": text})


def spelt(*names: str, default: Any = ...) -> Any:
    """A field with several accepted keys. Giving two of them is refused."""
    SPELLINGS.append(names)
    return Field(default, validation_alias=AliasChoices(*names))


def shaped(pattern: str, code: str, shape: str) -> GetPydanticSchema:
    """Text that must match `pattern`; `shape` says so in words."""
    context: dict[str, Any] = {"code": code, "message": "", "hint": f"write {shape}", "text": ""}
    return GetPydanticSchema(
        lambda _type, _handler: core_schema.custom_error_schema(
            core_schema.str_schema(pattern=f"^(?:{pattern})$"),
            "fault",
            custom_error_message="wrong shape",
            custom_error_context=context,
        )
    )


def _as_list(value: Any) -> Any:
    if value is None:
        return ()
    return value if isinstance(value, list | tuple) else (value,)


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise fault("invalid_value", "expected a number, not true or false", "write a number")
    return value


def fact_value(value: Any) -> FactValue:
    if isinstance(value, Numeral):
        value = number(value)
    if isinstance(value, str):
        return str(value)
    if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    raise fault("invalid_value", "a fact is true, false, a number or text", "write nested facts as `a.b: value`")


Many = Annotated[tuple[T, ...], BeforeValidator(_as_list)]
"""A list that may be written as its one item, or left empty."""
Table = Annotated[T, BeforeValidator(lambda value: {} if value is None else value)]
"""A mapping that may be left empty."""
Flag = Annotated[bool, Field(strict=True)]
Count = Annotated[int, Field(ge=0), BeforeValidator(_not_a_flag)]
Positive = Annotated[int, Field(ge=1), BeforeValidator(_not_a_flag)]
Number = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_not_a_flag)]
Text = Annotated[str, Field(min_length=1)]
Value = Annotated[FactValue, BeforeValidator(fact_value)]
