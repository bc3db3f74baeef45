"""A read-only tree of files: a folder here, a commit or the index in `aep_gate.git`."""

import os
from collections.abc import Iterable, Iterator
from typing import Protocol

from aep_gate.documents.source import Source
from aep_gate.documents.yaml_reader import MAX_BYTES
from aep_gate.errors import GateError
from aep_gate.verdict import Problem

YAML_ENDINGS = (".yaml", ".yml", ".json")
_USUAL_BYTES = 2**15


class Tree(Protocol):
    """Paths are relative, with `/` between folders."""

    def read(self, path: str) -> bytes | None:
        """A file's bytes, or None if no file is there."""

    def under(self, path: str) -> list[str]:
        """The files at or below `path`, sorted. A link or submodule on the way to it is listed in their place."""

    def is_link(self, path: str) -> bool:
        """Whether `path` is a link or submodule that this tree does not follow."""


class Folder:
    def __init__(self, root: str) -> None:
        self.root = root

    def read(self, path: str) -> bytes | None:
        full = os.path.join(self.root, path)
        return read_file(full).data if os.path.isfile(full) else None

    def under(self, path: str) -> list[str]:
        top = os.path.join(self.root, path)
        if os.path.isfile(top):
            return [path]
        found = []
        for folder, _, names in os.walk(top):
            inside = os.path.relpath(folder, self.root).replace(os.sep, "/")
            found += [f"{inside}/{name}".removeprefix("./") for name in names]
        return sorted(found)

    def is_link(self, path: str) -> bool:
        return False


def read_file(path: str) -> Source:
    """A file that the user named. Reading stops just past the size limit, which the parser then reports."""
    try:
        with open(path, "rb") as file:
            # Python sets aside as much memory as is asked for, which takes longer than reading a small file.
            data = file.read(_USUAL_BYTES)
            if len(data) == _USUAL_BYTES:
                data += file.read(MAX_BYTES + 1 - _USUAL_BYTES)
            return Source(path, data)
    except OSError as error:
        raise GateError(f"cannot read {path}: {error.strerror}", "check the path") from None


def document_paths(
    tree: Tree, paths: Iterable[str], endings: tuple[str, ...], problems: list[Problem], shown_under: str = ""
) -> Iterator[str]:
    """The documents among `paths`. A link is added to `problems`, because what it points at could change unseen."""
    for path in paths:
        if tree.is_link(path):
            message = "links and submodules are not followed to documents"
            hint = "commit the files themselves, or pin a shared tree with `protocols` in project.yaml"
            problems.append(Source(shown_under + path).problem("link_not_followed", message, hint))
        elif path.lower().endswith(endings):
            yield path


def sources(
    tree: Tree, paths: Iterable[str], endings: tuple[str, ...], problems: list[Problem], shown_under: str = ""
) -> Iterator[Source]:
    """Those documents, read."""
    for path in document_paths(tree, paths, endings, problems, shown_under):
        data = tree.read(path)
        if data is not None:
            yield Source(shown_under + path, data)
