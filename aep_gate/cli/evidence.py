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
    entries, now = _entries(arguments.files, arguments.at), arguments.at
    if arguments.format == "json":
        records = [
            {
                **each._asdict(),
                "observed_at": each.observed_at and str(each.observed_at),
                "age_seconds": _age(each, now),
            }
            for each in entries
        ]
        output.print_json({"records": records})
    else:
        print(output.safe(_table(entries, now) if entries else "No records."))
    return 0


def _entries(files: list[str], now: datetime) -> list[Entry]:
    root = project_root()
    if not files and not root:
        raise GateError("there is no project here to list the signed records of", "name the evidence files")
    signers = AllowedSigners.of(Folder(root), now) if root else AllowedSigners(b"", b"", now)
    own = [os.path.relpath(f"{root}/{path}") for path in Folder(root).under(SIGNED)] if root and not files else []
    entries: list[Entry] = []
    for source in map(read_file, files or [path for path in own if path.endswith(".yaml")]):
        entries += signed_entries(source, signers) if own or is_signed(source) else plain_entries(source)
    return entries


def _age(entry: Entry, now: datetime) -> int | None:
    return int((now - entry.observed_at.time).total_seconds()) if entry.observed_at else None


def _in_words(seconds: int | None) -> str:
    if seconds is None or seconds < 0:
        return "" if seconds is None else "in the future"
    return next((f"{seconds // size}{unit}" for unit, size in _UNITS if seconds >= size), "0s")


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
    note = f"\n\nSignatures are checked against this checkout's {SIGNERS}; `aep-gate check` says which count."
    return tabulate(shown, "keys", disable_numparse=True) + note * ("signature" in shown)
