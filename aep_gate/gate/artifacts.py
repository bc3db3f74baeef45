"""The artifacts that a branch touches: who approved them, whether they exist, and how their status moved."""

import json
from collections import Counter
from collections.abc import Collection, Iterator
from datetime import datetime
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

from aep_gate.documents.artifacts import Artifact, file_of, split_front_matter
from aep_gate.documents.project import Project, is_under
from aep_gate.documents.store import PLANNING, Entry, Store
from aep_gate.documents.vocabulary import APPROVED_STATUSES, lineage
from aep_gate.gate.gate_rows import approval_row
from aep_gate.gate.lifecycles import lifecycle_row
from aep_gate.gate.proposal import Proposal
from aep_gate.gate.task_binding import IMPLICIT_ID
from aep_gate.git.objects import Snapshot
from aep_gate.trust.admitted import Admitted
from aep_gate.verdict import GATE, Row, Topic, Truth

# A planning tool rewrites these front-matter keys whenever the status changes.
_STATUS_HISTORY_KEYS = ("transitions",)
# An author may give an artifact these statuses alone, even where a rule asks for one of them.
_UNDECIDED_STATUSES = ("draft", "proposed", "in_review")

Asked = Collection[tuple[str, str]]
"""The kinds of artifact that the rules look at, each with a status that they ask for, or with empty text for any."""


def content_digest(entry: Entry, tree: Snapshot) -> str:
    """All of an artifact but its status, so that it can be approved first and marked approved after."""
    artifact = entry.artifact
    fields = {name: value for name, value in artifact.__dict__.items() if name != "status"}
    if entry.is_markdown:
        fields["metadata"] = {key: value for key, value in artifact.metadata.items() if key not in _STATUS_HISTORY_KEYS}
        # The version may be the `revision`, which goes up with the status too.
        del fields["version"]
        _, content = split_front_matter(tree.read(entry.source.path) or b"")
    else:
        path = file_of(artifact)
        object_id = tree.object_id(path) if path else None
        content = (object_id or "").encode()
    return sha256(json.dumps(fields, sort_keys=True).encode() + b"\0" + content).hexdigest()


class Touched(NamedTuple):
    """An artifact whose declaration or file the branch changes. A side is None where it does not exist."""

    id: str
    old: Artifact | None
    new: Artifact | None


