"""The values that a forge gives, asked for directly."""

import pytest

from aep_gate.forge.change import Occasion, ProposedChange
from aep_gate.forge.detect import checkout_forge, job_forge
from aep_gate.forge.protocol import BranchHistory
from aep_gate.trust.reviews import Account, Decision, PullRequest, Review, WhyUnread
from support.github import TOKEN

HEAD = "1" * 40
HISTORY = BranchHistory(holds=lambda commit: commit == HEAD, author_commits=list)


@pytest.fixture
def read(github, tmp_path):
    github.head = HEAD
    return lambda **variables: job_forge({**github.job(tmp_path), **variables}).pull_request(HISTORY)


def test_the_title_opener_and_authors_are_known_before_any_review(read, github):
    github.opened_by_copilot(asked_by="rae")
    github.commits.append({"author": {"login": "sam"}, "parents": [{}]})
    github.commits.append({"author": {"login": "boss"}, "parents": [{}, {}]})
    github.commits.append({"author": None, "parents": [{}]})
    authors = frozenset({"Copilot", "rae", "sam"})
    assert read() == PullRequest(7, "Double numbers", Account("Copilot", is_bot=True), authors, ())


def test_each_review_has_the_title_that_its_reviewer_saw(read, github):
    github.review("rae")
    github.rename("fix: double")
    github.review("sam", "CHANGES_REQUESTED")
    github.rename("perf: double")
    github.rename("refactor: double")
    github.review("boss")
    pull = read()
    assert pull.title == "refactor: double"
    assert pull.reviews == (
        Review(Account("rae", False), Decision.APPROVED, "write", HEAD, "Double numbers"),
        Review(Account("sam", False), Decision.CHANGES_REQUESTED, "write", HEAD, "fix: double"),
        Review(Account("boss", False), Decision.APPROVED, "admin", HEAD, "refactor: double"),
    )


def test_a_title_changed_in_the_reviews_own_second_was_not_seen(read, github):
    github.rename("refactor: double")
    github.review("rae")
    github.events[0]["created_at"] = github.reviews[0]["submitted_at"]
    assert read().reviews[0].title == "Double numbers"


def test_four_calls_and_one_for_each_person_who_decided(read, github):
    github.base = "other"
    for login, state in (("rae", "APPROVED"), ("rae", "APPROVED"), ("sam", "COMMENTED"), ("x[bot]", "APPROVED")):
        github.review(login, state)
    read()
    asked = ["collaborators/rae/permission", "issues/7/timeline", "pulls/7", "pulls/7/commits", "pulls/7/reviews"]
    assert sorted(github.requests) == asked


def test_why_reviews_are_unread(read, github):
    assert read(GITHUB_TOKEN=" ").why is WhyUnread.NO_TOKEN
    assert read(GITHUB_TOKEN="wrong").why is WhyUnread.NO_ANSWER
    github.reviews.append({"user": {"login": "rae"}})
    unread = read()
    assert (unread.why, unread.number, "unknown shape" in unread.detail) == (WhyUnread.NO_ANSWER, 7, True)


def test_commands_about_the_checkout_get_the_login_and_not_the_event(github, tmp_path):
    forge = checkout_forge(github.job(tmp_path))
    assert (forge.change, forge.pull_request(HISTORY), forge.access.login.password) == (ProposedChange(), None, TOKEN)
    assert TOKEN not in repr(forge)


def test_a_gitlab_project_is_its_own_upstream():
    url = "https://gitlab.example.com/team/calc"
    variables = {"CI_DEFAULT_BRANCH": "trunk", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "next"}
    forge = job_forge({**variables, "CI_PROJECT_URL": url, "CI_MERGE_REQUEST_PROJECT_URL": url})
    assert (forge.default_branch, forge.access.upstream) == ("trunk", "")
    assert forge.change == ProposedChange(Occasion.PULL_REQUEST, base_branch="next")
