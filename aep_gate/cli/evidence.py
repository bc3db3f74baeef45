"""`aep-gate evidence inspect`"""

import os
from argparse import ArgumentParser, Namespace
from datetime import datetime

from aep_gate.cli import options, output
from aep_gate.documents.files import Folder, read_file
from aep_gate.documents.project import SIGNED, SIGNERS
from aep_gate.errors import GateError
from aep_gate.gate.local_rules import project_root
from aep_gate.report.escape import plain
from aep_gate.signing.inventory import Entry, is_signed, plain_entries, signed_entries
from aep_gate.signing.signers import AllowedSigners

_UNITS = (("d", 86400), ("h", 3600), ("m", 60), ("s", 1))


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    inspect = actions.add_parser("inspect", help="list records and their age", allow_abbrev=False)
    inspect.add_argument("files", nargs="*", metavar="FILE", help="evidence files (default: the signed records)")
    options.add_format(inspect)
    options.add_clock(inspect)


def run(arguments: Namespace) -> int:
    now = arguments.at
    entries = _entries(arguments.files, now)
    if arguments.format == "json":
        output.print_json({"records": [_as_json(entry, now) for entry in entries]})
    else:
        print(output.safe(_table(entries, now) if entries else "No records."))
    return 0


def _entries(files: list[str], now: datetime) -> list[Entry]:
    root = project_root()
    signers = AllowedSigners.of(Folder(root), now) if root else AllowedSigners(b"", b"", now)
    entries: list[Entry] = []
    if files:
        for source in map(read_file, files):
            entries += signed_entries(source, signers) if is_signed(source) else plain_entries(source)
        return entries
    if not root:
        raise GateError("there is no project here to list the signed records of", "name the evidence files")
    for path in Folder(root).under(SIGNED):
        if path.endswith(".yaml"):
            entries += signed_entries(read_file(os.path.relpath(f"{root}/{path}")), signers)
    return entries


def _as_json(entry: Entry, now: datetime) -> dict[str, object]:
    observed_at = str(entry.observed_at) if entry.observed_at else None
    return {**entry._asdict(), "observed_at": observed_at, "age_seconds": _age(entry, now)}


def _age(entry: Entry, now: datetime) -> int | None:
    return int((now - entry.observed_at.time).total_seconds()) if entry.observed_at else None


def _in_words(seconds: int | None) -> str:
    if seconds is None:
        return ""
    if seconds < 0:
        return "in the future"
    for unit, size in _UNITS:
        if seconds >= size:
            return f"{seconds // size}{unit}"
    return "0s"


def _table(entries: list[Entry], now: datetime) -> str:
    from tabulate import tabulate

    columns = {
        "kind": [each.kind for each in entries],
        "about": [each.about for each in entries],
        "result": [each.result for each in entries],
        "by": [each.by for each in entries],
        "observed": [str(each.observed_at or "") for each in entries],
        "age": [_in_words(_age(each, now)) for each in entries],
        "signature": [each.signature for each in entries],
        "file": [os.path.basename(each.path) for each in entries],
    }
    shown = {title: list(map(plain, cells)) for title, cells in columns.items() if any(cells)}
    table = tabulate(shown, "keys", disable_numparse=True)
    if "signature" not in shown:
        return table
    return f"{table}\n\nSignatures are checked against this checkout's {SIGNERS}; `aep-gate check` says which count."
