"""The base's tests and check settings judge the branch's code. What the branch hides from them needs a person."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from aep_gate.changes.file_classes import FileClass, holds_tests, is_a_program
from aep_gate.changes.test_edits import TestEdit
from aep_gate.formats.results import FAILED, PASSED, Case
from aep_gate.languages.test_runner import WHOLE_SUITE, Focus
from aep_gate.proofs.broken_tests import as_broken, no_result, replay_old_tests
from aep_gate.proofs.ignored_files import leave_out_what_tests_make
from aep_gate.proofs.lost_tests import no_longer_run
from aep_gate.proofs.old_settings import hidden_from_linters
from aep_gate.proofs.shown import Expectations, Shown
from aep_gate.proofs.subject import Subject
from aep_gate.proofs.suites import focus_on, is_spelt_out
from aep_gate.proofs.test_runs import TestRun
from aep_gate.verdict import Finding


class OldTests:
    is_worth_remembering = True

    def is_called_for(self, subject: Subject) -> bool:
        contents = subject.contents
        has_checks = bool(subject.selection.on_head or subject.observations)
        return has_checks and bool(contents.test_edits or contents.settings_edits or _not_compared(subject))

    def prove(self, subject: Subject, so_far: Shown) -> Shown:
        if not_compared := _not_compared(subject):
            return _shown(not_compared)
        suites = subject.every_suite()
        if suites is None or not subject.runs_proofs or (subject.given.old and not subject.test_checks):
            return _from_reports(subject)
        hidden = list(hidden_from_linters(subject))
        focus = _affected_tests(subject)
        if focus is None:
            return _shown(hidden)
        if focus != WHOLE_SUITE:
            leave_out_what_tests_make(subject, suites, focus)
        focus, old, broken = replay_old_tests(subject, suites, focus, may_affect_any=_may_affect_any_test(subject))
        removed, skipped = no_longer_run(subject, old.result, suites, focus)
        if not broken and not hidden and subject.head_tests.is_a_pass:
            from aep_gate.proofs.protection import lost_protection

            hidden += lost_protection(subject, suites, [*removed, *skipped], old)
        return replace(_shown([*broken, *hidden], removed, skipped), breaks_old_tests=bool(broken))


def _not_compared(subject: Subject) -> list[Finding]:
    message = "holds tests, and is beyond the limits within which they can be compared with the base's"
    return [Finding(message, edit.path) for edit in subject.contents.source_edits if edit.may_hide_tests]


def _shown(items: Sequence[Finding], removed: Sequence[Case] = (), skipped: Sequence[Case] = ()) -> Shown:
    return Shown(
        expectations=Expectations(tuple(items)),
        removed_tests=tuple(sorted(case.id for case in removed)),
        skipped_tests=tuple(sorted(case.id for case in skipped)),
        holds=not items,
    )


def _may_affect_any_test(subject: Subject) -> bool:
    contents = subject.contents
    if any(edit.affects_tests for edit in contents.settings_edits):
        return True
    for edit in contents.test_edits:
        changes_a_helper = edit.is_support and (edit.changed_helpers is None or edit.may_reach_its_users)
        if edit.may_reach_other_files or changes_a_helper:
            return True
    return _loads_an_unjudged_program(subject)


def _loads_an_unjudged_program(subject: Subject) -> bool:
    """A changed example or script calls for no proof, and is a helper of the tests once they load it."""
    contents = subject.contents
    others = [file.new.path for file in contents.files(FileClass.OTHER) if file.new and is_a_program(file.new.path)]
    stems = {os.fsencode(Path(path).stem) for path in others}
    for edit in contents.test_edits if stems else ():
        added = b" ".join(contents.change.lines(edit.file, "+").values())
        if not stems.isdisjoint(re.findall(rb"[\w-]+", added)):
            return True
    return False


def _not_passing_on_the_head(subject: Subject, edit: TestEdit) -> list[str]:
    """Whatever an edit does to keep its file's other tests from running, they are then missing from the report."""
    named = [case for case in subject.head_tests.cases if case.is_a_test]
    passing = {case.short_name for case in named if case.status == PASSED}
    others = [test.name for test in edit.tests_after if test.name not in edit.own]
    return [name for name in others if named and is_spelt_out(name) and name not in passing]


