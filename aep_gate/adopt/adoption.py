"""What `init` is given, and what it works out."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from aep_gate.adopt.origin import Origin


class Options(NamedTuple):
    """What the user gave `init`."""

    profile: str | None
    signer: str | None
    """A line for `allowed_signers`."""
    origin: Origin | None
    test_command: tuple[str, ...]
    own_signer: str | None = None
    """The line of a maintainer who approves their own changes."""


class Action(StrEnum):
    CREATED = "created"
    UPDATED = "updated"
    KEPT = "kept"


class Edit(NamedTuple):
    path: str
    action: Action
    content: bytes = b""


@dataclass
class Adoption:
    tools: list[str] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)
    """What is left for a person to do."""

    @property
    def to_write(self) -> list[Edit]:
        return [edit for edit in self.edits if edit.action is not Action.KEPT]
