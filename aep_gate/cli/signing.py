"""What `approve`, `waive` and `attest` share: their options, and what they print."""

import os
import shlex
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from datetime import UTC, datetime

from aep_gate.cli import options, output
from aep_gate.documents.times import Instant
from aep_gate.gate.proposal import Proposal, propose
from aep_gate.gate.to_sign import Draft, why_it_will_not_count
from aep_gate.git.repository import Repository
from aep_gate.signing.keys import find_identity
from aep_gate.signing.store import write_signed


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--key", metavar="FILE", help="the SSH key (default: git's user.signingkey)")
    parser.add_argument("--as", dest="signer", metavar="PRINCIPAL", help="who signs (default: git's user.email)")
    options.add_change(parser)
    options.add_format(parser)
    options.add_clock(parser)


def proposal_of(arguments: Namespace) -> Proposal:
    # `check` verifies by its own clock, so an earlier --at must not make an expired key look good here.
    now = max(arguments.at, datetime.now(UTC))
    return propose(Repository(), replace(options.change_of(arguments), now=now))


def write_record(arguments: Namespace, proposal: Proposal, draft: Draft) -> int:
    """Shows what is signed, signs it, and writes the file. A record that would not count is written with a warning."""
    root = proposal.repository.root
    fields, shown = draft
    signer, key = find_identity(proposal.repository, arguments.signer, arguments.key)
    if arguments.format == "text":
        lines = [f"Signing as {signer}: {fields['type']}", *(f"  {text}" for text in shown)]
        print(output.safe(lines), flush=True)
    signed_at = Instant(arguments.at.replace(microsecond=0))
    fields = {**fields, "signer": signer, "signed_at": str(signed_at)}
    record = write_signed(root, fields, key)
    warning = why_it_will_not_count(proposal, record)
    if arguments.format == "json":
        output.print_json({"path": record.path, **fields, "counts": not warning, "warning": warning})
        return 0
    path = os.path.relpath(os.path.join(root, record.path))
    print(f"Wrote {path}")
    if warning:
        print(output.safe(f"It will not count: {warning}."))
    else:
        print(f"next: git add {shlex.quote(path)} && git commit -m 'Add a signed {fields['type']}'")
    return 0
