"""The facts that each kind of record yields, and those of the artifact graph. People's decisions are in `decisions`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from aep_gate.documents import records as kinds
from aep_gate.documents.artifacts import Artifact
from aep_gate.documents.facts import domain
from aep_gate.documents.model import Facts, FactValue
from aep_gate.documents.records import Record
from aep_gate.documents.vocabulary import APPROVED_STATUSES, lineage

_STANDARD_ENVIRONMENTS = ("development", "test", "staging", "production")
_RESULTS = {True: "passed", False: "failed", None: "inconclusive"}

_Known = dict[str, FactValue]
"""The facts so far, which each record adds to or replaces."""


def outcome(record: Record) -> bool | None:
    """Whether a record is good news. None if it reports neither success nor failure."""
    match record:
        case kinds.TestResult():
            ran = record.passed or record.failed
            return not record.failed if ran else None
        case kinds.StaticAnalysis():
            return not record.errors
        case kinds.ContractResult():
            return not record.failed and not record.breaking_changes
        case kinds.SpecificationRecord():
            return _is_satisfied(record)
        case kinds.EssConformance():
            return record.status == "passed" and not record.scenarios_failed and not record.failed_scenarios
        case kinds.TraceConformance():
            return record.status == "passed" and not record.expectations_gapped and not record.gapped_expectations
        case kinds.PropertyTestResult() | kinds.Verification():
            return record.status == "passed"
        case kinds.DeploymentResult():
            return record.status == "succeeded"
        case kinds.HealthObservation():
            return record.status == "healthy"
        case kinds.ArtifactRecord():
            return record.holds
    return None


def _is_satisfied(record: kinds.SpecificationRecord) -> bool:
    """A record that says `satisfied` is not believed if its own figures say otherwise."""
    if not record.satisfied or record.unsatisfied:
        return False
    if record.requirements_total is None or record.requirements_satisfied is None:
        return True
    return record.requirements_satisfied >= record.requirements_total


def result(record: Record) -> str:
    return _RESULTS[outcome(record)]


def project(record: Record, facts: _Known) -> None:
    """Writes a record's facts over those of earlier records."""
    if write := _PROJECTIONS.get(record.kind):
        write(record, facts)


def _test_result(run: kinds.TestResult, facts: _Known) -> None:
    word = result(run)
    ran = bool(run.passed or run.failed)
    for prefix in (f"tests.{run.suite}", f"{run.suite}_tests"):
        facts[f"{prefix}.passed"] = run.passed
        facts[f"{prefix}.result"] = word
        if ran:
            facts[f"{prefix}.failed"] = run.failed
        else:
            # A run of no tests must not meet `failed == 0`, by its own count or by an earlier run's.
            facts.pop(f"{prefix}.failed", None)
    facts[f"tests.{run.suite}.skipped"] = run.skipped
    facts[f"tests.{run.suite}.total"] = run.passed + run.failed + run.skipped
    facts[f"tests.{run.suite}.exists"] = ran
    facts["test.result"] = word
    if ran:
        facts["test.exists"] = True
    if run.suite == "regression":
        facts["regression_suite.result"] = word


def _static_analysis(record: kinds.StaticAnalysis, facts: _Known) -> None:
    facts["static_analysis.errors"] = record.errors
    facts["static_analysis.warnings"] = record.warnings
    facts["static_analysis.result"] = result(record)
    facts["static_analysis.exists"] = True


def _contract_result(record: kinds.ContractResult, facts: _Known) -> None:
    facts["contracts.checked"] = record.checked
    facts["contracts.failed"] = record.failed
    facts["contracts.breaking_changes"] = record.breaking_changes
    facts["contracts.result"] = result(record)
    facts["contracts.exists"] = True
    facts["tests.contract.failed"] = record.failed
    facts["contract_tests.failed"] = record.failed


def _property_test_result(record: kinds.PropertyTestResult, facts: _Known) -> None:
    prefix = f"property_test.{record.property}"
    facts[f"{prefix}.result"] = record.status
    facts[f"{prefix}.passed"] = bool(outcome(record))
    facts[f"{prefix}.cases"] = record.cases
    facts[f"{prefix}.exists"] = True
    facts[f"{prefix}.seed.exists"] = bool(record.seed)
    if record.seed is not None:
        facts[f"{prefix}.seed"] = record.seed


