from datetime import UTC, datetime

import pytest

from aep_gate.documents.key_files import signer_problems
from aep_gate.signing.records import read_signed, sign
from aep_gate.signing.signers import AllowedSigners, signs_as
from support.repos import run

LINES = {
    "rae {key}": None,
    "  sam,rae\t{key} a comment": None,
    '"rae" {key}': None,
    "rae\xa0{key}": None,
    'rae namespaces="git,aep-gate-*",valid-before="20900101Z" {key}': None,
    "{key} rae": "bare public key",
    'namespaces="aep-gate-*" {key}': "bare public key",
    "sam, rae {key}": "expects options",
    "Rae <rae> {key}": "expects options",
    "rae namespaces=aep-gate-approve {key}": "expects options",
    'rae valid-before="2090-01-01" {key}': "expects options",
    'rae namespaces="git" {key}': "only for `git`",
    'rae namespaces="aep-gate" {key}': "only for `aep-gate`",
    "rae {cut}": "no whole SSH public key",
    "rae": "no whole SSH public key",
}


@pytest.mark.parametrize("line", LINES)
def test_a_line_is_named_exactly_when_ssh_keygen_cannot_use_it(signers, line):
    key = signers["rae"].key.with_suffix(".pub").read_text().strip()
    data = f"# Ours.\n{line.format(key=key, cut=key[:-8])}\n".encode()
    fields = {"type": "approval", "digest": "0" * 16, "signer": "rae", "signed_at": "2026-01-01"}
    record = read_signed(*sign(fields, str(signers["rae"].key)))
    is_usable = bool(signs_as(record, AllowedSigners(data, b"", datetime.now(UTC)), ["rae"]))
    problems = list(signer_problems("allowed_signers", data))
    assert (is_usable, [each.line for each in problems]) == ((False, [2]) if LINES[line] else (True, []))
    assert all(LINES[line] in each.message for each in problems)


@pytest.mark.parametrize("kind", ["rsa", "ecdsa"])
def test_other_kinds_of_key_are_whole(tmp_path, kind):
    assert run(["ssh-keygen", "-q", "-t", kind, "-N", "", "-f", "key"], tmp_path).status == 0
    assert list(signer_problems("allowed_signers", b"rae " + (tmp_path / "key.pub").read_bytes())) == []
