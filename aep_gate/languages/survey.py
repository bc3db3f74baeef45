"""A repository's files as `init` and `doctor` see them, and the types that describe a detected stack."""

import json
import posixpath
import re
import tomllib
from bisect import bisect_left
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from aep_gate.documents.files import Folder, Tree
from aep_gate.errors import GateError
from aep_gate.git.repository import Repository
from aep_gate.git.setup import project_files

RUN_DIRECTORY = "{run_directory}"
CHANGED_TESTS = "{changed_tests}"

JobStep = Mapping[str, Any]
"""One step of a GitHub job."""


class Tool(NamedTuple):
    """A command that the step map will run."""

    name: str
    run: tuple[str, ...]
    report: str = ""
    """Where it writes JUnit (a test runner) or SARIF (a linter). A runner that the gate knows needs none."""
    narrowed: tuple[str, ...] = ()
    """The command for the branch's own test files, where the gate cannot narrow `run` by itself."""
    cwd: str = ""
    paths: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    """The folders of the packages that its own depends on."""
    is_optional: bool = False
    """For a linter that only the project's CI or hooks may install."""
    left_out_because: str = ""
    """If this is set, its step is written as a comment."""


class Stack(NamedTuple):
    tests: tuple[Tool, ...]
    linters: tuple[Tool, ...] = ()
    set_up: tuple[JobStep, ...] = ()
    note: str = ""

    @property
    def tools(self) -> tuple[Tool, ...]:
        return (*self.tests, *self.linters)


class _SparseCheckout:
    """The files on disk, and the committed ones that a sparse checkout leaves out."""

    def __init__(self, on_disk: Tree, committed: Tree, left_out: Collection[str]) -> None:
        self._on_disk = on_disk
        self._committed = committed
        self._left_out = left_out

    def read(self, path: str) -> bytes | None:
        data = self._on_disk.read(path)
        if data is None and path in self._left_out:
            return self._committed.read(path)
        return data

    def under(self, path: str) -> list[str]:
        left_out = [each for each in self._committed.under(path) if each in self._left_out]
        return sorted({*self._on_disk.under(path), *left_out})

    def is_link(self, path: str) -> bool:
        return False


@dataclass(frozen=True)
class Survey:
    tree: Tree
    files: Collection[str]
    left_out: Collection[str]
    """The files that a sparse checkout does not put on disk."""
    folder: str = ""
    """The folder that `files`, and the paths that the methods take, are relative to."""

    @staticmethod
    def of(repository: Repository) -> "Survey":
        tree: Tree = Folder(repository.root)
        tagged = repository.git.paths("ls-files", "-z", "-t")
        left_out = {entry.removeprefix("S ") for entry in tagged if entry.startswith("S ")}
        if left_out and repository.head:
            tree = _SparseCheckout(tree, repository.snapshot(repository.head), left_out)
        return Survey(tree, frozenset(project_files(repository)), left_out)

    @cached_property
    def _in_order(self) -> list[str]:
        return sorted(self.files)

    def within(self, folder: str) -> "Survey":
        if not folder:
            return self
        # `0` is the character after `/`.
        start, end = (bisect_left(self._in_order, folder + mark) for mark in "/0")
        files = frozenset(path.removeprefix(f"{folder}/") for path in self._in_order[start:end])
        return Survey(self.tree, files, self.left_out, posixpath.join(self.folder, folder))

    def has_file_or_folder(self, path: str) -> bool:
        path = posixpath.normpath(path)
        return path == "." or self.has(path) or bool(self.within(path).files)

    def has(self, *paths: str) -> bool:
        return any(path in self.files for path in paths)

    def matching(self, pattern: str) -> list[str]:
        return list(filter(re.compile(pattern).fullmatch, self._in_order))

    def text(self, *paths: str) -> str:
        """Those of the files that exist, one after the other."""
        contents = (self.tree.read(posixpath.join(self.folder, path)) or b"" for path in paths if path in self.files)
        return "\n".join(content.decode("utf-8-sig", errors="replace") for content in contents)

    def settings(self, path: str) -> Any:
        """A JSON or TOML file's content. One that is not there is empty."""
        if path not in self.files:
            return {}
        text = self.text(path)
        try:
            return json.loads(text) if path.endswith(".json") else tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            whole_path = posixpath.join(self.folder, path)
            raise GateError(f"cannot read {whole_path}: {error}", "repair it, then run this again") from None


def table(value: Any, *keys: str) -> dict[str, Any]:
    """The mapping under `keys`. Anything else there counts as empty."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def items(value: Any) -> list[Any]:
    """A list as it is. Anything else counts as empty."""
    return value if isinstance(value, list) else []


def strings(value: Any) -> list[str]:
    return [str(each) for each in items(value) if isinstance(each, str)]
