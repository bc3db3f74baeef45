"""`allowed_signers` and `revoked_keys`, which have OpenSSH's formats. ssh-keygen skips a bad line without a word."""

import base64
import json
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from aep_gate.verdict import Problem

_KEY = re.compile(r"(?<!\S)((?:ssh|ecdsa|sk)-[\w@.-]+)[ \t]+([A-Za-z0-9+/]+=*)(?!\S)")
_PRINCIPALS_AND_OPTIONS = re.compile(r'("[^"]*"|[^\s"]+)(?:[ \t]+(.*))?')
_OPTION = r'(?:cert-authority|namespaces="[^"]*"|valid-(?:after|before)="[0-9]{8}(?:[0-9]{4}(?:[0-9]{2})?)?(?:Z|UTC)?")'
_OPTIONS = re.compile(rf"{_OPTION}(?:,{_OPTION})*", re.IGNORECASE)
_NAMESPACES = re.compile(r'namespaces="([^"]*)"', re.IGNORECASE)
_OWN_NAMESPACES = ("aep-gate-approve", "aep-gate-waive", "aep-gate-attest-any")
_BINARY_LIST = b"SSHKRL\n\0"
"""How a key revocation list from `ssh-keygen -k` begins."""

_LINE = "write `ADDRESS [OPTIONS] KEY` on one line, or use `aep-gate init --signer KEY.pub --as ADDRESS`"


def plain_text(data: bytes) -> str:
    """The file as ssh-keygen needs it, whichever editor saved it."""
    text = data.decode(json.detect_encoding(data), errors="replace")
    return text.replace("\r\n", "\n").replace("\xa0", " ")


def _entries(data: bytes) -> Iterator[tuple[int, str]]:
    """Each line that is neither blank nor a comment, with its number."""
    for number, line in enumerate(plain_text(data).split("\n"), start=1):
        if line.strip() and not line.lstrip().startswith("#"):
            yield number, line.strip()


def _whole_key(line: str) -> re.Match[str] | None:
    """The line's public key, unless it is cut short or mistyped."""
    key = _KEY.search(line)
    if not key:
        return None
    try:
        blob = base64.b64decode(key[2], validate=True)
    except ValueError:
        return None
    if blob[4:].startswith(key[1].encode()) and (key[1].endswith("-cert-v01@openssh.com") or _is_complete(blob)):
        return key
    return None


def _is_complete(blob: bytes) -> bool:
    """A key is its type and then one or more fields, each after its length in four bytes."""
    position, fields = 0, 0
    while position < len(blob):
        position += 4 + int.from_bytes(blob[position : position + 4])
        fields += 1
    return position == len(blob) and fields > 1


def _why_unusable(line: str) -> tuple[str, str] | None:
    """Why a line of `allowed_signers` lets nobody sign for the gate, and a hint."""
    key = _whole_key(line)
    if not key:
        return "the line holds no whole SSH public key", _LINE
    before_key = _PRINCIPALS_AND_OPTIONS.fullmatch(line[: key.start()].strip())
    if not before_key or _OPTIONS.fullmatch(before_key[0]):
        return "the line is a bare public key, and does not begin with its signer's address", _LINE
    options = before_key[2] or ""
    if options and not _OPTIONS.fullmatch(options):
        hint = 'join addresses, and options, by commas with no space; quote an option\'s value: valid-before="20301231"'
        return f"`{options[:80]}` stands where ssh-keygen expects options", hint
    namespaces = _NAMESPACES.search(options)
    if namespaces and not any(map(_is_own_namespace, namespaces[1].split(","))):
        return f"the key may sign only for `{namespaces[1][:80]}`, which the gate never uses", "add `aep-gate-*`"
    return None


def _is_own_namespace(pattern: str) -> bool:
    return pattern.startswith("aep-gate-attest-") or any(fnmatchcase(name, pattern) for name in _OWN_NAMESPACES)


def signer_problems(path: str, data: bytes) -> Iterator[Problem]:
    """They are warnings: a bad line grants nothing, and invalid rules would stop every branch."""
    for number, line in _entries(data):
        if why := _why_unusable(line):
            yield Problem(path, number, 1, "invalid_key", *why, warning=True)


def lists_key(allowed_signers: bytes, key: str) -> bool:
    """Whether a usable line holds this key, given in base64."""
    return any(key in line.split() and not _why_unusable(line) for _, line in _entries(allowed_signers))


def revocation_problems(path: str, data: bytes) -> Iterator[Problem]:
    if data.startswith(_BINARY_LIST):
        return
    for number, line in _entries(data):
        if not _whole_key(line):
            hint = "write one public key or certificate a line, or make the whole file with `ssh-keygen -k`"
            yield Problem(path, number, 1, "invalid_key", "the line holds no whole SSH public key", hint)


def revocation_list(data: bytes) -> bytes:
    """`revoked_keys` as ssh-keygen reads it. A line that was moved from `allowed_signers` stands for its key."""
    if data.startswith(_BINARY_LIST):
        return data
    lines = []
    for _, line in _entries(data):
        key = _whole_key(line)
        # A line with no key stays, so that ssh-keygen accepts nobody until it is repaired.
        lines.append(f"{key[0] if key else line}\n")
    return "".join(lines).encode()