def _deployment_result(record: kinds.DeploymentResult, facts: _Known) -> None:
    facts["deployment.status"] = record.status
    facts["deployment.succeeded"] = bool(outcome(record))
    facts["deployment.environment"] = record.environment
    facts["deployment.revision"] = record.revision
    facts["deployment.previous_revision.exists"] = bool(record.previous_revision)
    if record.previous_revision is None:
        # An earlier deployment's previous revision is not this one's.
        facts.pop("deployment.previous_revision", None)
    else:
        facts["deployment.previous_revision"] = record.previous_revision
    if record.environment in _STANDARD_ENVIRONMENTS:
        facts[f"deployment.{record.environment}.status"] = record.status


def _metric_observation(record: kinds.MetricObservation, facts: _Known) -> None:
    facts[f"metric.{record.metric}"] = record.value
    # A metric named `tests.unit.failed` must not replace that fact.
    if domain(record.metric) is None:
        facts[record.metric] = record.value


def _health_observation(record: kinds.HealthObservation, facts: _Known) -> None:
    facts["service.health"] = record.status
    if record.service:
        facts[f"service.{record.service}.health"] = record.status


def _diff(record: kinds.DiffRecord, facts: _Known) -> None:
    facts["diff.exists"] = True
    facts["diff.files_changed"] = record.files_changed
    facts["diff.lines_added"] = record.lines_added
    facts["diff.lines_removed"] = record.lines_removed
    facts["source_diff.exists"] = True


def _artifact(record: kinds.ArtifactRecord, facts: _Known) -> None:
    for kind in lineage(record.artifact_kind):
        facts[f"artifact.{kind}.{record.observation}"] = record.holds


def _verification(record: kinds.Verification, facts: _Known) -> None:
    passed = bool(outcome(record))
    facts[f"verification.{record.claim}.status"] = record.status
    facts[f"verification.{record.claim}.passed"] = passed
    facts[f"{record.claim}_verified"] = passed


def _specification(record: kinds.SpecificationRecord, facts: _Known) -> None:
    facts["specification.satisfied"] = _is_satisfied(record)
    facts["specification.exists"] = True
    facts["specification.unsatisfied.count"] = len(record.unsatisfied)
    if record.requirements_total is not None:
        facts["specification.requirements.total"] = record.requirements_total
    if record.requirements_satisfied is not None:
        facts["specification.requirements.satisfied"] = record.requirements_satisfied


def _ess_conformance(record: kinds.EssConformance, facts: _Known) -> None:
    facts["ess_conformance.status"] = record.status
    facts["ess_conformance.passed"] = bool(outcome(record))
    facts["ess_conformance.spec_digest"] = record.spec_digest
    facts["ess_conformance.scenarios.total"] = record.scenarios_total
    facts["ess_conformance.scenarios.failed"] = record.scenarios_failed


def _trace_conformance(record: kinds.TraceConformance, facts: _Known) -> None:
    facts["trace_conformance.status"] = record.status
    facts["trace_conformance.passed"] = bool(outcome(record))
    facts["trace_conformance.spec_digest"] = record.spec_digest
    facts["trace_conformance.expectations.total"] = record.expectations_total
    facts["trace_conformance.expectations.gapped"] = record.expectations_gapped
    facts["trace_conformance.expectations.unknown"] = record.expectations_unknown


_PROJECTIONS: dict[str, Callable[[Any, _Known], None]] = {
    "test_result": _test_result,
    "static_analysis": _static_analysis,
    "contract_result": _contract_result,
    "property_test_result": _property_test_result,
    "deployment_result": _deployment_result,
    "metric_observation": _metric_observation,
    "health_observation": _health_observation,
    "diff": _diff,
    "artifact": _artifact,
    "verification": _verification,
    "specification": _specification,
    "ess_conformance": _ess_conformance,
    "trace_conformance": _trace_conformance,
}


def artifact_facts(artifacts: Iterable[Artifact]) -> Facts:
    statuses_by_kind: dict[str, Counter[str]] = defaultdict(Counter)
    total = 0
    for artifact in artifacts:
        total += 1
        for kind in lineage(artifact.kind):
            statuses_by_kind[kind][artifact.status] += 1

    facts: _Known = {"artifact.total": total}
    for kind, statuses in statuses_by_kind.items():
        facts[f"artifact.{kind}.exists"] = True
        facts[f"artifact.{kind}.count"] = statuses.total()
        for status, count in statuses.items():
            facts[f"artifact.{kind}.{status}.count"] = count
        # Written last, because `approved` here also counts the accepted, active and implemented ones.
        approved = sum(statuses[status] for status in APPROVED_STATUSES)
        facts[f"artifact.{kind}.approved.count"] = approved
        facts[f"artifact.{kind}.approved"] = approved > 0
    return facts
