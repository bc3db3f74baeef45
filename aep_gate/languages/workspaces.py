"""The packages of a workspace, and the paths that each one's checks depend on."""

import posixpath
import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from wcmatch import glob

from aep_gate.languages.survey import Survey, Tool


class Package(NamedTuple):
    folder: str
    """Empty for a package in the root."""
    names: frozenset[str]
    """What other packages may call it."""
    needs: frozenset[str]
    """The names that it declares or imports, whether or not they are of this workspace."""


class Workspace(NamedTuple):
    packages: Sequence[Package]
    shared: Sequence[str]
    """Patterns for what lies outside the packages, and acts on all of them."""

    @staticmethod
    def of(
        survey: Survey, packages: Sequence[Package], manifests: Sequence[str], endings: Sequence[str]
    ) -> "Workspace":
        """`manifests` are the root's, and `endings` those of the language's files."""
        folders = [package.folder for package in packages]
        shared = [f"/{name}" for name in manifests if survey.has(name)]
        if "" not in folders:
            inside = tuple(f"{folder}/" for folder in folders)
            code = [path for path in survey.files if path.endswith(tuple(endings)) and not path.startswith(inside)]
            shared += patterns_for(code, apart_from=folders)
        return Workspace(packages, shared)

    def dependencies(self, package: Package) -> list[Package]:
        """Also the indirect ones. Each comes after those that it needs."""
        seen = {package.folder}
        ordered: list[Package] = []

        def visit(needing: Package) -> None:
            for other in self.packages:
                if other.folder not in seen and not other.names.isdisjoint(needing.needs):
                    seen.add(other.folder)
                    visit(other)
                    ordered.append(other)

        visit(package)
        return ordered

    def placed(self, tool: Tool, package: Package) -> Tool:
        """The tool as a step of one package."""
        folders = [each.folder for each in (package, *self.dependencies(package))]
        paths = [*(f"/{_escaped(folder)}/**" for folder in folders), *self.shared]
        if "" in folders:
            # The package in the root owns every file that no other package does.
            others = [each.folder for each in self.packages if each.folder not in folders]
            nested = [folder for folder in folders if folder.startswith(tuple(f"{other}/" for other in others))]
            paths = ["**", *(f"!/{_escaped(folder)}/**" for folder in others)]
            paths += [f"/{_escaped(folder)}/**" for folder in nested]
        return tool._replace(cwd=package.folder, paths=tuple(paths), needs=tuple(filter(None, folders[1:])))


def member_folders(survey: Survey, manifest: str, globs: Iterable[str], excluded: Iterable[str] = ()) -> list[str]:
    """The folders below the root that hold a manifest and match. A glob that begins with `!` excludes."""
    wanted, unwanted = [], list(map(posixpath.normpath, excluded))
    for pattern in globs:
        if pattern.startswith("!"):
            unwanted.append(posixpath.normpath(pattern[1:]))
        else:
            wanted.append(posixpath.normpath(pattern))
    flags = glob.GLOBSTAR | glob.BRACE | glob.EXTGLOB
    # `!**/fixtures/**` also leaves out the folder `fixtures` itself.
    unwanted += [pattern.removesuffix("/**") for pattern in unwanted]
    folders = map(posixpath.dirname, survey.matching(rf"(?!(.*/)?node_modules/).+/{re.escape(manifest)}"))
    return [folder for folder in folders if glob.globmatch(folder, wanted, flags=flags, exclude=unwanted)]


def found_in_code(survey: Survey, endings: Sequence[str], pattern: str) -> set[str]:
    """What a pattern's group matches in a package's files. An import works whether or not a manifest declares it."""
    found: set[str] = set()
    for path in survey.files:
        if path.endswith(tuple(endings)):
            found.update(re.findall(pattern, survey.text(path)))
    return found


def patterns_for(files: Iterable[str], apart_from: Collection[str]) -> list[str]:
    """Patterns for some files, each widened to the highest folder that holds none of the folders `apart_from`."""
    patterns = set()
    for path in files:
        pattern = f"/{_escaped(path)}"
        folder = posixpath.dirname(path)
        while folder and not any(other.startswith(f"{folder}/") for other in apart_from):
            pattern = f"/{_escaped(folder)}/**"
            folder = posixpath.dirname(folder)
        patterns.add(pattern)
    return sorted(patterns)


def _escaped(path: str) -> str:
    """Braces and backslashes look like mistakes in a pattern, so any character may stand in their place."""
    return re.sub(r"[{}|\\\n]", "?", path).replace("*", "?").replace("[", "\\[").replace("]", "\\]")
