"""The keys and types of Weyaw's files. Keys that its documentation does not mention are accepted.

The names and docstrings of nested classes appear in the published JSON Schemas, so changing one changes a fingerprint.
"""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field

from aep_gate.documents.model import Text, fault, shaped

# Weyaw's documentation does not name these keys, so each likely spelling is accepted.
EXECUTION_ROW_KEYS = ("rows", "steps")
LOG_ROW_KEYS = ("rows", "actions", "entries")
ITEM_PHASE_KEYS = ("phase", "phase_id")

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def _not_blank(text: str) -> str:
    if not text.strip():
        raise fault("invalid_value", "the text is blank", "fill it in")
    return text


def _one_line(columns: int) -> AfterValidator:
    def check(text: str) -> str:
        from wcwidth import wcswidth

        if found := _CONTROL.search(text):
            message = f"the text holds the control character U+{ord(found[0]):04X}"
            raise fault("control_character", message, "write it on one line, without tabs")
        width = wcswidth(text)
        if width > columns:
            message = f"the text is {width} display columns wide, and the limit is {columns}"
            raise fault("too_wide", message, "shorten it; a wide character takes two columns")
        return text

    return AfterValidator(check)


def _not_empty(items: list[Any]) -> list[Any]:
    if not items:
        # With no message of its own, the problem names the key.
        raise fault("empty_list", "", "give it at least one entry")
    return items


def _not_text(value: Any) -> Any:
    if isinstance(value, str):
        raise fault("invalid_value", "the version is text, not a number", "write it without quotes")
    return value


_NUMBER = BeforeValidator(_not_text)
Words = Annotated[Text, AfterValidator(_not_blank)]
Id = Annotated[str, shaped(r"[A-Za-z0-9._-]{1,64}", "invalid_identifier", "1 to 64 of A-Z, a-z, 0-9, `.`, `_` and `-`")]
Title = Annotated[Words, _one_line(32), Field(description="One line of at most 32 display columns.")]
SessionTitle = Annotated[Words, _one_line(48), Field(description="One line of at most 48 display columns.")]
Abstract = Annotated[Words, _one_line(256), Field(description="One line of at most 256 display columns.")]
Entries = Annotated[list[Any], AfterValidator(_not_empty), Field(json_schema_extra={"minItems": 1})]
Progress = Literal["todo", "doing", "done"]


class Shape(BaseModel):
    model_config = ConfigDict(frozen=True, extra="allow", strict=True, defer_build=True)


class Envelope(Shape):
    schema_version: Annotated[int, _NUMBER]
    agent_runtime: Annotated[str, shaped(r"[^=\n]+=[^\n]+", "invalid_value", "the agent as `name=version`")]
    workflow_runtime: Words


class PlanStep(Shape):
    id: Id
    title: Title
    abstract: Abstract
    depends_on: list[str]
    project_access: Literal["none", "read", "write"]
    target_files: list[Words]
    read_first: list[Words]
    implementation: Entries
    verification: Entries
    convergence: Entries
    acceptance: Entries


class WorkPlan(Envelope):
    schema_version: Annotated[Literal[3], _NUMBER]
    accepted_limits: list[Any]
    steps: list[PlanStep]


class ExecutionRow(Shape):
    """A row of the plan has `plan_step_id` and no title. Other work has a title, an abstract and an id."""

    plan_step_id: Id | None = None
    id: Id | None = None
    title: Title | None = None
    abstract: Abstract | None = None
    depends_on: list[str]
    status: Progress
    target_files: list[Words] = []


class Execution(Envelope):
    rows: list[ExecutionRow] = Field(validation_alias=AliasChoices(*EXECUTION_ROW_KEYS))


class VerifyCheck(Shape):
    result: Words


class Verify(Envelope):
    schema_version: Annotated[Literal[2], _NUMBER]
    status: Words
    open_risks: list[Any]
    checks: list[VerifyCheck]


class Todo(Shape):
    id: Id
    title: Title
    abstract: Abstract
    depends_on: list[str]
    status: Progress


class Tracked(Shape):
    todos: list[Todo] = []


class TaskStatus(Envelope):
    brainstorm: Tracked | None = None
    analyze: Tracked | None = None
    plan: Tracked | None = None
    verify: Tracked | None = None
    review: Tracked | None = None
    steps: dict[str, Tracked] = {}


class Action(Shape):
    summary: Words


class ActionLog(Envelope):
    rows: list[Action] = Field([], validation_alias=AliasChoices(*LOG_ROW_KEYS))


class Migration(Shape):
    source_head: Any


class Retirement(Shape):
    status: Literal["in_progress", "completed"]
    started_at: Any
    reason: Words


class TaskConfig(Envelope):
    frozen_at: Any = None
    worktree_migration: Migration | None = None
    worktree_retirement: Retirement | None = None


class Candidate(Shape):
    model_config = ConfigDict(extra="forbid")

    id: Words
    source_step: Words
    source_artifact: Words
    target_file: Words
    target_section: str | None = None
    summary: Words
    rationale: Words
    proposed_change: Words
    status: Literal["proposed", "applied", "rejected"]


class BlueprintUpdate(Envelope):
    blueprint_candidates: list[Candidate]
    roadmap_progress_updates: list[Any]
    events: list[dict[str, Any]]


class Phase(Shape):
    id: Words
    item_order: list[Words] = []


class Phases(Shape):
    phases: list[Phase]


class RoadmapItem(Shape):
    id: Words | None = None
    phase: Words = Field(validation_alias=AliasChoices(*ITEM_PHASE_KEYS))


class Config(Shape):
    repositories: Any
    services: Any
    agent_server: Any
    index_server: Any
    actions: Any
    triggers: Any
    order_presets: Any
    profiles: Any
    task: Any
    docs: Any
    signal: Any
    language: Any


class Assignment(Shape):
    id: Words


class Group(Shape):
    group_size: Annotated[int, Field(ge=1)]
    assignments: list[Assignment] = []


class Session(Shape):
    agent_id: Words
    title: SessionTitle
    objective: Words
