"""Merges coverage reports by the files of the tree. A name that may mean several files gives its hits to none."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from aep_gate.formats.results import CoverageReport, Lines, add_lines
from aep_gate.proofs.coverage_names import Fit, fits_of
from aep_gate.proofs.coverage_tree import TreeFiles


class Given(NamedTuple):
    report: CoverageReport
    is_a_steps_only_report: bool = False


@dataclass
class Merged:
    files: dict[str, Lines] = field(default_factory=dict)
    """By their paths in the tree."""
    others: dict[tuple[str, str], Lines] = field(default_factory=dict)
    """By the step's folder and the report's name, those that are not in the tree or not certain."""
    ambiguous: Counter[tuple[str, ...]] = field(default_factory=Counter)
    """Each group of files that a name fits, with the number of such names."""


def merge(given: Sequence[Given], tree: TreeFiles, is_source: Callable[[str], bool]) -> Merged:
    fitted = [(report, fits_of(report, tree, is_sure_of_its_cwd=is_sure)) for report, is_sure in given]
    every_fit = (fit for _, fits in fitted for fit in fits.values())
    placed = {fit.files[0] for fit in every_fit if _is_certain(fit) and not _may_be_a_packages(fit, tree)}
    merged = Merged()
    for report, fits in fitted:
        named = {fit.files[0] for fit in fits.values() if _is_certain(fit)}
        for name, lines in report.files.items():
            fit = fits.get(name, Fit())
            files = [path for path in fit.files if not (fit.is_a_guess and path in named)]
            if files and fit.assumes_the_root:
                files += [path for path in _namesakes(files[0], tree) if path not in placed and path not in files]
            if len(files) > 1:
                files = list(filter(is_source, files)) or files
            if len(files) == 1:
                add_lines(merged.files.setdefault(files[0], {}), lines)
            else:
                add_lines(merged.others.setdefault((report.cwd, name), {}), lines)
            if len(files) > 1:
                merged.ambiguous[tuple(sorted(files))] += 1
    return merged


def _is_certain(fit: Fit) -> bool:
    return len(fit.files) == 1 and not fit.is_a_guess


def _may_be_a_packages(fit: Fit, tree: TreeFiles) -> bool:
    return fit.assumes_the_root and bool(_namesakes(fit.files[0], tree))


def _namesakes(path: str, tree: TreeFiles) -> list[str]:
    """The files that a tool gives this same name when it runs in their package."""
    longer = [other for other in tree.ending_in(path) if other != path]
    return [other for other in longer if other.removesuffix(f"/{path}") in tree.packages]
