"""`aep-gate attest`"""

from argparse import ArgumentParser, Namespace

from aep_gate.cli import signing
from aep_gate.documents.files import read_file
from aep_gate.gate import to_sign


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the records")
    parser.add_argument("--verifier", metavar="NAME", help="the verifier to speak as (default: the records' own)")
    signing.add_arguments(parser)


def run(arguments: Namespace) -> int:
    source = read_file(arguments.file)
    proposal = signing.proposal_of(arguments)
    draft = to_sign.attestation(proposal, source, arguments.verifier, arguments.at)
    return signing.write_record(arguments, proposal, draft)
