"""Finds the tests that are red without the change and green with it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from aep_gate.changes.contents import Contents
from aep_gate.changes.file_classes import FileClass
from aep_gate.formats.results import PASSED, SKIPPED, Case
from aep_gate.git.change import FileChange, Side
from aep_gate.proofs.suites import is_spelt_out
from aep_gate.proofs.test_runs import TestRun

_MOST_TEXT = 4 * 2**20


class OwnTests:
    """The tests that the branch adds or changes."""

    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._edits = [edit for edit in contents.test_edits if edit.file.new and edit.own and not edit.is_support]
        self.tests = [(edit.path, name) for edit in self._edits for name in edit.own if name not in edit.inherited]
        """Each a file and a name. An empty name stands for every test of the file."""
        self._inherited = [name for edit in contents.test_edits for name in edit.inherited if is_spelt_out(name)]
        """The names of those that run in other files than their own."""

    def holds(self, case: Case) -> bool:
        if any(map(case.is_made_by, self._inherited)):
            return True
        return any(self._is_named(case, path, name) for path, name in self.tests)

    def lies_in_source(self, case: Case) -> bool:
        """A test inside a new function or a new source file has no place on the base, and is not run there."""
        in_source = [edit for edit in self._edits if edit.is_inline]
        inline = [name for edit in in_source for name in edit.own]
        return any(case.is_made_by(name) or name in case.name.split() for name in inline if name)

    def _is_named(self, case: Case, path: str, name: str) -> bool:
        if case.is_placed and not case.is_in(path):
            return False
        if is_spelt_out(name):
            return case.is_made_by(name) or case.name.endswith(name) or case.name.startswith(f"{name} - ")
        return case.is_in(path) or (not case.is_placed and case.short_name in self.text(path))

    def text(self, path: str) -> str:
        return self._text(*(edit.file.new for edit in self._edits if edit.path == path))

    def _text(self, side: Side | None) -> str:
        return self._contents.change.content(side)[:_MOST_TEXT].decode(errors="replace")

    def _changed_files_of(self, case: Case) -> list[FileChange]:
        files = [*self._contents.files(FileClass.TESTS), *(edit.file for edit in self._edits if edit.is_inline)]
        kept = [file for file in files if file.new]
        if case.is_placed:
            return [file for file in kept if case.is_in(file.paths[-1])]
        return [file for file in kept if case.is_in(file.paths[-1]) or case.short_name in self._text(file.new)]

    def is_in_a_changed_file(self, case: Case) -> bool:
        return bool(self._changed_files_of(case))

    def is_new(self, case: Case) -> bool:
        return any(case.short_name not in self._text(file.old) for file in self._changed_files_of(case))


class Red(NamedTuple):
    """Tests that pass with the change."""

    failed: Sequence[Case]
    """Without it, these ran and failed."""
    not_loaded: Sequence[Case]
    """Without it, these could not be loaded or built."""

    @property
    def cases(self) -> list[Case]:
        return [*self.failed, *self.not_loaded]


def red_tests(
    without: TestRun, with_change: TestRun, is_own: Callable[[Case], bool], lies_in_source: Callable[[Case], bool]
) -> Red:
    """Compares two runs of the same tests.

    When a file cannot be loaded, all of its tests are missing from the run. Only the branch's own are red for that,
    since one new `import` would otherwise turn every old test of the file into a proof.
    """
    green = with_change.passing
    failing = without.failing
    failed = [case for name, case in green.items() if name in failing]
    known = {case.id for case in with_change.result.cases if case.is_a_test}
    something_did_not_load = any(name not in known for name in failing)
    ran = without.result.named(PASSED) | without.result.named(SKIPPED) | failing.keys()
    missing = [case for name, case in green.items() if name not in ran and case.is_a_test]
    not_loaded = [case for case in missing if lies_in_source(case) or (something_did_not_load and is_own(case))]
    return Red(failed, not_loaded)
