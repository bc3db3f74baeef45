"""`aep-gate approve`"""

from argparse import ArgumentParser, Namespace

from aep_gate.cli import signing
from aep_gate.documents.source import suggest
from aep_gate.documents.store import Store
from aep_gate.errors import GateError
from aep_gate.gate.artifacts import content_digest
from aep_gate.gate.proposal import Proposal


def add_arguments(parser: ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--approval", metavar="ID", help="grant this named approval, and not an approval of the change")
    what.add_argument("--artifact", metavar="ID", help="approve this artifact's content alone")
    signing.add_arguments(parser)


def run(arguments: Namespace) -> int:
    proposal = signing.proposal_of(arguments)
    if arguments.artifact:
        fields, shown = _of_an_artifact(proposal, arguments.artifact)
    else:
        fields, shown = _of_the_change(proposal, arguments.approval)
    return signing.write_record(arguments, proposal, fields, [*shown, f"digest: {fields['digest']}"])


def _of_an_artifact(proposal: Proposal, name: str) -> tuple[dict[str, str], list[str]]:
    """The record's fields, and the lines to show."""
    entries = Store.of(proposal.landed, proposal.proposed).entries
    if name not in entries:
        raise GateError(f"no committed artifact is named `{name}`", suggest(name, entries, "commit it first"))
    artifact = entries[name].artifact
    fields = {"type": "artifact-approval", "artifact": name, "digest": content_digest(entries[name], proposal.landed)}
    return fields, [f"artifact: {name} ({artifact.kind}, {artifact.status}) at {artifact.path or artifact.location}"]


def _of_the_change(proposal: Proposal, approval: str | None) -> tuple[dict[str, str], list[str]]:
    shown = signing.describe_change(proposal)
    fields = {"type": "approval", "digest": proposal.digest}
    if approval:
        shown.append(f"approval: {approval}")
        fields["approval"] = approval
    return fields, shown
