"""Collects what the engine is given for a branch. `trust/engine_input.py` decides what of it counts."""

from collections.abc import Collection, Sequence

from aep_gate.documents.artifacts import Artifact
from aep_gate.documents.model import Facts
from aep_gate.documents.records import Record
from aep_gate.documents.topics import meaning_of, reads_artifacts
from aep_gate.engine.ledger import Evidence
from aep_gate.engine.projection import artifact_facts
from aep_gate.gate.demands import Demands
from aep_gate.gate.proposal import Proposal
from aep_gate.proofs.shown import Shown
from aep_gate.trust.admitted import Admitted
from aep_gate.trust.engine_input import Derived, engine_input
from aep_gate.trust.observation import Observation
from aep_gate.verdict import Topic, TopicKind


def evidence_for(
    proposal: Proposal,
    demands: Demands,
    admitted: Admitted,
    observations: Sequence[Observation],
    shown: Shown,
    of_the_world: Sequence[Record] = (),
) -> Evidence:
    # The plans without the author's declarations are assessed too, to see what those switch off.
    topics = demands.topics.union(*(planned.undeclared.topics for planned in demands.plans.each))
    artifacts: list[Artifact] = []
    if reads_artifacts(topics):
        artifacts = demands.artifacts.graph(admitted, implicit=proposal.binding.is_implicit)
    derived = Derived(
        diff=proposal.change.figures if proposal.files else None,
        first_result=shown.first_result,
        records=shown.records,
        facts={**_absent_kinds(artifacts, topics), **shown.facts, **demands.work_plans.facts},
        artifacts=artifacts,
        artifact_approvers=demands.artifacts.reviewers(admitted) if artifacts else {},
    )
    task, now = proposal.binding.task, proposal.signers.now
    return engine_input(admitted, observations, derived, task, now, of_the_world=of_the_world)


def _absent_kinds(artifacts: Sequence[Artifact], topics: Collection[Topic]) -> Facts:
    """The gate sees the whole store, so a kind that is not in it does not exist."""
    known = artifact_facts(artifacts)
    defaults = {topic.name: meaning_of(topic).when_absent for topic in topics if topic.kind is TopicKind.FACT}
    return {path: value for path, value in defaults.items() if value is not None and path not in known}
