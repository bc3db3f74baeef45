"""Signed records: one YAML file each, ending in an SSH signature over the bytes before it."""

import re
import textwrap
from hashlib import sha256
from typing import NamedTuple

import yaml

from aep_gate.documents.parsing import parse
from aep_gate.documents.source import Source
from aep_gate.documents.statements import Attestation, SignedFile, Statement, Waiver
from aep_gate.errors import GateError
from aep_gate.signing.ssh_keygen import ssh_keygen

FORMAT = "aep-gate.signed/1"

_SIGNATURE_KEY = b"signature: |\n"
_SIGNATURE = re.compile(
    rb"signature: \|\n(  -----BEGIN SSH SIGNATURE-----\n"
    rb"(?:  [A-Za-z0-9+/=]{1,76}\n){1,200}  -----END SSH SIGNATURE-----)\n?"
)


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
    """Parses a record without verifying it. The signature must end the file, so that no text in it is unsigned."""
    payload, marker, rest = data.replace(b"\r\n", b"\n").rpartition(_SIGNATURE_KEY)
    ending = _SIGNATURE.fullmatch(marker + rest)
    if not ending or not payload.endswith(b"\n"):
        raise GateError("it does not end with an SSH signature")
    parsed = parse(SignedFile, Source(path, payload))
    if parsed.problems:
        raise GateError(f"line {parsed.problems[0].line}: {parsed.problems[0].message}")
    signature = textwrap.dedent(ending[1].decode()) + "\n"
    return Signed(path, parsed.require().root, payload, signature.encode())


def sign(fields: dict[str, str], key: str) -> tuple[str, bytes]:
    """A record's file name and bytes."""
    payload = yaml.safe_dump({"format": FORMAT, **fields}, sort_keys=False, allow_unicode=True, width=100).encode()
    statement: Statement = parse(SignedFile, Source("the record", payload)).require().root
    done = ssh_keygen("-Y", "sign", "-q", "-f", key, "-n", _namespace(statement), stdin=payload)
    if done.returncode:
        raise GateError(f"cannot sign with {key}: {done.stderr.decode(errors='replace').strip()}", "check --key")
    signature = textwrap.indent(done.stdout.decode(), "  ").encode()
    return _file_name(statement, payload), payload + _SIGNATURE_KEY + signature


def _file_name(statement: Statement, payload: bytes) -> str:
    """The name holds a hash of the content, so that two branches never write the same file."""
    user = statement.signer.lower().partition("@")[0]
    signer = re.sub("[^a-z0-9]+", "-", user)[:30]
    return f"{statement.type}-{signer}-{sha256(payload).hexdigest()[:12]}.yaml"