def _affected_tests(subject: Subject) -> Focus | None:
    """The tests of the base whose result the edits to tests and settings could change. None if there are none."""
    if _may_affect_any_test(subject):
        return WHOLE_SUITE
    contents, tests = subject.contents, []
    for edit in contents.test_edits:
        # An inline test goes where its source file goes, and any other stays under its old name.
        path = edit.path if edit.is_inline else edit.file.paths[0]
        tests += [(path, test.name) for test in edit.rewritten]
        tests += [(path, name) for name in (*edit.extended, *_not_passing_on_the_head(subject, edit))]
    users = subject.base_mentions.test_files_that_use(
        [edit.file.paths[0] for edit in contents.test_edits if edit.may_reach_its_users]
    )
    if not all(map(holds_tests, users)):
        return WHOLE_SUITE
    tests += [(path, "") for path in sorted(users)]
    # A new test can leave state behind through the project's own functions, and so repair what the change broke.
    if any(edit.own for edit in contents.test_edits):
        changed = [edit.file.paths[0] for edit in contents.acting_edits]
        naming = subject.base_mentions.tests_using(_changed_names(subject), changed)
        tests += [(test.path, test.name) for test in naming]
    return focus_on(tests) if tests else None


def _changed_names(subject: Subject) -> set[str]:
    """The functions and top-level definitions of the base that the branch changes."""
    names: set[str] = set()
    for edit in subject.contents.acting_edits:
        if edit.old:
            before = {function.qualified_name for function in edit.old.functions}
            names.update(function.name for function in edit.functions if function.qualified_name in before)
            changed = [item for item in edit.old.definitions() if not edit.removed_lines.isdisjoint(item.lines)]
            names.update(name for item in changed for name in edit.old.defined_by(item))
    return names - {""}


def _from_reports(subject: Subject) -> Shown:
    """Nothing can run here. `--old-junit` is another job's run of the old-tests tree."""
    contents, report = subject.contents, subject.given.old
    if report is None:
        return _without_a_run(subject)
    if report.doubt:
        return _shown([no_result(TestRun(report))])
    from aep_gate.proofs.protection import as_no_longer_run, not_merely_moved

    old = TestRun(report)
    on_head = subject.head_tests.named(FAILED)
    items = [as_broken(case, old) for name, case in old.failing.items() if name not in on_head]
    removed, skipped = no_longer_run(subject, report)
    still_passing = [case for case in (*removed, *skipped) if case.id not in old.failing]
    rewritten = [test for edit in contents.test_edits for test in edit.rewritten]
    items += as_no_longer_run(not_merely_moved(subject, rewritten, still_passing))
    if any(each.pool.kind == "static_analysis" for each in subject.observations):
        message = "may change what the linters report, and they were not run under the base's settings"
        items += [Finding(message, edit.file.paths[-1]) for edit in contents.settings_edits]
    return _shown(items, removed, skipped)


def _without_a_run(subject: Subject) -> Shown:
    """Edits that only add tests hide nothing."""
    contents = subject.contents
    takes_away = any(edit.rewritten or (edit.is_support and edit.file.old) for edit in contents.test_edits)
    if not takes_away and not contents.settings_edits and not _may_affect_any_test(subject):
        return _shown([])
    files = [*(edit.file for edit in contents.test_edits), *(edit.file for edit in contents.settings_edits)]
    items = tuple(Finding("is changed", file.paths[-1]) for file in files)
    return Shown(expectations=Expectations(items, were_run=False), holds=False)
