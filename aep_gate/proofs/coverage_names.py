"""The files of the tree that each name in one coverage report may mean."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from aep_gate.formats.results import CoverageReport, Naming
from aep_gate.proofs.coverage_tree import TreeFiles, folders_up_from, is_inside

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_LONGEST_PATH = 4096
_INSTALLED = "site-packages/"


class Fit(NamedTuple):
    """The files that a name may mean. There are none for a generated file or a dependency."""

    files: Sequence[str] = ()
    is_a_guess: bool = False
    """Whether only the end of the name led to them. Such a name yields to one that leads straight to a file."""
    assumes_the_root: bool = False
    """Whether it was taken to start at the repository's root, though nothing says where the tool ran."""


def fits_of(report: CoverageReport, tree: TreeFiles, *, is_sure_of_its_cwd: bool) -> dict[str, Fit]:
    """`is_sure_of_its_cwd` holds for a step's only report. Any other may have been made in any package."""
    finder = _Finder(report, tree, is_sure_of_its_cwd)
    names = {name: _normal(name) for name in report.files if len(name) <= _LONGEST_PATH}
    if report.naming is Naming.JAVA_PACKAGES:
        return {name: finder.of_a_class(normal) for name, normal in names.items()}
    if report.naming is Naming.GO_IMPORT_PATHS:
        return finder.of_import_paths(names)
    return finder.under_the_roots(names) or finder.of_paths(names)


def _normal(name: str) -> str:
    return posixpath.normpath(name.removeprefix("file://").replace("\\", "/"))


