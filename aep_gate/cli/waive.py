"""`aep-gate waive`"""

from argparse import ArgumentParser, Namespace
from datetime import timedelta

from aep_gate.cli import options, signing
from aep_gate.documents.source import suggest
from aep_gate.documents.times import Instant
from aep_gate.errors import GateError
from aep_gate.gate.gate_rows import ROW_IDS

DEFAULT_DAYS = 14


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="a principle, or a gate row's id")
    parser.add_argument("--reason", required=True, help="why this change need not meet it")
    parser.add_argument("--expires", type=options.moment, metavar="TIME", help=f"default: in {DEFAULT_DAYS} days")
    signing.add_arguments(parser)


def run(arguments: Namespace) -> int:
    proposal = signing.proposal_of(arguments)
    known = [*proposal.trusted.book.principles.ids(), *proposal.proposed.book.principles.ids(), *ROW_IDS]
    # A row such as `check:ruff` is known by its beginning, `check:`.
    name, colon, _ = arguments.id.partition(":")
    if name + colon not in known:
        hint = suggest(arguments.id, known, "`aep-gate check --format json` gives each row's id")
        raise GateError(f"`{arguments.id}` is neither a principle nor a gate row", hint)
    end = arguments.expires or arguments.at + timedelta(days=DEFAULT_DAYS)
    expires = Instant(end.replace(microsecond=0))
    if not expires.is_after(arguments.at) or not arguments.reason.strip():
        raise GateError("a waiver needs a reason, and an end that lies ahead", "check --reason and --expires")
    terms = {"waives": arguments.id, "reason": arguments.reason, "expires": str(expires)}
    shown = signing.describe_change(proposal)
    shown += [f"{key}: {value}" for key, value in terms.items()]
    return signing.write_record(arguments, proposal, {"type": "waiver", "digest": proposal.digest, **terms}, shown)
