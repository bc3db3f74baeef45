"""`aep-gate hook status|push|merge`: `check`, with the range that each git hook is about."""

import os
from argparse import ArgumentParser, Namespace

from aep_gate.cli import check, output, progress
from aep_gate.errors import GateError
from aep_gate.gate.commit_range import is_base_branch
from aep_gate.gate.judge import judge, propose
from aep_gate.gate.request import Request
from aep_gate.git.repository import Repository


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("hook", choices=_HOOKS)


def run(arguments: Namespace) -> int:
    return _HOOKS[arguments.hook](Repository())


def _check(repository: Repository, request: Request, fail_on: str | None) -> int:
    with progress.cleared():
        verdict = judge(propose(repository, request), request)
    return check.answer(verdict, int(bool(fail_on and check.fails(verdict, fail_on))))


def _status(repository: Repository) -> int:
    # After a conflict or a refusal, `git commit` concludes the merge, and git then runs only this stage.
    if repository.merging() and is_base_branch(repository, repository.current_branch):
        return _merge(repository)
    try:
        return _check(repository, Request(staged=True, run=False), None)
    except GateError as error:
        output.complain(error)
        return 0


def _merge(repository: Repository) -> int:
    branch, merging = repository.current_branch, repository.merging()
    if not is_base_branch(repository, branch):
        return 0
    # What the remote's base already holds was judged when it landed there.
    tracked = repository.branch(branch)
    if merging and tracked and all(repository.is_ancestor(ref.commit, tracked.commit) for ref in merging):
        return 0
    name = merging[0].name if merging else ""
    return _check(
        repository,
        Request(base=f"refs/heads/{branch}", staged=True, branch=name, cache=False, watcher=progress.watch),
        "incomplete",
    )


def _push(repository: Repository) -> int:
    target = os.environ.get("PRE_COMMIT_REMOTE_BRANCH") or f"refs/heads/{repository.current_branch}"
    local = os.environ.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
    head = os.environ.get("PRE_COMMIT_TO_REF") or local
    name = target.removeprefix("refs/heads/")
    if name == target:
        return 0
    if not is_base_branch(repository, name):
        # A next step that named this commit would still mean it after the repair.
        other = None if head == repository.head else head
        return _check(repository, Request(head=other, branch=name, watcher=progress.watch), "false")
    tracking = f"refs/remotes/{os.environ.get('PRE_COMMIT_REMOTE_NAME') or repository.remote}/{name}"
    before = repository.commit_of(tracking) or os.environ.get("PRE_COMMIT_FROM_REF")
    if not before:
        print(f"aep-gate: this push creates {output.safe(name)}, so there is nothing to compare it with")
        return 0
    branch = repository.current_branch if local == "HEAD" else local.removeprefix("refs/heads/")
    line = repository.first_parent_line(before, head)
    # An approval covers one change, so a series of merges is judged one merge at a time.
    is_series = len(line) > 1 and all(len(each) > 2 for each in line) and line[0][1] == before
    spans = [(each[1], each[0]) for each in line] if is_series else [(before, head)]
    requests = (
        Request(
            base=old, head=new, rules=old if is_series else None, branch=branch, cache=False, watcher=progress.watch
        )
        for old, new in spans
    )
    return int(any(_check(repository, request, "incomplete") for request in requests))


_HOOKS = {"status": _status, "push": _push, "merge": _merge}
