"""The difference between two trees: its files, its figures and the digest of its content."""

import os
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from hashlib import sha256
from typing import Any, NamedTuple

from aep_gate.git.libgit import pygit2
from aep_gate.git.objects import SUBMODULE
from aep_gate.git.repository import Repository
from aep_gate.verdict import Diff

MAX_DIFFED_BYTES = 64 * 2**20
"""A larger file is taken as binary, and is never read."""

_HUNK_HEADER = re.compile(rb"^@@ -([0-9]+)(?:,([0-9]+))? .*$", re.MULTILINE)


class Side(NamedTuple):
    path: str
    mode: int
    id: str


class FileChange(NamedTuple):
    """A file before and after. It has no `old` when added, and no `new` when deleted."""

    old: Side | None
    new: Side | None

    @property
    def paths(self) -> tuple[str, ...]:
        """Both names of a renamed file."""
        return tuple(dict.fromkeys(side.path for side in (self.old, self.new) if side))


class Hunk(NamedTuple):
    """The numbers of some neighbouring lines that a file lost, and of those that took their place."""

    removed: range
    added: range


class Change:
    """Git lists the files, because it skips equal subtrees and so costs what the change costs; pygit2 diffs them."""

    def __init__(self, repository: Repository, old: str, new: str) -> None:
        self._repository = repository
        self._compare = ("diff-tree", "-r", "-z", "-M", "--ignore-submodules=none", old, new)
        self.files = tuple(_parse(repository.git.paths(*self._compare)))

    @cached_property
    def paths(self) -> tuple[str, ...]:
        return tuple(path for file in self.files for path in file.paths)

    @cached_property
    def _fetched(self) -> bool:
        """A partial clone gets the blobs it lacks in one request."""
        sides = (side for file in self.files for side in file if side and side.mode != SUBMODULE)
        present = all(side.id in self._repository.objects for side in sides)
        return present or self._repository.git.ask(*self._compare, "--shortstat") is not None

    def content(self, side: Side | None) -> bytes:
        if side is None:
            return b""
        if side.mode == SUBMODULE:
            return f"Subproject commit {side.id}\n".encode()
        _ = self._fetched
        data = self._repository.objects.blob(side.id, MAX_DIFFED_BYTES)
        return b"\0" + side.id.encode() if data is None else data

    def _patches(self, files: Iterable[FileChange]) -> Iterator[tuple[FileChange, Any]]:
        for file in files:
            # The patch points into these two, so they must outlive its use.
            old, new = self.content(file.old), self.content(file.new)
            yield file, pygit2.Patch.create_from(old, new, context_lines=1)

    @cached_property
    def figures(self) -> Diff:
        stats = [patch.line_stats for _, patch in self._patches(self.files)]
        paths = tuple(file.paths[-1] for file in self.files)
        return Diff(len(self.files), sum(stat[1] for stat in stats), sum(stat[2] for stat in stats), paths)

    def lines(self, file: FileChange, origin: str) -> dict[int, bytes]:
        """The lines that a file gained (`+`) or lost (`-`), by number."""
        return {
            line.new_lineno if origin == "+" else line.old_lineno: line.raw_content
            for _, patch in self._patches([file])
            for hunk in patch.hunks
            for line in hunk.lines
            if line.origin == origin
        }

    def hunks(self, file: FileChange) -> list[Hunk]:
        old, new = self.content(file.old), self.content(file.new)
        found = []
        for hunk in pygit2.Patch.create_from(old, new, context_lines=0).hunks:
            removed = range(hunk.old_start, hunk.old_start + hunk.old_lines)
            found.append(Hunk(removed, range(hunk.new_start, hunk.new_start + hunk.new_lines)))
        return found

    def digest(self, files: Iterable[FileChange]) -> str:
        """Paths, modes, and changed lines with one line of context, but no line numbers: a rebase keeps it."""
        whole = sha256()
        for file, patch in self._patches(sorted(files, key=lambda file: file.paths)):
            if patch.delta.is_binary:
                body = " ".join(side.id for side in file if side).encode()
            else:
                body = _anchored(b"".join(patch.data.partition(b"\n@@")[1:])[1:], self.content(file.old))
            header = b"\0".join(b"%o %b" % (side.mode, os.fsencode(side.path)) if side else b"" for side in file)
            whole.update(b"%b\0%d\0%b" % (header, len(body), body))
        return whole.hexdigest()


def _anchored(hunks: bytes, old: bytes) -> bytes:
    """Hunks without their line numbers.

    One that could stand elsewhere in the file, because all its old lines recur there, names the nearest line above
    it that does not. Otherwise an approved edit could be moved to a look-alike function.
    """
    lines = old.removesuffix(b"\n").split(b"\n")
    counts = Counter(lines)
    unique = [number for number, line in enumerate(lines, start=1) if counts[line] == 1]

    def header(found: re.Match[bytes]) -> bytes:
        first = int(found[1])
        last = first + int(found[2] or 1) - 1
        above = bisect_right(unique, last)
        is_placed = first <= 1 or last >= len(lines) or not above or unique[above - 1] >= first
        return b"@@" if is_placed else b"@@ " + lines[unique[above - 1] - 1]

    return _HUNK_HEADER.sub(header, hunks)


def _parse(fields: list[str]) -> Iterator[FileChange]:
    reader = iter(fields)
    for header in reader:
        old_mode, new_mode, old_id, new_id, status = header[1:].split(" ")
        old_path = next(reader)
        new_path = next(reader) if status[0] in "RC" else old_path
        old, new = Side(old_path, int(old_mode, 8), old_id), Side(new_path, int(new_mode, 8), new_id)
        yield FileChange(old if old.mode else None, new if new.mode else None)
