"""The edits to source files: whether each is inert, and which of its lines run."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from aep_gate.git.change import Change, FileChange, Hunk, Side
from aep_gate.git.objects import LINK, SUBMODULE
from aep_gate.languages.registry import language_of, parse

if TYPE_CHECKING:
    from aep_gate.languages.syntax.source import Function, Source

_HOLDS_THE_VERSION = re.compile(r"(?i)_*(version|about)_*\.\w+")
_MOST_NODES = 600_000


@dataclass(frozen=True)
class SourceEdit:
    file: FileChange
    """It has only the sides that are source."""
    old: "Source | None"
    new: "Source | None"
    """Both are None for a file with no grammar, and where they are not kept. A missing side is an empty file."""
    is_inert: bool
    hunks: tuple[Hunk, ...]
    """Those that change what runs."""
    changes_the_version: bool = False
    is_beyond_limits: bool = False
    """Whether the change is too large for this edit's syntax to be kept, or makes the file one that is not parsed."""
    may_hide_tests: bool = False
    """For an edit beyond the limits: whether tests that lie in the file may have changed."""

    @property
    def path(self) -> str:
        return self.file.paths[-1]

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


class SyntaxBudget:
    """A node of a syntax tree takes some 700 bytes, so only so many are kept for one change."""

    def __init__(self) -> None:
        self._left = _MOST_NODES

    def has_room_for(self, *sources: "Source") -> bool:
        self._left -= sum(source.root.descendant_count for source in sources)
        return self._left >= 0


def read_source_edit(
    change: Change, file: FileChange, is_released: Callable[[str], bool], budget: SyntaxBudget
) -> SourceEdit:
    """`is_released` says whether the change gives the package that version somewhere else, such as its manifest."""
    old, new = (parse_side(change, side, file.paths[-1]) for side in file)
    if old is None or new is None:
        return _unparsed(change, file, old if new is None and language_of(file.paths[-1]) else None)
    is_inert = len(file.paths) == 1 and _is_a_release(file.paths[-1], old, new, is_released) and new.behaves_like(old)
    edit = SourceEdit(file, None, None, is_inert, (), bool(old.versions) and old.versions != new.versions)
    changes_tests = old.inline_tests() != new.inline_tests()
    if is_inert and not changes_tests:
        return edit
    hunks = () if is_inert else tuple(change.hunks(file))
    if not budget.has_room_for(old, new):
        may_hide_tests = changes_tests and bool(file.new and old.inline_tests())
        return replace(edit, hunks=hunks, is_beyond_limits=True, may_hide_tests=may_hide_tests)
    acting = tuple(hunk for hunk in hunks if old.tokens_on(hunk.removed) != new.tokens_on(hunk.added))
    return replace(edit, old=old, new=new, hunks=acting or hunks)


def _unparsed(change: Change, file: FileChange, was_parsed: "Source | None") -> SourceEdit:
    """`was_parsed` is the old side, if it is this edit that puts the file out of the grammar's reach."""
    only_the_mode = len(file.paths) == 1 and bool(file.old and file.new and file.old.id == file.new.id)
    edit = SourceEdit(file, None, None, only_the_mode, tuple(change.hunks(file)))
    if was_parsed is None or (file.new and file.new.mode in (LINK, SUBMODULE)):
        return edit
    return replace(edit, is_beyond_limits=True, may_hide_tests=bool(was_parsed.inline_tests()))


def _is_a_release(path: str, old: "Source", new: "Source", is_released: Callable[[str], bool]) -> bool:
    """Whether each version that changed is the package's own, and not that of a protocol or a file format."""
    if _HOLDS_THE_VERSION.fullmatch(posixpath.basename(path)):
        return True
    changed = [version for version in new.versions if version not in old.versions]
    return all(version.name.startswith("__") or is_released(version.value) for version in changed)
