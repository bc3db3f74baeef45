"""`gate.yaml`, and AEP's own `project.yaml`."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Annotated, Literal

from pydantic import AfterValidator, ConfigDict, Field

from aep_gate.documents.identifiers import Dotted, FactPath, Kebab, ProfileRef, ProtocolRef
from aep_gate.documents.model import Many, Model, Positive, Table, Text, Value, fault, shaped
from aep_gate.documents.policies import Capability
from aep_gate.documents.step_map import Words
from aep_gate.documents.vocabulary import TaskKind

DEFAULT_PROFILE = "gate.standard"


@lru_cache(maxsize=256)
def matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Whether a path matches a tuple of gitignore-style patterns."""
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(patterns, backend="simple").match_file


def _pattern(text: str) -> str:
    if text.startswith(("./", "#")) or ("\\" in text and "/" not in text) or ("{" in text and "," in text):
        hint = "write it as in .gitignore: `/` between folders, a leading `/` for the root, and no `{a,b}`"
        raise fault("invalid_pattern", f"the pattern `{text}` would match nothing", hint)
    try:
        matcher((text,))
    except ValueError:
        raise fault("invalid_pattern", f"`{text}` is not a pattern", "write it as in .gitignore") from None
    return text


Pattern = Annotated[Text, AfterValidator(_pattern)]


class PathRule(Model):
    match: Annotated[Many[Pattern], Field(min_length=1)]
    profile: ProfileRef | None = None
    kind: TaskKind | None = None
    facts: Table[dict[FactPath, Value]] = {}


class ToolRule(Model):
    """Tool calls that take a capability: `Tool`, or `Tool(argument)`, with `*` for any text."""

    match: Annotated[Many[Text], Field(min_length=1)]
    capability: Capability


class GateConfig(Model):
    version: Literal["aep-gate/1"]
    base: Text | None = None
    profile: ProfileRef | None = None
    checks: Dotted | None = None
    tests: Many[Pattern] = ()
    paths: Many[PathRule] = ()
    release_branches: Many[Text] = ()
    shards: Table[dict[Kebab, Positive]] = {}
    timeout: Positive = 1800
    """Seconds that one step may take."""
    agents: Many[Text] = ()
    approvers: Table[dict[Kebab, Many[Text]]] = {}
    self_approval: Many[Text] = ()
    drive: Dotted | None = None
    """The step map that `drive` walks. The default is the one that gives the checks."""
    harnesses: Table[dict[Text, Words]] = {}
    tools: Many[ToolRule] = ()


NO_CONFIG = GateConfig.model_construct(version="aep-gate/1")


class ProjectFile(Model):
    """Keys that concern only AEP's planning tool are accepted and unused."""

    model_config = ConfigDict(extra="allow")

    version: Annotated[str, shaped(r"aep\.project/[1-6]", "invalid_value", "aep.project/1 to /6")] = "aep.project/1"
    protocol: ProtocolRef | None = None
    profile: ProfileRef
    protocols: Text | None = None
    principles: Text = "principles"
    profiles: Text = "profiles"
    task: Text = "task.yaml"
    artifacts: Text = "artifacts.yaml"
