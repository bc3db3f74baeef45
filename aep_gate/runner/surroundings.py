"""What a check depends on beside the tracked files: ignored files, installed packages and variables.

This imports the standard library only, because the answer to a repeated `check` needs it.
"""

import os
import subprocess
from collections.abc import Iterable, Iterator
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

from aep_gate.git.command import Git
from aep_gate.languages import folders
from aep_gate.paths import is_inside
from aep_gate.runner.environment import step_environment

# A shell or a terminal sets these, and they differ between two commands that are otherwise alike.
_PASSING_VARIABLES = frozenset(
    {"_", "PWD", "OLDPWD", "SHLVL", "COLUMNS", "LINES", "TERM_SESSION_ID", "TMUX_PANE", "WINDOWID", "SSH_TTY"}
)
_IMPORT_VARIABLES = ("PYTHONPATH", "NODE_PATH", "CLASSPATH", "RUBYLIB", "PERL5LIB")
_DESCRIBE_PYTHON = "import sys; print('\\n'.join([sys.executable, sys.prefix, sys.base_prefix] + sys.path[1:]))"
_SECONDS_FOR_PYTHON = 30
MOST_FILES_LOOKED_AT = 500_000


class Python(NamedTuple):
    """The interpreter that a step finds on its PATH."""

    executable: str
    prefix: str
    base_prefix: str
    import_folders: tuple[str, ...]

    @property
    def is_virtual(self) -> bool:
        return self.prefix != self.base_prefix


class Surroundings:
    def __init__(self, git: Git) -> None:
        """`git` must run at the root of the work tree."""
        self._git = git
        self.root = os.path.realpath(git.directory)
        self.variables = step_environment()

    def untracked(self) -> list[str]:
        """The ignored files and folders, and the dependency folders even if nothing ignores them."""
        ignored = self._git.paths("ls-files", "-z", "--others", "--directory", "--ignored", "--exclude-standard")
        others = self._git.paths("ls-files", "-z", "--others", "--directory", "--exclude-standard")
        dependencies = [path for path in others if folders.is_dependency_folder(self._full(path))]
        outermost: list[str] = []
        for path in sorted({*ignored, *dependencies}):
            is_inside_the_last = bool(outermost) and outermost[-1].endswith("/") and path.startswith(outermost[-1])
            if not is_inside_the_last:
                outermost.append(path)
        return [path.removesuffix("/") for path in outermost]

    def _full(self, path: str) -> str:
        return os.path.join(self.root, path.removesuffix("/"))

    @cached_property
    def python(self) -> Python | None:
        for name in ("python", "python3"):
            try:
                done = subprocess.run(
                    (name, "-B", "-c", _DESCRIBE_PYTHON),
                    cwd=self.root,
                    env=self.variables,
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    timeout=_SECONDS_FOR_PYTHON,
                )
            except (OSError, subprocess.TimeoutExpired):
                continue
            lines = os.fsdecode(done.stdout).splitlines()
            if done.returncode == 0 and len(lines) > 3:
                return Python(lines[0], lines[1], lines[2], tuple(lines[3:]))
        return None

    def import_folders(self) -> list[str]:
        """The folders outside the work tree from which a check may import packages."""
        found = []
        for name in _IMPORT_VARIABLES:
            found += self.variables.get(name, "").split(os.pathsep)
        if self.python:
            standard_library = os.path.join(self.python.base_prefix, "lib")
            for folder in self.python.import_folders:
                if folder.endswith("-packages") or not is_inside(folder, standard_library):
                    found.append(folder)
        real = {os.path.realpath(self._full(folder)) for folder in found if folder}
        return sorted(folder for folder in real if not is_inside(folder, self.root))

    def fingerprint(self, import_folders: Iterable[str]) -> "Fingerprint":
        """It changes whenever a variable, an ignored file, an installed package or a folder on PATH does."""
        variables = [pair for pair in sorted(self.variables.items()) if pair[0] not in _PASSING_VARIABLES]
        lines = [self.root, ascii(variables)]
        for folder in self.variables.get("PATH", "").split(os.pathsep):
            if os.path.isdir(folder):
                lines.append(str(os.stat(folder).st_mtime_ns))
        untracked = [path for path in map(self._full, self.untracked()) if not folders.is_cache(path)]
        dependencies = {*import_folders, *filter(folders.is_dependency_folder, untracked)}
        last_installed = 0
        entered: set[tuple[int, int]] = set()
        for top in [*sorted(dependencies), *sorted(set(untracked) - dependencies)]:
            for path, stat in files_under(top, entered):
                lines.append(f"{path}\0{stat.st_size}\0{stat.st_ctime_ns}")
                if top in dependencies:
                    last_installed = max(last_installed, stat.st_ctime_ns)
                if len(lines) > MOST_FILES_LOOKED_AT:
                    return Fingerprint("", last_installed)
        return Fingerprint(sha256(os.fsencode("\n".join(lines))).hexdigest(), last_installed)


class Fingerprint(NamedTuple):
    digest: str
    """Empty if there are too many files to look at."""
    last_installed: int
    """When a file of an installed package last changed, in nanoseconds."""


def files_under(top: str, entered: set[tuple[int, int]] | None = None) -> Iterator[tuple[str, os.stat_result]]:
    """Each file at or below `top`, caches aside. Links are followed. `entered` collects the folders, by inode."""
    entered = set() if entered is None else entered
    pending = [top]
    while pending:
        path = pending.pop()
        try:
            stat = os.stat(path)
            if not os.path.isdir(path):
                yield path, stat
            elif (stat.st_dev, stat.st_ino) not in entered:
                entered.add((stat.st_dev, stat.st_ino))
                for entry in os.scandir(path):
                    if entry.is_file():
                        yield entry.path, entry.stat()
                    elif entry.name not in folders.CACHES and entry.name != ".git":
                        pending.append(entry.path)
        except OSError:
            # It has vanished or cannot be read, so no check can read it either.
            continue
