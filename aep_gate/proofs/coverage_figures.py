"""The two coverage facts, and the lines or the ambiguous paths that explain them."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby

from aep_gate.changes.file_classes import FileClass, is_a_program
from aep_gate.changes.source_edits import SourceEdit
from aep_gate.documents.catalogue import Settler
from aep_gate.languages.registry import LARGEST_PARSED, language_of, language_run_by
from aep_gate.proofs.coverage_files import Given, Merged, merge
from aep_gate.proofs.coverage_lines import Measured, measure
from aep_gate.proofs.coverage_tree import TreeFiles
from aep_gate.proofs.shown import Explanation, Remedy, Shown
from aep_gate.proofs.subject import Subject
from aep_gate.report.summary import listed
from aep_gate.runner.checks import Check
from aep_gate.trust.observation import Observation
from aep_gate.verdict import Finding

ALL_LINES = "coverage.lines.percent"
CHANGED_LINES = "coverage.changed_lines.percent"
_NO_LANGUAGE = "none"
_ONLY_DECLARES = (".pyi", ".d.ts", ".d.mts", ".d.cts")


def figures(subject: Subject, measuring: Sequence[Observation], left_out: Sequence[Check]) -> Shown:
    """`left_out` are the steps that would measure coverage, and that the change does not affect."""
    landed = subject.repository.snapshot(subject.trees.landed)
    tree = TreeFiles((path for path, _ in landed.files()), lambda path: landed.read_if_small(path, LARGEST_PARSED))
    given = []
    for observation in measuring:
        reports = observation.result.coverage
        given += [Given(report, observation.check is not None and len(reports) == 1) for report in reports]
    merged = merge(given, tree, cache(lambda path: subject.contents.classes.of(path) is FileClass.SOURCE))

    languages = {_language(name) for each in given for name in each.report.files}
    languages.update(_language_of_a_step(check, tree) for check in left_out)
    edits = [edit for edit in subject.contents.acting_edits if _can_be_measured(edit, merged, languages)]
    changed = {edit.path for edit in edits}

    facts = {}
    # One name counts once whichever file it means, but two alike may be two files or one file twice.
    unclear = [files for files, names in merged.ambiguous.items() if names > 1]
    if not unclear:
        every_file = (*merged.files.values(), *merged.others.values())
        facts[ALL_LINES] = _percent(sum(sum(each.values()) for each in every_file), sum(map(len, every_file)))
    if unclear_in_the_change := [files for files in merged.ambiguous if not changed.isdisjoint(files)]:
        return Shown(facts=facts, explanations=(_about_ambiguity(unclear_in_the_change),))

    change = subject.contents.change
    measured = {edit.path: measure(edit, change.content(edit.file.new), merged.files.get(edit.path)) for edit in edits}
    ran = [each.ran for of_a_file in measured.values() for each in of_a_file]
    facts[CHANGED_LINES] = _percent(sum(ran), len(ran))
    return Shown(facts=facts, explanations=tuple(_explanations(measured, merged, unclear)))


def _language(path: str) -> str:
    """With no grammar, the file's ending stands for its language."""
    language = language_of(path)
    return language.name if language else posixpath.splitext(path)[1]


def _language_of_a_step(check: Check, tree: TreeFiles) -> str:
    """What its report would measure. A file that it misses counts as not run whether or not the step ran."""
    if language := language_run_by(check.step.run):
        return language.name
    counts = Counter(_language(path) for path in sorted(tree.paths) if is_a_program(path) and check.holds(path))
    return max(counts, key=counts.__getitem__, default=_NO_LANGUAGE)


def _can_be_measured(edit: SourceEdit, merged: Merged, languages: set[str]) -> bool:
    if not edit.file.new or not edit.added_lines or edit.path.endswith(_ONLY_DECLARES):
        return False
    return edit.path in merged.files or _language(edit.path) in languages


def _percent(ran: int, every: int) -> float:
    """Rounded down, so that a threshold is never met by rounding."""
    return 10_000 * ran // every / 100 if every else 100.0


def _explanations(
    measured: dict[str, list[Measured]], merged: Merged, unclear: Sequence[tuple[str, ...]]
) -> Iterator[Explanation]:
    findings: list[Finding] = []
    for path, of_a_file in measured.items():
        not_run = [each for each in of_a_file if not each.ran]
        missed = sorted(line for each in not_run for line in each.changed_lines)
        why = "" if path in merged.files else ", and no coverage report mentions this file"
        for first, last in _runs_of(missed):
            lines = "this changed line" if first == last else f"the changed lines {first}-{last}"
            findings.append(Finding(f"no test runs {lines}{why}", path, first))
    if findings:
        of_names = _about_ambiguity(unclear).findings
        yield Explanation(Settler.COVERAGE, Remedy.COVER_THE_LINES, findings=(*findings, *of_names))
    elif unclear:
        yield _about_ambiguity(unclear)


def _runs_of(lines: Sequence[int]) -> Iterator[tuple[int, int]]:
    for _, pairs in groupby(enumerate(lines), key=lambda pair: pair[1] - pair[0]):
        run = [line for _, line in pairs]
        yield run[0], run[-1]


def _about_ambiguity(groups: Iterable[tuple[str, ...]]) -> Explanation:
    """The name is given by what its files' paths share, since a report's own text is never sent to a forge."""
    findings = []
    for files in groups:
        backwards = posixpath.commonpath(["/".join(reversed(path.split("/"))) for path in files])
        name = "/".join(reversed(backwards.split("/")))
        findings.append(Finding(f"`{name}` in a coverage report is ambiguous: it fits {listed(files)}"))
    return Explanation(Settler.COVERAGE, Remedy.PLACE_THE_REPORTS, findings=tuple(findings))
