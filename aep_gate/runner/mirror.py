"""Private copies of the user's untracked files, brought up to date by their difference."""

import os
import re
import shutil
import stat
from collections.abc import Mapping
from contextlib import suppress

from aep_gate.languages import folders
from aep_gate.paths import is_inside

_LARGEST_TEXT = 2**20
_LARGEST_COPIED_LIBRARY = 64 * 2**20
_LIBRARY = re.compile(r"\.(so(\.[0-9]+)*|dylib)$")
# In a folder of installed packages, these are the files into which an installer writes absolute paths.
_HOLDS_PATHS = re.compile(r"/(\.?bin/[^/]+|[^/]+\.(pth|egg-link)|__editable__[^/]*\.py|pyvenv\.cfg|direct_url\.json)$")


class Moves:
    """Where each of the user's folders lies in private."""

    def __init__(self, private: Mapping[str, str]) -> None:
        self.private = dict(private)
        longest_first = sorted(private, key=len, reverse=True)
        self._pattern = re.compile(rf"(?<![\w.@~-])({'|'.join(map(re.escape, longest_first))})(?![\w.-])")

    def in_text(self, text: str) -> str:
        return self._pattern.sub(lambda found: self.private[found[1]], text)

    def of_path(self, path: str) -> str | None:
        """None for a path that lies in none of the folders."""
        found = self._pattern.match(path)
        if not found or not is_inside(path, found[1]):
            return None
        return self.private[found[1]] + path[found.end() :]


def remove(path: str) -> None:
    """Removes a file, a link or a whole folder, if it is there."""
    if os.path.islink(path) or not os.path.isdir(path):
        with suppress(FileNotFoundError, NotADirectoryError):
            os.unlink(path)
        return
    shutil.rmtree(path, ignore_errors=True)
    if os.path.exists(path):
        # Some tools, such as Go's module cache, leave folders that cannot be written to.
        os.chmod(path, stat.S_IRWXU)
        for name in os.listdir(path):
            remove(os.path.join(path, name))
        os.rmdir(path)


def mirror(source: str, target: str, moves: Moves, part: str = "") -> None:
    """Makes `target` equal `source`, or only `part` of it. No write there can then reach a file of the user's."""
    inner_moves = Moves({**moves.private, os.path.realpath(source): target})
    # A root such as `/app` is also a common word in code and URLs, where it must not be replaced.
    has_telling_paths = all(folder.count("/") > 1 for folder in inner_moves.private)
    copier = _Copier(inner_moves, rewrites_any_text=has_telling_paths and not folders.is_dependency_folder(source))
    if part:
        copier.copy(os.path.join(source, part), os.path.join(target, part), inner_moves)
    else:
        copier.copy(source, target, moves)


class _Copier:
    def __init__(self, moves: Moves, *, rewrites_any_text: bool) -> None:
        self._moves = moves
        self._rewrites_any_text = rewrites_any_text
        self._entered: list[str] = []

    def copy(self, source: str, target: str, moves: Moves) -> None:
        try:
            original = os.lstat(source)
            if stat.S_ISLNK(original.st_mode):
                self._link(source, target, moves)
            elif stat.S_ISDIR(original.st_mode):
                self._folder(source, target)
            elif stat.S_ISREG(original.st_mode):
                self._file(source, target, original)
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            # It has vanished or cannot be read, so no check in the work tree can read it either.
            remove(target)

    def _link(self, source: str, target: str, moves: Moves) -> None:
        """A link to one of the user's folders is turned to the private one. What lies elsewhere is copied."""
        folder = os.path.realpath(os.path.dirname(source))
        named = os.path.normpath(os.path.join(folder, os.readlink(source)))
        real = os.path.realpath(source)
        if private := moves.of_path(named) or moves.of_path(real):
            _point(target, private)
        elif os.path.isfile(real) and os.access(real, os.X_OK):
            # A virtual environment's `python` finds its standard library through this link.
            _point(target, named)
        elif real not in self._entered and not is_inside(folder, real) and not os.path.islink(real):
            self._entered.append(real)
            self.copy(real, target, moves)
            self._entered.pop()

    def _folder(self, source: str, target: str) -> None:
        entries = list(os.scandir(source))
        if any(entry.name == ".git" and entry.is_file() for entry in entries):
            # Another work tree of the repository lies here. Git commands in a copy would act on the original.
            return
        is_new = os.path.islink(target) or not os.path.isdir(target)
        if is_new:
            remove(target)
            os.mkdir(target)
        else:
            os.chmod(target, os.stat(target).st_mode | stat.S_IRWXU)
        extra = set() if is_new else set(os.listdir(target))
        for entry in entries:
            # Bytecode is copied once, to save compiling it. Python checks it against the source from then on.
            if entry.name not in folders.CACHES or (is_new and entry.name == "__pycache__"):
                extra.discard(entry.name)
                self.copy(entry.path, f"{target}/{entry.name}", self._moves)
        for name in extra - folders.WARM_CACHES:
            remove(f"{target}/{name}")

    def _file(self, source: str, target: str, original: os.stat_result) -> None:
        if original.st_size > _LARGEST_COPIED_LIBRARY and _LIBRARY.search(source):
            # GPU libraries run to gigabytes. Installers replace such a file, which only removes the link.
            _point(target, source)
            return
        try:
            if _is_current(os.lstat(target), original):
                return
            remove(target)
        except FileNotFoundError:
            pass
        if original.st_size <= _LARGEST_TEXT and (self._rewrites_any_text or _HOLDS_PATHS.search(source)):
            self._rewrite(source, target)
        else:
            shutil.copyfile(source, target)
        os.chmod(target, stat.S_IMODE(original.st_mode))
        os.utime(target, ns=(original.st_atime_ns, original.st_mtime_ns))

    def _rewrite(self, source: str, target: str) -> None:
        with open(source, "rb") as file:
            content = file.read()
        if b"\0" not in content:
            content = os.fsencode(self._moves.in_text(os.fsdecode(content)))
        with open(target, "wb") as file:
            file.write(content)


def _is_current(copy: os.stat_result, original: os.stat_result) -> bool:
    """A write to the copy changes its modification time. Any change to the original makes it newer than the copy."""
    is_alike = copy.st_mtime_ns == original.st_mtime_ns and copy.st_mode == original.st_mode
    return is_alike and copy.st_ctime_ns >= original.st_ctime_ns


def _point(link: str, destination: str) -> None:
    if not os.path.islink(link) or os.readlink(link) != destination:
        remove(link)
        os.symlink(destination, link)
