"""Puts another test command into an existing step map, and keeps its other steps and its comments."""

import io
import json
import sys
from collections.abc import Sequence
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedSeq
from ruamel.yaml.error import YAMLError

from aep_gate.documents.identifiers import split_ref
from aep_gate.documents.parsing import parse
from aep_gate.documents.project import HOME, Project
from aep_gate.documents.source import Source
from aep_gate.documents.step_map import CommandStep, Step, StepMap
from aep_gate.errors import GateError
from aep_gate.gate.selection import step_maps
from aep_gate.verdict import InvalidError, errors

_REPORTS = ("junit", "coverage", "record")
_BY_HAND = "write the command in that file by hand"

Place = tuple[str, int]
"""A state, and the index of one of its steps."""


def with_test_command(project: Project, command: tuple[str, ...]) -> Source | None:
    """The map of the checks with `command` as its one unit test step, or None if that is so already.

    The unit steps before implementation go too. With none there, the gate replays the unit suite itself.
    """
    step_map, source = _map_of_checks(project)
    workflow = project.book.workflows.get(split_ref(step_map.workflow)[0])
    early_states = workflow.before_implementation() if workflow else set()
    units = _unit_steps(step_map)
    if set(units.values()) == {command}:
        return None
    on_the_head = [place for place in units if place[0] not in early_states]
    if not on_the_head:
        raise GateError(f"{source.path} has no unit test step to replace", _BY_HAND)
    try:
        edited = _edited(source, list(units), on_the_head[0], command)
    except (YAMLError, LookupError, TypeError):
        edited = b""
    # Steps can share parts through YAML's anchors, and then an edit of one changes another.
    result = parse(StepMap, Source(source.path, edited)).document
    if not result or list(_unit_steps(result).values()) != [command] or _other_steps(result) != _other_steps(step_map):
        raise GateError(f"{source.path} cannot be edited safely", _BY_HAND)
    return Source(source.path, edited)


def _map_of_checks(project: Project) -> tuple[StepMap, Source]:
    if errors(project.book.problems):
        raise InvalidError(project.book.problems, "the test command can be replaced once the rules can be read")
    profile = project.book.profile(project.floor_profile)
    found = step_maps(project, [split_ref(profile.workflow)[0]]) if profile and profile.workflow else []
    if not found:
        raise GateError("no step map gives the checks", "name one under `checks` in gate.yaml")
    source = project.book.step_maps.loaded[found[0].id].source
    if not source.path.startswith(f"{HOME}/"):
        raise GateError(f"the checks come from the shared step map {source.path}", "change the test command there")
    return found[0], source


def _unit_steps(step_map: StepMap) -> dict[Place, tuple[str, ...]]:
    """The command of each."""
    found = {}
    for state, entry in step_map.states.items():
        for index, step in enumerate(entry.steps):
            if isinstance(step, CommandStep) and _runs_unit_tests(step):
                found[state, index] = step.run
    return found


def _other_steps(step_map: StepMap) -> list[Step]:
    steps = [step for entry in step_map.states.values() for step in entry.steps]
    return [step for step in steps if not _runs_unit_tests(step)]


def _edited(source: Source, units: list[Place], kept: Place, command: Sequence[str]) -> bytes:
    yaml = round_trip()
    document = yaml.load(source.data)
    states = document["states"]
    for state, index in reversed(units):
        steps = states[state]["steps"]
        if (state, index) == kept:
            _replace_command(steps[index], command)
            continue
        del steps[index]
        if not steps and len(states[state]) == 1:
            del states[state]
    if source.data.lstrip().startswith(b'{"') or source.path.endswith(".json"):
        return f"{json.dumps(document, indent=2)}\n".encode()
    text = io.StringIO()
    yaml.dump(document, text)
    newline = "\r\n" if b"\r\n" in source.data else "\n"
    return text.getvalue().replace("\r\n", "\n").replace("\n", newline).encode()


def _runs_unit_tests(step: Step) -> bool:
    evidence = step.evidence if isinstance(step, CommandStep) else None
    return evidence is not None and evidence.kind == "test_result" and evidence.suite in (None, "unit")


def round_trip() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = sys.maxsize
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def _replace_command(step: Any, command: Sequence[str]) -> None:
    words = CommentedSeq(command)
    words.fa.set_flow_style()
    step["run"] = words
    # The old command wrote these. A step that names a report and does not write it never passes.
    for report in _REPORTS:
        step["evidence"].pop(report, None)
