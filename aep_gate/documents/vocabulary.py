"""The words that AEP fixes: kinds of evidence, task and artifact, relations and statuses."""

from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator

from aep_gate.documents.identifiers import Kebab, Status

EVIDENCE_SPELLINGS = {
    "test_execution": "test_result",
    "source_diff": "diff",
    "artifact_evidence": "artifact",
    "review_result": "review",
    "verification_record": "verification",
    "specification_record": "specification",
    "ess_conformance_result": "ess_conformance",
}
_TASK_SPELLINGS = {"feat": "feature", "fix": "bugfix", "bug": "bugfix"}

TASK_KINDS = (
    *("feature", "bugfix", "refactor", "investigation", "incident", "release", "migration"),
    *("dependency-upgrade", "security-response", "infrastructure-change", "documentation"),
)
APPROVED_STATUSES = frozenset({"approved", "accepted", "active", "implemented"})
RETIRED_STATUSES = frozenset({"superseded", "archived", "rejected"})
HUMAN_VERIFIERS = {"review": "human-review", "approval": "human-approval"}
"""The verifier that has spoken when a person gives a record of each kind."""

# A kind of artifact usually specialises the kind that its last word names. These do not: a `test-plan` is no `plan`.
_ROOT_KINDS = frozenset(
    {
        *("product-requirements", "acceptance-criteria", "architecture-decision-record", "test-plan"),
        *("evaluation-plan", "verification-report", "review-result", "approval-record", "release-plan"),
        *("migration-plan", "incident-report", "executable-system-specification"),
    }
)


def evidence_kind(value: Any) -> Any:
    return EVIDENCE_SPELLINGS.get(value, value) if isinstance(value, str) else value


def task_kind(word: str) -> str:
    return _TASK_SPELLINGS.get(word, word)


def _artifact_status(word: str) -> str:
    return "in_review" if word == "in-review" else word


@lru_cache(maxsize=1024)
def lineage(kind: str) -> tuple[str, ...]:
    """An artifact kind, then the kind it specialises: `api-design` is a `design`."""
    parent = kind.rpartition("-")[2]
    if kind in _ROOT_KINDS or parent == kind:
        return (kind,)
    return (kind, parent)


EvidenceKind = Annotated[
    Literal[
        "test_result",
        "static_analysis",
        "contract_result",
        "property_test_result",
        "deployment_result",
        "metric_observation",
        "health_observation",
        "approval",
        "diff",
        "artifact",
        "review",
        "verification",
        "specification",
        "ess_conformance",
        "trace_conformance",
        "ess_conformance_v2",
        "ess_conformance_coverage_v1",
    ],
    BeforeValidator(evidence_kind),
]
RelationKind = Literal[
    "informed_by",
    "derived_from",
    "decomposes",
    "specifies",
    "designs",
    "implements",
    "decides",
    "reviews",
    "verifies",
    "blocks",
    "depends_on",
    "supersedes",
    "delivers",
    "serves",
]
Disposition = Literal["approved", "changes_requested", "rejected"]
TaskKind = Annotated[Kebab, AfterValidator(task_kind)]
ArtifactStatus = Annotated[Status, AfterValidator(_artifact_status)]
