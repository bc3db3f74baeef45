"""What `approve`, `waive` and `attest` put in a record, and what the signer is shown before signing it."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import yaml

from aep_gate.documents.predicates import literal
from aep_gate.documents.prefixes import declared_kind
from aep_gate.documents.project import SIGNERS
from aep_gate.documents.record_files import read_records
from aep_gate.documents.source import Source, suggest
from aep_gate.documents.store import Store
from aep_gate.documents.times import Instant
from aep_gate.engine.projection import result
from aep_gate.errors import GateError
from aep_gate.gate.artifacts import content_digest
from aep_gate.gate.digest import digest_of, unsigned_tree
from aep_gate.gate.floors import floors
from aep_gate.gate.gate_rows import ROW_IDS
from aep_gate.gate.people import authors_of, hear_people, subjects_of
from aep_gate.gate.pipelines import pipeline_changes
from aep_gate.gate.proposal import Proposal
from aep_gate.report.summary import count, first
from aep_gate.signing.records import Signed
from aep_gate.signing.signers import signs_as, why_not_accepted
from aep_gate.trust.observation import as_observed

WAIVER_DAYS = 14
_FILES_SHOWN = 50


class Draft(NamedTuple):
    fields: dict[str, str]
    shown: Sequence[str]


def approval(proposal: Proposal, named: str | None) -> Draft:
    fields = {"type": "approval", "digest": digest_of(proposal)}
    shown = _description(proposal)
    if not named and (declared := declared_kind("", subjects_of(proposal))):
        fields["declared"] = declared
        shown.append(f"declared: {declared}, by the prefix of its commits")
    if named:
        fields["approval"] = named
        shown.append(f"approval: {named}")
    return Draft(fields, [*shown, f"digest: {fields['digest']}"])


def artifact_approval(proposal: Proposal, name: str) -> Draft:
    entries = Store.of(proposal.landed, proposal.rules.proposed).entries
    if name not in entries:
        raise GateError(f"no committed artifact is named `{name}`", suggest(name, entries, "commit it first"))
    artifact, digest = entries[name].artifact, content_digest(entries[name], proposal.landed)
    described = f"artifact: {name} ({artifact.kind}, {artifact.status}) at {artifact.path or artifact.location}"
    return Draft({"type": "artifact-approval", "artifact": name, "digest": digest}, [described, f"digest: {digest}"])


def waiver(proposal: Proposal, waives: str, reason: str, end: datetime | None, now: datetime) -> Draft:
    rules = proposal.rules
    known = [*rules.trusted.book.principles.ids(), *rules.proposed.book.principles.ids(), *ROW_IDS]
    # A row such as `check:ruff` is known by its beginning, `check:`.
    name, colon, _ = waives.partition(":")
    if name + colon not in known:
        hint = suggest(waives, known, "`aep-gate check --format json` gives each row's id")
        raise GateError(f"`{waives}` is neither a principle nor a gate row", hint)
    expires = Instant((end or now + timedelta(days=WAIVER_DAYS)).replace(microsecond=0))
    if not expires.is_after(now) or not reason.strip():
        raise GateError("a waiver needs a reason, and an end that lies ahead", "check --reason and --expires")
    terms = {"waives": waives, "reason": reason, "expires": str(expires)}
    shown = [*_description(proposal), *(f"{key}: {value}" for key, value in terms.items())]
    return Draft({"type": "waiver", "digest": digest_of(proposal), **terms}, shown)


def attestation(proposal: Proposal, source: Source, named_verifier: str | None, now: datetime) -> Draft:
    records = read_records(source, now)
    verifiers = {named_verifier or record.producer.verifier for record in records}
    verifier = verifiers.pop() if len(verifiers) == 1 else None
    if not verifier:
        raise GateError(f"{source.path} does not name exactly one verifier", "pass --verifier")
    if not all(as_observed(record, verifier) for record in records):
        raise GateError("a review, an approval or a diff cannot be attested", "`aep-gate approve` speaks for a person")
    repository, commits = proposal.repository, proposal.commits
    tree = unsigned_tree(repository, repository.snapshot(commits.head.commit))
    text = source.data.decode(yaml.reader.Reader(source.data).encoding or "utf-8").removeprefix("\ufeff")
    shown = [f"verifier: {verifier}", f"tree: {tree}"]
    shown += [f"{record.kind} of {record.observed_at}: {result(record)}" for record in records]
    if commits.landed != commits.head.commit:
        shown.append(f"note: this counts only if that tree is what lands; merge {commits.base.name} in first")
    return Draft({"type": "attestation", "tree": tree, "verifier": verifier, "records": text}, shown)


def why_it_will_not_count(proposal: Proposal, record: Signed) -> str:
    """A sentence, or nothing if it counts."""
    signer = record.statement.signer
    if not signs_as(record, proposal.signers, [signer]):
        why = why_not_accepted(record, proposal.signers)
        return f"{signer} with this key is not in the rules' {SIGNERS} for {record.namespace}{why}"
    earlier = hear_people(proposal).refusals
    refusals = hear_people(proposal, also=[record]).refusals
    return str(refusals[-1]) if len(refusals) > len(earlier) else ""


def _description(proposal: Proposal) -> list[str]:
    base, head = proposal.commits.base, proposal.commits.head
    if not proposal.files:
        raise GateError(f"nothing differs from {base.name}", "check out the branch that you mean to sign for")
    task, figures = proposal.binding.task, proposal.change.figures
    return [
        f"change: {head.commit[:10]} against {base.name}, by {', '.join(authors_of(proposal))}",
        f"task: {task.id}, as {' and '.join(_terms(proposal))}",
        *(f"declared: {path} = {literal(value)}" for path, value in task.constraints.facts.items()),
        f"{count(len(proposal.files), 'file')}, +{figures.lines_added} -{figures.lines_removed}:",
        *(f"  {name}" for name in first(_files(proposal), _FILES_SHOWN)),
    ]


def _terms(proposal: Proposal) -> list[str]:
    """Each kind and profile that the change is judged under."""
    binding = proposal.binding
    terms = set()
    for floor in floors(proposal.paths, proposal.rules.proposed, proposal.submodules):
        terms.add(f"{binding.kind or floor.kind} under {floor.profile}")
    if not binding.is_implicit:
        terms.add(f"{binding.kind or binding.task.kind} under {binding.task.profile}")
    return sorted(terms)


def _files(proposal: Proposal) -> list[str]:
    """Changes to the rules come first, so that a long list cannot hide them."""
    rule_paths = {*proposal.rules.changed, *pipeline_changes(proposal.change)}
    rules, others = [], []
    for file in proposal.files:
        name = " -> ".join(file.paths)
        if rule_paths.isdisjoint(file.paths):
            others.append(name)
        else:
            rules.append(f"{name}  (rules)")
    return rules + others
