"""Profiles: a workflow, principles, capabilities and a completion condition, chosen together."""

from collections.abc import Sequence
from typing import NamedTuple

from aep_gate.documents.identifiers import Dotted, FactPath, Kebab, PrincipleRef, ProfileRef, ProtocolRef, WorkflowRef
from aep_gate.documents.identifiers import split_ref as split
from aep_gate.documents.model import Facts, Many, Model, Positive, Table, Text, Value, spelt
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
        return split(self.workflow or "")[0]


def merge_profiles(chain: Sequence[Profile]) -> MergedProfile:
    """`chain` runs from the farthest ancestor to the profile itself."""
    principles: dict[str, None] = {}
    for profile in chain:
        principles.update(dict.fromkeys(split(reference)[0] for reference in profile.principles))
        for dropped in profile.without_principles:
            principles.pop(dropped, None)
    policies = [profile.capabilities for profile in chain]
    return MergedProfile(
        id=chain[-1].id,
        protocols=tuple(profile.protocol for profile in chain),
        workflow=next((profile.workflow for profile in reversed(chain) if profile.workflow), None),
        principles=tuple(principles),
        capabilities=CapabilityPolicy.model_construct(
            allow=sum((policy.allow for policy in policies), ()),
            require_approval=sum((policy.require_approval for policy in policies), ()),
            deny=sum((policy.deny for policy in policies), ()),
        ),
        completion=tuple(profile.completion for profile in reversed(chain)),
        facts={path: value for profile in chain for path, value in profile.facts.items()},
    )
