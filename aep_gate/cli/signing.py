"""What `approve`, `waive` and `attest` share: their options, and what they print."""

import os
import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from aep_gate.cli import options, output
from aep_gate.documents.predicates import literal
from aep_gate.documents.project import SIGNERS
from aep_gate.documents.times import Instant
from aep_gate.errors import GateError
from aep_gate.gate.judge import propose
from aep_gate.gate.paths import floors
from aep_gate.gate.people import why_not_signer
from aep_gate.gate.proposal import Proposal
from aep_gate.git.repository import Repository
from aep_gate.report.summary import count, first
from aep_gate.signing.keys import find_identity
from aep_gate.signing.records import Signed
from aep_gate.signing.signers import signs_as, why_not_accepted
from aep_gate.signing.store import write_signed

_FILES_SHOWN = 50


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
    """What a signer is shown before signing for a change."""
    base, head = proposal.commits.base, proposal.commits.head
    if not proposal.files:
        raise GateError(f"nothing differs from {base.name}", "check out the branch that you mean to sign for")
    task = proposal.binding.task
    figures = proposal.change.figures
    return [
        f"change: {head.commit[:10]} against {base.name}, by {', '.join(proposal.authors)}",
        f"task: {task.id}, as {' and '.join(_terms(proposal))}",
        *(f"declared: {path} = {literal(value)}" for path, value in task.constraints.facts.items()),
        f"{count(len(proposal.files), 'file')}, +{figures.lines_added} -{figures.lines_removed}:",
        *(f"  {name}" for name in first(_files(proposal), _FILES_SHOWN)),
    ]


def _terms(proposal: Proposal) -> list[str]:
    """Each kind and profile that the change is judged under."""
    binding = proposal.binding
    terms = set()
    for floor in floors(proposal.paths, proposal.proposed, proposal.submodules):
        terms.add(f"{binding.kind or floor.kind} under {floor.profile}")
    if not binding.is_implicit:
        terms.add(f"{binding.kind or binding.task.kind} under {binding.task.profile}")
    return sorted(terms)


def _files(proposal: Proposal) -> list[str]:
    """Changes to the rules come first, so that a long list cannot hide them."""
    rule_paths = {*proposal.rule_changes, *proposal.pipeline_changes}
    rules, others = [], []
    for file in proposal.files:
        name = " -> ".join(file.paths)
        if rule_paths.isdisjoint(file.paths):
            others.append(name)
        else:
            rules.append(f"{name}  (rules)")
    return rules + others


def write_record(arguments: Namespace, proposal: Proposal, fields: dict[str, str], shown: Sequence[str]) -> int:
    """Shows what is signed, signs it, and writes the file. A record that would not count is written with a warning."""
    root = proposal.repository.root
    signer, key = find_identity(proposal.repository, arguments.signer, arguments.key)
    if arguments.format == "text":
        lines = [f"Signing as {signer}: {fields['type']}", *(f"  {text}" for text in shown)]
        print(output.safe(lines), flush=True)
    signed_at = Instant(arguments.at.replace(microsecond=0))
    fields = {**fields, "signer": signer, "signed_at": str(signed_at)}
    record = write_signed(root, fields, key)
    warning = _why_it_will_not_count(proposal, record)
    if arguments.format == "json":
        output.print_json({"path": record.path, **fields, "counts": not warning, "warning": warning})
        return 0
    path = os.path.relpath(os.path.join(root, record.path))
    print(f"Wrote {path}")
    if warning:
        print(output.safe(f"It will not count: {signer} {warning}."))
    else:
        print(f"next: git add {shlex.quote(path)} && git commit -m 'Add a signed {fields['type']}'")
    return 0


def _why_it_will_not_count(proposal: Proposal, record: Signed) -> str:
    signers = proposal.allowed_signers
    if not signs_as(record, signers, [record.statement.signer]):
        return f"with this key is not in the rules' {SIGNERS} for {record.namespace}{why_not_accepted(record, signers)}"
    return why_not_signer(proposal, record)
