"""Whose signatures the rules accept."""

import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from aep_gate.documents.files import Tree
from aep_gate.documents.key_files import plain_text, revocation_list, signer_problems
from aep_gate.documents.project import REVOKED, SIGNERS
from aep_gate.signing.ssh_keygen import ssh_keygen

if TYPE_CHECKING:
    from subprocess import CompletedProcess

    from aep_gate.signing.records import Signed


@dataclass(frozen=True, slots=True)
class AllowedSigners:
    """The two key files of the rules, at one moment. It is false when the rules list nobody."""

    allowed: bytes
    revoked: bytes
    now: datetime
    """When a key must be valid. It is the verifier's time, never a record's `signed_at`, which its signer chooses."""

    @staticmethod
    def of(rules: Tree, now: datetime) -> "AllowedSigners":
        return AllowedSigners(rules.read(SIGNERS) or b"", rules.read(REVOKED) or b"", now)

    def __bool__(self) -> bool:
        return bool(self.allowed.strip())


def signs_as(record: "Signed", signers: AllowedSigners, principals: Iterable[str]) -> str | None:
    """The first of `principals` that the record's key may sign this kind of record as."""
    for principal in principals:
        if principal and "\0" not in principal and _verify(record, signers, principal).returncode == 0:
            return principal
    return None


def why_not_accepted(record: "Signed", signers: AllowedSigners) -> str:
    """What is known of why a signature fails, in brackets, to put after the refusal. It may be empty."""
    principal = record.statement.signer
    if "\0" in principal:
        return ""
    if signers.revoked and signs_as(record, replace(signers, revoked=b""), [principal]):
        return f" ({REVOKED} revokes the key)"
    printed = _verify(record, signers, principal).stderr.decode(errors="replace").splitlines()
    # What ssh-keygen says of one line of the file, such as that its key has expired, begins with the file's name.
    causes = [line for line in printed if line.startswith(f"{SIGNERS}:")]
    causes += [f"{each.path}:{each.line}: {each.message}" for each in signer_problems(SIGNERS, signers.allowed)]
    return f" ({'; '.join(causes[:3])})" if causes else ""


def _verify(record: "Signed", signers: AllowedSigners, principal: str) -> "CompletedProcess[bytes]":
    files = {SIGNERS: plain_text(signers.allowed).encode(), "signature": record.signature}
    words = ["-Y", "verify", "-f", SIGNERS, "-s", "signature", "-n", record.namespace, "-I", principal]
    words += ["-O", f"verify-time={signers.now.astimezone(UTC):%Y%m%d%H%M%S}"]
    if revoked := revocation_list(signers.revoked):
        files[REVOKED] = revoked
        words += ["-r", REVOKED]
    with tempfile.TemporaryDirectory(prefix="aep-gate-") as folder:
        for name, content in files.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_bytes(content)
        return ssh_keygen(*words, stdin=record.payload, folder=folder)
