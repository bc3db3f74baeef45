"""The step map as a run walks it, and the reasons to refuse one before anything has run."""

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from typing import NamedTuple

from aep_gate.documents.identifiers import split_ref
from aep_gate.documents.source import suggest
from aep_gate.documents.step_map import (
    PLACEHOLDERS,
    CommandStep,
    LlmStep,
    OperatorStep,
    StateSteps,
    Step,
    StepEvidence,
    StepMap,
)
from aep_gate.documents.workflow import Workflow
from aep_gate.drive.branch import Branch
from aep_gate.drive.harness import program_of
from aep_gate.drive.position import Place
from aep_gate.errors import GateError
from aep_gate.gate.selection import step_maps
from aep_gate.gate.supply import Supply, missing_step
from aep_gate.verdict import InvalidError, Problem, Row, Topic, Truth

_NOT_ACTED_ON = ("concurrent", "depends_on", "circuit_breaker", "commands")
_OF_THE_WORLD = ("deployment_result", "metric_observation", "health_observation", "trace_conformance", "artifact")


class Course(NamedTuple):
    map: StepMap
    workflow: Workflow
    states: Mapping[str, StateSteps]
    """Every state of the workflow."""

    @property
    def digest(self) -> str:
        shape = [self.workflow.id, *self.states, self.map.model_dump_json(exclude_defaults=True)]
        return sha256("\n".join(shape).encode()).hexdigest()

    @property
    def steps(self) -> dict[Place, Step]:
        return {(name, n): step for name, entry in self.states.items() for n, step in enumerate(entry.steps, start=1)}

    @property
    def has_a_model(self) -> bool:
        return any(isinstance(step, LlmStep) for step in self.steps.values())

    def role(self, state: str, evidence: StepEvidence) -> str:
        """A `red` run gives the first test result, a `check` describes the tree, an `observation` the world."""
        if evidence.kind == "test_result" and state in self.workflow.before_implementation():
            return "red"
        return "observation" if evidence.kind in _OF_THE_WORLD else "check"

    def evidence(self, *roles: str) -> dict[Place, tuple[CommandStep, StepEvidence]]:
        commands = ((place, step) for place, step in self.steps.items() if isinstance(step, CommandStep))
        return {at: (s, s.evidence) for at, s in commands if s.evidence and self.role(at[0], s.evidence) in roles}


def find_course(branch: Branch, named: str | None) -> Course:
    rules, workflow = branch.rules, branch.lead.workflow
    shelf, origin = rules.book.step_maps, branch.proposal.commits.rules.name
    named = named or rules.config.drive
    found = list(filter(None, [shelf.get(named)])) if named else step_maps(rules, [workflow.id])
    if not found:
        message = f"no step map is named `{named}`" if named else f"no step map drives workflow {workflow.id}"
        hint = f"put one under .engineering/drivers/ on {origin}, which holds the rules, or pass --rules"
        raise GateError(message, suggest(named or "", shelf.ids(), hint))
    step_map = found[0]
    # As in `check`, another workflow's commands stand in, where its states are this one's too.
    stands_in = workflow.states.keys() >= step_map.states.keys() and all(
        isinstance(step, CommandStep) and step.evidence for entry in step_map.states.values() for step in entry.steps
    )
    if split_ref(step_map.workflow)[0] != workflow.id and not stands_in:
        message = f"step map {step_map.id} drives {step_map.workflow}, and the task follows {workflow.id}"
        raise GateError(message, "name a map for that workflow with --map")
    return Course(step_map, workflow, {name: step_map.states.get(name) or StateSteps() for name in workflow.states})


def with_a_red_step(course: Course) -> Course:
    """As in `check`, a map with no test step before implementation has its unit suite replayed."""
    workflow = course.workflow
    units = [
        step
        for step, evidence in course.evidence("check").values()
        if evidence.kind == "test_result"
        and evidence.suite in (None, "unit")
        and "transcript" not in step.placeholders()
    ]
    way = next((workflow.route(workflow.initial, state) for state in workflow.in_phase("implementation")), [])
    if course.evidence("red") or len(way) < 2:
        return course
    entry = course.states[way[-2]]
    return course._replace(
        states={**course.states, way[-2]: entry.model_copy(update={"steps": (*entry.steps, *units)})}
    )


