"""The values that every layer shares: truth, rows, problems and the verdict. Standard library only."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from aep_gate.errors import GateError


class Truth(Enum):
    """Three-valued logic. False is a fact that is wrong; unknown is a fact nobody has observed."""

    FALSE = "false"
    UNKNOWN = "unknown"
    TRUE = "true"

    @staticmethod
    def of(value: bool | None) -> Truth:
        if value is None:
            return Truth.UNKNOWN
        return Truth.TRUE if value else Truth.FALSE

    @staticmethod
    def all(parts: Iterable[Truth]) -> Truth:
        seen = list(parts)
        if Truth.FALSE in seen:
            return Truth.FALSE
        return Truth.UNKNOWN if Truth.UNKNOWN in seen else Truth.TRUE

    @staticmethod
    def any(parts: Iterable[Truth]) -> Truth:
        seen = list(parts)
        if Truth.TRUE in seen:
            return Truth.TRUE
        return Truth.UNKNOWN if Truth.UNKNOWN in seen else Truth.FALSE

    def __invert__(self) -> Truth:
        if self is Truth.UNKNOWN:
            return Truth.UNKNOWN
        return Truth.FALSE if self is Truth.TRUE else Truth.TRUE

    @property
    def mark(self) -> str:
        return {"true": "✓", "false": "✗", "unknown": "?"}[self.value]


class Finding(NamedTuple):
    """Something wrong at a place in the judged tree: a failing test, a linter's result, an invalid line."""

    message: str
    path: str = ""
    line: int = 0
    name: str = ""
    """Of the test that it is about, as the source spells it."""
    is_from_a_step: bool = False
    """Whether its words may hold something that a step printed, which may be a secret."""

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}" if self.line else self.path
        return f"{place}: {self.message}" if place else self.message


class PlantedFault(NamedTuple):
    """A deliberate bug that was put in a scratch copy of the changed code."""

    path: str
    line: int
    fault: str
    """A clause, such as "`a < b` is dropped"."""
    noticed: bool
    empties: bool = False
    """Whether it takes the whole body out of a function."""

    @property
    def finding(self) -> Finding:
        return Finding(f"no test notices if {self.fault}", self.path, self.line)


class TopicKind(StrEnum):
    FACT = "fact"
    EVIDENCE = "evidence"
    ARTIFACT = "artifact"
    REVIEW = "review"
    APPROVAL = "approval"
    VERIFIER = "verifier"


class Topic(NamedTuple):
    """One thing that a requirement depends on. `documents/catalogue.py` says what can settle each."""

    kind: TopicKind
    name: str
    """A fact's path, a kind of evidence or artifact, a review's subject, an approval's id, or a verifier."""

    @staticmethod
    def fact(path: str) -> Topic:
        return Topic(TopicKind.FACT, path)

    @staticmethod
    def evidence(kind: str) -> Topic:
        return Topic(TopicKind.EVIDENCE, kind)

    def __str__(self) -> str:
        return self.name if self.kind is TopicKind.FACT else f"{self.kind}:{self.name}"


class OriginKind(StrEnum):
    GATE = "gate"
    PRINCIPLE = "principle"
    COMPLETION = "completion"
    TRANSITION = "transition"
    STATE = "state"
    FAILURE_POLICY = "failure_policy"
    """The precondition of a rollback, which only `drive` evaluates."""


class Origin(NamedTuple):
    """Where a row's requirement comes from."""

    kind: OriginKind
    name: str = ""

    @staticmethod
    def of_principle(principle: str) -> Origin:
        return Origin(OriginKind.PRINCIPLE, principle)

    @staticmethod
    def of_state(state: str) -> Origin:
        return Origin(OriginKind.STATE, state)

    @staticmethod
    def of_transition(start: str, end: str) -> Origin:
        return Origin(OriginKind.TRANSITION, f"{start} -> {end}")

    @property
    def principle(self) -> str:
        """The principle's id, or empty text for any other origin."""
        return self.name if self.kind is OriginKind.PRINCIPLE else ""

    def __str__(self) -> str:
        if self.kind is OriginKind.FAILURE_POLICY:
            # Its name already says which document holds the policy.
            return self.name
        return f"{self.kind} {self.name}" if self.name else str(self.kind)


GATE = Origin(OriginKind.GATE)
COMPLETION = Origin(OriginKind.COMPLETION)


class Actor(Enum):
    """Who can take a next step."""

    AUTHOR = auto()
    PERSON = auto()
    """Someone other than the author."""
    GATE = auto()
    """Whoever runs the gate or keeps its set-up."""


class NextStep(NamedTuple):
    actor: Actor
    command: str
    remark: str = ""
    only_checks_again: bool = False
    """Whether the command is `aep-gate check`, so that all the advice is in the remark."""
    otherwise: str = ""
    """Another way forward, which takes a person's approval. An agent is not told of it."""
    title: str = ""
    """What to call it in a report, where it clears several rows at once."""

    @property
    def advice(self) -> str:
        return "; ".join(text for text in (self.remark, self.otherwise) if text)

    def __str__(self) -> str:
        return f"{self.command}  # {self.advice}" if self.advice else self.command


