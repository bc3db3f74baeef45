"""The artifacts that a branch touches: who approved them, whether they exist, and how their status moved."""

import json
import posixpath
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from datetime import datetime
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

from aep_gate.documents.artifacts import Artifact, split_front_matter
from aep_gate.documents.lifecycle import Lifecycle, StatusEvidence
from aep_gate.documents.project import Project, is_under
from aep_gate.documents.store import PLANNING, Entry, Store
from aep_gate.documents.times import parse_instant
from aep_gate.documents.topics import A_PERSON
from aep_gate.documents.vocabulary import APPROVED_STATUSES, lineage
from aep_gate.documents.workflow import reach
from aep_gate.engine.ledger import Submission
from aep_gate.gate.people import People, review_by
from aep_gate.gate.proposal import Proposal
from aep_gate.gate.task_binding import IMPLICIT_ID
from aep_gate.git.objects import Snapshot
from aep_gate.verdict import GATE, Row, Topic, Truth

_BOOKKEEPING = ("transitions",)


def file_of(artifact: Artifact) -> str | None:
    return posixpath.normpath(artifact.path.partition("#")[0]).lstrip("/") if artifact.path else None


def content_digest(entry: Entry, tree: Snapshot) -> str:
    """All of an artifact but its status, so that it can be approved first and marked approved after."""
    artifact = entry.artifact
    fields = {name: value for name, value in artifact.__dict__.items() if name != "status"}
    path = file_of(artifact)
    if entry.is_markdown:
        fields["metadata"] = {key: value for key, value in artifact.metadata.items() if key not in _BOOKKEEPING}
        del fields["version"]
        content = split_front_matter(tree.read(entry.source.path) or b"")[1]
    else:
        content = ((path and tree.object_id(path)) or "").encode()
    return sha256(json.dumps(fields, sort_keys=True).encode() + b"\0" + content).hexdigest()


class Touched(NamedTuple):
    id: str
    old: Artifact | None
    new: Artifact | None


class Artifacts:
    def __init__(self, proposal: Proposal, rules: Project) -> None:
        self._proposal = proposal
        self._rules = rules
        paths = proposal.paths
        self.store_changed = any(
            is_under(path, PLANNING) or is_under(PLANNING, path) or path == rules.manifest_path for path in paths
        )
        self._new = Store.of(proposal.landed, rules, only=paths)
        self._old = (
            Store.of(proposal.base, proposal.trusted, only=paths)
            if self.store_changed or proposal.rule_changes
            else self._new
        )
        self.touched = list(self._touched())

    def _touched(self) -> Iterator[Touched]:
        base, landed = self._proposal.base, self._proposal.landed
        for name in {**self._old.entries, **self._new.entries}:
            old, new = (
                entry.artifact if (entry := store.entries.get(name)) else None for store in (self._old, self._new)
            )
            path = new and file_of(new)
            if old != new or (path and base.object_id(path) != landed.object_id(path)):
                yield Touched(name, old, new)

    @property
    def added(self) -> list[str]:
        return [each.id for each in self.touched if each.old is None]

    @cached_property
    def store(self) -> Store:
        """Every artifact. It is read only when a rule or the change calls for it."""
        return Store.of(self._proposal.landed, self._rules)

    def approvers(self, name: str, people: People) -> list[str]:
        """Who approved this content of an artifact: by itself, or by approving the change that touches it."""
        found = [person.name for person in people.approvers if name in self._touched_ids]
        signed = [(digest, who) for artifact, digest, who in people.artifacts if artifact == name]
        if signed and (entry := self.store.entries.get(name)):
            found += [who for digest, who in signed if digest == content_digest(entry, self._proposal.landed)]
        return list(dict.fromkeys(found))

    @cached_property
    def _touched_ids(self) -> set[str]:
        return {each.id for each in self.touched}

    def graph(self, people: People, *, implicit: bool) -> list[Artifact]:
        """The artifacts as the engine sees them. An approval that nobody gave is only a request for one."""
        added, graph = set(self.added), []
        own_task = f"task:{IMPLICIT_ID}"
        for artifact in self.store.artifacts:
            if (
                artifact.status in APPROVED_STATUSES
                and artifact.id in self._touched_ids
                and not self.approvers(artifact.id, people)
            ):
                artifact = artifact.model_copy(update={"status": "in_review"})
            if implicit:
                # Every implicit task has one id, so an edge to it that an earlier change left is not to this one.
                edges = [edge for edge in artifact.edges() if edge[1] != own_task or artifact.id in added]
                if artifact.id in added and "specification" in lineage(artifact.kind):
                    edges.append(("specifies", own_task))
                artifact = artifact.model_copy(update={"relations": tuple({kind: (to,)} for kind, to in edges)})
            graph.append(artifact)
        return graph

    def reviews(self, people: People, now: datetime) -> Iterator[Submission]:
        for artifact in self.store.artifacts:
            stays = artifact.status in APPROVED_STATUSES and artifact.id not in self._touched_ids
            for name in self.approvers(artifact.id, people) or ["whoever approved it on the base"] * stays:
                yield Submission(review_by(name, artifact.id, "approved", now, artifact.version), "subject")

    def evidence_asked(self) -> set[Topic]:
        """The kinds of evidence that the lifecycles of the touched artifacts may ask for."""
        lifecycles = (self._rules.book.lifecycle(each.new.kind) for each in self.touched if each.new)
        asked = (needed for cycle in lifecycles if cycle for each in cycle.requires.values() for needed in each)
        return {Topic.evidence(option.evidence) for needed in asked for option in (needed, *needed.alternatives)}

    def rows(
        self, people: People, asked: Collection[tuple[str, str]], seen: Counter[str], now: datetime
    ) -> Iterator[Row]:
        """`asked` are the kinds and statuses that a rule looks for, and `seen` counts the records by kind."""
        for name, old, new in self.touched:
            approvers = self.approvers(name, people)
            if why := _why_approval_is_needed(old, new, asked):
                truth, detail = (
                    (Truth.TRUE, f"approved by {', '.join(approvers)}") if approvers else (Truth.UNKNOWN, why)
                )
                topics = () if approvers else ((A_PERSON, truth),)
                yield Row(
                    f"a person approved {name}", truth, GATE, detail, id=f"artifact-approved:{name}", topics=topics
                )
            if new and (path := file_of(new)):
                exists = bool(self._proposal.landed.object_id(path)) and not self._proposal.landed.is_link(path)
                detail = "" if exists else f"{path} is not a file or folder of this tree"
                yield Row(f"the file of {name} exists", Truth.of(exists), GATE, detail, id=f"artifact-file:{name}")
            if new and (lifecycle := self._rules.book.lifecycle(new.kind)):
                start = old.status if old and old.kind == new.kind else lifecycle.initial
                counts = {**seen, "approval": len(approvers), "review": len(approvers)}
                truth, detail = _move(lifecycle, start, new, counts, now)
                yield Row(f"{name} follows its lifecycle", truth, GATE, detail, id=f"lifecycle:{name}")


