"""Profiles: a workflow, principles, capabilities and a completion condition, chosen together."""

from collections.abc import Sequence
from typing import NamedTuple

from aep_gate.documents.identifiers import (
    Dotted,
    FactPath,
    Kebab,
    PrincipleRef,
    ProfileRef,
    ProtocolRef,
    WorkflowRef,
    split_ref,
)
from aep_gate.documents.model import Facts, FactValue, Many, Model, Positive, Table, Text, Value, spelt
from aep_gate.documents.policies import NO_POLICY, CapabilityPolicy
from aep_gate.documents.requirements import NOTHING, Requirements


class Profile(Model):
    id: Dotted
    version: Positive = 1
    title: Text
    summary: str | None = None
    protocol: ProtocolRef
    extends: ProfileRef | None = None
    workflow: WorkflowRef | None = None
    principles: Many[PrincipleRef] = ()
    without_principles: Many[Kebab] = spelt("without_principles", "remove_principles", default=())
    capabilities: Table[CapabilityPolicy] = NO_POLICY
    completion: Requirements = NOTHING
    facts: Table[dict[FactPath, Value]] = {}


class MergedProfile(NamedTuple):
    """A profile with everything it inherits."""

    id: str
    protocols: tuple[str, ...]
    workflow: str | None
    principles: tuple[str, ...]
    capabilities: CapabilityPolicy
    completion: tuple[Requirements, ...]
    facts: Facts

    @property
    def workflow_id(self) -> str:
        """Without its pinned version. Empty if the profile has no workflow."""
        return split_ref(self.workflow or "")[0]


def merge_profiles(chain: Sequence[Profile]) -> MergedProfile:
    """`chain` runs from the farthest ancestor to the profile itself."""
    workflow = None
    # A dict, because it keeps the order in which the principles were first named.
    principles: dict[str, None] = {}
    facts: dict[str, FactValue] = {}
    for profile in chain:
        workflow = profile.workflow or workflow
        for reference in profile.principles:
            principles.setdefault(split_ref(reference)[0])
        for dropped in profile.without_principles:
            principles.pop(dropped, None)
        facts.update(profile.facts)
    return MergedProfile(
        id=chain[-1].id,
        protocols=tuple(profile.protocol for profile in chain),
        workflow=workflow,
        principles=tuple(principles),
        capabilities=_merge_policies([profile.capabilities for profile in chain]),
        completion=tuple(profile.completion for profile in reversed(chain)),
        facts=facts,
    )


def _merge_policies(policies: Sequence[CapabilityPolicy]) -> CapabilityPolicy:
    return CapabilityPolicy.model_construct(
        allow=tuple(entry for policy in policies for entry in policy.allow),
        require_approval=tuple(entry for policy in policies for entry in policy.require_approval),
        deny=tuple(entry for policy in policies for entry in policy.deny),
    )
