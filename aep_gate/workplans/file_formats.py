"""Weyaw's file formats, as `aep-gate contract` lists, shows and checks them."""

import os
from collections.abc import Iterable
from datetime import datetime
from functools import partial

from aep_gate.documents.file_format import Format, Schema
from aep_gate.documents.files import Folder
from aep_gate.documents.json_schema import DIALECT, json_schema
from aep_gate.documents.source import Source
from aep_gate.verdict import Problem
from aep_gate.workplans.blueprint import check_blueprint
from aep_gate.workplans.contracts import CONTRACTS, Contract
from aep_gate.workplans.reading import check_lines
from aep_gate.workplans.targets import WORKSPACE


def _structured(name: str, place: str, purpose: str) -> Format:
    contract = CONTRACTS[name]
    make_schema = partial(json_schema, contract.shape, is_yaml=False)
    return Format(name, place, purpose, make_schema, partial(_check_contract, contract))


def _task_file(name: str, purpose: str) -> Format:
    return _structured(name, f"<task folder>/{name}.json", purpose)


def _workspace_file(name: str, place: str, purpose: str) -> Format:
    return _structured(name, f"{WORKSPACE}/{place}", purpose)


def _check_contract(contract: Contract, source: Source, _now: datetime) -> Iterable[Problem]:
    """The files that this one refers to are looked for beside it on disk."""
    path = source.path.replace(os.sep, "/")
    return contract.check(Source(path, source.data), Folder(os.curdir))


def _blueprint_schema() -> Schema:
    return {"$schema": DIALECT, "type": "string", "contentMediaType": "text/markdown"}


def _check_blueprint(source: Source, _now: datetime) -> Iterable[Problem]:
    folder, root = os.path.split(source.path)
    problems = check_blueprint(Folder(folder or os.curdir), root)
    return [problem._replace(path=os.path.join(folder, problem.path)) for problem in problems]


def _line_schema() -> Schema:
    return {"$schema": DIALECT, "type": "object"}


def _check_lines(source: Source, _now: datetime) -> Iterable[Problem]:
    return check_lines(source)


WEYAW_FORMATS = (
    _task_file("plan", "a task's steps, targets and limits"),
    _task_file("execution", "the progress of a plan's steps"),
    _task_file("verify", "a task's checks and open risks"),
    _task_file("task-status", "a task's tracked todos"),
    _task_file("task-config", "a task's frozen settings"),
    _task_file("action-log", "what was done for a task"),
    _task_file("blueprint-update", "proposed changes to the blueprint"),
    _task_file("analysis", "a task file with only the envelope checked"),
    _task_file("consolidate", "a task file with only the envelope checked"),
    _task_file("commit", "a task file with only the envelope checked"),
    _workspace_file("workspace-config", "config.toml", "a Weyaw workspace's settings"),
    _workspace_file("roadmap-phases", "roadmap/phases.json", "the roadmap's phases, in order"),
    _workspace_file("roadmap-item", "roadmap/items/<id>.json", "one item of the roadmap"),
    _workspace_file("agent-group", "agents/<group>/group.json", "one launch of agents"),
    _workspace_file("agent-session", "agents/<group>/sessions/<id>/session.json", "one agent of a group"),
    Format(
        "blueprint",
        f"{WORKSPACE}/blueprint/<name>.md",
        "a document that links its components",
        _blueprint_schema,
        _check_blueprint,
    ),
    Format("jsonl", f"{WORKSPACE}/**/*.jsonl", "one JSON object a line", _line_schema, _check_lines),
)
