"""`aep-gate approve`"""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace

from aep_gate.cli import signing
from aep_gate.gate import to_sign


def add_arguments(parser: ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--approval", metavar="ID", help="grant this named approval, and not an approval of the change")
    what.add_argument("--artifact", metavar="ID", help="approve this artifact's content alone")
    parser.add_argument(
        "--commit", action=BooleanOptionalAction, help="commit the record (default: if `self_approval` lists you)"
    )
    signing.add_arguments(parser)


def run(arguments: Namespace) -> int:
    proposal = signing.proposal_of(arguments)
    if arguments.artifact:
        draft = to_sign.artifact_approval(proposal, arguments.artifact)
    else:
        draft = to_sign.approval(proposal, arguments.approval)
    return signing.write_record(arguments, proposal, draft, commit=arguments.commit)
