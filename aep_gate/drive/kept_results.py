"""What a run's checks showed, as the trail keeps it."""

import json
from collections.abc import Iterable
from typing import Any

from aep_gate.documents.record_files import Records
from aep_gate.documents.records import Record
from aep_gate.errors import GateError
from aep_gate.formats.results import Result
from aep_gate.guard.runs import Event, Trail, read_whole, write_whole
from aep_gate.runner.checks import Check
from aep_gate.trust.fold import Pool
from aep_gate.trust.observation import Observation

_OUTPUT_KEPT = 2000


def dump_records(records: Iterable[Record]) -> list[dict[str, Any]]:
    """In the format of an evidence file."""
    dumped = []
    for record in records:
        fields = record.model_dump(mode="json", exclude={"observed_at"}, exclude_none=True)
        dumped.append({**fields, "observed_at": str(record.observed_at)})
    return dumped


def records_of(event: Event) -> tuple[Record, ...]:
    return tuple(Records.model_validate(event["records"]).root)


def keep_observation(trail: Trail, name: str, observation: Observation) -> None:
    """A report's tests and lines can be many, so they lie beside the trail."""
    output = observation.output[-_OUTPUT_KEPT:]
    stored = [observation.name, observation.pool, observation.command, output, observation.result.dump()]
    write_whole(f"{trail.folder}/{name}", json.dumps(stored))


def kept_observation(trail: Trail, event: Event, check: Check | None) -> Observation:
    path = f"{trail.folder}/{event['result']}"
    try:
        name, (kind, suite), command, output, result = json.loads(read_whole(path) or b"")
    except ValueError:
        raise GateError(f"{path} is missing or damaged", "start a new run") from None
    return Observation(name, Pool(kind, suite), Result.load(result), records_of(event), check, command, output)
