"""Tasks: what a piece of work is, and which profile governs it."""

from aep_gate.documents.identifiers import (
    ArtifactId,
    ArtifactRef,
    FactPath,
    Kebab,
    PrincipleRef,
    ProfileRef,
    ProtocolRef,
    TaskId,
    split_ref,
    unpinned,
)
from aep_gate.documents.model import Many, Model, Shorthand, Table, Text, Value, spelt
from aep_gate.documents.policies import NO_POLICY, Restrictions
from aep_gate.documents.vocabulary import TaskKind


class Objective(Shorthand):
    shorthand = "summary"

    summary: Text = spelt("summary", "objective")
    details: str | None = None


class Constraints(Model):
    facts: Table[dict[FactPath, Value]] = {}
    capabilities: Table[Restrictions] = NO_POLICY
    notes: Many[str] = ()


class Overrides(Model):
    add: Many[PrincipleRef] = ()
    remove: Many[Kebab] = ()

    @property
    def added_ids(self) -> list[str]:
        """The added principles, without their pinned versions."""
        return [split_ref(reference)[0] for reference in self.add]


class Task(Model):
    id: TaskId
    kind: TaskKind = spelt("kind", "type", default="feature")
    objective: Objective
    protocol: ProtocolRef
    profile: ProfileRef
    subject: ArtifactId | None = None
    manifest: str | None = spelt("manifest", "artifact_manifest", default=None)
    derived_from: Many[ArtifactRef] = ()
    context: Table[dict[str, Many[ArtifactRef]]] = {}
    principle_overrides: Table[Overrides] = spelt(
        "principle_overrides", "principles", default=Overrides.model_construct()
    )
    constraints: Table[Constraints] = Constraints.model_construct()

    @property
    def work(self) -> frozenset[str]:
        """What a relation with `target: task` may point at."""
        return frozenset({f"task:{self.id}", *map(unpinned, self.derived_from)})
