"""What the gate asks of the place where a change is hosted."""

from collections.abc import Callable, Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple, Protocol

from aep_gate.errors import GateError
from aep_gate.forge.change import ProposedChange
from aep_gate.git.remotes import Access
from aep_gate.trust.reviews import PullRequest, Unread


class ForgeError(GateError):
    """The forge could not be asked, or did not do what was asked."""


class BranchHistory(NamedTuple):
    """What git knows of the branch, for the cases in which the forge's own account is cut short or unreliable."""

    holds: Callable[[str], bool]
    """Whether a commit is in the branch's history as it is now."""
    author_commits: Callable[[], Iterable[str]]
    """One commit by each author."""


class State(StrEnum):
    PENDING = "pending"
    SUCCESS = "success"
    FAILURE = "failure"
    ERROR = "error"


class Publisher(Protocol):
    """How to tell the forge. What to tell it, and when, is decided in `aep_gate.gate.job`."""

    @property
    def is_read_only(self) -> bool:
        """Whether the forge lets no job like this one write, as with a pull request from a fork."""

    def set_status(self, name: str, state: State, description: str) -> None:
        """Raises `ForgeError` unless the status is now on the job's commit."""

    def keep_comment(self, markdown: str) -> None:
        """Writes or edits the gate's one comment on the pull request, or raises `ForgeError`."""

    def write_summary(self, markdown: str) -> None: ...

    def write_outputs(self, outputs: Mapping[str, str]) -> None: ...

    def keep_report(self, json: str) -> str:
        """Saves the report where later steps of the job can read it, and gives its path."""


class Forge(Protocol):
    @property
    def default_branch(self) -> str:
        """The name of the branch that holds the rules. Empty if git has to find it."""

    @property
    def access(self) -> Access:
        """Where that branch and the base are fetched from."""

    @property
    def change(self) -> ProposedChange: ...

    @property
    def privileged_event(self) -> str:
        """The event's name, if it gives the repository's secrets to a job about code that may be a stranger's."""

    @property
    def publisher(self) -> Publisher | None:
        """None if the job's exit status is all that the forge takes."""

    def pull_request(self, history: BranchHistory) -> PullRequest | Unread | None:
        """None if the change has no pull request, or if people approve only by signed records on this forge."""
