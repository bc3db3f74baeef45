"""What `approve`, `waive` and `attest` share: the change, the key, and writing the record."""

import os
import shlex
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from aep_gate.cli import options, output
from aep_gate.documents.predicates import literal
from aep_gate.documents.project import SIGNED, SIGNERS
from aep_gate.documents.times import Instant
from aep_gate.errors import GateError
from aep_gate.gate.judge import propose
from aep_gate.gate.paths import floors
from aep_gate.gate.people import why_not_signer
from aep_gate.gate.proposal import Proposal
from aep_gate.git.repository import Repository
from aep_gate.git.setup import user_email
from aep_gate.report.summary import count, first
from aep_gate.signing.records import read_signed, sign
from aep_gate.signing.signers import signs_as, why_not_accepted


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


def describe_change(proposal: Proposal) -> list[str]:
    if not proposal.files:
        raise GateError(
            f"nothing differs from {proposal.commits.base.name}", "check out the branch that you mean to sign for"
        )
    binding, figures = proposal.binding, proposal.change.figures
    terms = {
        f"{binding.kind or floor.kind} under {floor.profile}"
        for floor in floors(proposal.paths, proposal.proposed, proposal.submodules)
    }
    terms |= set() if binding.is_implicit else {f"{binding.kind or binding.task.kind} under {binding.task.profile}"}
    rules = {*proposal.rule_changes, *proposal.pipeline_changes}
    files = [" -> ".join(file.paths) + "  (rules)" * (not rules.isdisjoint(file.paths)) for file in proposal.files]
    return [
        f"change: {proposal.commits.head.commit[:10]} against {proposal.commits.base.name}, "
        f"by {', '.join(proposal.authors)}",
        f"task: {binding.task.id}, as {' and '.join(sorted(terms))}",
        *(f"declared: {path} = {literal(value)}" for path, value in binding.task.constraints.facts.items()),
        f"{count(len(files), 'file')}, +{figures.lines_added} -{figures.lines_removed}:",
        *(f"  {name}" for name in first(sorted(files, key=lambda name: not name.endswith("(rules)")), 50)),
    ]


def write_record(arguments: Namespace, proposal: Proposal, fields: dict[str, str], shown: Sequence[str]) -> int:
    """Shows what is signed, signs it, and writes the file. A record that would not count is written with a warning."""
    repository = proposal.repository
    signer = arguments.signer or user_email(repository)
    key = arguments.key or repository.git.ask("config", "user.signingkey")
    if not signer or not key:
        missing = "--as or git's user.email" if key else "--key or git's user.signingkey"
        raise GateError(f"{missing} must say {'who signs' if key else 'which SSH key to sign with'}")
    if arguments.format == "text":
        lines = [f"Signing as {signer}: {fields['type']}", *(f"  {text}" for text in shown)]
        print(output.safe(lines), flush=True)
    stamp = {"signer": signer, "signed_at": str(Instant(arguments.at.replace(microsecond=0)))}
    with tempfile.NamedTemporaryFile("w", suffix=".pub") as public:
        # git's setting may be the public key itself, whose private half an agent holds.
        is_literal = key.startswith(("key::", "ssh-")) and " " in key
        print(key.removeprefix("key::"), file=public, flush=True)
        name, data = sign({**fields, **stamp}, public.name if is_literal else os.path.expanduser(key))
    folder = Path(repository.root, SIGNED)
    if folder.resolve() != Path(repository.root).resolve() / SIGNED:
        raise GateError(f"{SIGNED} is a link", "replace it with a folder")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).unlink(missing_ok=True)
    (folder / name).write_bytes(data)

    record = read_signed(name, data)
    warning = why_not_signer(proposal, record)
    if not signs_as(record, proposal.allowed_signers, [signer]):
        warning = f"with this key is not in the rules' {SIGNERS} for {record.namespace}"
        warning += why_not_accepted(record, proposal.allowed_signers)
    path = os.path.relpath(folder / name)
    if arguments.format == "json":
        output.print_json({"path": f"{SIGNED}/{name}", **fields, **stamp, "counts": not warning, "warning": warning})
    else:
        print(f"Wrote {path}")
        commit = f"next: git add {shlex.quote(path)} && git commit -m 'Add a signed {fields['type']}'"
        print(output.safe(f"It will not count: {signer} {warning}.") if warning else commit)
    return 0
