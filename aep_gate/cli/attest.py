"""`aep-gate attest`"""

from argparse import ArgumentParser, Namespace

import yaml

from aep_gate.cli import signing
from aep_gate.documents.files import read_file
from aep_gate.documents.records import read_records
from aep_gate.engine.projection import result
from aep_gate.errors import GateError
from aep_gate.gate import trust


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the records")
    parser.add_argument("--verifier", metavar="NAME", help="the verifier to speak as (default: the records' own)")
    signing.add_arguments(parser)


def run(arguments: Namespace) -> int:
    source = read_file(arguments.file)
    records = read_records(source, arguments.at)
    named = {arguments.verifier or record.producer.verifier for record in records}
    if len(named) != 1 or not (verifier := named.pop()):
        raise GateError(f"{source.path} does not name exactly one verifier", "pass --verifier")
    if not all(trust.as_observed(record, verifier) for record in records):
        raise GateError("a review, an approval or a diff cannot be attested", "`aep-gate approve` speaks for a person")
    proposal = signing.proposal_of(arguments)
    tree = proposal.unsigned_tree(proposal.repository.snapshot(proposal.commits.head.commit))
    text = source.data.decode(yaml.reader.Reader(source.data).encoding or "utf-8").removeprefix("\ufeff")
    shown = [
        f"verifier: {verifier}",
        f"tree: {tree}",
        *(f"{each.kind} of {each.observed_at}: {result(each)}" for each in records),
    ]
    if proposal.commits.landed != proposal.commits.head.commit:
        shown.append(f"note: this counts only if that tree is what lands; merge {proposal.commits.base.name} in first")
    fields = {"type": "attestation", "tree": tree, "verifier": verifier, "records": text}
    return signing.write_record(arguments, proposal, fields, shown)
