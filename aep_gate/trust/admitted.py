"""What people have said about a change, once the trust rules have judged it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

from aep_gate.documents.records import Record
from aep_gate.verdict import Truth

if TYPE_CHECKING:
    from aep_gate.documents.statements import Waiver
    from aep_gate.trust.reviews import Unread


class Person(NamedTuple):
    """Someone whose approval of the change counts."""

    name: str
    may_repair: bool
    """Whether they are an administrator or a signer."""
    saw_declared: str = ""
    """The kind that a conventional prefix declared when they approved."""


class Grant(NamedTuple):
    approval: str
    by: str


class ArtifactGrant(NamedTuple):
    artifact: str
    digest: str
    """Of the content that was approved."""
    by: str


class Counted(NamedTuple):
    """A signed record that counts."""

    key: str
    """A digest of what was signed."""
    words: str
    is_a_persons: bool
    """False for an attestation, which a machine's key may sign."""


class Reason(Enum):
    """Why something that was said does not count. Each value completes a sentence about who said it."""

    NOT_VERIFIED = "is claimed, not observed"
    A_BOT = "is a bot"
    AN_AGENT = "is listed under `agents`"
    NO_WRITE_ACCESS = "has no write access"
    AN_AUTHOR = "is an author of this change"
    AN_AUTHOR_WHO_SIGNS = "is an author of this change, and is not listed under `self_approval`"
    NOT_AN_APPROVER = "does not count: the signer is not listed under `approvers`"
    OTHER_CONTENT = "was given for different content"
    OTHER_TREE = "was given for a different tree than the one that would land"
    CONTENT_NOT_NAMED = "was given before a force push or a change of base, for content that GitHub no longer names"
    CONTENT_NOT_FETCHED = "was given for a commit that could not be fetched"
    EXPIRED = "expired"
    UNREADABLE = "cannot be read"


class Refusal(NamedTuple):
    subject: str
    reason: Reason
    more: str = ""
    """Words to follow the reason."""

    def __str__(self) -> str:
        return f"{self.subject} {self.reason.value}{self.more}"


@dataclass(frozen=True)
class Admitted:
    """Only `admit` makes one, and `engine_input` takes one, so that no caller can forget a rule."""

    approvers: tuple[Person, ...] = ()
    grants: tuple[Grant, ...] = ()
    artifact_grants: tuple[ArtifactGrant, ...] = ()
    objectors: tuple[str, ...] = ()
    waivers: "Mapping[str, Waiver]" = field(default_factory=dict)
    attested: tuple[Record, ...] = ()
    counted: tuple[Counted, ...] = ()
    refusals: tuple[Refusal, ...] = ()
    pull_request: int | None = None
    is_by_an_agent: bool = False
    """Whether a bot or a coding agent opened it or wrote any of it, as far as the forge and the commits say."""
    title: str = ""
    """The pull request's."""
    unread: "Unread | None" = None
    """Set if there may be reviews that could not be read."""

    @property
    def approver_names(self) -> list[str]:
        return list(dict.fromkeys(person.name for person in self.approvers))

    def approvers_who_saw(self, declared: str) -> list[str]:
        return [person.name for person in self.approvers if person.saw_declared == declared]

    @property
    def may_repair(self) -> list[str]:
        """Those whose approval lets a branch be judged by its own rules."""
        return [person.name for person in self.approvers if person.may_repair]

    @property
    def no_objection(self) -> Truth:
        if self.objectors:
            return Truth.FALSE
        return Truth.UNKNOWN if self.unread else Truth.TRUE
