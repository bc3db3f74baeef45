"""How much of the project, and of the change, the tests run."""

from aep_gate.changes.file_classes import FileClass
from aep_gate.formats.results import combined
from aep_gate.proofs.shown import Shown
from aep_gate.proofs.subject import Subject


class Coverage:
    is_worth_remembering = False

    def is_called_for(self, subject: Subject) -> bool:
        return any(each.result.covered for each in subject.observations)

    def prove(self, subject: Subject, so_far: Shown) -> Shown:
        from aep_gate.formats.coverage import percentages

        measuring = [each for each in subject.observations if each.result.covered or each.pool.kind == "coverage"]
        reports = combined(each.result for each in measuring)
        if reports.doubt:
            return Shown()
        change = subject.contents.change
        sources = subject.contents.files(FileClass.SOURCE)
        changed = {file.new.path: change.lines(file, "+") for file in sources if file.new}
        return Shown(facts=percentages(reports.covered, changed))
