"""Who signs, and with which key."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from aep_gate.documents.files import read_file
from aep_gate.errors import GateError
from aep_gate.git.repository import Repository
from aep_gate.git.setup import user_email
from aep_gate.signing.ssh_keygen import ssh_keygen


class Identity(NamedTuple):
    signer: str
    key: str
    """A key's file, or as git's `user.signingkey` allows, the text of a public key."""


def find_identity(repository: Repository, signer: str | None, key: str | None) -> Identity:
    """What is not given comes from git's settings."""
    key = key or configured_key(repository)
    signer = signer or user_email(repository)
    if not signer:
        raise GateError("--as or git's user.email must say who signs")
    return Identity(signer, key)


def configured_key(repository: Repository) -> str:
    """`aep-gate.signingkey` is for those who sign their commits with something other than SSH."""
    key = repository.git.ask("config", "aep-gate.signingkey") or repository.git.ask("config", "user.signingkey")
    if not key:
        raise GateError("git's user.signingkey names no SSH key to sign with", _name_a_key("user.signingkey"))
    if _is_text(key):
        return key
    path = os.path.join(repository.root, os.path.expanduser(key))
    if not os.path.isfile(path):
        message = f"git's signing key `{key}` is neither an SSH key nor the file of one"
        raise GateError(message, _name_a_key("aep-gate.signingkey"))
    return path


def _name_a_key(setting: str) -> str:
    return f"git config {setting} ~/.ssh/id_ed25519.pub  # if you have no key, first: ssh-keygen -t ed25519"


def public_half(key: str) -> str:
    """The text of a key's public half. A private key's file holds it in the clear, so no passphrase is asked for."""
    if _is_text(key):
        return key.removeprefix("key::")
    text = read_file(key).data.decode("utf-8-sig", "replace").strip()
    if _is_text(text):
        return text
    exported = ssh_keygen("-e", "-f", key, stdin=b"")
    imported = ssh_keygen("-i", "-f", "/dev/stdin", stdin=exported.stdout)
    if exported.returncode or imported.returncode:
        raise GateError(f"{key} is not an SSH key that ssh-keygen can read", _name_a_key("aep-gate.signingkey"))
    return imported.stdout.decode().strip()


def _is_text(key: str) -> bool:
    return key.startswith(("key::", "ssh-", "ecdsa-", "sk-")) and " " in key


@contextmanager
def key_file(key: str) -> Iterator[str]:
    """A path for ssh-keygen. Given a public key's file, it asks the SSH agent for the private half."""
    if not _is_text(key):
        yield os.path.expanduser(key)
        return
    with tempfile.NamedTemporaryFile("w", suffix=".pub") as file:
        print(key.removeprefix("key::"), file=file, flush=True)
        yield file.name