@dataclass(frozen=True, slots=True)
class Row:
    """One requirement and whether it holds."""

    requirement: str
    truth: Truth
    origin: Origin
    detail: str = ""
    printed: str = ""
    """More detail, in words that come from a step. It is never sent to a forge."""
    next: NextStep | None = None
    gist: tuple[str, ...] = ()
    """The parts of `detail` that still matter when the row is shown together with others that have its next step."""
    id: str = ""
    """What a waiver names: the principle, or the gate row's own id."""
    advisory: bool = False
    waived: bool = False
    topics: tuple[tuple[Topic, Truth], ...] = ()
    """The unmet parts, each with its own truth."""
    findings: tuple[Finding, ...] = ()
    title: str = ""
    """The title of the principle that the row comes from. Other rows have none."""
    unobserved: tuple[Topic, ...] = ()
    """The facts among `topics` that have no value at all."""
    has_alternatives: bool = False
    """Whether an unmet `or` is among the parts, so that the row can hold without every topic being settled."""
    condition: Truth | None = None
    """On the row `if P then …`, the truth of P. On any other row, None."""

    @property
    def source(self) -> str:
        """The origin as reports print it."""
        return str(self.origin)

    @property
    def seen(self) -> str:
        """All the detail."""
        return "; ".join(text for text in (self.detail, self.printed) if text)

    @property
    def blocks(self) -> bool:
        return self.truth is not Truth.TRUE and not self.advisory and not self.waived

    @property
    def waits_for_a_person(self) -> bool:
        """Whether it is someone other than the author who must act next."""
        return self.next is not None and self.next.actor is Actor.PERSON

    @property
    def unmet_topics(self) -> list[Topic]:
        return [topic for topic, _ in self.topics]

    @property
    def is_conditional(self) -> bool:
        return self.condition is not None

    @property
    def is_switched_off(self) -> bool:
        """Whether it is a conditional whose condition is false, so that nothing under it is required."""
        return self.condition is Truth.FALSE


class Problem(NamedTuple):
    """A fault in a document. Problems sort by place."""

    path: str
    line: int
    column: int
    code: str
    message: str
    hint: str
    warning: bool = False

    def __str__(self) -> str:
        severity = "warning" if self.warning else "error"
        return f"{self.path}:{self.line}:{self.column}: {severity} [{self.code}] {self.message}"


def errors(problems: Iterable[Problem]) -> list[Problem]:
    """The problems that are more than warnings, each once, in order."""
    return sorted({problem for problem in problems if not problem.warning})


class InvalidError(GateError):
    """A batch of problems that stops a command."""

    def __init__(self, problems: Iterable[Problem], hint: str = "") -> None:
        self.problems = errors(problems)
        paragraphs = [f"{problem}\n  hint: {problem.hint}" for problem in self.problems]
        super().__init__("\n".join(paragraphs), hint)


class Diff(NamedTuple):
    files_changed: int
    lines_added: int
    lines_removed: int
    paths: tuple[str, ...]


class Graph(NamedTuple):
    """A picture for the report: nodes as (id, label), edges as (from, to), and the nodes to highlight."""

    title: str
    nodes: tuple[tuple[str, str], ...]
    edges: tuple[tuple[str, str], ...]
    marked: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Verdict:
    """The gate's answer about one change."""

    task_id: str
    task_kind: str
    bound_by: str
    profiles: tuple[str, ...]
    state: str
    base: str
    base_commit: str
    head: str
    rules: str
    diff: Diff
    rows: tuple[Row, ...]
    change: str = ""
    """What kind of change it was found to be, in words."""
    proved: tuple[str, ...] = ()
    """What the proofs showed and how, in sentences."""
    held: tuple[str, ...] = ()
    """What else was found to hold, in sentences."""
    faults: tuple[PlantedFault, ...] = ()
    changed_expectations: tuple[Finding, ...] = ()
    changed_rules: tuple[str, ...] = ()
    suppressions: tuple[Finding, ...] = ()
    notes: tuple[str, ...] = ()
    relaxations: tuple[str, ...] = ()
    waivers: tuple[str, ...] = ()
    red_to_green: tuple[str, ...] = ()
    removed_tests: tuple[str, ...] = ()
    skipped_tests: tuple[str, ...] = ()
    flaky_tests: tuple[str, ...] = ()
    graphs: tuple[Graph, ...] = ()
    remembered: tuple[str, ...] = ()
    """The keys of the remembered passes that stood in for runs."""
    is_cacheable: bool = False
    """Whether the same commits are sure to get the same verdict again."""

    @property
    def blockers(self) -> list[Row]:
        """The rows that stop the merge, wrong facts before unobserved ones."""
        blocking = [row for row in self.rows if row.blocks]
        wrong = [row for row in blocking if row.truth is Truth.FALSE]
        unobserved = [row for row in blocking if row.truth is Truth.UNKNOWN]
        return wrong + unobserved

    @property
    def complete(self) -> bool:
        """A verdict with no rows has judged nothing, so it does not pass."""
        return bool(self.rows) and not self.blockers
