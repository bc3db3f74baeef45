"""Every file format that the gate reads: AEP's documents, the gate's own files, and Weyaw's."""

from collections.abc import Callable, Iterable
from datetime import datetime
from functools import partial
from typing import Any

from pydantic import BaseModel

from aep_gate.documents import structure
from aep_gate.documents.artifacts import FrontMatter, Manifest, parse_planning_document
from aep_gate.documents.config import GateConfig, ProjectFile
from aep_gate.documents.file_format import Check, Format, Schema
from aep_gate.documents.json_schema import json_schema
from aep_gate.documents.lifecycle import Lifecycle
from aep_gate.documents.parsing import parse
from aep_gate.documents.principle import Principle
from aep_gate.documents.profile import Profile
from aep_gate.documents.project import HOME, SIGNED
from aep_gate.documents.protocol import Protocol
from aep_gate.documents.record_files import Records, read_records
from aep_gate.documents.source import Source, suggest
from aep_gate.documents.statements import SignedFile
from aep_gate.documents.step_map import StepMap
from aep_gate.documents.store import Store
from aep_gate.documents.task import Task
from aep_gate.documents.workflow import Workflow
from aep_gate.errors import GateError
from aep_gate.signing.records import read_signed
from aep_gate.verdict import Problem
from aep_gate.workplans.file_formats import WEYAW_FORMATS

# The checks that look at a document as a whole, once its fields have been read.
_STRUCTURE_CHECKS: dict[type[BaseModel], Callable[[Any, Any], Iterable[Problem]]] = {
    Principle: structure.check_principle,
    Workflow: structure.check_workflow,
    Lifecycle: structure.check_lifecycle,
    StepMap: structure.check_steps,
}


def format_named(name: str | None) -> Format:
    if name in FORMATS:
        return FORMATS[name]
    message = f"no format is named `{name}`" if name else "name a format"
    raise GateError(message, suggest(name or "", FORMATS, "`aep-gate contract list` names them"))


def _document(name: str, place: str, purpose: str, model: type[BaseModel], check: Check | None = None) -> Format:
    """A YAML format whose files lie in the project's folder. By default, a file is checked against its model."""
    make_schema = partial(json_schema, model, is_yaml=True)
    return Format(name, f"{HOME}/{place}", purpose, make_schema, check or partial(_check_model, model))


def _check_model(model: type[BaseModel], source: Source, _now: datetime) -> Iterable[Problem]:
    parsed = parse(model, source)
    problems = list(parsed.problems)
    if parsed.document and model in _STRUCTURE_CHECKS:
        problems += _STRUCTURE_CHECKS[model](parsed.document, parsed)
    return problems


def _check_manifest(source: Source, _now: datetime) -> Iterable[Problem]:
    store = Store()
    store.add_manifest(source)
    return store.problems


def _check_planning_document(source: Source, _now: datetime) -> Iterable[Problem]:
    return parse_planning_document(source.path, source.data).problems


def _check_records(source: Source, now: datetime) -> Iterable[Problem]:
    # It raises the problems that it finds.
    read_records(source, now)
    return ()


def _check_signed(source: Source, _now: datetime) -> Iterable[Problem]:
    """Checks only the file's form. Whether the signature is good depends on the rules' signers, which `check` knows."""
    statement = source.data.rpartition(b"signature: |")[0] or source.data
    if problems := parse(SignedFile, Source(source.path, statement)).problems:
        return problems
    try:
        read_signed(source.path, source.data)
    except GateError as error:
        return [source.problem("invalid_signature", error.message, "write it with `aep-gate approve`", ("signature",))]
    return ()


def _signed_schema() -> Schema:
    """The models describe only what is signed, so the signature is added to each."""
    schema = json_schema(SignedFile, is_yaml=True)
    for statement in schema["$defs"].values():
        statement["properties"]["signature"] = {"type": "string", "pattern": "^-----BEGIN SSH SIGNATURE-----"}
        statement["required"].append("signature")
    return schema


_AEP_FORMATS = (
    _document("gate", "gate.yaml", "the gate's settings", GateConfig),
    _document("project", "project.yaml", "AEP's own project file", ProjectFile),
    _document("protocol", "protocols/", "the vocabulary that rules may use", Protocol),
    _document("principle", "principles/", "one rule, and when it applies", Principle),
    _document("workflow", "workflows/", "states and guarded transitions", Workflow),
    _document("profile", "profiles/", "a workflow with its principles", Profile),
    _document("lifecycle", "artifacts/lifecycles/", "the statuses of a kind of artifact", Lifecycle),
    _document("step-map", "drivers/", "the commands that produce evidence", StepMap),
    _document("task", "tasks/<id>.yaml", "a piece of work and its profile", Task),
    _document("artifact-manifest", "artifacts.yaml", "a list of artifacts", Manifest, _check_manifest),
    _document(
        "planning-document",
        "planning/<kind>/<name>.md",
        "an artifact as Markdown with front matter",
        FrontMatter,
        _check_planning_document,
    ),
    Format(
        "evidence",
        "--evidence FILE",
        "records of what was observed",
        partial(json_schema, Records, is_yaml=True),
        _check_records,
    ),
    Format("signed-record", f"{SIGNED}/", "an approval, waiver or attestation", _signed_schema, _check_signed),
)
FORMATS = {each.name: each for each in (*_AEP_FORMATS, *WEYAW_FORMATS)}
