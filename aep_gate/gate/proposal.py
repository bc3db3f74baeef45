"""A change as its author proposes it: its files, its task, and the digest that approvals are bound to."""

from functools import cached_property
from hashlib import sha256
from typing import TYPE_CHECKING, NamedTuple

from aep_gate.documents.project import SIGNED, SIGNERS, Project
from aep_gate.documents.work import Tasks
from aep_gate.errors import GateError
from aep_gate.gate import paths
from aep_gate.gate.commit_range import Span, project_at, span_between
from aep_gate.gate.task_binding import Binding, bind, with_work_plans
from aep_gate.git.change import Change, FileChange
from aep_gate.git.objects import FILE, Snapshot
from aep_gate.git.repository import Ref, Repository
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
    def __init__(self, repository: Repository, span: Span, task: str | None = None) -> None:
        self.repository = repository
        self.span = span
        self._named_task = task
        self.trusted = span.trusted
        self.base = repository.snapshot(span.base.commit)
        self.landed = repository.snapshot(span.landed)
        self.change = Change(repository, span.merge_base, span.head.commit)
        # What the merge does to the base's tip. It differs from the change where the base has moved a file.
        self.effect = (
            self.change if span.landed == span.head.commit else Change(repository, span.base.commit, span.landed)
        )

    def as_of(self, commit: str) -> "Proposal":
        """The same branch at another commit, such as the one that a reviewer saw."""
        span, head = self.span, Ref(commit, self.span.head.name)
        try:
            other = span_between(self.repository, span.base, head, span.rules, span.trusted)
        except GateError:
            merge_base = self.repository.merge_base(span.base.commit, commit)
            other = span._replace(base=Ref(merge_base, span.base.name), head=head, merge_base=merge_base, landed=commit)
        return Proposal(self.repository, other, self._named_task)

    @cached_property
    def is_adoption(self) -> bool:
        return not self.trusted.exists

    @cached_property
    def _own_rules(self) -> Project:
        return project_at(self.repository, self.span.landed)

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
    def allowed_signers(self) -> bytes:
        return self.standing_rules.tree.read(SIGNERS) or b""

    @cached_property
    def signatures(self) -> Signatures:
        valid, faults, outside = [], [], set[str]()
        for file in (file for file in self.change.files if all(map(is_signed_path, file.paths))):
            from aep_gate.signing.records import namespace, read_signed, signs_as

            try:
                # What a file held before matters only when it is deleted.
                side = file.new or file.old
                if side is None or side.mode != FILE:
                    raise GateError("it is not a plain file")
                record = read_signed(side.path, self.change.content(side))
                if not signs_as(record, self.allowed_signers, [record.statement.signer]):
                    who = f"{record.statement.signer} in namespace {namespace(record.statement)}"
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
    def tasks(self) -> Tasks:
        return Tasks(self.landed, self.proposed)

    @cached_property
    def folders(self) -> TaskFolders:
        return TaskFolders(self.repository.objects, self.base, self.landed, self.paths)

    @cached_property
    def binding(self) -> Binding:
        trailers = self.repository.trailers(self.span.base.commit, self.span.head.commit)
        branch = self.span.head.name
        binding = bind(self.tasks, self.folders, self._named_task, trailers, self.paths, branch)
        return with_work_plans(binding, self.tasks, self.folders, self.paths, branch)

    @cached_property
    def authors(self) -> dict[str, str]:
        return self.repository.authors(self.span.base.commit, self.span.head.commit, SIGNED)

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
