"""Which commits are compared."""

from typing import NamedTuple

from aep_gate.documents.config import GateConfig
from aep_gate.forge.change import Occasion, ProposedChange
from aep_gate.forge.detect import checkout_forge
from aep_gate.forge.protocol import Forge
from aep_gate.gate.request import Request
from aep_gate.gate.rules_source import RulesAt, is_release, project_at, rules_at, trusted_rules
from aep_gate.git.branches import Ref
from aep_gate.git.errors import ConflictError, FetchError, NoBaseError
from aep_gate.git.repository import Repository
from aep_gate.git.work_tree import work_commit


class CommitRange(NamedTuple):
    base: Ref
    head: Ref
    merge_base: str
    landed: str
    """A commit whose tree is what would land: the head merged into the base's tip."""
    rules: RulesAt
    conflict: str = ""
    """Set if the head does not merge. The base is then the commit at which the branch left it."""


def find_range(repository: Repository, request: Request, forge: Forge) -> CommitRange:
    repository.access = forge.access
    change = forge.change
    head = _head(repository, request, change)
    default = _default_rules(repository, request, forge)
    base = _base(repository, request, change, default, head)
    if request.rules:
        rules = rules_at(repository, _named(repository, request.rules, change, default))
    else:
        # A layer of a stack is compared with the layer below, and held to the rules of the branch that both land on.
        lands_on = _base_branch(repository, change, change.trunk) if change.trunk else base
        rules = trusted_rules(repository, default, lands_on, head)
    if request.allows_a_conflict:
        return range_or_fork_point(repository, base, head, rules)
    commits = range_between(repository, base, head, rules)
    if change.queued_commit and not request.head:
        return _as_queued(repository, commits, change.queued_commit)
    return commits


def range_between(repository: Repository, base: Ref, head: Ref, rules: RulesAt) -> CommitRange:
    """Raises `ConflictError` if the two do not merge, and `NoSharedHistoryError` if they are unrelated."""
    merge_base = repository.merge_base(base.commit, head.commit)
    landed = head.commit
    if merge_base != base.commit:
        landed = repository.commit(repository.merged_tree(base.commit, head.commit), base.commit, head.commit)
    return CommitRange(base, head, merge_base, landed, rules)


def range_or_fork_point(repository: Repository, base: Ref, head: Ref, rules: RulesAt) -> CommitRange:
    """A conflict with the base stops a merge, and not the work that leads to one."""
    try:
        return range_between(repository, base, head, rules)
    except ConflictError as error:
        fork_point = repository.merge_base(base.commit, head.commit)
        return CommitRange(Ref(fork_point, base.name), head, fork_point, head.commit, rules, error.message)


def default_branch(repository: Repository) -> Ref | None:
    return _default_branch(repository, checkout_forge())


def is_base_branch(repository: Repository, name: str) -> bool:
    """Whether work lands on this branch: the configured base, the default branch or a release branch."""
    default = default_branch(repository)
    return _takes_merges(repository, name, rules_at(repository, default) if default else None)


def configured_base(repository: Repository, forge: Forge) -> str:
    """The branch that `base` in gate.yaml names, for a pull request. It is known even if the change cannot merge."""
    repository.access = forge.access
    default = _default_branch(repository, forge)
    project = project_at(repository, default.commit) if default else None
    if not (project and project.exists):
        project = project_at(repository, _base_branch(repository, forge.change, forge.change.lands_on).commit)
    return repository.branch_name(project.config.base or "")


def _head(repository: Repository, request: Request, change: ProposedChange) -> Ref:
    if request.head:
        head = repository.resolve(request.head)
    elif not repository.head:
        raise NoBaseError("the repository has no commit yet, so there is no base", "make the first commit")
    elif request.staged:
        head = Ref(repository.staged_commit(), repository.current_branch)
    elif request.work_tree:
        head = Ref(work_commit(repository), repository.current_branch)
    elif change.head:
        head = Ref(repository.resolve(change.head).commit, change.head_branch)
    else:
        head = Ref(repository.head, repository.current_branch or change.head_branch)
    return Ref(head.commit, request.branch or head.name)