def _why_approval_is_needed(old: Artifact | None, new: Artifact | None, asked: Collection[tuple[str, str]]) -> str:
    def counts(artifact: Artifact) -> bool:
        wanted = any((kind, artifact.status) in asked for kind in lineage(artifact.kind))
        return artifact.status in APPROVED_STATUSES or (
            wanted and artifact.status not in ("draft", "proposed", "in_review")
        )

    if old and counts(old):
        return f"the branch {'changes' if new else 'removes'} it while it is {old.status}"
    if new and counts(new):
        return f"the branch marks it {new.status}"
    is_gone = old and (not new or new.kind != old.kind)
    return (
        "the branch removes it, and a rule depends on it"
        if old and is_gone and any((k, "") in asked for k in lineage(old.kind))
        else ""
    )


def _move(
    lifecycle: Lifecycle, start: str, artifact: Artifact, seen: Mapping[str, int], now: datetime
) -> tuple[Truth, str]:
    def is_met(needed: StatusEvidence) -> bool:
        return seen.get(needed.evidence, 0) >= needed.at_least or any(map(is_met, needed.alternatives))

    def lacks(status: str) -> list[str]:
        unmet = [f"{each.at_least} {each.evidence}" for each in lifecycle.requires.get(status, ()) if not is_met(each)]
        dates = lifecycle.when.get(status)
        for word, key in (("after", dates.after), ("before", dates.before)) if dates else ():
            try:
                holds = key is None or (parse_instant(artifact.metadata.get(key)).time < now) == (word == "after")
            except ValueError:
                holds = False
            unmet += [] if holds else [f"a time {word} the date in `{key}`"]
        return unmet

    possible = reach(start, lambda status: lifecycle.transitions.get(status, ()))
    if artifact.status not in possible:
        return Truth.FALSE, f"a {artifact.kind} cannot go from {start} to {artifact.status}"
    if artifact.status in reach(
        start, lambda status: (to for to in lifecycle.transitions.get(status, ()) if not lacks(to))
    ):
        return Truth.TRUE, ""
    status = artifact.status
    while not lacks(status):
        status = possible[status] or ""
    return Truth.UNKNOWN, f"`{status}` takes {' and '.join(lacks(status))}"
