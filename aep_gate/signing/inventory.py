"""What evidence files and signed records say, who said it and when. Whether it counts is for `check` to decide."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from aep_gate.documents.parsing import parse
from aep_gate.documents.record_files import Records
from aep_gate.documents.records import Record
from aep_gate.documents.source import Source
from aep_gate.documents.statements import Statement
from aep_gate.documents.times import Instant
from aep_gate.engine.projection import outcome, result
from aep_gate.errors import GateError
from aep_gate.signing.records import FORMAT, read_signed
from aep_gate.signing.signers import AllowedSigners, signs_as

_SUBJECTS = (
    "suite",
    "claim",
    "property",
    "approval",
    "metric",
    "environment",
    "service",
    "artifact",
    "subject",
    "tool",
)
_OUTCOMES = ("decision", "disposition", "status", "value")


class Entry(NamedTuple):
    path: str
    kind: str
    about: str
    result: str
    by: str
    observed_at: Instant | None
    signature: str = ""
    """`valid` or `invalid`, for a signed record."""


def is_signed(source: Source) -> bool:
    return f"format: {FORMAT}".encode() in source.data[:100]


def plain_entries(source: Source) -> Iterator[Entry]:
    """Unlike `read_records`, this lists a record that is dated in the future."""
    records: tuple[Record, ...] = parse(Records, source).require().root
    for record in records:
        said = result(record) if outcome(record) is not None else _first_of(record, _OUTCOMES)
        by = f"{record.producer.producer} {record.producer.name}"
        yield Entry(source.path, record.kind, _first_of(record, _SUBJECTS), said, by, record.observed_at)


def _first_of(record: Record, fields: tuple[str, ...]) -> str:
    """The value of the first of these fields that the record has."""
    for name in fields:
        value = getattr(record, name, None)
        if value is not None:
            return str(value)
    return ""


def signed_entries(source: Source, signers: AllowedSigners) -> list[Entry]:
    """An attestation is listed as the records that it holds. A file that cannot be read is listed as `unreadable`."""
    try:
        signed = read_signed(source.path, source.data)
        statement = signed.statement
        entries = []
        if statement.type == "attestation":
            entries = list(plain_entries(Source(source.path, statement.records.encode())))
    except GateError as error:
        return [Entry(source.path, "unreadable", error.message.partition("\n")[0], "", "", None, "invalid")]
    if not entries:
        about, said = _about_and_result(statement, signers.now)
        entries = [Entry(source.path, statement.type, about, said, "", statement.signed_at)]
    signature = "valid" if signs_as(signed, signers, [statement.signer]) else "invalid"
    return [entry._replace(by=statement.signer, signature=signature) for entry in entries]


def _about_and_result(statement: Statement, now: datetime) -> tuple[str, str]:
    match statement.type:
        case "waiver":
            state = "until" if now < statement.expires.time else "expired"
            return statement.waives, f"{state} {statement.expires}"
        case "approval":
            return f"{statement.approval or 'change'} {statement.digest[:12]}", "granted"
        case "artifact-approval":
            return statement.artifact, "granted"
    return "no records", ""
