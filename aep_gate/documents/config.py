"""`gate.yaml`, and AEP's own `project.yaml`."""

from typing import Annotated, Literal

from pydantic import ConfigDict

from aep_gate.documents.identifiers import Dotted, FactPath, Kebab, ProfileRef, ProtocolRef
from aep_gate.documents.model import Count, Many, Model, Positive, Table, Text, Value, shaped
from aep_gate.documents.patterns import Patterns, RulePatterns
from aep_gate.documents.policies import Capability
from aep_gate.documents.step_map import Words
from aep_gate.documents.tool_patterns import ToolPatterns
from aep_gate.documents.typed_lists import Agents, Branches, People
from aep_gate.documents.vocabulary import TaskKind
from aep_gate.documents.yaml_errors import YamlError
from aep_gate.documents.yaml_reader import read_yaml

DEFAULT_PROFILE = "gate.standard"


class PathRule(Model):
    match: RulePatterns
    profile: ProfileRef | None = None
    kind: TaskKind | None = None
    facts: Table[dict[FactPath, Value]] = {}


class ToolRule(Model):
    """Tool calls that take a capability: `Tool`, or `Tool(argument)`, with `*` for any text."""

    match: ToolPatterns
    capability: Capability


class GateConfig(Model):
    version: Literal["aep-gate/1"]
    base: Text | None = None
    profile: ProfileRef | None = None
    checks: Dotted | None = None
    source: Patterns = ()
    tests: Patterns = ()
    settings: Patterns = ()
    """These three add files to the classes that the gate gives them by their names."""
    faults: Count = 30
    """The most faults that one proof plants."""
    paths: Many[PathRule] = ()
    release_branches: Branches = ()
    shards: Table[dict[Kebab, Positive]] = {}
    timeout: Positive = 1800
    """Seconds that one step may take."""
    agents: Agents = ()
    approvers: Table[dict[Kebab, People]] = {}
    self_approval: People = ()
    drive: Dotted | None = None
    """The step map that `drive` walks. The default is the one that gives the checks."""
    harnesses: Table[dict[Text, Words]] = {}
    tools: Many[ToolRule] = ()

    @property
    def file_classes(self) -> dict[str, tuple[str, ...]]:
        return {"source": self.source, "tests": self.tests, "settings": self.settings}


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


def is_another_tools(data: bytes) -> bool:
    """Whether a project.yaml has nothing of AEP's: not its version, and no key that is or resembles one of its own."""
    from difflib import get_close_matches

    try:
        content = read_yaml(data)
    except YamlError:
        return False
    if not isinstance(content, dict):
        return isinstance(content, list)
    if str(content.get("version", "")).startswith("aep"):
        return False
    # Taking a misspelt `profile` for another tool's key would silently lower the floor.
    return not any(
        get_close_matches(key.lower(), ("profile", "protocol", "principles"), cutoff=0.85) for key in content
    )
