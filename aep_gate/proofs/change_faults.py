"""The faults that are planted in the lines that a branch changes, and what has become of each."""

from aep_gate.changes.source_edits import SourceEdit
from aep_gate.languages.test_runner import Focus
from aep_gate.proofs.fault_bench import Attempt, FaultBench, Outcome
from aep_gate.proofs.noticing import Noticing
from aep_gate.proofs.plantings import Place, Planting, choose, one_value_a_line, plantings_in
from aep_gate.proofs.replay import OwnTests
from aep_gate.proofs.subject import Subject
from aep_gate.proofs.suites import Suites
from aep_gate.verdict import PlantedFault


class ChangeFaults:
    def __init__(self, subject: Subject, suites: Suites) -> None:
        self._subject = subject
        self.possible = [planting for edit in subject.contents.acting_edits for planting in _plantings_of(edit)]
        worth_a_run = self.possible if subject.counts_faults else one_value_a_line(self.possible)
        self.chosen = sorted(choose(worth_a_run, subject.most_faults), key=lambda planting: planting.fault.kind)
        self.bench = FaultBench(suites, subject.trees.landed, self.chosen)
        self._noticing = Noticing(self.bench, subject.mentions, OwnTests(subject.contents).tests)
        self._outcomes: dict[Planting, Outcome] = {}

    @property
    def judged(self) -> list[PlantedFault]:
        """Without those that did not build."""
        faults = []
        for planting in self.chosen:
            outcome = self._outcomes.get(planting, Outcome.DISCARDED)
            if outcome is not Outcome.DISCARDED:
                faults.append(planting.judged(noticed=outcome is Outcome.NOTICED))
        return faults

    def emptied(self, *outcomes: Outcome) -> list[Place]:
        """The functions whose emptying had one of these outcomes."""
        return [each.place for each, outcome in self._outcomes.items() if each.empties and outcome in outcomes]

    def attempt(self, planting: Planting, focus: Focus) -> Attempt:
        # A test that expects nothing or zero misses an emptied function, and may still notice a small fault in it.
        if any(not each.empties for each in self._unnoticed_around(planting)):
            return Attempt(Outcome.UNNOTICED)
        return self._note(planting, self.bench.attempt([planting], focus))

    def repeated(self, planting: Planting, attempt: Attempt) -> Attempt:
        return self._note(planting, self.bench.repeated(planting, attempt))

    def _note(self, planting: Planting, attempt: Attempt) -> Attempt:
        """Keeps an outcome. That of a small fault is only advice unless a rule counts it, so it is not repeated."""
        if planting.empties or self._subject.counts_faults:
            attempt = self.bench.repeated(planting, attempt)
        self._outcomes[planting] = attempt.outcome
        return attempt

    def _unnoticed_around(self, planting: Planting) -> list[Planting]:
        """Tests that miss a whole function, statement or operand most likely miss a smaller fault in it."""
        unnoticed = [each for each, outcome in self._outcomes.items() if outcome is Outcome.UNNOTICED]
        return [each for each in unnoticed if each.takes_away(planting)]

    def widen(self, tried: Focus | None = None) -> None:
        """Gives the faults that no test has noticed yet to more tests than those that were `tried`."""
        waiting = [each for each in self.chosen if self._outcomes.get(each, Outcome.UNNOTICED) is Outcome.UNNOTICED]
        emptyings = [planting for planting in waiting if planting.empties]
        for planting in emptyings:
            self._note(planting, self._noticing.by_near_tests(planting, tried))
        missed = [planting for planting in emptyings if self._outcomes[planting] is Outcome.UNNOTICED]
        for planting, attempt in self._noticing.by_the_whole_suite(missed):
            self._note(planting, attempt)

        for planting in waiting:
            if planting.empties:
                continue
            if self._unnoticed_around(planting):
                self._outcomes.pop(planting, None)
            elif self._subject.counts_faults:
                self._note(planting, self._noticing.by_any_test(planting))
            else:
                self._note(planting, self._noticing.by_near_tests(planting, tried))


def _plantings_of(edit: SourceEdit) -> list[Planting]:
    if edit.new is None or edit.file.new is None:
        return []
    # A file that was only renamed has no changed line, and any of its functions will do.
    functions = edit.new.functions if edit.is_only_renamed else list(edit.functions)
    return plantings_in(edit.path, edit.new, functions, edit.added_lines)
