"""From results to records, folded pessimistically so that no good news can replace bad."""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any, NamedTuple, TypeVar

from aep_gate.documents.records import ContractResult, Producer, Record, StaticAnalysis, TestResult
from aep_gate.documents.times import Instant
from aep_gate.engine.projection import outcome
from aep_gate.formats.results import FAILED, PASSED, SKIPPED, Result

R = TypeVar("R", bound=Record)


_COUNTS = {
    "test_result": ("passed", "failed", "skipped"),
    "static_analysis": ("errors", "warnings"),
    "contract_result": ("checked", "failed", "breaking_changes"),
}


class Pool(NamedTuple):
    """Records that add up."""

    kind: str
    suite: str = ""


def verifier(name: str) -> Producer:
    return Producer.model_construct(producer="verifier", verifier=name)


def make(model: type[R], kind: str, producer: Producer, now: datetime, **fields: Any) -> R:
    """A record of the gate's own making, which needs no validation."""
    return model.model_construct(kind=kind, producer=producer, observed_at=Instant(now), **fields)


def mint(pool: Pool, result: Result, by: str, now: datetime, **fields: Any) -> Record:
    kind, suite = pool
    passed, failed = result.count(PASSED), result.count(FAILED)
    if kind == "test_result":
        fields.update(suite=suite, passed=passed, failed=failed, skipped=result.count(SKIPPED))
        return make(TestResult, kind, verifier(by), now, **fields)
    if kind == "contract_result":
        return make(ContractResult, kind, verifier(by), now, checked=passed + failed, failed=failed, **fields)
    return make(StaticAnalysis, kind, verifier(by), now, errors=result.errors, warnings=result.warnings, **fields)


def pool_of(record: Record) -> Pool:
    return Pool(record.kind, getattr(record, "suite", ""))


def fold(records: Iterable[Record], spoiled: Collection[Pool]) -> list[Record]:
    """Gives each record its pool's totals, and puts bad news last, where it sets the facts.

    A pool is `spoiled` when a part of it went unobserved. It can then show a failure and never a success.
    """
    pools: dict[Pool, list[Record]] = {}
    for record in records:
        pools.setdefault(pool_of(record), []).append(record)
    folded: list[Record] = []
    for pool, members in pools.items():
        totals = {name: sum(getattr(each, name) for each in members) for name in _COUNTS.get(pool.kind, ())}
        summed = [each.model_copy(update=totals) for each in members]
        has_gap = pool in spoiled or (bool(totals) and any(outcome(each) is None for each in members))
        folded += [each for each in summed if not has_gap or outcome(each) is False]
    return sorted(folded, key=lambda record: outcome(record) is False)
