"""`aep-gate waive`"""

from argparse import ArgumentParser, Namespace

from aep_gate.cli import options, signing
from aep_gate.gate import to_sign


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="a principle, or a gate row's id")
    parser.add_argument("--reason", required=True, help="why this change need not meet it")
    parser.add_argument(
        "--expires", type=options.moment, metavar="TIME", help=f"default: in {to_sign.WAIVER_DAYS} days"
    )
    signing.add_arguments(parser)


def run(arguments: Namespace) -> int:
    proposal = signing.proposal_of(arguments)
    draft = to_sign.waiver(proposal, arguments.id, arguments.reason, arguments.expires, arguments.at)
    return signing.write_record(arguments, proposal, draft)
