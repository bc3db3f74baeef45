"""A pull request's reviews: each account's latest decision, and what GitHub knows of that account."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple
from urllib.parse import quote

from aep_gate.forge.github.client import ApiError, Client

_LISTED_COMMITS = 250
_NOT_ACCOUNTS = 404


class Decision(NamedTuple):
    login: str
    approves: bool
    """False is a request for changes."""
    is_bot: bool
    permission: str
    commit: str
    """The commit that the account saw, or empty if that cannot be known."""


class Reviews(NamedTuple):
    decisions: list[Decision]
    authors: frozenset[str]
    """The logins of the opener and of those who wrote its non-merge commits."""


def read_reviews(
    client: Client, number: int, author_commits: Callable[[], Iterable[str]], in_branch: Callable[[str], bool]
) -> Reviews:
    """`author_commits` gives a commit by each author; `in_branch` says whether a commit is in today's history."""
    try:
        latest: dict[str, Any] = {}
        for review in client.pages(f"pulls/{number}/reviews"):
            if review.get("user") and review["state"] in ("APPROVED", "CHANGES_REQUESTED", "DISMISSED"):
                latest[review["user"]["login"]] = review
        standing = [review for review in latest.values() if review["state"] != "DISMISSED"]
        if not any(review["state"] == "APPROVED" for review in standing):
            return Reviews([_decision(client, review, "") for review in standing], frozenset())
        events = list(client.pages(f"issues/{number}/timeline"))
        decisions = [_decision(client, review, _commit_seen(review, events, in_branch)) for review in standing]
        return Reviews(decisions, _authors(client, number, author_commits))
    except (LookupError, TypeError, AttributeError) as error:
        raise ApiError(f"GitHub's answer about pull request {number} has an unknown shape: {error!r}") from None


def _decision(client: Client, review: Any, commit: str) -> Decision:
    login = review["user"]["login"]
    is_bot = review["user"].get("type") == "Bot" or login.endswith("[bot]")
    permission = "none"
    try:
        if not is_bot:
            permission = client.request("GET", f"collaborators/{quote(login, safe='')}/permission")["permission"]
    except ApiError as error:
        if error.status != _NOT_ACCOUNTS:
            raise
    return Decision(login, review["state"] == "APPROVED", is_bot, permission, commit)


def _commit_seen(review: Any, events: list[Any], in_branch: Callable[[str], bool]) -> str:
    """After a force push GitHub may move a review's `commit_id` to the new head, which the reviewer never saw."""
    commit = str(review.get("commit_id") or "")
    later = [event for event in events if (event.get("created_at") or "") >= review["submitted_at"]]
    if not commit.isalnum() or any(event.get("event") == "base_ref_changed" for event in later):
        return ""
    pushed = [event.get("commit_id") for event in later if event.get("event") == "head_ref_force_pushed"]
    may_have_moved = pushed and (commit in pushed or not all(pushed[:-1]) or in_branch(commit))
    return "" if may_have_moved else commit


def _authors(client: Client, number: int, author_commits: Callable[[], Iterable[str]]) -> frozenset[str]:
    commits = list(client.pages(f"pulls/{number}/commits"))
    if len(commits) >= _LISTED_COMMITS:
        commits += [client.request("GET", f"commits/{commit}") for commit in author_commits()]
    people = [commit.get("author") for commit in commits if len(commit.get("parents") or ()) < 2]
    people.append(client.request("GET", f"pulls/{number}")["user"])
    return frozenset(person["login"] for person in people if person and "login" in person)


def pull_request_for(client: Client, commit: str) -> int | None:
    """The pull request that a pushed commit heads, or that it merged."""
    pulls = client.pages(f"commits/{commit}/pulls")
    found = (pull for pull in pulls if commit in ((pull.get("head") or {}).get("sha"), pull.get("merge_commit_sha")))
    return next((int(pull["number"]) for pull in found), None)