class _Finder:
    def __init__(self, report: CoverageReport, tree: TreeFiles, is_sure_of_its_cwd: bool) -> None:
        self._report = report
        self._tree = tree
        self._is_sure_of_its_cwd = is_sure_of_its_cwd
        own_folder = (self._in_the_checkout(f"{report.folder}/") or "").rstrip("/")
        folders = dict.fromkeys([*folders_up_from(report.cwd), *folders_up_from(own_folder)])
        self._bases = sorted(folders, key=lambda folder: (not is_inside(f"{folder}/", report.cwd), -len(folder)))
        """The folders that the tool may have run in, likeliest first."""
        package = tree.package_around(own_folder)
        self._scope = package if is_inside(package, report.cwd) else report.cwd
        """The folder of the package that the report belongs to."""

    def _in_the_checkout(self, path: str) -> str | None:
        for checkout in self._report.checkouts:
            if path.startswith(checkout):
                return path.removeprefix(checkout)
        return None

    def _existing(self, *paths: str) -> list[str]:
        return [path for path in map(posixpath.normpath, paths) if path in self._tree.paths]

    def _nearest(self, files: Sequence[str]) -> Sequence[str]:
        return [path for path in files if is_inside(path, self._scope)] or files

    def of_a_class(self, name: str) -> Fit:
        files = self._tree.declaring(name)
        if "/" not in name:
            # A class with no package lies directly in a source root.
            files = [path for path in files if re.search(r"(^|(^|/)(java|kotlin|scala|groovy|src)/)[^/]+$", path)]
        if len(files) > 1:
            module = self._report.module
            of_the_module = [path for path in files if posixpath.basename(self._tree.package_around(path)) == module]
            return Fit(self._nearest(of_the_module or files))
        return Fit(files)

    def of_import_paths(self, names: dict[str, str]) -> dict[str, Fit]:
        """Outside a module, Go writes the path of the file."""
        modules = self._tree.go_modules
        if not modules:
            return self.of_paths({name: posixpath.join("/", path) for name, path in names.items()})
        fits = self.of_paths({name: path for name, path in names.items() if _ABSOLUTE.match(path)})
        for name, path in names.items():
            for module, rest in self._splits(path):
                if found := self._existing(*(posixpath.join(folder, rest) for folder in modules.get(module, ()))):
                    fits[name] = Fit(self._nearest(found))
                    break
        return fits

    def _splits(self, path: str) -> list[tuple[str, str]]:
        """Each way to cut a path in two, the shortest end first."""
        parts = path.rsplit("/", self._tree.depth)
        return [("/".join(parts[:cut]), "/".join(parts[cut:])) for cut in range(len(parts) - 1, 0, -1)]

    def under_the_roots(self, names: dict[str, str]) -> dict[str, Fit]:
        """Empty if the report's roots lead to no file."""
        found: dict[str, list[Fit]] = {}
        for root in (_normal(root) for root in self._report.roots if len(root) <= _LONGEST_PATH):
            rooted = {name: posixpath.normpath(posixpath.join(root, path)) for name, path in names.items()}
            rooted.update({name: path for name, path in names.items() if _ABSOLUTE.match(path)})
            for name, fit in self.of_paths(rooted).items():
                if fit.files:
                    found.setdefault(name, []).append(fit)
        return {name: _any_of(fits) for name, fits in found.items()}

    def of_paths(self, names: dict[str, str]) -> dict[str, Fit]:
        fits, relative, from_elsewhere = {}, {}, {}
        for name, path in names.items():
            inside = self._in_the_checkout(path)
            if _INSTALLED in path and not self._existing(inside or path):
                fits[name] = self._by_its_ending(path.rpartition(_INSTALLED)[2])
            elif inside is not None:
                fits[name] = Fit(self._existing(inside))
            elif not _ABSOLUTE.match(path):
                relative[name] = path
            elif "/node_modules/" not in path:
                from_elsewhere[name] = path
        return {**fits, **self._of_relative_paths(relative), **self._from_another_machine(from_elsewhere)}

    def _of_relative_paths(self, names: dict[str, str]) -> dict[str, Fit]:
        """They all start in one folder: that in which most of them are found."""

        def found_in(base: str) -> int:
            return len(self._existing(*(posixpath.join(base, path) for path in names.values())))

        base = max(self._bases, key=found_in)
        assumes_the_root = not base and not self._is_sure_of_its_cwd
        fits = {}
        for name, path in names.items():
            if files := self._existing(posixpath.join(base, path)):
                fits[name] = Fit(files, assumes_the_root=assumes_the_root)
            else:
                fits[name] = self._by_its_ending(re.sub(r"\A(\.\./)+", "", path))
        return fits

    def _by_its_ending(self, ending: str) -> Fit:
        files = self._tree.ending_in(ending)
        return Fit([path for path in files if is_inside(path, self._scope)] if self._scope else files, is_a_guess=True)

    def _from_another_machine(self, names: dict[str, str]) -> dict[str, Fit]:
        """Its checkout was the start of the path whose removal leaves the most names that are found."""
        splits = {name: self._splits(path) for name, path in names.items()}
        votes: Counter[tuple[str, str]] = Counter()
        for cuts in splits.values():
            for start, rest in cuts:
                votes.update((start, base) for base in self._bases if posixpath.join(base, rest) in self._tree.paths)
        fits = {}
        for name, cuts in splits.items():
            choices = [(start, base, rest) for start, rest in reversed(cuts) for base in self._bases]
            start, base, rest = max(choices, key=lambda choice: votes[choice[:2]])
            if votes[start, base]:
                # A path that goes through a package's folder says where it belongs.
                is_placed = bool(base or self._tree.package_around(rest)) or self._is_sure_of_its_cwd
                fits[name] = Fit(self._existing(posixpath.join(base, rest)), assumes_the_root=not is_placed)
            else:
                fits[name] = self._by_the_longest_ending(rest for _, rest in reversed(cuts))
        return fits

    def _by_the_longest_ending(self, endings: Iterable[str]) -> Fit:
        """The ending must be all of a file's path in its package, or in that package's `src`."""
        for ending in endings:
            files = []
            for path in self._by_its_ending(ending).files:
                folder = path.removesuffix(ending).rstrip("/")
                if re.sub(r"(^|/)src$", "", folder) in self._tree.packages or folder == self._report.cwd:
                    files.append(path)
            if files:
                return Fit(files, is_a_guess=True)
        return Fit()


def _any_of(fits: Sequence[Fit]) -> Fit:
    """A name under each of several roots."""
    best = [fit for fit in fits if not fit.is_a_guess] or fits
    return best[0]._replace(files=sorted({path for fit in best for path in fit.files}))
