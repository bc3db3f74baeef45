"""The edits to source files: whether each is inert, and which of its lines run."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from aep_gate.git.change import Change, FileChange, Hunk, Side
from aep_gate.git.objects import LINK, SUBMODULE
from aep_gate.languages.registry import parse

if TYPE_CHECKING:
    from aep_gate.languages.syntax.source import Function, Source

_HOLDS_THE_VERSION = re.compile(r"(?i)_*(version|about)_*\.\w+")


@dataclass(frozen=True)
class SourceEdit:
    file: FileChange
    """It has only the sides that are source."""
    old: "Source | None"
    new: "Source | None"
    """Both are None for a file with no grammar. A side that is missing is an empty file."""
    is_inert: bool
    hunks: tuple[Hunk, ...]
    """Those that change what runs."""

    @property
    def path(self) -> str:
        return self.file.paths[-1]

    @property
    def changes_the_version(self) -> bool:
        return bool(self.old and self.new and self.old.versions and self.old.versions != self.new.versions)

    @property
    def is_only_renamed(self) -> bool:
        return len(self.file.paths) > 1 and not self.added_lines and not self.removed_lines

    @cached_property
    def added_lines(self) -> set[int]:
        return _running({line for hunk in self.hunks for line in hunk.added}, self.new)

    @cached_property
    def removed_lines(self) -> set[int]:
        return _running({line for hunk in self.hunks for line in hunk.removed}, self.old)

    @cached_property
    def functions(self) -> "dict[Function, int]":
        """The functions that changed and are still there, each with its number of changed lines."""
        if not self.old or not self.new:
            return {}
        counts: dict[Function, int] = {}
        for line in sorted(self.added_lines):
            if function := self.new.function_at(line):
                counts[function] = counts.get(function, 0) + 1
        by_name = {function.qualified_name: function for function in self.new.functions}
        for hunk in self.hunks:
            if self.added_lines.isdisjoint(hunk.added):
                for line in self.removed_lines.intersection(hunk.removed):
                    was = self.old.function_at(line)
                    if function := was and by_name.get(was.qualified_name):
                        counts[function] = counts.get(function, 0) + 1
        return counts


def _running(lines: set[int], source: "Source | None") -> set[int]:
    return lines if source is None else lines & source.tokens_by_line.keys()


def parse_side(change: Change, side: Side | None, path: str) -> "Source | None":
    """A missing side is read as an empty file at `path`."""
    if side is None:
        return parse(path, b"")
    return None if side.mode in (LINK, SUBMODULE) else parse(side.path, change.content(side))


def read_source_edit(change: Change, file: FileChange, is_released: Callable[[str], bool]) -> SourceEdit:
    """`is_released` says whether the change gives the package that version somewhere else, such as its manifest."""
    old, new = (parse_side(change, side, file.paths[-1]) for side in file)
    is_in_place = len(file.paths) == 1
    if old is None or new is None or type(old) is not type(new):
        only_the_mode = is_in_place and file.old is not None and file.new is not None and file.old.id == file.new.id
        return SourceEdit(file, None, None, only_the_mode, tuple(change.hunks(file)))
    is_a_release = _is_a_release(file.paths[-1], old, new, is_released)
    if is_in_place and is_a_release and new.behaves_like(old):
        return SourceEdit(file, old, new, True, ())
    hunks = change.hunks(file)
    acting = [hunk for hunk in hunks if _tokens(old, hunk.removed) != _tokens(new, hunk.added)]
    return SourceEdit(file, old, new, False, tuple(acting or hunks))


def _is_a_release(path: str, old: "Source", new: "Source", is_released: Callable[[str], bool]) -> bool:
    """Whether each version that changed is the package's own, and not that of a protocol or a file format."""
    if _HOLDS_THE_VERSION.fullmatch(posixpath.basename(path)):
        return True
    changed = [version for version in new.versions if version not in old.versions]
    return all(version.name.startswith("__") or is_released(version.value) for version in changed)


def _tokens(source: "Source", lines: range) -> list[tuple[str, bytes, int]]:
    return [token for line in lines for token in source.tokens_by_line.get(line, ())]
