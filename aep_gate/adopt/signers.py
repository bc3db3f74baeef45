"""A line of `allowed_signers`, from a public key."""

import os
import re

from aep_gate.documents.files import read_file
from aep_gate.errors import GateError
from aep_gate.signing.ssh_keygen import ssh_keygen

_PUBLIC_KEY = re.compile(r"((?:ssh|ecdsa|sk)-[\w@.-]+)[ \t]+([A-Za-z0-9+/=]+)[ \t]*(.*)")
# ssh-keygen's own comment, user@machine, is not an address that anyone commits under.
_ADDRESS = re.compile(r"[\w.+-]+@[\w.-]+\.(?!(local|lan|home|localdomain|internal)$)[a-z]+")


def signer_line(key: str, principal: str | None, own_email: str) -> str:
    """`key` is a file or the key's text. The signer is `principal`, else the key's address, else the git user."""
    text = key if _PUBLIC_KEY.match(key) else read_file(os.path.expanduser(key)).data.decode("utf-8-sig", "replace")
    found = _PUBLIC_KEY.fullmatch(text.strip())
    if not found or not _is_a_key(f"{found[1]} {found[2]}"):
        what = "a private key" if "PRIVATE KEY" in text else "not one SSH public key"
        raise GateError(f"--signer is {what}", "give the .pub file, such as ~/.ssh/id_ed25519.pub")
    name = principal or (found[3] if _ADDRESS.fullmatch(found[3]) else own_email)
    if not re.fullmatch(r"[\w.+@-]+", name):
        raise GateError(f"the signer needs a plain name, not `{name}`", "give their commits' e-mail address with --as")
    return f"{name} {found[1]} {found[2]}"


def _is_a_key(text: str) -> bool:
    return ssh_keygen("-l", "-f", "-", stdin=text.encode()).returncode == 0
