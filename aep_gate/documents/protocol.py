"""Protocols: the vocabulary that the other documents may use."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from aep_gate.documents.catalogue import Settler
from aep_gate.documents.identifiers import FactPattern, Kebab, ProtocolRef, ToolName
from aep_gate.documents.model import Many, Model, Positive, Table, Text, spelt
from aep_gate.documents.policies import Capability, FailurePolicy
from aep_gate.documents.topics import AUTHOR_IS_AGENT, settler_of
from aep_gate.documents.vocabulary import EvidenceKind
from aep_gate.verdict import Topic

Scales = Mapping[str, Sequence[str]]
"""Words that can be compared by order, each scale from its lowest word to its highest."""

_LISTS = ("capabilities", "approval_floor", "evidence_kinds", "verifiers", "artifact_kinds", "phases", "observables")


class Protocol(Model):
    id: Kebab
    version: Positive = 1
    title: Text
    summary: str | None = None
    extends: ProtocolRef | None = None
    capabilities: Many[Capability] = ()
    approval_floor: Many[Capability] = spelt("approval_floor", "approval_required", default=())
    evidence_kinds: Many[EvidenceKind] = ()
    verifiers: Many[ToolName] = ()
    artifact_kinds: Many[Kebab] = ()
    phases: Many[Kebab] = ()
    observables: Many[FactPattern] = ()
    scales: Table[dict[str, Many[str]]] = {}
    default_failure_policy: FailurePolicy | None = spelt("default_failure_policy", "on_failure", default=None)

    @property
    def key(self) -> str:
        return f"{self.id}/{self.version}"

    def observes(self, path: str) -> bool:
        if self._observable.fullmatch(path):
            return True
        # AEP's own protocols do not know the facts that only this gate observes.
        topic = Topic.fact(path)
        return topic == AUTHOR_IS_AGENT or settler_of(topic) in (Settler.WORK_PLAN, Settler.FAULTS)

    @cached_property
    def _observable(self) -> re.Pattern[str]:
        return re.compile("|".join(_as_regex(pattern) for pattern in self.observables))


def _as_regex(observable: str) -> str:
    """`a.**` is `a` and all below it, any other `**` is any text, and `*` is any text within one segment."""
    regex = re.escape(observable)
    regex = regex.replace(re.escape(".**"), r"(?:\..+)?")
    regex = regex.replace(re.escape("**"), ".+")
    return regex.replace(re.escape("*"), "[^.]+")


def merge_protocols(protocols: Iterable[Protocol]) -> Protocol:
    """One protocol that holds what each of them declares, named after the last."""
    merged: dict[str, Any] = {"id": "none", "title": "none", "scales": {}}
    for protocol in protocols:
        merged.update(id=protocol.id, version=protocol.version, title=protocol.title)
        for name in _LISTS:
            together = (*merged.get(name, ()), *getattr(protocol, name))
            merged[name] = tuple(dict.fromkeys(together))
        merged["scales"].update(protocol.scales)
        if protocol.default_failure_policy:
            merged["default_failure_policy"] = protocol.default_failure_policy
    return Protocol.model_construct(**merged)
