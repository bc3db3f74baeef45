"""`contract`: the schemas accept what the gate accepts, and the examples are valid."""

import json
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

from aep_gate.documents.artifacts import split_front_matter
from aep_gate.documents.file_format import fingerprint
from aep_gate.documents.shelf import BUILT_IN
from aep_gate.documents.source import Source
from aep_gate.gate.contracts import FORMATS
from aep_gate.workplans.reading import read_toml
from support.repos import CONFIG, STEPS, gate, write

NOW = datetime(2030, 1, 1, tzinfo=UTC)


def read_as_an_editor(name, text):
    readers = {
        "planning-document": lambda: yaml.safe_load(split_front_matter(text.encode())[0]),
        "workspace-config": lambda: read_toml(Source("", text.encode())).value,
        "blueprint": lambda: text,
        "jsonl": lambda: json.loads(text.splitlines()[0]),
    }
    return json.loads(json.dumps(readers.get(name, lambda: yaml.safe_load(text))(), default=str))


@cache
def validator(name):
    Draft202012Validator.check_schema(schema := FORMATS[name].schema())
    return Draft202012Validator(schema)


def verdicts(folder, name, text):
    """Whether the gate accepts it, and whether the schema does."""
    write(folder, {"file": text.encode()})
    return not FORMATS[name].problems(str(folder / "file"), NOW), validator(name).is_valid(
        read_as_an_editor(name, text)
    )


@pytest.mark.parametrize("name", FORMATS)
def test_the_example_is_valid(tmp_path, name):
    assert verdicts(tmp_path, name, FORMATS[name].example()) == (True, True)


@pytest.mark.parametrize("folder", ["protocols", "principles", "workflows", "profiles", "artifacts/lifecycles"])
def test_the_built_in_documents_meet_their_schema(tmp_path, folder):
    name = Path(folder).name.removesuffix("s")
    assert {verdicts(tmp_path, name, BUILT_IN.read(path).decode()) for path in BUILT_IN.under(folder)} == {(True, True)}


RULE, TASK = "id: a\ntitle: A\n", "id: 7\nprotocol: adp/1\nprofile: a\n"
RECORD = "observed_at: 2026-01-01\nproducer: {producer: human, id: a}\n"
MAP = "format: aep.driver-steps/1\nid: a\nworkflow: a/1\n"


@pytest.mark.parametrize(
    ("name", "accepted", "refused"),
    [
        ("principle", RULE + "applicability: a.b\nrequires: a.b", RULE + "applies: a.b\nrequires: a.b"),
        ("principle", RULE + "evidence: test_execution", RULE + "evidence: tested"),
        ("principle", RULE + "requires: {a.b: 1, approval: {id: a}}", RULE + "requires: {approval: {human: true}}"),
        ("principle", RULE + "requires: {always: [a.b]}", RULE + "requires: {before_review: {evidence: x}}"),
        ("principle", RULE + "requires: {always: true, evidence: diff}", RULE + "requires: {evidence: {at_least: 1}}"),
        ("principle", RULE + "verification: compiler\ncapabilities:", RULE + "verification: {claim: a}"),
        ("principle", RULE + "evidence: diff\nversion: '2'", RULE + "evidence: diff\nversion: two"),
        ("task", TASK + "objective: 1.10\ntype: fix\nconstraints:", TASK + "objective: {details: x}"),
        (
            "task",
            TASK + "objective: {objective: x}\nprinciples: {add: a}",
            TASK + "objective: x\nprinciples: {plus: a}",
        ),
        ("gate", "version: aep-gate/1\npaths: {match: a}\nshards:\ntests:", "version: aep-gate/1\npaths: {kind: a}"),
        ("evidence", RECORD + "kind: source_diff", RECORD + "kind: test_result"),
        (
            "step-map",
            MAP + "states: {a: , b: {steps: {kind: command, run: [true, 1]}}}",
            MAP + "states: {a: {steps: x}}",
        ),
    ],
)
def test_the_schema_agrees_with_the_gate(tmp_path, name, accepted, refused):
    assert verdicts(tmp_path, name, accepted) == (True, True)
    assert verdicts(tmp_path, name, refused) == (False, False)


def test_the_example_rules_work_in_a_project(project):
    places = {
        "gate": CONFIG,
        "step-map": STEPS,
        "lifecycle": ".engineering/artifacts/lifecycles/a.yaml",
        "project": ".engineering/project.yaml",
        "artifact-manifest": ".engineering/artifacts.yaml",
        "planning-document": ".engineering/planning/specification/a.md",
        **{name: f".engineering/{name}s/a.yaml" for name in ("protocol", "principle", "workflow", "profile", "task")},
    }
    repo = project(files={place: FORMATS[name].example() for name, place in places.items()})
    report = repo.gate("validate", "--format", "json").json
    assert (report["problems"], report["warnings"], report["files"]) == ([], [], len(places))


def test_the_commands(tmp_path):
    def contract(*words):
        return gate("contract", *words, cwd=tmp_path)

    listed = {each["name"]: each["fingerprint"] for each in contract("list", "--format", "json").json}
    assert listed == {name: fingerprint(form.schema()) for name, form in FORMATS.items()}
    assert fingerprint(contract("show", "plan", "--schema").json) == listed["plan"]
    assert "applies_when" in contract("show").out
    assert "## Requirements" in contract("show", "planning-document").out
    write(tmp_path, {"plan.json": contract("show", "plan", "--example").out})
    assert contract("validate", "plan", "plan.json").status == 0
    assert contract("validate", "verify", "plan.json").status == 1
    assert contract("validate", "plan", "absent.json").status == 2
    assert "did you mean `plan`?" in contract("show", "plans").err
