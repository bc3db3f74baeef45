"""Who signs, and with which key."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from aep_gate.errors import GateError
from aep_gate.git.repository import Repository
from aep_gate.git.setup import user_email


class Identity(NamedTuple):
    signer: str
    key: str
    """A key's file, or as git's `user.signingkey` allows, the text of a public key."""


def find_identity(repository: Repository, signer: str | None, key: str | None) -> Identity:
    """What is not given comes from git's settings."""
    key = key or repository.git.ask("config", "user.signingkey")
    if not key:
        raise GateError("--key or git's user.signingkey must say which SSH key to sign with")
    signer = signer or user_email(repository)
    if not signer:
        raise GateError("--as or git's user.email must say who signs")
    return Identity(signer, key)


@contextmanager
def key_file(key: str) -> Iterator[str]:
    """A path for ssh-keygen. Given a public key's file, it asks the SSH agent for the private half."""
    is_text = key.startswith(("key::", "ssh-")) and " " in key
    if not is_text:
        yield os.path.expanduser(key)
        return
    with tempfile.NamedTemporaryFile("w", suffix=".pub") as file:
        print(key.removeprefix("key::"), file=file, flush=True)
        yield file.name
