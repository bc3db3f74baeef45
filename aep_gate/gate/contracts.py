"""Every file format that the gate reads: where it lies, its JSON Schema, an example, and a check of one file."""

import json
import os
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from aep_gate import builtin
from aep_gate.documents import structure
from aep_gate.documents.artifacts import FrontMatter, Manifest, parse_planning_document
from aep_gate.documents.config import GateConfig, ProjectFile
from aep_gate.documents.files import Folder, read_file
from aep_gate.documents.json_schema import DIALECT, json_schema
from aep_gate.documents.lifecycle import Lifecycle
from aep_gate.documents.parsing import parse
from aep_gate.documents.principle import Principle
from aep_gate.documents.profile import Profile
from aep_gate.documents.protocol import Protocol
from aep_gate.documents.records import Records, read_records
from aep_gate.documents.source import Source
from aep_gate.documents.step_map import StepMap
from aep_gate.documents.task import Task
from aep_gate.documents.work import Store
from aep_gate.documents.workflow import Workflow
from aep_gate.errors import GateError
from aep_gate.signing.records import SignedFile, read_signed
from aep_gate.verdict import InvalidError, Problem
from aep_gate.workplans.blueprint import check_blueprint
from aep_gate.workplans.contracts import CONTRACTS
from aep_gate.workplans.reading import check_lines

_EXAMPLES = Path(builtin.__file__).parent / "examples"

Schema = dict[str, Any]
Check = Callable[[Source, datetime], Iterable[Problem]]


class Format(NamedTuple):
    name: str
    place: str
    purpose: str
    make_schema: Callable[[], Schema]
    check: Check

    def schema(self) -> Schema:
        return {**self.make_schema(), "title": self.name, "description": self.purpose}

    def example(self) -> str:
        return next(_EXAMPLES.glob(f"{self.name}.*")).read_text(encoding="utf-8")

    def problems(self, path: str, now: datetime) -> list[Problem]:
        """Those of one file. Only `validate` knows whether the rules that it names exist."""
        try:
            return sorted(set(self.check(read_file(path), now)))
        except InvalidError as error:
            return error.problems


