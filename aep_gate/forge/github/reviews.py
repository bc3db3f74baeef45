"""Reads a pull request: its reviews, its authors, and what each reviewer saw.

That takes four calls, and one more for each person whose decision stands. A list takes one for each 100 items.
"""

from collections.abc import Callable
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

from aep_gate.forge.github.client import ApiError, Client
from aep_gate.forge.protocol import BranchHistory
from aep_gate.trust.reviews import Account, Decision, PullRequest, Review

_DECISIONS = {"APPROVED": Decision.APPROVED, "CHANGES_REQUESTED": Decision.CHANGES_REQUESTED}
_MOST_COMMITS_LISTED = 250
_CODING_AGENT = "copilot-swe-agent"


def read_pull_request(client: Client, number: int, read_pull: Callable[[], Any], history: BranchHistory) -> PullRequest:
    """`read_pull` gives GitHub's answer to `pulls/<number>`, which the caller may have already."""
    standing = _standing_reviews(client, number)
    pull = read_pull()
    # The timeline is read last, so that it holds every force push and new title that the answers above reflect.
    timeline = list(client.pages(f"issues/{number}/timeline"))
    title = pull.get("title", "")
    reviews = []
    for review in standing:
        reviewer = _account(review["user"])
        reviews.append(
            Review(
                reviewer,
                _DECISIONS[review["state"]],
                _permission(client, reviewer),
                _commit_seen(review, timeline, history),
                _title_seen(review, timeline, title),
            )
        )
    people = [pull["user"], *_commit_authors(client, number, history), *_asked_copilot(timeline)]
    authors = frozenset(person["login"] for person in people if person and "login" in person)
    opener = _account(pull["user"]) if pull["user"] else None
    return PullRequest(number, title, opener, authors, tuple(reviews))


def open_pull_requests_headed_by(client: Client, commit: str) -> list[Any]:
    pulls = client.pages(f"commits/{commit}/pulls")
    return [pull for pull in pulls if pull["head"]["sha"] == commit and pull.get("state") != "closed"]


def pull_request_for(client: Client, commit: str) -> int | None:
    """The pull request that a pushed commit heads, or that it merged."""
    for pull in client.pages(f"commits/{commit}/pulls"):
        head = pull.get("head") or {}
        if commit in (head.get("sha"), pull.get("merge_commit_sha")):
            return int(pull["number"])
    return None


def _standing_reviews(client: Client, number: int) -> list[Any]:
    """Each account's latest decision. GitHub lists the oldest first, and a comment changes nobody's decision."""
    latest = {}
    for review in client.pages(f"pulls/{number}/reviews"):
        if review.get("user") and review["state"] in (*_DECISIONS, "DISMISSED"):
            latest[review["user"]["login"]] = review
    return [review for review in latest.values() if review["state"] in _DECISIONS]


def _account(user: Any) -> Account:
    login = user["login"]
    return Account(login, is_bot=user.get("type") == "Bot" or login.endswith("[bot]"))


def _permission(client: Client, account: Account) -> str:
    if account.is_bot:
        return "none"
    try:
        return str(client.request("GET", f"collaborators/{quote(account.login, safe='')}/permission")["permission"])
    except ApiError as error:
        if error.status == HTTPStatus.NOT_FOUND:
            return "none"
        raise


def _events(timeline: list[Any], name: str) -> list[Any]:
    return [event for event in timeline if event.get("event") == name]


def _is_after(event: Any, review: Any) -> bool:
    """Times are whole seconds. What happened in the review's own second is taken as unseen by the reviewer."""
    return bool((event.get("created_at") or "") >= review["submitted_at"])


def _commit_seen(review: Any, timeline: list[Any], history: BranchHistory) -> str:
    """After a force push GitHub may move a review's `commit_id` to the new head, which the reviewer never saw."""
    commit = str(review.get("commit_id") or "")
    later = [event for event in timeline if _is_after(event, review)]
    if not commit.isalnum() or _events(later, "base_ref_changed"):
        return ""
    new_heads = [event.get("commit_id") for event in _events(later, "head_ref_force_pushed")]
    if not new_heads:
        return commit
    # The last push's head is in today's history. An earlier one that its event does not name could be any commit.
    has_an_unknown_head = not all(new_heads[:-1])
    may_have_moved = commit in new_heads or has_an_unknown_head or history.holds(commit)
    return "" if may_have_moved else commit


def _title_seen(review: Any, timeline: list[Any], current: str) -> str:
    title = current
    for event in _events(timeline, "renamed"):
        if _is_after(event, review):
            return str(event["rename"]["from"])
        title = event["rename"]["to"]
    return title


def _commit_authors(client: Client, number: int, history: BranchHistory) -> list[Any]:
    """A merge commit is not authorship: a reviewer may press "Update branch"."""
    commits = list(client.pages(f"pulls/{number}/commits"))
    if len(commits) >= _MOST_COMMITS_LISTED:
        commits += [client.request("GET", f"commits/{commit}") for commit in history.author_commits()]
    return [commit.get("author") for commit in commits if len(commit.get("parents") or ()) < 2]


def _asked_copilot(timeline: list[Any]) -> list[Any]:
    """Copilot opens the pull request and writes the commits, so only the timeline names the people it works for."""
    people = []
    for event in _events(timeline, "copilot_work_started"):
        app = event.get("performed_via_github_app") or {}
        # Asking Copilot for a review gives the same event from another app, and makes nobody an author.
        if app.get("slug") == _CODING_AGENT:
            people.append(event.get("actor"))
    return people
