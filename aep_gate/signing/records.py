"""Signed records: one YAML file each, ending in an SSH signature over the bytes before it."""

import re
import textwrap
from hashlib import sha256
from typing import Annotated, Any, Literal, NamedTuple

import yaml
from pydantic import ConfigDict, Field, RootModel

from aep_gate.documents.identifiers import ArtifactId, Digest, Kebab, ToolName
from aep_gate.documents.model import Model, Text
from aep_gate.documents.parsing import parse
from aep_gate.documents.source import Source
from aep_gate.documents.times import When
from aep_gate.errors import GateError
from aep_gate.signing.ssh_keygen import ssh_keygen

FORMAT = "aep-gate.signed/1"

_SIGNATURE = re.compile(
    rb"signature: \|\n(  -----BEGIN SSH SIGNATURE-----\n"
    rb"(?:  [A-Za-z0-9+/=]{1,76}\n){1,200}  -----END SSH SIGNATURE-----)\n?"
)


class _Statement(Model):
    format: Literal["aep-gate.signed/1"]
    signer: Text
    signed_at: When


class ChangeApproval(_Statement):
    """A person approves a change, or grants it one named approval."""

    type: Literal["approval"]
    digest: Digest
    approval: Kebab | None = None


class ArtifactApproval(_Statement):
    type: Literal["artifact-approval"]
    artifact: ArtifactId
    digest: Digest


class Waiver(_Statement):
    type: Literal["waiver"]
    digest: Digest
    waives: Text
    reason: Text
    expires: When


class Attestation(_Statement):
    """Records that were made elsewhere, such as a hardware test, bound to the tree that they describe."""

    type: Literal["attestation"]
    tree: Digest
    verifier: ToolName
    records: Text
    """The evidence file, as text."""


Statement = ChangeApproval | ArtifactApproval | Waiver | Attestation


class SignedFile(RootModel[Any]):
    model_config = ConfigDict(frozen=True, defer_build=True)

    root: Annotated[Statement, Field(discriminator="type")]


def _namespace(statement: Statement) -> str:
    if isinstance(statement, Attestation):
        return f"aep-gate-attest-{statement.verifier}"
    return "aep-gate-waive" if isinstance(statement, Waiver) else "aep-gate-approve"


class Signed(NamedTuple):
    path: str
    statement: Statement
    payload: bytes
    signature: bytes

    @property
    def namespace(self) -> str:
        """What a line of `allowed_signers` must permit, if it has a `namespaces` option."""
        return _namespace(self.statement)


def read_signed(path: str, data: bytes) -> Signed:
    """Parses a record without verifying it. Nothing can ride along unsigned: the signature must end the file."""
    payload, marker, rest = data.replace(b"\r\n", b"\n").rpartition(b"signature: |\n")
    ending = _SIGNATURE.fullmatch(marker + rest)
    if not ending or not payload.endswith(b"\n"):
        raise GateError("it does not end with an SSH signature")
    parsed = parse(SignedFile, Source(path, payload))
    if parsed.problems:
        raise GateError(f"line {parsed.problems[0].line}: {parsed.problems[0].message}")
    return Signed(path, parsed.require().root, payload, textwrap.dedent(ending[1].decode()).encode() + b"\n")


def sign(fields: dict[str, str], key: str) -> tuple[str, bytes]:
    """A record's file name and bytes. The name follows the content, so two branches never write the same file."""
    payload = yaml.safe_dump({"format": FORMAT, **fields}, sort_keys=False, allow_unicode=True, width=100).encode()
    statement: Statement = parse(SignedFile, Source("the record", payload)).require().root
    done = ssh_keygen("-Y", "sign", "-q", "-f", key, "-n", _namespace(statement), stdin=payload)
    if done.returncode:
        raise GateError(f"cannot sign with {key}: {done.stderr.decode(errors='replace').strip()}", "check --key")
    signature = textwrap.indent(done.stdout.decode(), "  ").encode()
    signer = re.sub("[^a-z0-9]+", "-", statement.signer.lower().partition("@")[0])[:30]
    return f"{statement.type}-{signer}-{sha256(payload).hexdigest()[:12]}.yaml", payload + b"signature: |\n" + signature