def fingerprint(schema: Schema) -> str:
    return sha256(json.dumps(schema, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def _yaml(name: str, place: str, purpose: str, model: type[BaseModel], check: Check | None = None) -> Format:
    schema = partial(json_schema, model, is_yaml=True)
    return Format(name, f".engineering/{place}", purpose, schema, check or partial(_check_model, model))


_WHOLE: dict[type[BaseModel], Callable[[Any, Any], Iterable[Problem]]] = {
    Principle: structure.check_principle,
    Workflow: structure.check_workflow,
    Lifecycle: structure.check_lifecycle,
    StepMap: structure.check_steps,
}


def _check_model(model: type[BaseModel], source: Source, _now: datetime) -> Iterable[Problem]:
    parsed = parse(model, source)
    return (*parsed.problems, *(_WHOLE[model](parsed.document, parsed) if parsed.document and model in _WHOLE else ()))


def _check_manifest(source: Source, _now: datetime) -> Iterable[Problem]:
    store = Store()
    store.add_manifest(source)
    return store.problems


def _check_planning_document(source: Source, _now: datetime) -> Iterable[Problem]:
    return parse_planning_document(source.path, source.data).problems


def _check_records(source: Source, now: datetime) -> Iterable[Problem]:
    read_records(source, now)
    return ()


def _check_signed(source: Source, _now: datetime) -> Iterable[Problem]:
    """The form alone. `check` verifies the signature, against the rules' signers."""
    statement = source.data.rpartition(b"signature: |")[0] or source.data
    if problems := parse(SignedFile, Source(source.path, statement)).problems:
        return problems
    try:
        read_signed(source.path, source.data)
    except GateError as error:
        return [source.problem("invalid_signature", error.message, "write it with `aep-gate approve`", ("signature",))]
    return ()


def _signed_schema() -> Schema:
    schema = json_schema(SignedFile, is_yaml=True)
    for statement in schema["$defs"].values():
        statement["properties"]["signature"] = {"type": "string", "pattern": "^-----BEGIN SSH SIGNATURE-----"}
        statement["required"].append("signature")
    return schema


def _weyaw(name: str, purpose: str, place: str = "") -> Format:
    contract = CONTRACTS[name]

    def check(source: Source, _now: datetime) -> Iterable[Problem]:
        return contract.check(Source(source.path.replace(os.sep, "/"), source.data), Folder(os.curdir))

    schema = partial(json_schema, contract.shape, is_yaml=False)
    return Format(name, f".aw/{place}" if place else f"<task folder>/{name}.json", purpose, schema, check)


def _check_blueprint(source: Source, _now: datetime) -> Iterable[Problem]:
    folder, root = os.path.split(source.path)
    found = check_blueprint(Folder(folder or os.curdir), root)
    return [problem._replace(path=os.path.join(folder, problem.path)) for problem in found]


_FORMATS = (
    _yaml("gate", "gate.yaml", "the gate's settings", GateConfig),
    _yaml("project", "project.yaml", "AEP's own project file", ProjectFile),
    _yaml("protocol", "protocols/", "the vocabulary that rules may use", Protocol),
    _yaml("principle", "principles/", "one rule, and when it applies", Principle),
    _yaml("workflow", "workflows/", "states and guarded transitions", Workflow),
    _yaml("profile", "profiles/", "a workflow with its principles", Profile),
    _yaml("lifecycle", "artifacts/lifecycles/", "the statuses of a kind of artifact", Lifecycle),
    _yaml("step-map", "drivers/", "the commands that produce evidence", StepMap),
    _yaml("task", "tasks/<id>.yaml", "a piece of work and its profile", Task),
    _yaml("artifact-manifest", "artifacts.yaml", "a list of artifacts", Manifest, _check_manifest),
    _yaml(
        "planning-document",
        "planning/<kind>/<name>.md",
        "an artifact as Markdown with front matter",
        FrontMatter,
        _check_planning_document,
    ),
    _yaml("evidence", "", "records of what was observed", Records, _check_records)._replace(place="--evidence FILE"),
    Format(
        "signed-record", ".engineering/signed/", "an approval, waiver or attestation", _signed_schema, _check_signed
    ),
    _weyaw("plan", "a task's steps, targets and limits"),
    _weyaw("execution", "the progress of a plan's steps"),
    _weyaw("verify", "a task's checks and open risks"),
    _weyaw("task-status", "a task's tracked todos"),
    _weyaw("task-config", "a task's frozen settings"),
    _weyaw("action-log", "what was done for a task"),
    _weyaw("blueprint-update", "proposed changes to the blueprint"),
    *(_weyaw(name, "a task file with only the envelope checked") for name in ("analysis", "consolidate", "commit")),
    _weyaw("workspace-config", "a Weyaw workspace's settings", "config.toml"),
    _weyaw("roadmap-phases", "the roadmap's phases, in order", "roadmap/phases.json"),
    _weyaw("roadmap-item", "one item of the roadmap", "roadmap/items/<id>.json"),
    _weyaw("agent-group", "one launch of agents", "agents/<group>/group.json"),
    _weyaw("agent-session", "one agent of a group", "agents/<group>/sessions/<id>/session.json"),
    Format(
        "blueprint",
        ".aw/blueprint/<name>.md",
        "a document that links its components",
        lambda: {"$schema": DIALECT, "type": "string", "contentMediaType": "text/markdown"},
        _check_blueprint,
    ),
    Format(
        "jsonl",
        ".aw/**/*.jsonl",
        "one JSON object a line",
        lambda: {"$schema": DIALECT, "type": "object"},
        lambda source, _now: check_lines(source),
    ),
)
FORMATS = {each.name: each for each in _FORMATS}
