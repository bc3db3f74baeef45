"""Reads the signed records that a branch adds, and verifies each against the signers of the rules."""

from typing import TYPE_CHECKING, NamedTuple

from aep_gate.documents.project import SIGNED
from aep_gate.errors import GateError
from aep_gate.git.change import Change, Side
from aep_gate.git.objects import FILE
from aep_gate.signing.signers import AllowedSigners, signs_as, why_not_accepted

if TYPE_CHECKING:
    from aep_gate.signing.records import Signed


class Signatures(NamedTuple):
    valid: "tuple[Signed, ...]" = ()
    invalid: tuple[tuple[str, str], ...] = ()
    """The path of each added file that does not verify, and why it does not."""
    paths: frozenset[str] = frozenset()
    """Those that hold nothing but valid records, before and after. They are no part of what is approved."""


def is_signed_path(path: str) -> bool:
    return path.rpartition("/")[0] == SIGNED and path.endswith(".yaml")


def read_signatures(change: Change, signers: AllowedSigners) -> Signatures:
    valid, invalid, paths = [], [], set[str]()
    for file in change.files:
        # What a file held before matters only when it is deleted.
        side = file.new or file.old
        if side is None or not all(map(is_signed_path, file.paths)):
            continue
        try:
            record = _verified(change, side, signers)
        except GateError as error:
            if file.new:
                invalid.append((side.path, error.message))
            continue
        paths.update(file.paths)
        if file.new:
            valid.append(record)
    return Signatures(tuple(valid), tuple(invalid), frozenset(paths))


def _verified(change: Change, side: Side, signers: AllowedSigners) -> "Signed":
    from aep_gate.signing.records import read_signed

    if side.mode != FILE:
        raise GateError("it is not a plain file")
    record = read_signed(side.path, change.content(side))
    if not signs_as(record, signers, [record.statement.signer]):
        who = f"{record.statement.signer} in namespace {record.namespace}{why_not_accepted(record, signers)}"
        raise GateError(f"the signature is not one that the rules' allowed_signers accepts for {who}")
    return record