def _default_rules(repository: Repository, request: Request, forge: Forge) -> RulesAt | None:
    default = _default_branch(repository, forge)
    # Staged work is judged on every commit, which must not wait for the network.
    if (
        not default
        and forge.change.occasion is Occasion.CHECKOUT
        and not (request.rules or request.staged or request.work_tree)
    ):
        default = repository.remote_default_branch()
    return rules_at(repository, default) if default else None


def _default_branch(repository: Repository, forge: Forge) -> Ref | None:
    change, name = forge.change, forge.default_branch
    if change.is_pull_request:
        # A runner may keep its clone from job to job, and the rules in it may have been replaced since.
        name = name or repository.latest_default_name() or change.lands_on
        found = repository.latest(name)
    elif name:
        found = repository.branch(name, fetch=True)
    else:
        return repository.default_branch()
    # A push to the default branch is compared with the commit before it, whose rules then apply.
    is_pushed_to = change.occasion is Occasion.PUSH and name == change.head_branch
    if not found and not is_pushed_to:
        raise FetchError(f"the default branch `{name}` holds the rules, and could not be fetched", "fetch it")
    return found


def _base(repository: Repository, request: Request, change: ProposedChange, default: RulesAt | None, head: Ref) -> Ref:
    if request.base:
        return _named(repository, request.base, change, default)
    if change.occasion is Occasion.MERGE_QUEUE:
        return Ref(repository.resolve(change.base_commit).commit, change.base_branch)
    is_a_push = change.occasion is Occasion.PUSH and bool(change.base_commit)
    if is_a_push and _takes_merges(repository, change.head_branch, default):
        return Ref(repository.resolve(change.base_commit).commit, change.head_branch)
    if name := change.base_branch or _settings(repository, default, head).base:
        return _base_branch(repository, change, name)
    if not default:
        raise _no_base(repository, "there is no default branch, main or master")
    return default.ref


def _base_branch(repository: Repository, change: ProposedChange, name: str) -> Ref:
    """A pull request's base is always fetched.

    The checkout's test merge may have been made before the base moved, or before the pull request was given another
    base. Its first parent then holds commits that would land unjudged, or lacks some that the change breaks.
    """
    found = repository.latest(name) if change.is_pull_request else repository.branch(name, fetch=True)
    if not found:
        raise _no_base(repository, f"the base branch `{name}` is not here")
    return found


def _named(repository: Repository, revision: str, change: ProposedChange, default: RulesAt | None) -> Ref:
    """On a pull request, `origin/main` means the branch that it would land on, and not a stale or a fork's copy."""
    name = repository.branch_name(revision)
    is_the_default = default is not None and name == default.ref.name
    if change.is_pull_request and (name in (change.base_branch, change.trunk) or is_the_default):
        return _base_branch(repository, change, name)
    return repository.resolve(revision)


def _no_base(repository: Repository, message: str) -> NoBaseError:
    deepen = ", or check out with `fetch-depth: 0`" if repository.is_shallow else ""
    return NoBaseError(message, f"fetch the base branch{deepen}; --base or `base` in gate.yaml names another")


def _settings(repository: Repository, default: RulesAt | None, head: Ref) -> GateConfig:
    """Until the default branch has rules, only the branch that adds them can name the base."""
    if default and default.project.exists:
        return default.project.config
    return project_at(repository, head.commit).config


def _takes_merges(repository: Repository, name: str, default: RulesAt | None) -> bool:
    if not name:
        return False
    if default:
        if name == default.ref.name:
            return True
        config = default.project.config
    elif repository.head:
        config = project_at(repository, repository.head).config
    else:
        return False
    return name == repository.branch_name(config.base or "") or is_release(repository, name, config)


def _as_queued(repository: Repository, commits: CommitRange, queued_commit: str) -> CommitRange:
    """If the queue would land something other than the head merged into its base, the queue's own commit is judged."""
    queued = Ref(repository.resolve(queued_commit).commit, commits.head.name)
    if repository.snapshot(queued.commit).id == repository.snapshot(commits.landed).id:
        return commits
    return range_between(repository, commits.base, queued, commits.rules)
