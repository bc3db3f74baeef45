"""Finds out when it is the set-up, and not the tests, that keeps a change from being proved."""

import os
import re
from itertools import islice
from pathlib import Path

from aep_gate.changes.file_classes import is_a_program
from aep_gate.languages.folders import is_dependency_folder
from aep_gate.proofs.fault_bench import FaultBench
from aep_gate.proofs.refusals import what_was_refused
from aep_gate.proofs.replay import OwnTests
from aep_gate.proofs.shown import Remedy, Unproved
from aep_gate.proofs.subject import Subject
from aep_gate.proofs.suites import CONTROL, Suites, focus_on
from aep_gate.proofs.test_runs import TestRun
from aep_gate.report.summary import listed
from aep_gate.runner.output import telling_lines
from aep_gate.runner.surroundings import files_under
from aep_gate.verdict import Truth

NOT_LOADED = Unproved(
    Truth.UNKNOWN,
    Remedy.REPAIR_THE_CHECK,
    "the tests do not load the changed files from the checkout; if they use an installed or a built copy, "
    "install the project as editable, or have the test step build first",
)
_MOST_FILES_READ = 500
_LARGEST_FILE_READ = 2**20


def why_they_cannot_run(subject: Subject, control: TestRun) -> Unproved:
    """Explains tests that pass in the checks, and do not in a control run."""
    failing = tuple(case.finding for case in control.failing.values() if case.is_a_test)
    if refused := what_was_refused(control):
        detail = "the tests need something outside the sandbox, so they cannot prove the change"
        return Unproved(Truth.UNKNOWN, Remedy.OPEN_THE_SANDBOX, detail, failing, refused)
    detail = "the tests fail in a scratch checkout even with the change, so their environment is broken there"
    if doubt := control.result.doubt:
        detail = f"in a scratch checkout, with the change: {doubt.text}"
    printed = "" if failing else what_it_printed(control)
    return Unproved(Truth.UNKNOWN, Remedy.REPAIR_THE_CHECK, detail + _what_scratch_lacks(subject), failing, printed)


def what_it_printed(run: TestRun) -> str:
    doubt, output = run.result.doubt, telling_lines(run.output)
    return "; ".join(filter(None, (doubt.printed if doubt else "", output and f"it printed: {output}")))


def _what_scratch_lacks(subject: Subject) -> str:
    """Names the files that the scratch checkout lacks, as a clause to add to a message. Empty if it lacks none."""
    left_out = subject.runner.scratch.left_out if subject.runner else []
    return f"; these ignored files are too large to copy there: {listed(left_out)}" if left_out else ""


def why_the_base_has_the_change(subject: Subject, suites: Suites) -> Unproved | None:
    """For tests that pass on the red tree, although they use what the branch changes."""
    own = OwnTests(subject.contents)
    control = suites.run(subject.trees.landed, CONTROL, focus_on(own.tests), is_control=True)
    if suites.is_worse_than_the_checks(control) and any(control.refused):
        return why_they_cannot_run(subject, control)
    used = {word for path, _ in own.tests for word in re.findall(r"\w+", own.text(path))}
    if generated := _ignored_file_with(subject, used & _new_words(subject)):
        detail = f"the ignored file {generated} was made from the branch's code, so the tests pass on the base too"
        return Unproved(Truth.UNKNOWN, Remedy.REPAIR_THE_CHECK, f"{detail}; have the test step generate it")
    edits = subject.contents.acting_edits
    paths = [edit.path for edit in edits if any(function.name in used for function in edit.functions)]
    bench = FaultBench(suites, subject.trees.landed, ())
    return NOT_LOADED if paths and subject.most_faults and not bench.is_loaded(paths, focus_on(own.tests)) else None


def _new_words(subject: Subject) -> set[str]:
    """The names that the branch's source brings, and that stand nowhere on the base."""
    change, words = subject.contents.change, set[str]()
    for edit in subject.contents.acting_edits:
        for line in change.lines(edit.file, "+").values():
            words.update(re.findall(r"[A-Za-z_]\w{2,}", line.decode(errors="replace")))
    return words - subject.base_mentions.still_mentioned(words)


def _ignored_file_with(subject: Subject, words: set[str]) -> str:
    if not words or subject.runner is None:
        return ""
    root = subject.repository.root
    for copied in subject.runner.scratch.copied:
        if is_dependency_folder(os.path.join(root, copied)):
            continue
        for path, stat in islice(files_under(os.path.join(root, copied)), _MOST_FILES_READ):
            is_readable = is_a_program(path) and stat.st_size <= _LARGEST_FILE_READ and os.path.isfile(path)
            if is_readable and not words.isdisjoint(re.findall(r"\w+", Path(path).read_text(errors="replace"))):
                return os.path.relpath(path, root)
    return ""
