"""Ignored files do not land with a change, so they must not decide what its tests show."""

import os
import posixpath
import re
from collections.abc import Iterator
from itertools import islice

from aep_gate.changes.file_classes import FileClass, is_a_program
from aep_gate.git import in_place
from aep_gate.git.cache import in_ci
from aep_gate.languages import folders
from aep_gate.languages.test_runner import WHOLE_SUITE, Focus
from aep_gate.proofs.replay import OwnTests
from aep_gate.proofs.shown import Shown
from aep_gate.proofs.subject import Subject
from aep_gate.proofs.suites import Suites, focus_on, focus_on_cases
from aep_gate.proofs.test_runs import TestRun
from aep_gate.runner.surroundings import files_under
from aep_gate.verdict import Finding

_WITHOUT_THEM = "the head without some ignored files"
_MOST_TRIED_ALONE = 6
_MOST_FILES_READ = 2000
_HOLDS_EXPECTED_VALUES = re.compile(r"(?i)snap|golden|expected|approved|verified|baseline|\.ambr$")
_SAYS_IT_IS_GENERATED = re.compile(rb"(?i)generated|do not edit")
_START_OF_A_FILE = 1024


def leave_out_what_tests_make(subject: Subject, suites: Suites, focus: Focus) -> None:
    """Keeps from experiments the ignored files that some tests make again when they are missing.

    Those hold results of the branch's own code: a cache that would hide a fault, or a snapshot that wrote itself.
    """
    log, classes = subject.log, subject.contents.classes
    paths = [path for path in ignored_paths(subject) if path not in log.without and not is_a_program(path)]
    paths = [path for path in paths if classes.of(path) is not FileClass.SETTINGS]

    def pass_without(some: list[str]) -> bool:
        run = suites.run(subject.trees.landed, _WITHOUT_THEM, focus, without=log.without.union(some))
        if run.is_a_pass:
            log.without |= set(some).intersection(run.left_behind)
        return run.is_a_pass

    if paths and not pass_without(paths) and len(paths) > 1:
        # The tests need one of them. What they make themselves was most likely written last.
        for path in sorted(paths, key=lambda path: -_last_written(subject, path))[:_MOST_TRIED_ALONE]:
            pass_without([path])


def snapshots_written(subject: Subject, suites: Suites, control: TestRun) -> list[str]:
    """Finds the files of expected values that the branch's tests write, since the tree has none."""
    written = [path for path in control.left_behind if _may_hold_expected_values(subject, path)]
    on_the_base = suites.run(subject.trees.base, "the base", is_control=True).left_behind if written else ()
    return [path for path in written if path not in on_the_base]


def _may_hold_expected_values(subject: Subject, path: str) -> bool:
    if _HOLDS_EXPECTED_VALUES.search(path):
        return True
    return subject.contents.classes.of(path) is FileClass.TESTS and not in_place.ignores(subject.repository, path)


class IgnoredSource:
    """Finds source that the change needs, and that git ignores. The checks pass with it, and it would not land."""

    is_worth_remembering = True

    def is_called_for(self, subject: Subject) -> bool:
        # A CI job starts from a fresh clone, so its own steps have made every ignored file there.
        may_run = subject.runner is not None and subject.runs_proofs and not in_ci()
        has_code = bool(subject.contents.acting_edits or subject.contents.test_edits)
        return may_run and has_code and bool(subject.test_checks) and subject.head_tests.is_a_pass

    def prove(self, subject: Subject, so_far: Shown) -> Shown:
        suites = subject.every_suite()
        assert suites is not None
        findings = []
        for ignored, programs in _programs_named_by_the_change(subject).items():
            if _only_the_change_needs(subject, suites, ignored):
                findings += [Finding("is ignored by git, and the tests fail without it", path) for path in programs]
        return Shown(ignored_source=tuple(findings), holds=not findings)


def _only_the_change_needs(subject: Subject, suites: Suites, ignored: str) -> bool:
    """If the base needs an ignored path too, then the project's set-up makes it."""
    own, trees, without = OwnTests(subject.contents).tests, subject.trees, frozenset([ignored])
    focus = focus_on(own) if own else WHOLE_SUITE
    first = suites.run(trees.landed, _WITHOUT_THEM, focus, without=without)
    if not first.failing:
        return False
    focus = focus_on_cases(list(first.failing.values()), focus)
    if not suites.run(trees.landed, "a copy of the head", focus, is_control=True).is_a_pass:
        return False
    if not suites.run(trees.landed, _WITHOUT_THEM, focus, without=without, again=True).failing:
        return False
    failing = suites.run(trees.base, "the base without some ignored files", without=without).failing
    return not failing or failing.keys() <= suites.run(trees.base, "the base", is_control=True).failing.keys()


def _programs_named_by_the_change(subject: Subject) -> dict[str, list[str]]:
    """Gives, for each ignored path, the hand-written programs in it whose name stands in an added line."""
    found: dict[str, list[str]] = {}
    root, words = subject.repository.root, None
    for ignored in ignored_paths(subject):
        for full, _ in islice(files_under(os.path.join(root, ignored)), _MOST_FILES_READ):
            path = os.path.relpath(full, root)
            if is_a_program(path) and os.path.isfile(full):
                words = _added_words(subject) if words is None else words
                if not words.isdisjoint(_import_names(path)) and not _is_generated(subject, path):
                    found.setdefault(ignored, []).append(path)
    return found


def _added_words(subject: Subject) -> set[str]:
    contents, words = subject.contents, set[str]()
    for file in (*contents.files(FileClass.SOURCE), *contents.files(FileClass.TESTS)):
        for line in contents.change.lines(file, "+").values():
            words.update(re.findall(r"[\w-]+", line.decode(errors="replace")))
    return words


def _import_names(path: str) -> tuple[str, str]:
    """A program is imported by its own name, or by its folder's."""
    folder, name = posixpath.split(path)
    return name.partition(".")[0], posixpath.basename(folder)


def _is_generated(subject: Subject, path: str) -> bool:
    """It says so, or is named after a changed file in another language, as `api_pb2.py` is after `api.proto`."""
    stem, ending = posixpath.splitext(posixpath.basename(path))
    for file in subject.contents.files(FileClass.SOURCE):
        its_stem, its_ending = posixpath.splitext(posixpath.basename(file.paths[-1]))
        if stem.startswith(its_stem) and ending != its_ending:
            return True
    full = os.path.join(subject.repository.root, path)
    if not os.access(full, os.R_OK):
        return False
    with open(full, "rb") as program:
        return bool(_SAYS_IT_IS_GENERATED.search(program.read(_START_OF_A_FILE)))


def ignored_paths(subject: Subject) -> Iterator[str]:
    """Lists the ignored files and folders, apart from installed packages and tools' caches."""
    for path in subject.runner.untracked if subject.runner else ():
        full = os.path.join(subject.repository.root, path)
        if not (folders.is_dependency_folder(full) or folders.is_cache(full)):
            yield path


def _last_written(subject: Subject, path: str) -> float:
    files = islice(files_under(os.path.join(subject.repository.root, path)), _MOST_FILES_READ)
    return max((stat.st_mtime for _, stat in files), default=0)
