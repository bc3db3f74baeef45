"""The protocol of a proof, and the proofs in the order in which they are made."""

from typing import Protocol

from aep_gate.proofs.coverage import Coverage
from aep_gate.proofs.lost_tests import LostTests
from aep_gate.proofs.shown import Shown
from aep_gate.proofs.specification import Specification
from aep_gate.proofs.subject import Subject
from aep_gate.proofs.test_first import TestFirst


class Proof(Protocol):
    def is_called_for(self, subject: Subject) -> bool: ...

    def prove(self, subject: Subject, so_far: Shown) -> Shown:
        """`so_far` is what the earlier proofs showed."""


PROOFS: tuple[Proof, ...] = (TestFirst(), LostTests(), Coverage(), Specification())


def prove(subject: Subject) -> Shown:
    shown = Shown()
    for proof in PROOFS:
        if proof.is_called_for(subject):
            shown = shown.and_also(proof.prove(subject, shown))
    return shown
