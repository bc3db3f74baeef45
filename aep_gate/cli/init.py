"""`aep-gate init`"""

import shlex
import textwrap
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from pathlib import Path

from aep_gate.adopt import origin
from aep_gate.adopt.adoption import Adoption, Options
from aep_gate.adopt.scaffold import adopt
from aep_gate.adopt.signers import signer_line
from aep_gate.adopt.solo import own_signer_line
from aep_gate.agents.install import install_hooks
from aep_gate.agents.protocols import AGENTS
from aep_gate.cli import options, output
from aep_gate.errors import GateError
from aep_gate.git.repository import Repository
from aep_gate.git.setup import user_email


def _command(line: str) -> tuple[str, ...]:
    try:
        words = tuple(shlex.split(line))
    except ValueError as error:
        raise ArgumentTypeError(str(error).lower()) from None
    if not words:
        raise ArgumentTypeError("it is empty")
    needs_a_shell = "=" in words[0] or any(mark in line for mark in "&|;<>*$")
    return ("sh", "-c", line) if needs_a_shell else words


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--profile", metavar="ID", help="the floor for every change (default: gate.standard)")
    parser.add_argument("--solo", action="store_true", help="let your own git signing key approve your own changes")
    parser.add_argument("--signer", metavar="PUBKEY", help="an SSH public key, or its file, that may sign records")
    parser.add_argument(
        "--as", dest="principal", metavar="PRINCIPAL", help="whose key it is (default: its address, else user.email)"
    )
    parser.add_argument(
        "--source", metavar="REPO@REV", help="the gate's own repository (default: where it was installed from)"
    )
    parser.add_argument(
        "--test-command", type=_command, default=(), metavar="LINE", help="what runs the tests (default: detected)"
    )
    parser.add_argument(
        "--agent", choices=list(AGENTS), action="append", default=[], help="also add this coding agent's hooks"
    )
    options.add_format(parser)


def run(arguments: Namespace) -> int:
    if arguments.principal and not arguments.signer:
        raise GateError("--as says whose key --signer is, and there is no --signer", "give the public key too")
    repository = Repository()
    signer = signer_line(arguments.signer, arguments.principal, user_email(repository)) if arguments.signer else None
    source = origin.given(arguments.source) if arguments.source else origin.installed()
    own_signer = own_signer_line(repository) if arguments.solo else None
    adoption = adopt(repository, Options(arguments.profile, signer, source, arguments.test_command, own_signer))
    for agent in arguments.agent:
        adoption.notes.append(install_hooks(Path(repository.root), agent))
    if arguments.format == "json":
        files = [{"path": edit.path, "action": edit.action} for edit in adoption.edits]
        output.print_json({"tools": adoption.tools, "files": files, "notes": adoption.notes, "next": adoption.steps})
    else:
        print(output.safe("\n".join(_lines(adoption))))
    return 0


def _lines(adoption: Adoption) -> Iterator[str]:
    yield f"Found {', '.join(adoption.tools) or 'no known stack'}."
    for edit in adoption.edits:
        yield f"  {edit.action:<8} {edit.path}"
    yield from adoption.notes
    if adoption.steps:
        yield "\nNext:"
    for number, step in enumerate(adoption.steps, start=1):
        indented = textwrap.indent(step, " " * 5).lstrip()
        yield f"  {number}. {indented}"
