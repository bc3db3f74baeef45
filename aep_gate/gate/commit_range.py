"""Steps 1 and 2: which commits are compared, and which commit the rules come from."""

import os
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import NamedTuple

from aep_gate.documents.project import Project
from aep_gate.errors import GateError
from aep_gate.forge.github.event import Event, connect
from aep_gate.gate.request import Request
from aep_gate.gate.rules_source import open_project
from aep_gate.git.branches import Ref
from aep_gate.git.repository import Repository


class CommitRange(NamedTuple):
    base: Ref
    head: Ref
    merge_base: str
    landed: str
    """A commit whose tree is what would land: the head merged into the base's tip."""
    rules: Ref
    trusted: Project
    """The project as it stands at `rules`."""


def project_at(repository: Repository, commit: str) -> Project:
    return open_project(repository.snapshot(commit), repository.root)


def default_branch(repository: Repository, event: Event | None = None) -> Ref | None:
    named = (event and event.default_branch) or os.environ.get("CI_DEFAULT_BRANCH")
    if not named:
        return repository.default_branch()
    if found := repository.branch(named, fetch=True):
        return found
    if event and named in (event.base_branch, event.head_branch):
        return None
    raise GateError(
        f"the default branch `{named}` holds the rules, and could not be fetched", "fetch it, or pass --rules"
    )


def is_base_branch(repository: Repository, name: str) -> bool:
    """Whether work lands on this branch: the configured base, the default branch or a release branch."""
    default = default_branch(repository)
    commit = default.commit if default else repository.head
    config = project_at(repository, commit).config if commit else None
    releases = config.release_branches if config else ()
    configured = config and config.base and repository.branch_name(config.base)
    return bool(name) and (name in (default and default.name, configured) or _is_release(repository, name, releases))


def _is_release(repository: Repository, name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(name, repository.branch_name(pattern)) for pattern in patterns)


def find_range(repository: Repository, request: Request, event: Event | None) -> CommitRange:
    head, base = _head(repository, request, event)
    default = default_branch(repository, event)
    # Staged work is judged on every commit, which must not wait for the network.
    if not (default or event or request.rules or request.staged):
        default = repository.remote_default_branch()
    at_default = project_at(repository, default.commit) if default else None
    if request.base:
        base = repository.resolve(request.base)
    base = base or _base(repository, event, default, at_default, head)

    # A clone made from a checkout of the branch calls that branch its default, which is not outside it.
    is_outside = default is not None and (default.commit != head.commit or default.commit == base.commit)
    if request.rules:
        rules = repository.resolve(request.rules)
    elif default and at_default and at_default.exists and is_outside:
        own_rules = (
            _is_release(repository, base.name, at_default.config.release_branches)
            and project_at(repository, base.commit).exists
        )
        # A merge into the default branch itself is judged by the newer of the two tips.
        is_ahead = base.name == default.name and base != default and repository.is_ancestor(default.commit, base.commit)
        rules = base if own_rules or is_ahead else default
    else:
        rules = base
    trusted = at_default if at_default and rules == default else project_at(repository, rules.commit)
    commits = range_between(repository, base, head, rules, trusted)
    if event and event.kind == "merge_group" and not request.head:
        queued = repository.resolve(event.head)
        if repository.snapshot(queued.commit).id != repository.snapshot(commits.landed).id:
            return range_between(repository, base, queued._replace(name=head.name), rules, trusted)
    return commits


def range_between(repository: Repository, base: Ref, head: Ref, rules: Ref, trusted: Project) -> CommitRange:
    merge_base = repository.merge_base(base.commit, head.commit)
    landed = head.commit
    if merge_base != base.commit:
        landed = repository.commit(repository.merged_tree(base.commit, head.commit), base.commit, head.commit)
    return CommitRange(base, head, merge_base, landed, rules, trusted)


def _head(repository: Repository, request: Request, event: Event | None) -> tuple[Ref, Ref | None]:
    """The head, and the base if the checkout is a pull request's test merge."""
    base = None
    if request.head:
        head = repository.resolve(request.head)
    elif not repository.head:
        raise GateError("the repository has no commit yet, so there is no base", "make the first commit")
    elif request.staged:
        head = Ref(repository.staged_commit(), repository.current_branch)
    elif event:
        commit, branch = _proposed(event)
        head = Ref(repository.resolve(commit or repository.head).commit, branch)
        parents = repository.objects.parents(repository.head)
        if event.kind == "pull_request" and parents[1:] == [head.commit] and repository.obtain(parents[0]):
            base = Ref(parents[0], event.base_branch)
    else:
        head = Ref(repository.head, repository.current_branch or os.environ.get("CI_COMMIT_REF_NAME", ""))
    return head._replace(name=request.branch or head.name), base


def _proposed(event: Event) -> Ref:
    """A merge queue may squash the commits, so trailers and the branch's name come from the pull request."""
    if event.kind == "merge_group" and event.number and (client := connect()):
        with suppress(GateError, LookupError, TypeError):
            head = client.request("GET", f"pulls/{event.number}")["head"]
            return Ref(head["sha"], head.get("ref", ""))
    return Ref(event.head, event.head_branch)


def _base(
    repository: Repository, event: Event | None, default: Ref | None, at_default: Project | None, head: Ref
) -> Ref:
    settings = at_default if at_default and at_default.exists else project_at(repository, head.commit)
    if event and event.kind == "merge_group":
        return Ref(repository.resolve(event.base).commit, event.base_branch)
    if event and event.kind == "push" and event.base and is_base_branch(repository, event.head_branch):
        return Ref(repository.resolve(event.base).commit, event.head_branch)
    named = (
        (event and event.base_branch) or os.environ.get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME") or settings.config.base
    )
    if found := (repository.branch(named, fetch=True) if named else default):
        return found
    missing = f"the base branch `{named}` is not here" if named else "there is no default branch, main or master"
    deepen = ", or check out with `fetch-depth: 0`" if repository.is_shallow else ""
    raise GateError(missing, f"fetch the base branch{deepen}; --base or `base` in gate.yaml names another")
