"""Step 1: the change as its author proposes it. It has commits, files, rules and a task."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from aep_gate.documents.work import Tasks
from aep_gate.forge.detect import checkout_forge
from aep_gate.forge.protocol import Forge
from aep_gate.gate.commit_range import CommitRange, find_range, range_or_fork_point
from aep_gate.gate.request import Request
from aep_gate.gate.rules_source import RulesSource, rules_source
from aep_gate.gate.signatures import Signatures, read_signatures
from aep_gate.gate.task_binding import Binding, bind, with_work_plans
from aep_gate.git.branches import Ref
from aep_gate.git.change import Change, FileChange
from aep_gate.git.objects import SUBMODULE, Snapshot
from aep_gate.git.repository import Repository
from aep_gate.git.trailers import Message, newest_task_lines
from aep_gate.signing.signers import AllowedSigners
from aep_gate.workplans.folders import TaskFolders


@dataclass(frozen=True)
class Proposal:
    repository: Repository
    commits: CommitRange
    base: Snapshot
    landed: Snapshot
    change: Change
    """What the branch did since it left the base. Approvals are bound to this."""
    effect: Change
    """What the merge does to the base's tip. It differs from `change` where the base has moved a file."""
    rules: RulesSource
    signers: AllowedSigners
    signatures: Signatures
    paths: tuple[str, ...]
    """Every path that it touches, here or once merged, but for its valid signed records."""
    tasks: Tasks
    folders: TaskFolders
    binding: Binding
    named_task: str | None
    messages: Sequence[Message]

    @property
    def files(self) -> list[FileChange]:
        """The change without its valid signed records."""
        return [file for file in self.change.files if file.paths[0] not in self.signatures.paths]

    @property
    def submodules(self) -> frozenset[str]:
        sides = [side for file in (*self.change.files, *self.effect.files) for side in file]
        return frozenset(side.path for side in sides if side and side.mode == SUBMODULE)


def propose(repository: Repository, request: Request, forge: Forge | None = None) -> Proposal:
    commits = find_range(repository, request, forge or checkout_forge())
    return _proposal(repository, commits, request.task, request.now)


def as_of(proposal: Proposal, commit: str) -> Proposal:
    """The same branch at another commit, such as the one that a reviewer saw."""
    commits = proposal.commits
    head = Ref(commit, commits.head.name)
    earlier = range_or_fork_point(proposal.repository, commits.base, head, commits.rules)
    return _proposal(proposal.repository, earlier, proposal.named_task, proposal.signers.now)


def _proposal(repository: Repository, commits: CommitRange, task: str | None, now: datetime) -> Proposal:
    base = repository.snapshot(commits.base.commit)
    landed = repository.snapshot(commits.landed)
    change = Change(repository, commits.merge_base, commits.head.commit)
    effect = change
    if commits.landed != commits.head.commit:
        effect = Change(repository, commits.base.commit, commits.landed)
    touched = list(dict.fromkeys((*change.paths, *effect.paths)))

    rules = rules_source(repository, commits.rules, commits.landed, touched)
    signers = AllowedSigners.of(rules.standing.tree, now)
    signatures = read_signatures(change, signers)
    paths = tuple(path for path in touched if path not in signatures.paths)

    tasks = Tasks(landed, rules.proposed)
    folders = TaskFolders(repository.objects, base, landed, paths)

    def is_a_task(name: str) -> bool:
        return name in tasks.by_id or folders.exists(name)

    messages = repository.messages(commits.base.commit, commits.head.commit)
    binding = bind(tasks, folders, task, newest_task_lines(messages, is_a_task), paths, commits.head.name)
    binding = with_work_plans(binding, tasks, folders, paths, commits.head.name)
    return Proposal(
        repository=repository,
        commits=commits,
        base=base,
        landed=landed,
        change=change,
        effect=effect,
        rules=rules,
        signers=signers,
        signatures=signatures,
        paths=paths,
        tasks=tasks,
        folders=folders,
        binding=binding,
        named_task=task,
        messages=messages,
    )
