"""Step maps: the commands, model turns and pauses that produce a workflow's evidence."""

import posixpath
import re
from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from aep_gate.documents.identifiers import ArtifactRef, Dotted, Kebab, StateId, ToolName, WorkflowPin
from aep_gate.documents.model import Count, Flag, Many, Model, Positive, Table, Text, fault
from aep_gate.documents.openings import Services, WritablePaths
from aep_gate.documents.patterns import RulePatterns, listed_in
from aep_gate.documents.vocabulary import EvidenceKind

PLACEHOLDER = re.compile(r"(?<!\$)\{([A-Za-z_][A-Za-z0-9_.-]*)\}")
"""`{}`, `{a: .b}` and the shell's `${NAME}` are ordinary text."""
PLACEHOLDERS = ("run_directory", "task", "transcript", "changed_tests")

_FROM_EXIT_STATUS = ("test_result", "static_analysis", "contract_result", "diff")
"""The kinds of evidence that need no `record` file."""
_REPORT_KINDS = {"junit": ("test_result", "contract_result"), "sarif": ("static_analysis",)}


class StepEvidence(Model):
    kind: EvidenceKind
    verifier: ToolName
    suite: Kebab | None = None
    tool: ToolName | None = None
    subject: ArtifactRef | None = None
    record: Text | None = None
    junit: Text | None = None
    sarif: Text | None = None
    coverage: Text | None = None

    @model_validator(mode="after")
    def _can_be_produced(self) -> Self:
        if self.kind not in _FROM_EXIT_STATUS and not self.record:
            hint = "have the program write the record, and name that file in `record`"
            raise fault("unmintable_evidence", f"an exit status cannot carry `{self.kind}` evidence", hint, self.kind)
        for report, kinds in _REPORT_KINDS.items():
            if getattr(self, report) and (self.record or self.kind not in kinds):
                hint = f"`{report}` goes with {' or '.join(kinds)}, and not with `record`"
                raise fault("invalid_value", f"`{report}` cannot give this step's evidence", hint, report)
        return self

    @property
    def counts_tests(self) -> bool:
        return self.kind in ("test_result", "contract_result") and not self.record

    @property
    def is_the_unit_suite(self) -> bool:
        return self.kind == "test_result" and self.suite in (None, "unit")

    @property
    def files(self) -> dict[str, str]:
        """The files that the command writes for the gate, by format."""
        named = {"record": self.record, "junit": self.junit, "sarif": self.sarif, "coverage": self.coverage}
        return {form: path for form, path in named.items() if path}


def _words(value: object) -> object:
    if isinstance(value, str):
        hint = 'write `[python, -m, pytest]`, or `[sh, -c, "..."]` for a shell line'
        raise fault("invalid_value", "a command is a list of words, not one line", hint)
    if isinstance(value, list):
        # YAML reads the program `true` as a truth value.
        return [str(word).lower() if isinstance(word, bool) else word for word in value]
    return value


Words = Annotated[tuple[str, ...], Field(min_length=1), BeforeValidator(_words)]


def _folder(text: str) -> str:
    """Without `./` or a closing slash, and empty for the root."""
    folder = posixpath.normpath(text.strip())
    if folder.startswith(("/", "~", "../")) or folder == ".." or re.search(r"[*?\\]", folder):
        hint = "name one folder from the repository's root, such as `packages/api`"
        raise fault("invalid_value", f"`{text}` is not a folder of the repository", hint)
    return "" if folder == "." else folder


class CommandStep(Model):
    kind: Literal["command"]
    description: str | None = None
    run: Words
    cwd: Annotated[Text, AfterValidator(_folder)] = ""
    """The folder that it runs in, from the repository's root."""
    paths: RulePatterns = ()
    """`check` runs it only for a change that touches one of these. With none, it always runs."""
    services: Services = ()
    """The servers and sockets that experiments may reach."""
    writable: WritablePaths = ()
    """The paths outside the checkout that experiments may write to."""
    reset: Words = ()
    """Runs in the tree under test before each experiment."""
    evidence: StepEvidence | None = None
    retries: Count = 2
    timeout: Positive | None = None
    """Seconds. The default is `timeout` in gate.yaml."""
    expect: Literal["success", "failure"] = "success"
    output: Text | None = None
    depends_on: Many[str] = ()
    circuit_breaker: Positive | None = None

    def placeholders(self) -> Iterator[str]:
        files = self.evidence.files.values() if self.evidence else ()
        for word in (*self.run, *self.reset, *files):
            yield from PLACEHOLDER.findall(word)


def _globs(texts: tuple[str, ...]) -> tuple[str, ...]:
    globs: list[str] = []
    for text in texts:
        globs += listed_in(text) or [text]
    return tuple(globs)


class ScopeRule(Model):
    paths: Annotated[Many[Text], Field(min_length=1), AfterValidator(_globs)]
    write: Literal["allowed", "partial-only", "denied"]


class LlmStep(Model):
    kind: Literal["llm"]
    description: str | None = None
    prompt: Text
    harness: Text = "claude-code"
    skills: Many[str] = ()
    context: Many[str] = ()
    commands: Many[str] = ()
    judgement: Text | None = None
    scope: Many[ScopeRule] = ()

    @model_validator(mode="after")
    def _scope_covers_every_path(self) -> Self:
        if self.scope and "**" not in self.scope[-1].paths:
            hint = 'end it with `{paths: ["**"], write: denied}`'
            raise fault("incomplete_scope", "the scope's last rule is not a catch-all", hint, "scope")
        return self

    def placeholders(self) -> Iterator[str]:
        for word in self.context:
            yield from PLACEHOLDER.findall(word)


class OperatorStep(Model):
    kind: Literal["operator"]
    description: str | None = None
    prompt: Text


Step = Annotated[CommandStep | LlmStep | OperatorStep, Field(discriminator="kind")]


class StateSteps(Model):
    steps: Many[Step] = ()
    visit_budget: Positive = 3
    concurrent: Flag = False
    rollback: CommandStep | None = None
    """What a `rollback` failure policy runs in this state."""


class StepMap(Model):
    format: Literal["aep.driver-steps/1", "aep.driver-steps/2"]
    id: Dotted
    workflow: WorkflowPin
    title: str | None = None
    states: Table[dict[StateId, Table[StateSteps]]] = {}
