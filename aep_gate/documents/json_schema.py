"""JSON Schema for editors. It accepts what the models accept, short forms included, as an editor's YAML reads them."""

import re
from collections.abc import Callable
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
# The kinds of pydantic schema that a `Table` may wrap.
_MAPPING_SCHEMAS = ("dict", "model", "function-after", "definition-ref")


def json_schema(model: type[BaseModel], *, is_yaml: bool) -> JsonSchemaValue:
    schema = model.model_json_schema(schema_generator=_YamlSchema if is_yaml else _Schema)
    if model is Principle:
        # `requires` holds requirements directly, or under keys such as `before_review`.
        requirements = {"$ref": "#/$defs/Requirements"}
        timing_keys = "^(before|during)_.|^always$"
        schema["properties"]["requires"] = {**requirements, "patternProperties": {timing_keys: requirements}}
    return {"$schema": DIALECT, **schema}


class _Schema(GenerateJsonSchema):
    """Adds the other spellings of keys, and leaves out what would not help someone who edits a file."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        """Only a default that is text, a number or a flag is shown."""
        if isinstance(schema.get("default"), str | int):
            return super().default_schema(schema)
        return self.generate_inner(schema["schema"])

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        found = super().model_schema(schema)
        for field in schema["cls"].model_fields.values():
            alias = field.validation_alias
            if isinstance(alias, AliasChoices) and len(alias.choices) > 1:
                _add_spellings(found, [str(choice) for choice in alias.choices])
        return found


def _add_spellings(schema: JsonSchemaValue, spellings: list[str]) -> None:
    """pydantic lists a field under its first spelling only. If the field is required, any spelling will do."""
    first, *others = spellings
    for other in others:
        schema["properties"][other] = schema["properties"][first]
    if first in schema.get("required", ()):
        schema["required"].remove(first)
        any_spelling = {"anyOf": [{"required": [key]} for key in spellings]}
        schema.setdefault("allOf", []).append(any_spelling)


def _evidence_kinds(kinds: list[str]) -> JsonSchemaValue:
    other_spellings = [spelling for spelling, kind in EVIDENCE_SPELLINGS.items() if kind in kinds]
    return {"enum": kinds + other_spellings}


class _YamlSchema(_Schema):
    """Also accepts the short forms, and the ways in which an editor reads YAML differently from the gate."""

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        """The gate reads `version: 1.10` as text, and an editor as a number."""
        found = super().str_schema(schema)
        pattern = found.get("pattern", "")
        # The long sample is for digests, which have at least 16 digits.
        if re.search(pattern, "1") or re.search(pattern, "1" * 16):
            return {**found, "type": ["string", "number"]}
        return found

    def int_schema(self, schema: core_schema.IntSchema) -> JsonSchemaValue:
        """The gate also takes a number in quotes."""
        return {**super().int_schema(schema), "type": ["integer", "string"], "pattern": r"^\+?[0-9]+(\.0*)?$"}

    def float_schema(self, schema: core_schema.FloatSchema) -> JsonSchemaValue:
        return {**super().float_schema(schema), "type": ["number", "string"], "pattern": "^[-+]?[0-9.][-+0-9.eE]*$"}

    def tagged_union_schema(self, schema: core_schema.TaggedUnionSchema) -> JsonSchemaValue:
        """Without pydantic's `discriminator`, which is not JSON Schema."""
        return {"anyOf": super().tagged_union_schema(schema)["oneOf"]}

    def function_before_schema(self, schema: core_schema.BeforeValidatorFunctionSchema) -> JsonSchemaValue:
        found = super().function_before_schema(schema)
        prepare: Callable[..., Any] = schema["function"]["function"]
        if prepare is evidence_kind:
            return _evidence_kinds(found["enum"])
        # `Many` turns an empty value into an empty list, and `Table` into an empty mapping. Nothing else marks them.
        if found.get("type") == "array" and prepare(None) == ():
            return {"anyOf": [found, found["items"], _NULL]}
        if schema["schema"]["type"] in _MAPPING_SCHEMAS and prepare(None) == {}:
            return {"anyOf": [found, _NULL]}
        return found

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        found = super().model_schema(schema)
        model = schema["cls"]
        keys = found.get("properties", {})
        if issubclass(model, Record):
            keys["kind"] = _evidence_kinds([keys["kind"]["const"]])
        if model is CommandStep:
            # In `[sleep, 1]` or `[true]`, an editor does not see text.
            keys["run"]["items"] = {"type": ["string", "number", "boolean"]}
        if issubclass(model, Shorthand):
            bare_value = {"allOf": [{"type": ["string", "number"]}, keys[model.shorthand]]}
            return {"anyOf": [found, bare_value]}
        if model is Requirements:
            with_facts_as_keys = {**found, "additionalProperties": True}
            bare_predicates = {**keys["predicates"], "not": {"type": "object"}}
            return {"anyOf": [with_facts_as_keys, bare_predicates]}
        return found
