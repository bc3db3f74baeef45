"""`aep-gate approve`"""

from argparse import ArgumentParser, Namespace

from aep_gate.cli import signing
from aep_gate.documents.source import suggest
from aep_gate.documents.store import Store
from aep_gate.errors import GateError
from aep_gate.gate.artifacts import content_digest


def add_arguments(parser: ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--approval", metavar="ID", help="grant this named approval, and not an approval of the change")
    what.add_argument("--artifact", metavar="ID", help="approve this artifact's content alone")
    signing.add_arguments(parser)


def run(arguments: Namespace) -> int:
    proposal = signing.proposal_of(arguments)
    if name := arguments.artifact:
        entries = Store.of(proposal.landed, proposal.proposed).entries
        if name not in entries:
            raise GateError(f"no committed artifact is named `{name}`", suggest(name, entries, "commit it first"))
        artifact, digest = entries[name].artifact, content_digest(entries[name], proposal.landed)
        shown = [f"artifact: {name} ({artifact.kind}, {artifact.status}) at {artifact.path or artifact.location}"]
        fields = {"type": "artifact-approval", "artifact": name, "digest": digest}
    else:
        shown = [*signing.describe_change(proposal), *([f"approval: {arguments.approval}"] * bool(arguments.approval))]
        fields = {"type": "approval", "digest": proposal.digest}
        fields.update({"approval": arguments.approval} if arguments.approval else {})
    return signing.write_record(arguments, proposal, fields, [*shown, f"digest: {fields['digest']}"])
