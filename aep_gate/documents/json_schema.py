"""JSON Schema for editors. It accepts what the models accept, short forms included, as an editor's YAML reads them."""

import re
from typing import Any

from pydantic import AliasChoices, BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from aep_gate.documents.model import Shorthand
from aep_gate.documents.principle import Principle
from aep_gate.documents.records import Record
from aep_gate.documents.requirements import Requirements
from aep_gate.documents.step_map import CommandStep
from aep_gate.documents.vocabulary import EVIDENCE_SPELLINGS, evidence_kind

DIALECT = GenerateJsonSchema.schema_dialect
_NULL = {"type": "null"}


def json_schema(model: type[BaseModel], *, is_yaml: bool) -> JsonSchemaValue:
    schema = model.model_json_schema(schema_generator=_YamlSchema if is_yaml else _Schema)
    if model is Principle:
        timed = {"$ref": "#/$defs/Requirements"}
        schema["properties"]["requires"] = {**timed, "patternProperties": {"^(before|during)_.|^always$": timed}}
    return {"$schema": DIALECT, **schema}


class _Schema(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        is_plain = isinstance(schema.get("default"), str | int)
        return super().default_schema(schema) if is_plain else self.generate_inner(schema["schema"])

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        found = super().model_schema(schema)
        for field in schema["cls"].model_fields.values():
            if isinstance(field.validation_alias, AliasChoices) and len(field.validation_alias.choices) > 1:
                _spell(found, list(map(str, field.validation_alias.choices)))
        return found


def _spell(schema: JsonSchemaValue, keys: list[str]) -> None:
    schema["properties"].update(dict.fromkeys(keys[1:], schema["properties"][keys[0]]))
    if keys[0] in schema.get("required", ()):
        schema["required"].remove(keys[0])
        schema.setdefault("allOf", []).append({"anyOf": [{"required": [key]} for key in keys]})


def _with_spellings(kinds: list[str]) -> JsonSchemaValue:
    return {"enum": [*kinds, *(other for other, kind in EVIDENCE_SPELLINGS.items() if kind in kinds)]}


class _YamlSchema(_Schema):
    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        """The gate reads `version: 1.10` as text, and an editor as a number."""
        found = super().str_schema(schema)
        takes_digits = any(re.search(found.get("pattern", ""), digits) for digits in ("1", "1" * 16))
        return {**found, "type": ["string", "number"]} if takes_digits else found

    def int_schema(self, schema: core_schema.IntSchema) -> JsonSchemaValue:
        return {**super().int_schema(schema), "type": ["integer", "string"], "pattern": r"^\+?[0-9]+(\.0*)?$"}

    def float_schema(self, schema: core_schema.FloatSchema) -> JsonSchemaValue:
        return {**super().float_schema(schema), "type": ["number", "string"], "pattern": "^[-+]?[0-9.][-+0-9.eE]*$"}

    def tagged_union_schema(self, schema: core_schema.TaggedUnionSchema) -> JsonSchemaValue:
        return {"anyOf": super().tagged_union_schema(schema)["oneOf"]}

    def function_before_schema(self, schema: core_schema.BeforeValidatorFunctionSchema) -> JsonSchemaValue:
        found = super().function_before_schema(schema)
        function: Any = schema["function"]["function"]
        if function is evidence_kind:
            return _with_spellings(found["enum"])
        # `Many` and `Table` are told by what they make of an empty value.
        if found.get("type") == "array" and function(None) == ():
            return {"anyOf": [found, found["items"], _NULL]}
        if schema["schema"]["type"] in ("dict", "model", "function-after", "definition-ref") and _fills(function):
            return {"anyOf": [found, _NULL]}
        return found

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        found, model = super().model_schema(schema), schema["cls"]
        keys = found.get("properties", {})
        if issubclass(model, Record):
            keys["kind"] = _with_spellings([keys["kind"]["const"]])
        if model is CommandStep:
            keys["run"]["items"] = {"type": ["string", "number", "boolean"]}
        if issubclass(model, Shorthand):
            return {"anyOf": [found, {"allOf": [{"type": ["string", "number"]}, keys[model.shorthand]]}]}
        if model is Requirements:
            return {
                "anyOf": [{**found, "additionalProperties": True}, keys["predicates"] | {"not": {"type": "object"}}]
            }
        return found


def _fills(function: Any) -> bool:
    return bool(function(None) == {})
