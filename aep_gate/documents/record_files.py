"""Evidence files. Importing this builds a validator, so a module that `check` always loads imports it late."""

from collections.abc import Iterator
from datetime import datetime
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field, RootModel

from aep_gate.documents.model import Many
from aep_gate.documents.parsing import parse
from aep_gate.documents.records import (
    Approval,
    ArtifactRecord,
    ContractResult,
    DeploymentResult,
    DiffRecord,
    EssConformance,
    HealthObservation,
    MetricObservation,
    PropertyTestResult,
    Record,
    Review,
    SpecificationRecord,
    StaticAnalysis,
    TestResult,
    TraceConformance,
    Verification,
)
from aep_gate.documents.source import Source
from aep_gate.documents.vocabulary import EVIDENCE_SPELLINGS
from aep_gate.verdict import InvalidError, Problem


def _canonical_kind(value: Any) -> Any:
    """A record's kind has other spellings, and the union below knows only the main one."""
    kind = value.get("kind") if isinstance(value, dict) else None
    if isinstance(kind, str) and kind in EVIDENCE_SPELLINGS:
        return {**value, "kind": EVIDENCE_SPELLINGS[kind]}
    return value


AnyRecord = Annotated[
    TestResult
    | StaticAnalysis
    | ContractResult
    | PropertyTestResult
    | DeploymentResult
    | MetricObservation
    | HealthObservation
    | Approval
    | DiffRecord
    | ArtifactRecord
    | Review
    | Verification
    | SpecificationRecord
    | EssConformance
    | TraceConformance,
    Field(discriminator="kind"),
    BeforeValidator(_canonical_kind),
]


class Records(RootModel[Any]):
    """An evidence file: a list of records, or one."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    root: Many[AnyRecord]


def read_records(source: Source, now: datetime) -> tuple[Record, ...]:
    """Every record of an evidence file. One that was observed after `now` is refused."""
    records: tuple[Record, ...] = parse(Records, source).require().root
    if problems := list(_from_the_future(source, records, now)):
        raise InvalidError(problems)
    return records


def _from_the_future(source: Source, records: tuple[Record, ...], now: datetime) -> Iterator[Problem]:
    for index, record in enumerate(records):
        if record.observed_at.is_after(now):
            message = f"the record is dated {record.observed_at}, which is in the future"
            yield source.problem("future_observation", message, "give the time it was observed", (index, "observed_at"))
