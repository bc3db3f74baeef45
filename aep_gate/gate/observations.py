"""Step 5, on what would land: the checks that the gate runs, and the reports that it is handed."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from aep_gate.documents.config import GateConfig
from aep_gate.documents.files import read_file
from aep_gate.documents.records import Record, read_records
from aep_gate.engine.projection import outcome
from aep_gate.formats.results import FAILED, PASSED, SKIPPED, Result, combined
from aep_gate.gate import trust
from aep_gate.gate.reports import CLAIMED, Named
from aep_gate.gate.request import Request
from aep_gate.proofs.replay import listed
from aep_gate.runner.checks import WHOLE_COMMAND, Check, Run, interpret
from aep_gate.trust.fold import Pool, mint, pool_of
from aep_gate.verdict import GATE, Finding, Row, Truth

_FINDINGS_KEPT = 50
_PLACE = re.compile(r"\w\.[A-Za-z]{1,6}(:\[?|\()[0-9]+")
_SHARD_KINDS = {"static-analysis": ("static_analysis", ""), "coverage": ("coverage", "")}


@dataclass(eq=False)
class Seen:
    """What one check, or one group of reports, showed."""

    name: str
    pool: Pool
    result: Result
    records: list[Record] = field(default_factory=list)
    command: str = ""
    output: str = ""
    is_whole: bool = False
    """Whether it is a whole suite, and not some shards of one."""

    @property
    def truth(self) -> Truth:
        if self.result.errors or self.result.count(FAILED) or any(map(_has_failed, self.records)):
            return Truth.FALSE
        return Truth.UNKNOWN if self.result.fault else Truth.TRUE

    def row(self) -> Row:
        result, truth = self.result, self.truth
        failing = [case for case in result.cases if case.status == FAILED and case.name != WHOLE_COMMAND]
        findings = [
            Finding(f"{c.name if c.file else c.id}: {c.message}".removesuffix(": "), c.file, c.line) for c in failing
        ]
        findings += result.findings[: result.errors]
        if truth is Truth.TRUE:
            counts = (f"{result.count(word)} {word}" for word in (PASSED, SKIPPED) if result.count(word))
            detail = ", ".join(counts) if result.files else ""
        elif findings:
            detail = f"{self.name}: {len(findings)} failing"
        else:
            printed = _telling_lines(self.output)
            detail = f"{self.name}: {result.fault or 'failed'}" + (printed and f"; it printed: {printed}")
        again = self.command or "aep-gate check  # once the reports are complete and green"
        return Row(
            f"check {self.name} passed",
            truth,
            GATE,
            detail,
            again,
            f"check:{self.name}",
            findings=tuple(findings[:_FINDINGS_KEPT]),
        )


def _telling_lines(output: str) -> str:
    """The first lines that name a place in a file and the last line, else the last few."""
    lines = [line.strip()[:160] for line in output.splitlines() if line.strip()]
    placed = [line for line in lines[:-1] if _PLACE.search(line)]
    return " / ".join([*placed[:2], lines[-1]] if placed else lines[-3:])


def _has_failed(record: Record) -> bool:
    return outcome(record) is False


def seen_in_run(check: Check, run: Run, now: datetime) -> Seen:
    evidence = check.evidence
    pool = (evidence.kind, check.suite if evidence.kind == "test_result" else "")
    result = interpret(check, run)
    is_whole = not any(mark in (evidence.junit or evidence.sarif or "") for mark in "*?[")
    seen = Seen(check.name, pool, result, command=run.command, output=run.exit.output, is_whole=is_whole)
    if not evidence.record:
        if seen.truth is not Truth.UNKNOWN:
            seen.records.append(
                mint(
                    pool, result, evidence.verifier, now, subject=evidence.subject, provenance={"command": run.command}
                )
            )
    else:
        written = run.records.get(f"record:{evidence.record}", ())
        seen.records += filter(
            None, (trust.as_observed(each, evidence.verifier) for each in written if each.kind == evidence.kind)
        )
        if len(seen.records) < len(written) or not written:
            result.fault = result.fault or f"its file must hold {evidence.kind} records, and cannot speak for a person"
        if any(each.kind == "test_result" and outcome(each) is None for each in seen.records):
            result.fault = result.fault or "no test ran"
    # No step can speak as a person, whatever verifier it names.
    seen.records = [each for each in seen.records if trust.as_observed(each)]
    return seen


def seen_in_reports(request: Request, named: Named) -> list[Seen]:
    found = []
    for suite in dict.fromkeys(suite for suite, _ in request.junit):
        result = named.result("junit", [pattern for name, pattern in request.junit if name == suite])
        found.append(_reported(Seen(f"{suite}-reports", ("test_result", suite), result), "test-runner", request.now))
    if request.sarif:
        seen = Seen("sarif-reports", ("static_analysis", ""), named.result("sarif", request.sarif))
        found.append(_reported(seen, "static-analyzer", request.now))
    if request.coverage:
        found.append(Seen("coverage-reports", ("coverage", ""), named.result("coverage", request.coverage)))
    for pattern in request.evidence:
        observed, claimed, fault = named.files([pattern])
        records = [record for path in observed for record in read_records(read_file(path), request.now)]
        records += filter(
            _has_failed, (each for path in claimed for each in read_records(read_file(path), request.now))
        )
        standing = list(filter(None, map(trust.as_observed, records)))
        found.append(Seen(pattern, ("records", ""), Result(fault=fault), standing))
    # A claim of success counts for nothing: it does not block either.
    return [seen for seen in found if seen.result.files or seen.records or CLAIMED not in seen.result.fault]


def _reported(seen: Seen, verifier: str, now: datetime) -> Seen:
    if seen.truth is not Truth.UNKNOWN:
        seen.records.append(mint(seen.pool, seen.result, verifier, now))
    return seen


def missing_shards(seen: Sequence[Seen], config: GateConfig) -> Iterable[Seen]:
    """A step that runs the whole suite needs no shards; reports must all be there."""
    for suite, expected in config.shards.items():
        pool = _SHARD_KINDS.get(suite, ("test_result", suite))
        members = [each for each in seen if each.pool == pool]
        shards = [each for each in members if not each.is_whole]
        files = combined(each.result for each in shards).files
        if files < expected and (shards or not members):
            yield Seen(f"{suite}-shards", pool, Result(fault=f"{files} of {expected} shards reported"))


def spoiled(seen: Iterable[Seen]) -> set[Pool]:
    """The pools with a part that went unobserved, or that failed in a way that its records do not show."""
    gaps = [
        each
        for each in seen
        if each.result.fault or (each.truth is Truth.FALSE and not any(map(_has_failed, each.records)))
    ]
    return {pool for each in gaps for pool in (each.pool, *map(pool_of, each.records))}


def claims(paths: Sequence[str]) -> str:
    return f"{listed(paths)}: claimed, not observed" if paths else ""
