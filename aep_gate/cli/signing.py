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
from aep_gate.signing.store import commit_message, commit_signed, write_signed
from aep_gate.trust.admit import is_listed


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


def write_record(arguments: Namespace, proposal: Proposal, draft: Draft, *, commit: bool | None = False) -> int:
    """Shows what is signed, signs it, and writes the file. A record that would not count is written with a warning.

    With `commit` None, the record is committed only if its signer approves their own changes.
    """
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
    if commit is None:
        commit = is_listed(signer, proposal.rules.who_is_who.self_approval)
    is_committed = commit and not warning and _is_checked_out(proposal)
    if is_committed:
        commit_signed(proposal.repository, record)
    if arguments.format == "json":
        outcome = {"counts": not warning, "warning": warning, "committed": is_committed}
        output.print_json({"path": record.path, **fields, **outcome})
        return 0
    path = os.path.relpath(os.path.join(root, record.path))
    print(f"Committed {path}" if is_committed else f"Wrote {path}")
    if warning:
        print(output.safe(f"It will not count: {warning}."))
    elif not is_committed:
        print(f"next: git add {shlex.quote(path)} && git commit -m {shlex.quote(commit_message(record))}")
    return 0


def _is_checked_out(proposal: Proposal) -> bool:
    """Whether a commit made now would be the next one of the change."""
    repository = proposal.repository
    return bool(repository.current_branch) and proposal.commits.head.commit == repository.head
