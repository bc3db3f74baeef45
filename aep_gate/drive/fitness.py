"""The reasons to refuse a step map before anything has run."""

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from aep_gate.documents.source import KeyPath, Source
from aep_gate.documents.step_map import PLACEHOLDERS, CommandStep, LlmStep, OperatorStep, StateSteps, Step, StepMap
from aep_gate.drive.branch import Branch
from aep_gate.drive.course import Course
from aep_gate.drive.harness import program_of
from aep_gate.drive.position import Role
from aep_gate.errors import GateError
from aep_gate.gate.supply import Supply, missing_step
from aep_gate.verdict import InvalidError, Problem, Row, Topic, Truth

# AEP's format has these keys. The driver would ignore them, so it refuses them.
_UNSUPPORTED_KEYS = ("concurrent", "depends_on", "circuit_breaker", "commands")


class _Part(NamedTuple):
    """A state's entry, one of its steps, or its rollback command, with its place in the map's file."""

    value: StateSteps | Step
    source: Source
    at: KeyPath
    is_rollback: bool = False

    def problem(self, code: str, message: str, hint: str, key: str) -> Problem:
        return self.source.problem(code, message, hint, (*self.at, key))

    @property
    def placeholders(self) -> list[str]:
        if isinstance(self.value, CommandStep | LlmStep):
            return list(self.value.placeholders())
        return []


def refuse_unfit(course: Course, branch: Branch, inputs: Mapping[str, str], unmet: Sequence[Row]) -> None:
    """Raises every reason at once. `unmet` are the rows that the run would have to make true."""
    source = branch.rules.book.step_maps.loaded[course.map.id].source
    parts = list(_parts(course.map, source))
    problems = list(branch.demands.plans.problems)
    for part in parts:
        problems += _check_keys(part)
        problems += _check_placeholders(part, inputs)
        problems += _check_can_run(part, branch)
    problems += _check_can_produce(course, unmet, source)
    if problems:
        raise InvalidError(problems)

    used = {name for part in parts for name in part.placeholders}
    for name in inputs:
        if f"input.{name}" not in used:
            raise GateError(f"step map {course.map.id} has no {{input.{name}}}", "check the spelling of --input")


def _parts(step_map: StepMap, source: Source) -> Iterator[_Part]:
    for state, entry in step_map.states.items():
        at = ("states", state)
        yield _Part(entry, source, at)
        for index, step in enumerate(entry.steps):
            yield _Part(step, source, (*at, "steps", index))
        if entry.rollback:
            yield _Part(entry.rollback, source, (*at, "rollback"), is_rollback=True)


def _check_keys(part: _Part) -> Iterator[Problem]:
    unsupported = (*_UNSUPPORTED_KEYS, "evidence") if part.is_rollback else _UNSUPPORTED_KEYS
    for key in unsupported:
        if getattr(part.value, key, None):
            yield part.problem("unsupported_key", f"the driver does not act on `{key}` here", "remove it", key)


def _check_placeholders(part: _Part, inputs: Mapping[str, str]) -> Iterator[Problem]:
    for name in part.placeholders:
        if name.startswith("input."):
            key = name.removeprefix("input.")
            if key not in inputs:
                yield part.problem("missing_input", f"`{{{name}}}` has no value", f"pass --input {key}=VALUE", "run")
        elif part.is_rollback and name not in PLACEHOLDERS:
            # Those of the other steps were checked when the rules were read.
            hint = f"use {', '.join(PLACEHOLDERS)}"
            yield part.problem("unknown_placeholder", f"`{{{name}}}` is not a placeholder", hint, "run")


def _check_can_run(part: _Part, branch: Branch) -> Iterator[Problem]:
    step = part.value
    if isinstance(step, CommandStep) and step.output and not _is_a_file_name(step.output):
        message = "`output` names a file in the run directory"
        yield part.problem("invalid_value", message, "write a name with no folder", "output")
    if isinstance(step, OperatorStep) and not branch.proposal.signers:
        message = "nobody can answer this operator step, because the rules have no signer"
        hint = "list the people who may sign in .engineering/allowed_signers"
        yield part.problem("unproducible", message, hint, "kind")
    if isinstance(step, LlmStep):
        yield from _check_harness(part, step, branch)


def _is_a_file_name(name: str) -> bool:
    return name == os.path.basename(name) and name not in (".", "..")


def _check_harness(part: _Part, step: LlmStep, branch: Branch) -> Iterator[Problem]:
    program = program_of(step, branch.rules.config)
    if not program:
        message = f"no harness is named `{step.harness}`"
        yield part.problem("unknown_harness", message, "add it to `harnesses` in gate.yaml", "harness")
        return
    # A program with a folder in its name is found from the repository's root, and any other on PATH.
    command = os.path.join(branch.repository.root, program) if "/" in program else program
    if not shutil.which(command):
        message = f"the harness's program `{program}` is not installed"
        yield part.problem("unknown_harness", message, "put it on PATH", "harness")


def _check_can_produce(course: Course, unmet: Sequence[Row], source: Source) -> Iterator[Problem]:
    supply = Supply(
        on_head=[evidence for _, evidence in course.evidence(Role.CHECK, Role.OBSERVATION).values()],
        on_red=[evidence for _, evidence in course.evidence(Role.RED).values()],
    )
    one_for_each_requirement = {row.requirement: row for row in unmet}
    for row in one_for_each_requirement.values():
        if lacking := _unproducible(row, supply):
            names = ", ".join(str(topic) for topic in lacking)
            message = f"no step can produce {names}, which `{row.requirement}` needs [{row.source}]"
            yield source.problem("unproducible", message, "add a command step with that evidence", ("states",))


def _unproducible(row: Row, supply: Supply) -> list[Topic]:
    """The parts of a row that only a step could observe, and that none does. One way through an `or` is enough."""
    unknown = [topic for topic, truth in row.topics if truth is Truth.UNKNOWN]
    lacking = [topic for topic in unknown if missing_step(topic, supply, principle=row.origin.principle)]
    if row.has_alternatives and len(lacking) < len(row.topics):
        return []
    return lacking
