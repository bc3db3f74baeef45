"""Artifact lifecycles: the statuses a kind may have, and the moves between them."""

from aep_gate.documents.identifiers import Kebab
from aep_gate.documents.model import Many, Model, Positive, Shorthand, Table, spelt
from aep_gate.documents.vocabulary import ArtifactStatus, EvidenceKind


class StatusEvidence(Shorthand):
    """Records that must exist before an artifact takes a status. Any kind under `or` does as well."""

    shorthand = "evidence"

    evidence: EvidenceKind
    at_least: Positive = 1
    alternatives: Many["StatusEvidence"] = spelt("or", default=())


class StatusDates(Model):
    """Front-matter keys whose dates bound when a status may be taken."""

    after: str | None = None
    before: str | None = None


class Lifecycle(Model):
    kind: Kebab | None = None
    initial: ArtifactStatus
    transitions: Table[dict[ArtifactStatus, Many[ArtifactStatus]]] = {}
    requires: Table[dict[ArtifactStatus, Many[StatusEvidence]]] = {}
    when: Table[dict[ArtifactStatus, StatusDates]] = {}
    descriptions: Table[dict[ArtifactStatus, str]] = {}
    closed: Many[ArtifactStatus] = ()

    @property
    def id(self) -> str:
        """The kind it governs, or `*` for the tree's fallback."""
        return self.kind or "*"

    @property
    def statuses(self) -> set[str]:
        found = {self.initial, *self.transitions}
        for targets in self.transitions.values():
            found.update(targets)
        return found

    def evidence_kinds(self) -> set[str]:
        """The kinds of record that its statuses ask for, and their direct alternatives."""
        kinds: set[str] = set()
        for requirements in self.requires.values():
            for needed in requirements:
                kinds.add(needed.evidence)
                kinds.update(alternative.evidence for alternative in needed.alternatives)
        return kinds
