"""Which of a step map's commands are checks, and whether the plans need any."""

import posixpath
from collections.abc import Collection, Iterator
from typing import NamedTuple

from aep_gate.documents.identifiers import split_ref
from aep_gate.documents.project import HOME, Project
from aep_gate.documents.step_map import CommandStep, StepEvidence, StepMap
from aep_gate.errors import GateError
from aep_gate.runner.checks import Check


class Selection(NamedTuple):
    on_head: list[Check]
    on_red: list[Check]


def step_maps(rules: Project, workflows: Collection[str]) -> list[StepMap]:
    """The map for each plan's workflow: the configured one, else the only one. Another workflow's stands in."""
    every = [(step_map, parsed.source.path) for step_map, parsed in rules.book.step_maps.own()]
    own = [step_map for step_map, path in every if path.startswith(f"{HOME}/")]
    configured = [step_map for step_map, _ in every if step_map.id == rules.config.checks]
    chosen: dict[str, StepMap] = {}
    for workflow in workflows:
        pools = (configured, own, [step_map for step_map, _ in every])
        fitting = ([each for each in pool if split_ref(each.workflow)[0] == workflow] for pool in pools)
        found = next(filter(None, fitting), None) or configured or (own if len(own) == 1 else [])
        if len(found) > 1:
            message = f"workflow {workflow} has several step maps: {', '.join(each.id for each in found)}"
            raise GateError(message, "name one under `checks` in gate.yaml")
        chosen.update({each.id: each for each in found})
    return list(chosen.values())


def select(rules: Project, workflows: Collection[str]) -> Selection:
    on_head: dict[object, Check] = {}
    on_red: dict[object, Check] = {}
    for step_map in step_maps(rules, workflows):
        workflow = rules.book.workflows.get(split_ref(step_map.workflow)[0])
        early = workflow.before_implementation() if workflow else set()
        for state, step, evidence in _commands(step_map):
            chosen = on_red if state in early else on_head
            taken = {check.name for check in chosen.values()}
            base = _name(step, evidence)
            name = next(n for n in (base, *(f"{base}-{i}" for i in range(2, len(taken) + 3))) if n not in taken)
            chosen.setdefault((step.run, step.expect, evidence), Check(name, step, evidence))
    # With no step before implementation, the unit suite is replayed as it is.
    units = [check for check in on_head.values() if check.evidence.kind == "test_result" and check.suite == "unit"]
    replayable = [check for check in on_red.values() if check.evidence.kind == "test_result"]
    return Selection(list(on_head.values()), replayable or units)


def _commands(step_map: StepMap) -> Iterator[tuple[str, CommandStep, StepEvidence]]:
    for state, entry in step_map.states.items():
        for step in entry.steps:
            if isinstance(step, CommandStep) and step.evidence and step.evidence.kind != "diff":
                needs_a_run = (name == "transcript" or name.startswith("input.") for name in step.placeholders())
                if not any(needs_a_run):
                    yield state, step, step.evidence


def _name(step: CommandStep, evidence: StepEvidence) -> str:
    if evidence.kind == "test_result":
        return evidence.suite or "unit"
    words = [word for word in step.run if not word.startswith("-")]
    launched = len(words) > 1 and (step.run[1] == "-m" or words[0] in ("npx", "cargo", "go"))
    if evidence.tool or evidence.kind != "static_analysis":
        return evidence.tool or evidence.kind.replace("_", "-")
    return posixpath.basename(words[launched]) if words else "static-analysis"
