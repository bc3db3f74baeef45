"""The files of the tree that would land, as a coverage report's names are looked up among them."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from aep_gate.languages.registry import LANGUAGES

_MANIFESTS = frozenset(name for language in LANGUAGES for name in language.manifests)
_GO_MODULE = re.compile(r"""(?m)^[ \t]*module[ \t]+["`]?([^\s"`]+)""")
_JAVA_PACKAGE = re.compile(r"(?m)^[ \t]*package[ \t]+([\w.]+)")


def folders_up_from(folder: str) -> Iterator[str]:
    """A folder of the tree, and those above it. The root is the empty string."""
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]
    yield ""


def is_inside(path: str, folder: str) -> bool:
    return not folder or path.startswith(f"{folder}/")


class TreeFiles:
    def __init__(self, paths: Iterable[str], read: Callable[[str], bytes]) -> None:
        self.paths = frozenset(paths)
        self._read = read

    @cached_property
    def _by_ending(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in sorted(self.paths):
            ending = path
            while ending:
                found.setdefault(ending, []).append(path)
                ending = ending.partition("/")[2]
        return found

    def ending_in(self, name: str) -> list[str]:
        """The files whose path is `name`, or some folders and then `name`."""
        return self._by_ending.get(name, [])

    @cached_property
    def depth(self) -> int:
        """The most parts that a path has."""
        return max((path.count("/") + 1 for path in self.paths), default=1)

    @cached_property
    def packages(self) -> set[str]:
        """The folders that hold a manifest, and the root."""
        return {"", *(posixpath.dirname(path) for path in self.paths if posixpath.basename(path) in _MANIFESTS)}

    def package_around(self, folder: str) -> str:
        return next(each for each in folders_up_from(folder) if each in self.packages)

    def _text(self, path: str) -> str:
        return self._read(path).decode("utf-8-sig", errors="replace")

    @cached_property
    def go_modules(self) -> dict[str, list[str]]:
        """The folders of each module path. Where several have one path, those that a go.work uses."""
        found: dict[str, list[str]] = {}
        for path in self.ending_in("go.mod"):
            if module := _GO_MODULE.search(self._text(path)):
                found.setdefault(module[1], []).append(posixpath.dirname(path))
        used = set(self._used_by_go_workspaces())
        return {module: sorted(used.intersection(folders)) or folders for module, folders in found.items()}

    def _used_by_go_workspaces(self) -> Iterator[str]:
        for path in self.ending_in("go.work"):
            text = re.sub(r"//.*", "", self._text(path))
            for several, one in re.findall(r"(?m)^[ \t]*use\b[ \t]*(?:\(([^()]*)\)|(.+))", text):
                for line in (several or one).strip().splitlines():
                    folder = posixpath.normpath(posixpath.join(posixpath.dirname(path), line.strip(' \t\r"`')))
                    yield "" if folder == "." else folder

    def declaring(self, name: str) -> list[str]:
        """The files that JaCoCo calls `name`. Kotlin and Scala need not keep a file in its package's folder."""
        return self.ending_in(name) or self._by_declared_package.get(name, [])

    @cached_property
    def _by_declared_package(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in sorted(self.paths):
            if path.endswith((".kt", ".scala", ".groovy")) and (package := _JAVA_PACKAGE.search(self._text(path))):
                name = posixpath.join(package[1].replace(".", "/"), posixpath.basename(path))
                found.setdefault(name, []).append(path)
        return found
