"""A GitLab job, known by its predefined variables. GitLab's approvals are not read: people sign records instead."""

from collections.abc import Mapping

from aep_gate.forge.change import Occasion, ProposedChange
from aep_gate.forge.local import Local
from aep_gate.forge.protocol import BranchHistory
from aep_gate.git.remotes import Access, Login

MARKS = ("GITLAB_CI", "CI_DEFAULT_BRANCH", "CI_COMMIT_REF_NAME", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME")
"""Any of these variables shows a GitLab job."""


class GitLab:
    privileged_event = ""
    publisher = None

    def __init__(self, environment: Mapping[str, str]) -> None:
        self.access = _access(environment)
        self.change = _change(environment)
        # In a fork's pipeline this variable names the fork's default branch, which the author chooses.
        self.default_branch = "" if self.access.upstream else environment.get("CI_DEFAULT_BRANCH", "")

    def pull_request(self, history: BranchHistory) -> None:
        return None


def checkout(environment: Mapping[str, str]) -> Local:
    """The job's clone, for commands about what is checked out in it."""
    return Local(environment.get("CI_DEFAULT_BRANCH", ""), change=_checked_out(environment))


def _access(environment: Mapping[str, str]) -> Access:
    """A fork's merge request runs in the fork, where `origin` holds whatever rules and base the author likes."""
    target = environment.get("CI_MERGE_REQUEST_PROJECT_URL", "")
    if not target or target == environment.get("CI_PROJECT_URL"):
        return Access()
    server, token = environment.get("CI_SERVER_URL"), environment.get("CI_JOB_TOKEN")
    login = Login(server, "gitlab-ci-token", token) if server and token else None
    return Access(target, login)


def _checked_out(environment: Mapping[str, str]) -> ProposedChange:
    return ProposedChange(
        head_branch=environment.get("CI_COMMIT_REF_NAME", ""),
        base_branch=environment.get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", ""),
    )


def _change(environment: Mapping[str, str]) -> ProposedChange:
    checked_out = _checked_out(environment)
    if not checked_out.base_branch:
        return checked_out
    branch = environment.get("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME") or checked_out.head_branch
    # These two are set when the checkout is a commit that GitLab made: a test merge, or a car of a merge train.
    source = environment.get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA", "")
    target = environment.get("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "")
    # A test merge's target may be stale. On a train the target is the car ahead, which is on no branch.
    is_a_test_merge = environment.get("CI_MERGE_REQUEST_EVENT_TYPE") in ("merged_result", "detached")
    if is_a_test_merge or not (source and target):
        return ProposedChange(Occasion.PULL_REQUEST, source, branch, checked_out.base_branch)
    car = environment.get("CI_COMMIT_SHA") or "HEAD"
    return ProposedChange(Occasion.MERGE_QUEUE, source, branch, checked_out.base_branch, target, car)