def refuse_unfit(course: Course, branch: Branch, inputs: Mapping[str, str], unmet: Sequence[Row]) -> None:
    """Every reason at once. `unmet` are the rows that the run would have to make true."""
    source = branch.rules.book.step_maps.loaded[course.map.id].source
    problems: list[Problem] = list(branch.plans.problems)
    wanted: set[str] = set()
    for name, entry in course.map.states.items():
        parts: list[tuple[StateSteps | Step, tuple[str | int, ...]]] = [(entry, ())]
        parts += [(step, ("steps", index)) for index, step in enumerate(entry.steps)]
        parts += [(entry.rollback, ("rollback",))] if entry.rollback else []
        for part, at in parts:
            for code, key, message, hint in _faults(part, branch, inputs, is_rollback=at == ("rollback",)):
                problems.append(source.problem(code, message, hint, ("states", name, *at, key)))
            wanted.update(part.placeholders() if isinstance(part, CommandStep | LlmStep) else ())
    for row in {row.requirement: row for row in unmet}.values():
        if lacking := _lacking(course, row):
            message = (
                f"no step can produce {', '.join(map(str, lacking))}, which `{row.requirement}` needs [{row.source}]"
            )
            problems.append(
                source.problem("unproducible", message, "add a command step with that evidence", ("states",))
            )
    if problems:
        raise InvalidError(problems)
    if unused := [name for name in inputs if f"input.{name}" not in wanted]:
        raise GateError(f"step map {course.map.id} has no {{input.{unused[0]}}}", "check the spelling of --input")


def _faults(
    part: StateSteps | Step, branch: Branch, inputs: Mapping[str, str], *, is_rollback: bool
) -> Iterator[tuple[str, str, str, str]]:
    for key in (*_NOT_ACTED_ON, *(["evidence"] * is_rollback)):
        if getattr(part, key, None):
            yield "unsupported_key", key, f"the driver does not act on `{key}` here", "remove it"
    for name in part.placeholders() if isinstance(part, CommandStep | LlmStep) else ():
        if name.startswith("input.") and (key := name.removeprefix("input.")) not in inputs:
            yield "missing_input", "run", f"`{{{name}}}` has no value", f"pass --input {key}=VALUE"
        elif is_rollback and name not in PLACEHOLDERS and not name.startswith("input."):
            yield "unknown_placeholder", "run", f"`{{{name}}}` is not a placeholder", f"use {', '.join(PLACEHOLDERS)}"
    if (
        isinstance(part, CommandStep)
        and part.output
        and (part.output != os.path.basename(part.output) or part.output in "..")
    ):
        yield "invalid_value", "output", "`output` names a file in the run directory", "write a name with no folder"
    if isinstance(part, OperatorStep) and not branch.proposal.allowed_signers:
        hint = "list the people who may sign in .engineering/allowed_signers"
        yield "unproducible", "kind", "nobody can answer this operator step, because the rules have no signer", hint
    if isinstance(part, LlmStep):
        program = program_of(part, branch.rules.config)
        if not program:
            yield (
                "unknown_harness",
                "harness",
                f"no harness is named `{part.harness}`",
                "add it to `harnesses` in gate.yaml",
            )
        elif not shutil.which(os.path.join(branch.repository.root, program) if "/" in program else program):
            yield "unknown_harness", "harness", f"the harness's program `{program}` is not installed", "put it on PATH"


def _lacking(course: Course, row: Row) -> list[Topic]:
    """The parts of a row that only a step could observe, and that none does. One way through an `or` is enough."""
    supply = Supply(
        on_head=[evidence for _, evidence in course.evidence("check", "observation").values()],
        on_red=[evidence for _, evidence in course.evidence("red").values()],
    )
    unknown = [topic for topic, truth in row.topics if truth is Truth.UNKNOWN]
    lacking = [topic for topic in unknown if missing_step(topic, supply, principle=row.origin.principle)]
    if row.has_alternatives and len(lacking) < len(row.topics):
        return []
    return lacking
