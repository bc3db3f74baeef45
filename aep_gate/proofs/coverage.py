"""How much of the project, and of the change, the tests run."""

from aep_gate.formats.results import combined
from aep_gate.proofs.shown import Shown
from aep_gate.proofs.subject import Subject


class Coverage:
    def is_called_for(self, subject: Subject) -> bool:
        return any(each.result.covered for each in subject.observations)

    def prove(self, subject: Subject, so_far: Shown) -> Shown:
        from aep_gate.formats.coverage import percentages

        measuring = [each for each in subject.observations if each.result.covered or each.pool.kind == "coverage"]
        reports = combined(each.result for each in measuring)
        if reports.doubt:
            return Shown()
        change, tests = subject.tests.change, subject.tests
        sources = [(file.new.path, file) for file in change.files if file.new and tests.is_source(file.new.path)]
        return Shown(facts=percentages(reports.covered, {path: change.lines(file, "+") for path, file in sources}))
