"""The protocol of a proof, and the proofs in the order in which they are made."""

from dataclasses import replace
from typing import Protocol

from pydantic import TypeAdapter

from aep_gate.proofs.coverage import Coverage
from aep_gate.proofs.fault_counts import FaultCounts
from aep_gate.proofs.ignored_files import IgnoredSource
from aep_gate.proofs.lost_tests import LostTests
from aep_gate.proofs.old_findings import OldFindings
from aep_gate.proofs.old_tests import OldTests
from aep_gate.proofs.run_log import Restart
from aep_gate.proofs.shown import Shown
from aep_gate.proofs.specification import Specification
from aep_gate.proofs.subject import NONE_GIVEN, Subject
from aep_gate.proofs.test_first import TestFirst
from aep_gate.runner.passes import key_of
from aep_gate.sandbox.protocol import NoSandboxError


class Proof(Protocol):
    is_worth_remembering: bool
    """Whether it runs commands, and shows nothing that depends on the time or on what people said."""

    def is_called_for(self, subject: Subject) -> bool: ...

    def prove(self, subject: Subject, so_far: Shown) -> Shown:
        """`so_far` is what the earlier proofs showed."""


PROOFS: tuple[Proof, ...] = (
    OldFindings(),
    IgnoredSource(),
    OldTests(),
    TestFirst(),
    FaultCounts(),
    LostTests(),
    Coverage(),
    Specification(),
)


def prove(subject: Subject) -> Shown:
    while True:
        try:
            return replace(_prove_each(subject), flaky_tests=tuple(sorted(subject.log.flaky)))
        except Restart:
            continue
        except NoSandboxError as error:
            shown = _prove_each(replace(subject, runner=None, lacks_a_sandbox=True))
            return replace(shown, no_sandbox=(error.message, error.hint))


def _prove_each(subject: Subject) -> Shown:
    shown = Shown()
    for proof in PROOFS:
        if proof.is_called_for(subject):
            shown = shown.and_also(_made_or_remembered(proof, subject, shown))
    return shown


def _made_or_remembered(proof: Proof, subject: Subject, so_far: Shown) -> Shown:
    runner = subject.runner
    is_whole = subject.runs_proofs and subject.given == NONE_GIVEN and subject.head_tests.is_a_pass
    if not (runner and is_whole and proof.is_worth_remembering):
        return proof.prove(subject, so_far)
    trees = [subject.repository.snapshot(commit).id for commit in (subject.trees.base, subject.trees.landed)]
    key = key_of(type(proof).__name__, trees, sorted(map(str, subject.topics)), subject.selection, subject.config)
    stored = runner.passes.look_up(key)
    if stored is not None:
        runner.passes.use(key)
        return TypeAdapter(Shown).validate_json(stored)
    runs_before = runner.experiments_asked_for
    shown = proof.prove(subject, so_far)
    if not shown.holds or subject.log.flaky:
        runner.passes.forget(key)
    elif runner.experiments_asked_for > runs_before:
        runner.passes.keep(key, TypeAdapter(Shown).dump_json(shown).decode())
    return shown
