"""A change as its author proposes it: its files, its task, and the digest that approvals are bound to."""

from datetime import datetime
from functools import cached_property
from hashlib import sha256
from typing import TYPE_CHECKING, NamedTuple

from aep_gate.documents.project import SIGNED, Project
from aep_gate.documents.work import Tasks
from aep_gate.errors import GateError
from aep_gate.gate import paths
from aep_gate.gate.commit_range import CommitRange, project_at, range_between
from aep_gate.gate.task_binding import Binding, bind, with_work_plans
from aep_gate.git.branches import Ref
from aep_gate.git.change import Change, FileChange
from aep_gate.git.errors import ConflictError
from aep_gate.git.objects import FILE, SUBMODULE, Snapshot
from aep_gate.git.repository import Repository
from aep_gate.signing.signers import AllowedSigners, signs_as, why_not_accepted
from aep_gate.workplans.folders import TaskFolders

if TYPE_CHECKING:
    from aep_gate.signing.records import Signed


class Signatures(NamedTuple):
    valid: "list[Signed]"
    """The records that the branch adds and that verify."""
    faults: list[str]
    outside: frozenset[str]
    """The paths that hold nothing but valid records, before and after."""


def is_signed_path(path: str) -> bool:
    return path.rpartition("/")[0] == SIGNED and path.endswith(".yaml")


class Proposal:
    def __init__(self, repository: Repository, commits: CommitRange, task: str | None, now: datetime) -> None:
        self._now = now
        self.repository = repository
        self.commits = commits
        self._named_task = task
        self.trusted = commits.trusted
        self.base = repository.snapshot(commits.base.commit)
        self.landed = repository.snapshot(commits.landed)
        self.change = Change(repository, commits.merge_base, commits.head.commit)
        # What the merge does to the base's tip. It differs from the change where the base has moved a file.
        self.effect = (
            self.change
            if commits.landed == commits.head.commit
            else Change(repository, commits.base.commit, commits.landed)
        )

    def as_of(self, commit: str) -> "Proposal":
        """The same branch at another commit, such as the one that a reviewer saw."""
        commits, head = self.commits, Ref(commit, self.commits.head.name)
        try:
            other = range_between(self.repository, commits.base, head, commits.rules, commits.trusted)
        except ConflictError:
            merge_base = self.repository.merge_base(commits.base.commit, commit)
            other = commits._replace(
                base=Ref(merge_base, commits.base.name), head=head, merge_base=merge_base, landed=commit
            )
        return Proposal(self.repository, other, self._named_task, self._now)

    @cached_property
    def is_adoption(self) -> bool:
        return not self.trusted.exists

    @cached_property
    def _own_rules(self) -> Project:
        return project_at(self.repository, self.commits.landed)

    @cached_property
    def rule_changes(self) -> list[str]:
        changed = dict.fromkeys((*self.change.paths, *self.effect.paths))
        found = [path for path in changed if self.trusted.is_rule(path)]
        # Only a change to project.yaml can move the rules elsewhere, and that is a rule change itself.
        return [path for path in changed if path in found or self._own_rules.is_rule(path)] if found else []

    @property
    def proposed(self) -> Project:
        """The rules that would hold after the merge."""
        return self._own_rules if self.rule_changes or self.is_adoption else self.trusted

    @property
    def standing_rules(self) -> Project:
        """The rules that hold until someone approves a repair: the branch's own only if there were none before."""
        return self.proposed if self.is_adoption else self.trusted

    @cached_property
    def pipeline_changes(self) -> list[str]:
        sides = (side for file in self.change.files for side in file if side and paths.may_run_the_gate(side.path))
        return list(dict.fromkeys(s.path for s in sides if paths.runs_the_gate(s.path, self.change.content(s))))

    @cached_property
    def allowed_signers(self) -> AllowedSigners:
        return AllowedSigners.of(self.standing_rules.tree, self._now)

    @cached_property
    def signatures(self) -> Signatures:
        valid, faults, outside = [], [], set[str]()
        for file in (file for file in self.change.files if all(map(is_signed_path, file.paths))):
            from aep_gate.signing.records import read_signed

            try:
                # What a file held before matters only when it is deleted.
                side = file.new or file.old
                if side is None or side.mode != FILE:
                    raise GateError("it is not a plain file")
                record = read_signed(side.path, self.change.content(side))
                if not signs_as(record, self.allowed_signers, [record.statement.signer]):
                    who = f"{record.statement.signer} in namespace {record.namespace}"
                    who += why_not_accepted(record, self.allowed_signers)
                    raise GateError(f"the signature is not one that the rules' allowed_signers accepts for {who}")
            except GateError as error:
                faults += [f"{file.new.path} is claimed, not observed: {error.message}"] if file.new else []
                continue
            outside.update(file.paths)
            valid += [record] if file.new else []
        return Signatures(valid, faults, frozenset(outside))

    @cached_property
    def files(self) -> list[FileChange]:
        """The change without its valid signed records."""
        return [file for file in self.change.files if file.paths[0] not in self.signatures.outside]

    @cached_property
    def paths(self) -> list[str]:
        """Every path that it touches, here or once merged."""
        every = dict.fromkeys((*self.change.paths, *self.effect.paths))
        return [path for path in every if path not in self.signatures.outside]

    @cached_property
    def submodules(self) -> frozenset[str]:
        """Those of its paths that are submodules, before or after."""
        sides = (side for file in (*self.change.files, *self.effect.files) for side in file)
        return frozenset(side.path for side in sides if side and side.mode == SUBMODULE)

    @cached_property
    def tasks(self) -> Tasks:
        return Tasks(self.landed, self.proposed)

    @cached_property
    def folders(self) -> TaskFolders:
        return TaskFolders(self.repository.objects, self.base, self.landed, self.paths)

    def _is_a_task(self, name: str) -> bool:
        return name in self.tasks.by_id or self.folders.exists(name)

    @cached_property
    def binding(self) -> Binding:
        trailers = self.repository.trailers(self.commits.base.commit, self.commits.head.commit, self._is_a_task)
        branch = self.commits.head.name
        binding = bind(self.tasks, self.folders, self._named_task, trailers, self.paths, branch)
        return with_work_plans(binding, self.tasks, self.folders, self.paths, branch)

    @cached_property
    def authors(self) -> dict[str, str]:
        return self.repository.authors(self.commits.base.commit, self.commits.head.commit, SIGNED)

    @cached_property
    def digest(self) -> str:
        """The content, and the terms on which it is judged: the effective kinds and profiles, and the task."""
        binding = self.binding
        terms = sorted(
            {(floor.profile, binding.kind or floor.kind) for floor in paths.floors(self.paths, self.proposed)}
        )
        task = binding.source.data
        text = "\n".join((self.change.digest(self.files), *map(" ".join, terms), sha256(task).hexdigest()))
        return sha256(text.encode()).hexdigest()

    def unsigned_tree(self, snapshot: Snapshot) -> str:
        """A tree's id without its signed records: what an attestation is bound to."""
        return self.repository.edited_tree(snapshot.id, dict.fromkeys(filter(is_signed_path, snapshot.under(SIGNED))))