class Artifacts:
    def __init__(self, proposal: Proposal, rules: Project) -> None:
        self._proposal = proposal
        self._rules = rules
        self.store_changed = any(self._is_in_the_store(path) for path in proposal.paths)
        self.touched = list(self._find_touched())
        self._touched_ids = {each.id for each in self.touched}

    def _is_in_the_store(self, path: str) -> bool:
        # The second test finds a link or a file put where a folder above the planning store belongs.
        return is_under(path, PLANNING) or is_under(PLANNING, path) or path == self._rules.manifest_path

    def _find_touched(self) -> Iterator[Touched]:
        """Reads the manifest and only the changed planning documents, so that the cost follows the change."""
        proposal = self._proposal
        new_store = Store.of(proposal.landed, self._rules, only=proposal.paths)
        old_store = new_store
        if self.store_changed or proposal.rules.changed:
            old_store = Store.of(proposal.base, proposal.rules.trusted, only=proposal.paths)
        for name in {**old_store.entries, **new_store.entries}:
            old = old_store.get(name)
            new = new_store.get(name)
            if old != new or (new and self._file_changed(new)):
                yield Touched(name, old, new)

    def _file_changed(self, artifact: Artifact) -> bool:
        path = file_of(artifact)
        if not path:
            return False
        return self._proposal.base.object_id(path) != self._proposal.landed.object_id(path)

    @property
    def added(self) -> list[str]:
        return [each.id for each in self.touched if each.old is None]

    @cached_property
    def store(self) -> Store:
        """Every artifact. It is read only when a rule or the change calls for it."""
        return Store.of(self._proposal.landed, self._rules)

    def approvers(self, name: str, admitted: Admitted) -> list[str]:
        """Who approved this content of an artifact: by itself, or by approving the change that touches it."""
        found = admitted.approver_names if name in self._touched_ids else []
        found += [grant.by for grant in admitted.artifact_grants if grant.artifact == name]
        return list(dict.fromkeys(found))

    def graph(self, admitted: Admitted, *, implicit: bool) -> list[Artifact]:
        """The artifacts as the engine sees them. `implicit` says that the branch's task has no file."""
        added = set(self.added)
        graph = []
        for artifact in self.store.artifacts:
            if self._is_approved_only_by_its_author(artifact, admitted):
                artifact = artifact.model_copy(update={"status": "in_review"})
            if implicit:
                artifact = _for_the_implicit_task(artifact, is_added=artifact.id in added)
            graph.append(artifact)
        return graph

    def _is_approved_only_by_its_author(self, artifact: Artifact, admitted: Admitted) -> bool:
        if artifact.status not in APPROVED_STATUSES or artifact.id not in self._touched_ids:
            return False
        return not self.approvers(artifact.id, admitted)

    def reviewers(self, admitted: Admitted) -> dict[str, list[str]]:
        """Who approved each artifact. One that is approved on the base, and untouched, has a reviewer too."""
        found = {}
        for artifact in self.store.artifacts:
            found[artifact.id] = self.approvers(artifact.id, admitted)
            if not found[artifact.id] and artifact.status in APPROVED_STATUSES and artifact.id not in self._touched_ids:
                found[artifact.id] = ["whoever approved it on the base"]
        return found

    def evidence_asked(self) -> set[Topic]:
        """The kinds of evidence that the lifecycles of the touched artifacts may ask for."""
        topics: set[Topic] = set()
        for each in self.touched:
            lifecycle = self._rules.book.lifecycle(each.new.kind) if each.new else None
            if lifecycle:
                topics.update(Topic.evidence(kind) for kind in lifecycle.evidence_kinds())
        return topics

    def rows(self, admitted: Admitted, asked: Asked, seen: Counter[str], now: datetime) -> Iterator[Row]:
        """`seen` counts the records by kind."""
        for name, old, new in self.touched:
            approvers = self.approvers(name, admitted)
            if why := _why_approval_is_needed(old, new, asked):
                yield approval_row(f"artifact-approved:{name}", f"a person approved {name}", why, approvers)
            if new is None:
                continue
            if path := file_of(new):
                yield self._file_row(name, path)
            if lifecycle := self._rules.book.lifecycle(new.kind):
                # Only an approval of this artifact counts as the review or approval that its lifecycle asks for.
                records = {**seen, "approval": len(approvers), "review": len(approvers)}
                yield lifecycle_row(lifecycle, old, new, records, now)

    def _file_row(self, name: str, path: str) -> Row:
        landed = self._proposal.landed
        exists = bool(landed.object_id(path)) and not landed.is_link(path)
        detail = "" if exists else f"{path} is not a file or folder of this tree"
        return Row(f"the file of {name} exists", Truth.of(exists), GATE, detail, id=f"artifact-file:{name}")


def _for_the_implicit_task(artifact: Artifact, *, is_added: bool) -> Artifact:
    """Every task that has no file has the same id, so only what this branch adds can be related to this one."""
    task = f"task:{IMPLICIT_ID}"
    edges = [(kind, target) for kind, target in artifact.edges() if is_added or target != task]
    if is_added and "specification" in lineage(artifact.kind):
        edges.append(("specifies", task))
    relations = tuple({kind: (target,)} for kind, target in edges)
    return artifact.model_copy(update={"relations": relations})


def _why_approval_is_needed(old: Artifact | None, new: Artifact | None, asked: Asked) -> str:
    """Empty if the author may make this change alone."""
    if old and _has_a_decided_status(old, asked):
        verb = "changes" if new else "removes"
        return f"the branch {verb} it while it is {old.status}"
    if new and _has_a_decided_status(new, asked):
        return f"the branch marks it {new.status}"
    if old and (new is None or new.kind != old.kind) and _is_asked(old, "", asked):
        return "the branch removes it, and a rule depends on it"
    return ""


def _has_a_decided_status(artifact: Artifact, asked: Asked) -> bool:
    """Whether it is approved, or has another status that meets a rule and that only a person should give."""
    if artifact.status in APPROVED_STATUSES:
        return True
    return artifact.status not in _UNDECIDED_STATUSES and _is_asked(artifact, artifact.status, asked)


def _is_asked(artifact: Artifact, status: str, asked: Asked) -> bool:
    return any((kind, status) in asked for kind in lineage(artifact.kind))
