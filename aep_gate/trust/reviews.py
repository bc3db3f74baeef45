"""What a forge knows of a pull request and its reviews. These are facts only: the trust rules decide what counts."""

from enum import Enum, auto
from typing import NamedTuple


class Account(NamedTuple):
    login: str
    is_bot: bool


class Decision(Enum):
    APPROVED = auto()
    CHANGES_REQUESTED = auto()


class Review(NamedTuple):
    """One account's latest decision."""

    reviewer: Account
    decision: Decision
    permission: str
    """`admin`, `maintain`, `write`, `read` or `none`. A bot's is not asked for, and is `none`."""
    commit: str
    """The commit that the reviewer saw. Empty if a force push or a change of base hides it."""
    title: str
    """The pull request's title when the review was submitted."""


class PullRequest(NamedTuple):
    number: int
    title: str
    opener: Account | None
    """None if the account has been deleted."""
    authors: frozenset[str]
    """The logins of the opener, of those who wrote its non-merge commits, and of those who set Copilot to work."""
    reviews: tuple[Review, ...]
    """Comments and dismissed reviews are left out."""


class WhyUnread(Enum):
    NO_TOKEN = auto()
    NO_ANSWER = auto()
    """The forge was down, refused, or gave an answer of an unknown shape."""
    NOT_IDENTIFIED = auto()
    """The job is for a pull request, and does not say which."""


class Unread(NamedTuple):
    """There may be reviews, objections among them, and they could not be read."""

    why: WhyUnread
    detail: str
    """The cause, as a sentence for the report."""
    number: int | None = None
