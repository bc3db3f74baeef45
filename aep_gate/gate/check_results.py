"""Turns a run of a check, or the reports of other jobs, into observations."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from aep_gate.documents.config import GateConfig
from aep_gate.documents.records import Record
from aep_gate.engine.projection import outcome
from aep_gate.formats.results import NO_TEST_RAN, PASSED, WHOLE_COMMAND, Case, DoubtKind, Result, no_report
from aep_gate.gate.reports import NamedFiles
from aep_gate.gate.request import Request
from aep_gate.runner.checks import Check, Selection, interpret
from aep_gate.runner.step_runs import Run
from aep_gate.trust.fold import Pool, mint
from aep_gate.trust.observation import Observation, as_observed, is_bad_news
from aep_gate.verdict import Truth

_SHARD_POOLS = {"static-analysis": Pool("static_analysis"), "coverage": Pool("coverage")}


def pool_of_check(check: Check) -> Pool:
    kind = check.evidence.kind
    return Pool(kind, check.suite if kind == "test_result" else "")


def observed_in_run(check: Check, run: Run, now: datetime) -> Observation:
    evidence = check.evidence
    report = evidence.junit or evidence.sarif or ""
    observation = Observation(
        check.name,
        pool_of_check(check),
        interpret(check, run),
        check=check,
        command=run.command,
        output=run.exit.output,
        seconds=run.exit.seconds,
        is_whole=not any(mark in report for mark in "*?["),
    )
    if evidence.record:
        return _with_written_records(observation, check, run.records.get(f"record:{evidence.record}", ()))
    return _with_its_record(
        observation, evidence.verifier, now, subject=evidence.subject, provenance={"command": run.command}
    )


def _with_its_record(observation: Observation, verifier: str, now: datetime, **fields: object) -> Observation:
    if observation.truth is Truth.UNKNOWN:
        return observation
    # No step can speak as a person, whatever verifier it names.
    record = as_observed(mint(observation.pool, observation.result, verifier, now, **fields))
    return replace(observation, records=(record,) if record else ())


def _with_written_records(observation: Observation, check: Check, written: Sequence[Record]) -> Observation:
    kind = check.evidence.kind
    observed = [as_observed(record, check.evidence.verifier) for record in written if record.kind == kind]
    records = tuple(record for record in observed if record)
    doubt = observation.result.doubt
    if len(records) < len(written) or not written:
        doubt = doubt or no_report(f"its file must hold {kind} records, and cannot speak for a person")
    if kind == "test_result" and any(outcome(record) is None for record in records):
        doubt = doubt or NO_TEST_RAN
    return replace(observation, result=replace(observation.result, doubt=doubt), records=records)


def observed_in_reports(request: Request, named: NamedFiles) -> list[Observation]:
    found = []
    for suite in dict.fromkeys(suite for suite, _ in request.junit):
        result = named.result("junit", [pattern for name, pattern in request.junit if name == suite])
        tests = Observation(f"{suite}-reports", Pool("test_result", suite), result)
        found.append(_with_its_record(tests, "test-runner", request.now))
    if request.sarif:
        analysis = Observation("sarif-reports", Pool("static_analysis"), named.result("sarif", request.sarif))
        found.append(_with_its_record(analysis, "static-analyzer", request.now))
    if request.coverage:
        found.append(Observation("coverage-reports", Pool("coverage"), named.result("coverage", request.coverage)))
    for pattern in request.evidence:
        found.append(_observed_in_records(pattern, named, request.now))
    return [observation for observation in found if not _is_only_a_claim(observation)]


def _observed_in_records(pattern: str, named: NamedFiles, now: datetime) -> Observation:
    matched = named.files([pattern])
    records = named.records(matched.observed, now)
    records += filter(is_bad_news, named.records(matched.claimed, now))
    observed = [as_observed(record) for record in records]
    return Observation(pattern, Pool("records"), Result(doubt=matched.doubt), tuple(each for each in observed if each))


def _is_only_a_claim(observation: Observation) -> bool:
    """A claim of success counts for nothing, so it does not block either."""
    doubt = observation.result.doubt
    has_nothing_else = not observation.result.files and not observation.records
    return has_nothing_else and doubt is not None and doubt.kind is DoubtKind.CLAIMED


def not_affected(selection: Selection, observations: Sequence[Observation], now: datetime) -> list[Observation]:
    """Where nothing else of its kind ran, a step that was left out counts as one command that passed."""
    found = []
    pools = {each.pool for each in observations}
    for check in selection.not_affected:
        pool = pool_of_check(check)
        result = Result([Case(check.name, WHOLE_COMMAND, PASSED)] if check.counts_tests else [])
        observation = Observation(check.name, pool, result, check=check, is_whole=True, is_affected=False)
        if pool not in pools and not check.evidence.record:
            observation = _with_its_record(observation, check.evidence.verifier, now)
            pools.add(pool)
        found.append(observation)
    return found


def missing_shards(observations: Sequence[Observation], config: GateConfig) -> list[Observation]:
    """A step that runs the whole suite needs no shards. Reports must all be there."""
    found = []
    for suite, expected in config.shards.items():
        pool = _SHARD_POOLS.get(suite, Pool("test_result", suite))
        members = [each for each in observations if each.pool == pool]
        shards = [each for each in members if not each.is_whole]
        reported = sum(each.result.files for each in shards)
        if reported < expected and (shards or not members):
            doubt = no_report(f"{reported} of {expected} shards reported")
            found.append(Observation(f"{suite}-shards", pool, Result(doubt=doubt)))
    return found
