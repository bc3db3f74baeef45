"""The facts that each kind of record yields, and those of the artifact graph."""

from collections import Counter
from collections.abc import Iterable

from aep_gate.documents import records as kinds
from aep_gate.documents.artifacts import Artifact
from aep_gate.documents.facts import domain
from aep_gate.documents.model import Facts, FactValue
from aep_gate.documents.records import Record
from aep_gate.documents.vocabulary import APPROVED_STATUSES, lineage

_STANDARD_ENVIRONMENTS = ("development", "test", "staging", "production")


def under(prefix: str, **facts: FactValue | None) -> dict[str, FactValue]:
    """Facts below one prefix. `__` in a name stands for a dot, and None for a fact that is absent."""
    return {f"{prefix}.{name.replace('__', '.')}": value for name, value in facts.items() if value is not None}


def outcome(record: Record) -> bool | None:
    """Whether a record is good news. None if it reports neither success nor failure."""
    match record:
        case kinds.TestResult():
            return not record.failed if record.passed or record.failed else None
        case kinds.StaticAnalysis():
            return not record.errors
        case kinds.ContractResult():
            return not record.failed and not record.breaking_changes
        case kinds.SpecificationRecord():
            total, met = record.requirements_total, record.requirements_satisfied
            return record.satisfied and not record.unsatisfied and (total is None or met is None or met >= total)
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


def result(record: Record) -> str:
    return {True: "passed", False: "failed", None: "inconclusive"}[outcome(record)]


def project(record: Record) -> tuple[Facts, tuple[str, ...]]:
    """A record's facts, and the paths whose earlier values it takes away. People's decisions are in `decisions`."""
    if isinstance(record, kinds.TestResult):
        return _test_facts(record)
    stale = ("deployment.previous_revision",) if isinstance(record, kinds.DeploymentResult) else ()
    return _facts(record), stale


def _test_facts(run: kinds.TestResult) -> tuple[Facts, tuple[str, ...]]:
    said, ran = result(run), outcome(run) is not None
    failed = run.failed if ran else None
    total = run.passed + run.failed + run.skipped
    suite, short = f"tests.{run.suite}", f"{run.suite}_tests"
    facts = under(suite, passed=run.passed, failed=failed, skipped=run.skipped, total=total, result=said, exists=ran)
    facts |= under(short, passed=run.passed, failed=failed, result=said)
    facts |= under("test", result=said, exists=ran or None)
    facts |= under("regression_suite", result=said if run.suite == "regression" else None)
    return facts, () if ran else (f"{suite}.failed", f"{short}.failed")


def _facts(record: Record) -> Facts:
    good = outcome(record)
    match record:
        case kinds.StaticAnalysis(errors=errors, warnings=warnings):
            return under("static_analysis", errors=errors, warnings=warnings, result=result(record), exists=True)
        case kinds.ContractResult(checked=checked, failed=failed, breaking_changes=breaking):
            facts = under("contracts", checked=checked, failed=failed, breaking_changes=breaking, exists=True)
            facts["contracts.result"] = result(record)
            return facts | {"tests.contract.failed": failed, "contract_tests.failed": failed}
        case kinds.PropertyTestResult(status=status, cases=cases, seed=seed):
            prefix = f"property_test.{record.property}"
            return under(
                prefix, result=status, passed=good, cases=cases, seed=seed, seed__exists=bool(seed), exists=True
            )
        case kinds.DeploymentResult(status=status, environment=environment, previous_revision=previous):
            facts = under(
                "deployment", status=status, succeeded=good, environment=environment, revision=record.revision
            )
            facts |= under("deployment", previous_revision=previous, previous_revision__exists=bool(previous))
            standard = environment in _STANDARD_ENVIRONMENTS
            return facts | under(f"deployment.{environment}", status=status if standard else None)
        case kinds.MetricObservation(metric=name, value=value):
            return {f"metric.{name}": value} if domain(name) else {f"metric.{name}": value, name: value}
        case kinds.HealthObservation(status=status, service=service):
            return {"service.health": status} | under(f"service.{service}", health=status if service else None)
        case kinds.DiffRecord(files_changed=files, lines_added=added, lines_removed=removed):
            facts = under("diff", exists=True, files_changed=files, lines_added=added, lines_removed=removed)
            return facts | {"source_diff.exists": True}
        case kinds.ArtifactRecord():
            return {f"artifact.{kind}.{record.observation}": record.holds for kind in lineage(record.artifact_kind)}
        case kinds.Verification(claim=claim, status=status):
            return under(f"verification.{claim}", status=status, passed=good) | {f"{claim}_verified": bool(good)}
        case kinds.SpecificationRecord(requirements_total=total, requirements_satisfied=met):
            facts = under("specification", satisfied=good, exists=True, unsatisfied__count=len(record.unsatisfied))
            return facts | under("specification.requirements", total=total, satisfied=met)
        case kinds.EssConformance():
            facts = under(record.kind, status=record.status, passed=good, spec_digest=record.spec_digest)
            return facts | under(
                f"{record.kind}.scenarios", total=record.scenarios_total, failed=record.scenarios_failed
            )
        case kinds.TraceConformance(expectations_total=total, expectations_gapped=gapped, expectations_unknown=unknown):
            facts = under(record.kind, status=record.status, passed=good, spec_digest=record.spec_digest)
            return facts | under(f"{record.kind}.expectations", total=total, gapped=gapped, unknown=unknown)
    return {}


def artifact_facts(artifacts: Iterable[Artifact]) -> Facts:
    tally: dict[str, Counter[str]] = {}
    total = 0
    for artifact in artifacts:
        total += 1
        for kind in lineage(artifact.kind):
            tally.setdefault(kind, Counter())[artifact.status] += 1
    facts: dict[str, FactValue] = {"artifact.total": total}
    for kind, statuses in tally.items():
        approved = sum(statuses[status] for status in APPROVED_STATUSES)
        facts.update({f"artifact.{kind}.{status}.count": count for status, count in statuses.items()})
        facts |= under(f"artifact.{kind}", exists=True, count=statuses.total(), approved=approved > 0)
        facts[f"artifact.{kind}.approved.count"] = approved
    return facts
