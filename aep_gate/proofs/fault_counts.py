"""How many planted faults the tests notice, for the rules that ask. It also serves AEP's `mutation-testing`."""

from collections.abc import Sequence
from datetime import UTC, datetime

from aep_gate.documents.catalogue import Settler
from aep_gate.documents.model import FactValue
from aep_gate.documents.records import Record, TestResult, Verification
from aep_gate.proofs.shown import Explanation, Remedy, Shown
from aep_gate.proofs.subject import MUTATION, Subject
from aep_gate.trust.fold import make, verifier
from aep_gate.verdict import PlantedFault, Truth


class FaultCounts:
    # Its records carry the time. Where test-first has planted the faults, it runs nothing anyway.
    is_worth_remembering = False

    def is_called_for(self, subject: Subject) -> bool:
        return subject.counts_faults

    def prove(self, subject: Subject, so_far: Shown) -> Shown:
        if not subject.contents.acting_edits:
            return _counted(subject, ())
        if subject.contents.beyond_limits:
            return _not_counted(Remedy.SPLIT_THE_CHANGE, "no fault was planted, because the change is too large")
        suites = subject.proving_suites()
        if suites is None:
            return _not_counted(Remedy.RUN_THE_CHECKS, "no fault was planted, because the tests were not run here")
        if not subject.head_tests.is_a_pass:
            return _not_counted(Remedy.FIX_THE_TESTS, "faults are planted once the tests pass")
        if so_far.first_result is Truth.TRUE:
            return _counted(subject, so_far.faults)
        from aep_gate.proofs.change_faults import ChangeFaults

        faults = ChangeFaults(subject, suites)
        faults.widen()
        return _counted(subject, faults.judged)


def _not_counted(remedy: Remedy, detail: str) -> Shown:
    return Shown(explanations=(Explanation(Settler.FAULTS, remedy, detail),))


def _counted(subject: Subject, faults: Sequence[PlantedFault]) -> Shown:
    unnoticed = [fault for fault in faults if not fault.noticed]
    facts: dict[str, FactValue] = {
        "faults.planted": len(faults),
        "faults.unnoticed": len(unnoticed),
        "faults.unnoticed_functions": sum(fault.empties for fault in unnoticed),
    }
    records: tuple[Record, ...] = ()
    detail = "" if faults else "no fault can be planted in this change"
    # With no fault in code that does act, nothing is known of the tests, and that must not read as a pass.
    if subject.stands_in_for_a_mutation_tool and (faults or not subject.contents.acting_edits):
        facts[f"tests.{MUTATION}.failed"] = len(unnoticed)
        records = _as_a_mutation_run(len(faults) - len(unnoticed), len(unnoticed))
    findings = tuple(fault.finding for fault in unnoticed)
    explanation = Explanation(Settler.FAULTS, Remedy.TEST_MORE_CLOSELY, detail, findings)
    return Shown(facts=facts, records=records, faults=tuple(faults), explanations=(explanation,))


def _as_a_mutation_run(noticed: int, unnoticed: int) -> tuple[Record, ...]:
    runner, now = verifier("test-runner"), datetime.now(UTC)
    status = "failed" if unnoticed else "passed"
    claim = make(Verification, "verification", runner, now, claim=MUTATION, verifier="test-runner", status=status)
    if not noticed and not unnoticed:
        return (claim,)
    return claim, make(TestResult, "test_result", runner, now, suite=MUTATION, passed=noticed, failed=unnoticed)
