"""Which change each git hook is about, and when it refuses it."""

from collections.abc import Mapping
from typing import NamedTuple

from aep_gate.gate.commit_range import is_base_branch
from aep_gate.gate.fail_on import FailOn
from aep_gate.gate.request import Request
from aep_gate.git.repository import Repository

_BRANCHES = "refs/heads/"


class HookCheck(NamedTuple):
    request: Request
    fail_on: FailOn


class HookPlan(NamedTuple):
    checks: tuple[HookCheck, ...] = ()
    note: str = ""
    """Why there is nothing to check, where the user would expect something."""


def on_commit(repository: Repository) -> HookPlan:
    # After a conflict or a refusal, `git commit` concludes the merge, and git then runs only this stage.
    if repository.merging() and is_base_branch(repository, repository.current_branch):
        return on_merge(repository)
    return HookPlan((HookCheck(Request(staged=True, run=False), FailOn.NEVER),))


def on_merge(repository: Repository) -> HookPlan:
    branch, merging = repository.current_branch, repository.merging()
    if not is_base_branch(repository, branch):
        return HookPlan()
    # What the remote's base already holds was judged when it landed there.
    tracked = repository.branch(branch)
    if merging and tracked and all(repository.is_ancestor(ref.commit, tracked.commit) for ref in merging):
        return HookPlan()
    merged_branch = merging[0].name if merging else ""
    request = Request(base=f"{_BRANCHES}{branch}", staged=True, branch=merged_branch, cache=False)
    return HookPlan((HookCheck(request, FailOn.INCOMPLETE),))


def on_push(repository: Repository, variables: Mapping[str, str]) -> HookPlan:
    """`variables` are those in which pre-commit describes the push."""
    target = variables.get("PRE_COMMIT_REMOTE_BRANCH") or f"{_BRANCHES}{repository.current_branch}"
    local = variables.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
    head = variables.get("PRE_COMMIT_TO_REF") or local
    if not target.startswith(_BRANCHES):
        return HookPlan()
    name = target.removeprefix(_BRANCHES)
    if not is_base_branch(repository, name):
        # A next step that named this commit would still mean it after the repair.
        other = None if head == repository.head else head
        request = Request(head=other, branch=name, allows_a_conflict=True, runs_proofs=False)
        return HookPlan((HookCheck(request, FailOn.FALSE),))

    remote = variables.get("PRE_COMMIT_REMOTE_NAME") or repository.remote
    before = repository.commit_of(f"refs/remotes/{remote}/{name}") or variables.get("PRE_COMMIT_FROM_REF")
    if not before:
        return HookPlan(note=f"this push creates {name}, so there is nothing to compare it with")
    branch = repository.current_branch if local == "HEAD" else local.removeprefix(_BRANCHES)
    line = repository.first_parent_line(before, head)
    is_a_series_of_merges = len(line) > 1 and all(len(commits) > 2 for commits in line) and line[0][1] == before
    if is_a_series_of_merges:
        # An approval covers one change, so each merge is judged on its own.
        requests = [Request(base=old, head=new, rules=old, branch=branch, cache=False) for new, old, *_ in line]
    else:
        requests = [Request(base=before, head=head, branch=branch, cache=False)]
    return HookPlan(tuple(HookCheck(request, FailOn.INCOMPLETE) for request in requests))
