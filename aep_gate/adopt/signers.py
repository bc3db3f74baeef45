"""Lines of `allowed_signers`, from public keys."""

import os
import re

from aep_gate.adopt.adoption import Action, Adoption, Edit, Options
from aep_gate.documents.files import read_file
from aep_gate.documents.key_files import lists_key, plain_text
from aep_gate.documents.project import SIGNERS
from aep_gate.errors import GateError
from aep_gate.languages.survey import Survey
from aep_gate.signing.ssh_keygen import ssh_keygen

_PUBLIC_KEY = re.compile(r"((?:ssh|ecdsa|sk)-[\w@.-]+)[ \t]+([A-Za-z0-9+/=]+)[ \t]*(.*)")
# ssh-keygen's own comment, user@machine, is not an address that anyone commits under.
_ADDRESS = re.compile(r"[\w.+-]+@[\w.-]+\.(?!(local|lan|home|localdomain|internal)$)[a-z]+")


def signer_line(key: str, principal: str | None, own_email: str) -> str:
    """`key` is a file or the key's text. The signer is `principal`, else the key's address, else the git user."""
    text = key
    if not _PUBLIC_KEY.match(key):
        text = read_file(os.path.expanduser(key)).data.decode("utf-8-sig", "replace")
    found = _PUBLIC_KEY.fullmatch(text.strip())
    if not found or not _is_a_key(f"{found[1]} {found[2]}"):
        what = "a private key" if "PRIVATE KEY" in text else "not one SSH public key"
        raise GateError(f"--signer is {what}", "give the .pub file, such as ~/.ssh/id_ed25519.pub")
    key_type, key_text, comment = found.groups()
    default_name = comment if _ADDRESS.fullmatch(comment) else own_email
    name = principal or default_name
    if not re.fullmatch(r"[\w.+@-]+", name):
        raise GateError(f"the signer needs a plain name, not `{name}`", "give their commits' e-mail address with --as")
    return f"{name} {key_type} {key_text}"


def add_signers(adoption: Adoption, survey: Survey, options: Options) -> None:
    if not options.signer and not options.own_signer:
        return
    before = survey.tree.read(SIGNERS)
    lines = []
    if options.own_signer and not _lists_signer(before or b"", options.own_signer):
        lines.append(options.own_signer)
    if options.signer and options.signer != options.own_signer:
        name, _, key = options.signer.split()
        if not lists_key(before or b"", key):
            lines.append(options.signer)
            note = f"{name} may sign for others' changes. For their own, list them under `self_approval`."
            adoption.notes.append(note)
    if not lines:
        adoption.edits.append(Edit(SIGNERS, Action.KEPT))
        return
    text = "".join(f"{line}\n" for line in (*plain_text(before or b"").splitlines(), *lines))
    adoption.edits.append(Edit(SIGNERS, Action.CREATED if before is None else Action.UPDATED, text.encode()))


def _lists_signer(allowed_signers: bytes, line: str) -> bool:
    """Whether a usable line already has this line's key under its name."""
    name, _, key = line.split()
    for listed in plain_text(allowed_signers).splitlines():
        if lists_key(listed.encode(), key) and name in listed.split()[0].strip('"').split(","):
            return True
    return False


def _is_a_key(text: str) -> bool:
    return ssh_keygen("-l", "-f", "-", stdin=text.encode()).returncode == 0
