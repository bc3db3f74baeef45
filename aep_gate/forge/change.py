"""The change that a job was started for, in words that fit every forge."""

from enum import Enum, auto
from typing import NamedTuple


class Occasion(Enum):
    CHECKOUT = auto()
    """Nothing names a change, so it is whatever is checked out."""
    PUSH = auto()
    PULL_REQUEST = auto()
    MERGE_QUEUE = auto()
    """A pull request, on top of those that wait ahead of it."""


class ProposedChange(NamedTuple):
    """A field is empty where the forge does not say."""

    occasion: Occasion = Occasion.CHECKOUT
    head: str = ""
    """The author's own last commit, and never a merge that the forge made."""
    head_branch: str = ""
    base_branch: str = ""
    base_commit: str = ""
    """In a queue, the entry ahead. For a push, the branch's tip before it."""
    queued_commit: str = ""
    """What the queue would put on the base."""
    trunk: str = ""
    """For a stacked pull request, the branch that the whole stack lands on, if that is not its base."""

    @property
    def is_pull_request(self) -> bool:
        return self.occasion in (Occasion.PULL_REQUEST, Occasion.MERGE_QUEUE)

    @property
    def lands_on(self) -> str:
        """The branch whose protection decides whether the change may merge."""
        return self.trunk or self.base_branch
