"""Evidence records: what was observed, when, and by whom."""

from typing import Any, Literal, Self

from pydantic import model_validator

from aep_gate.documents.identifiers import ArtifactRef, Digest, FactPath, Kebab, ToolName
from aep_gate.documents.model import Count, Flag, Many, Model, Number, Text, fault
from aep_gate.documents.times import When
from aep_gate.documents.vocabulary import Disposition

Status = Literal["passed", "failed", "inconclusive", "skipped"]
Observation = Literal[
    "exists", "schema_valid", "sections_present", "approved", "reviewed", "current", "relationship_valid"
]


class Producer(Model):
    producer: Literal["agent", "human", "tool", "harness", "verifier"]
    id: Text | None = None
    tool: ToolName | None = None
    verifier: ToolName | None = None

    @model_validator(mode="after")
    def _is_named(self) -> Self:
        key = self.producer if self.producer in ("tool", "verifier") else "id"
        if not getattr(self, key):
            raise fault("missing_field", f"the {self.producer} has no `{key}`", f"add `{key}`")
        return self

    @property
    def is_agent(self) -> bool:
        return self.producer == "agent"

    @property
    def name(self) -> str:
        if self.producer == "verifier":
            return self.verifier or ""
        if self.producer == "tool":
            return self.tool or ""
        return self.id or ""


class Reviewer(Model):
    reviewer: Literal["human", "team", "agent", "automated"]
    id: Text | None = None
    name: Text | None = None
    tool: ToolName | None = None

    @model_validator(mode="after")
    def _is_named(self) -> Self:
        if not (self.id or self.name or self.tool):
            raise fault("missing_field", "the reviewer is not named", "add `id`, `name` or `tool`")
        return self


class ReviewFinding(Model):
    severity: Literal["info", "low", "medium", "high", "critical"]
    summary: str
    blocking: Flag = False
    location: str | None = None


class Record(Model):
    kind: str
    observed_at: When
    producer: Producer
    about: ArtifactRef | None = None
    subject: ArtifactRef | None = None
    provenance: dict[str, Any] | None = None


class TestResult(Record):
    kind: Literal["test_result"]
    suite: Kebab
    passed: Count = 0
    failed: Count = 0
    skipped: Count = 0
    duration_ms: Count | None = None
    selector: str | None = None


class StaticAnalysis(Record):
    kind: Literal["static_analysis"]
    errors: Count = 0
    warnings: Count = 0
    tool: ToolName | None = None


class ContractResult(Record):
    kind: Literal["contract_result"]
    checked: Count = 0
    failed: Count = 0
    breaking_changes: Count = 0
    consumer: str | None = None
    provider: str | None = None


class PropertyTestResult(Record):
    kind: Literal["property_test_result"]
    property: Kebab
    status: Status
    cases: Count = 0
    seed: str | None = None
    counterexamples: Many[dict[str, Any]] = ()


class DeploymentResult(Record):
    kind: Literal["deployment_result"]
    environment: Kebab | Literal["*"]
    revision: Text
    status: Literal["in_progress", "succeeded", "failed", "rolled_back"]
    previous_revision: str | None = None
    strategy: str | None = None


class MetricObservation(Record):
    kind: Literal["metric_observation"]
    metric: FactPath
    value: Number
    service: ToolName | None = None
    unit: str | None = None
    window: str | None = None


class HealthObservation(Record):
    kind: Literal["health_observation"]
    status: Literal["healthy", "degraded", "unhealthy"]
    service: ToolName | None = None
    detail: str | None = None


class Approval(Record):
    kind: Literal["approval"]
    approval: Kebab
    approver: Producer
    decision: Literal["granted", "denied"]
    note: str | None = None


class DiffRecord(Record):
    kind: Literal["diff"]
    files_changed: Count = 0
    lines_added: Count = 0
    lines_removed: Count = 0
    paths: Many[str] = ()
    revision_before: str | None = None
    revision_after: str | None = None


class ArtifactRecord(Record):
    kind: Literal["artifact"]
    artifact: ArtifactRef
    artifact_kind: Kebab
    observation: Observation
    holds: Flag = True
    detail: str | None = None


class Review(Record):
    kind: Literal["review"]
    subject: ArtifactRef
    subject_kind: Kebab | None = None
    reviewer: Reviewer
    disposition: Disposition
    findings: Many[ReviewFinding] = ()
    reviewed_version: str | None = None
    reviewed_revision: str | None = None


class Verification(Record):
    kind: Literal["verification"]
    claim: Kebab
    verifier: ToolName
    status: Status
    counterexamples: Many[dict[str, Any]] = ()


class SpecificationRecord(Record):
    kind: Literal["specification"]
    satisfied: Flag
    artifact: ArtifactRef | None = None
    requirements_total: Count | None = None
    requirements_satisfied: Count | None = None
    unsatisfied: Many[str] = ()


class EssConformance(Record):
    kind: Literal["ess_conformance"]
    specification: Text
    spec_digest: Digest
    implementation: Text
    status: Status
    scenarios_total: Count = 0
    scenarios_failed: Count = 0
    failed_scenarios: Many[str] = ()
    suite_version: str | None = None
    compiler_version: str | None = None
    generator_version: str | None = None


class TraceConformance(Record):
    kind: Literal["trace_conformance"]
    specification: Text
    spec_digest: Digest
    transcript_digest: Digest
    status: Status
    expectations_total: Count = 0
    expectations_gapped: Count = 0
    expectations_unknown: Count = 0
    gapped_expectations: Many[str] = ()
    advisory_overrides: Many[str] = ()
    adapter: str | None = None
