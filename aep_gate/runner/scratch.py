"""One private checkout that moves between trees by their difference.

A command that runs here finds what it would find in the work tree, as private copies: ignored files, installed
packages, the active Python environment, and the repository's tags. So it cannot change any of the user's.
"""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from aep_gate.documents.step_map import CommandStep
from aep_gate.git.cache import in_ci
from aep_gate.git.checkout import Checkout
from aep_gate.git.objects import Snapshot
from aep_gate.git.repository import Repository
from aep_gate.languages import folders
from aep_gate.paths import is_inside
from aep_gate.runner import private_python
from aep_gate.runner.mirror import Moves, mirror, remove
from aep_gate.runner.surroundings import MOST_FILES_LOOKED_AT, Surroundings, files_under
from aep_gate.runner.undoing import must_be_undone, undo

MOST_IGNORED_BYTES = 2**30
"""How much is copied of the ignored files that are not installed packages."""
_LISTS_OF_DEPENDENCIES = (".txt", ".in", ".toml", ".lock", ".json", ".yaml", ".yml", ".cfg", "setup.py", "Makefile")


def work_trees(repository: Repository) -> list[str]:
    """This work tree, and the primary one if this is a linked one: an editable install may point at either."""
    found = [repository.root]
    if repository.common_dir.endswith("/.git"):
        found.append(os.path.dirname(repository.common_dir))
    return list(dict.fromkeys(map(os.path.realpath, found)))


class Scratch:
    def __init__(self, repository: Repository, surroundings: Surroundings, home: str, words: Sequence[str]) -> None:
        """`home` is a folder of the gate's own, and `words` are those of all the commands that may run."""
        self._repository = repository
        self._surroundings = surroundings
        self._home = home
        self._root = surroundings.root
        self.folder = os.path.join(home, "tree", os.path.basename(self._root))
        self._checkout = self._new_checkout()
        self._commit: str | None = None
        self._without: frozenset[str] = frozenset()
        self._is_as_laid_out = False
        """Whether only experiments have run since the last move, so that all changes are known."""
        self._is_whole = False
        self._own_writes: dict[str, int] = {}
        """When this class last changed each tracked file. Git takes such a file for changed, though it is right."""

        uses_python = private_python.may_use_python(self._root, words)
        self._python = surroundings.python if uses_python else None
        self._outside = self._dependencies_outside(words)
        self._moves = Moves({**dict.fromkeys(work_trees(repository), self.folder), **self._outside})
        self.copied, self.left_out = self._choose_untracked(words)
        """The untracked paths that have a copy here, and those that are too large for one."""
        self.variables = self._variables()

    def _new_checkout(self) -> Checkout:
        return Checkout(self._repository.git, self.folder, Path(self._home, "git"))

    @property
    def folders(self) -> list[str]:
        """The checkout, and the private copies of installed packages that lie outside it."""
        return [self.folder, *self._outside.values(), os.path.join(self._home, "python")]

    @property
    def reads_from(self) -> list[str]:
        """The user's folders that a command here may read without naming them."""
        alternates = Path(self.folder, ".git/objects/info/alternates").read_text(errors="surrogateescape")
        python = [self._python.base_prefix, *self._python.import_folders] if self._python else []
        return [*work_trees(self._repository), *alternates.splitlines(), *python]

    def _dependencies_outside(self, words: Sequence[str]) -> dict[str, str]:
        """Where the copy lies of each folder of installed packages that is not in the work tree."""
        private = {}
        for original in private_python.virtual_environments(self._python, self._surroundings.variables, words):
            if not is_inside(os.path.realpath(original), self._root) and not is_inside(original, self._root):
                name = sha256(os.fsencode(original)).hexdigest()[:8]
                private[original] = os.path.join(self._home, "environments", name)
        # Node also looks above the work tree, which is where a nested linked work tree has its packages.
        for primary in work_trees(self._repository)[1:]:
            modules = os.path.join(primary, "node_modules")
            if is_inside(self._root, primary) and os.path.isdir(modules):
                private[modules] = os.path.join(self._home, "tree", "node_modules")
        return private

    def _choose_untracked(self, words: Sequence[str]) -> tuple[list[str], list[str]]:
        """Installed packages always come along. Other files do while there is room, the smallest first."""
        copied, sizes = [], {}
        for path in self._surroundings.untracked():
            original = os.path.join(self._root, path)
            if folders.is_dependency_folder(original):
                copied.append(path)
            elif not folders.is_cache(original) or any(f"{path}/" in word for word in words):
                sizes[path] = _size(original)
        left_out, room = [], MOST_IGNORED_BYTES
        for path in sorted(sizes, key=sizes.__getitem__):
            room -= sizes[path]
            if room >= 0:
                copied.append(path)
            else:
                left_out.append(path)
        return copied, left_out

    def _variables(self) -> dict[str, str]:
        variables = {name: self._moves.in_text(value) for name, value in self._surroundings.variables.items()}
        variables.pop("PYTHONPYCACHEPREFIX", None)
        if "CARGO_TARGET_DIR" in variables:
            variables["CARGO_TARGET_DIR"] = os.path.join(self.folder, "target")
        if self._python and not self._python.is_virtual:
            programs = private_python.lay_over(self._python, os.path.join(self._home, "python"))
            variables["PATH"] = os.pathsep.join((programs, variables.get("PATH", os.defpath)))
        # Bytecode speeds up each further run, but a Python that has no copy here would get it too.
        if (self._python and self._python.is_virtual) or in_ci():
            variables.pop("PYTHONDONTWRITEBYTECODE", None)
        else:
            variables["PYTHONDONTWRITEBYTECODE"] = "1"
        return {**variables, **private_python.turning_imports(work_trees(self._repository), self.folder, variables)}

    def moved(self, step: CommandStep) -> CommandStep:
        """Gives a step whose command names the private folders in the place of the user's."""
        return step.model_copy(update={"run": tuple(map(self._moves.in_text, step.run))})

    def prepare(self, commit: str) -> None:
        """Lays out the tracked files and the installed packages, for a later `Scratch` to bring up to date."""
        self.copied = self._dependency_folders()
        self.move_to(commit)

    def _dependency_folders(self) -> list[str]:
        return [path for path in self.copied if folders.is_dependency_folder(os.path.join(self._root, path))]

    def move_to(self, commit: str) -> None:
        """Moves to a tree for a check. On the same one, untracked files stay: a step may read what another built."""
        if commit != self._commit or self._is_as_laid_out:
            self._move(commit, frozenset(), mirrors_packages=True)
        elif self._has_a_step_changed_files():
            self._put_back_tracked(commit)
        self._is_as_laid_out = False

    def lay_out(self, commit: str, without: frozenset[str], written: Collection[str] | None) -> None:
        """Moves to a tree for an experiment, and undoes what the last one changed.

        `written` are the paths that it may have changed, or None if they are not known. `without` are ignored paths
        that get no copy.
        """
        self._is_whole = False
        is_known = is_tracked_whole = False
        if written is not None and self._is_as_laid_out and self._commit:
            is_known, is_tracked_whole = True, self._undo(written, self._commit)
        if not is_tracked_whole:
            # A new one makes its git directory again.
            self._checkout = self._new_checkout()
        if not is_tracked_whole or (commit, without) != (self._commit, self._without):
            self._move(commit, without, mirrors_packages=not is_known)
        self._is_whole = self._is_as_laid_out = True

    def _move(self, commit: str, without: frozenset[str], *, mirrors_packages: bool) -> None:
        self._commit, self._without = None, without
        self._put_back_tracked(commit, furnish=lambda: self._furnish(commit, mirrors_packages=mirrors_packages))

    def _put_back_tracked(self, commit: str, furnish: Callable[[], None] = lambda: None) -> None:
        self._is_whole = False
        self._own_writes.clear()
        for path in self._checkout.move_to(commit):
            private_python.forget_bytecode(os.path.join(self.folder, path))
        furnish()
        self._date_like_the_work_tree(commit)
        self._commit = commit
        self._is_whole = True

    def _undo(self, written: Collection[str], commit: str) -> bool:
        """Puts back the untracked paths among some. Says whether they were all untracked."""
        tracked = self._repository.snapshot(commit)
        originals = {os.path.join(self.folder, path): os.path.join(self._root, path) for path in self._copies(tracked)}
        originals.update({private: os.path.realpath(original) for original, private in self._outside.items()})

        def is_gits(path: str) -> bool:
            inside = os.path.relpath(path, self.folder)
            return inside == "." or is_inside(inside, ".git") or bool(tracked.object_id(inside))

        return undo([path for path in written if must_be_undone(path, self.folders)], is_gits, originals, self._moves)

    def left_behind(self) -> list[str]:
        """Lists the untracked paths that are neither copies nor caches."""
        copies = set(self.copied) - self._without
        made = [path for path in self._checkout.untracked() if path not in copies]
        return [path for path in made if not folders.is_cache(os.path.join(self.folder, path))]

    def _has_a_step_changed_files(self) -> bool:
        """Asking takes half the time of putting the tracked files back, which most runs do not need."""
        for path in {*self._checkout.touched(), *self._own_writes}:
            try:
                if os.lstat(os.path.join(self.folder, path)).st_ctime_ns != self._own_writes.get(path):
                    return True
            except OSError:
                return True
        return False

    def _note_own_write(self, path: str) -> None:
        self._own_writes[path] = os.lstat(os.path.join(self.folder, path)).st_ctime_ns

    def _copies(self, tracked: Snapshot) -> set[str]:
        wanted = [path for path in self.copied if path not in self._without]
        return {path for path in wanted if not tracked.object_id(path) and self._has_a_place(path)}

    def _furnish(self, commit: str, *, mirrors_packages: bool) -> None:
        wanted = self._copies(self._repository.snapshot(commit))
        self._remove_untracked(keeping=wanted)
        packages = set() if mirrors_packages else set(self._dependency_folders())
        for path in wanted:
            private = os.path.join(self.folder, path)
            if path not in packages or not os.path.lexists(private):
                mirror(os.path.join(self._root, path), private, self._moves)
        if not mirrors_packages:
            return
        environments = os.path.join(self._home, "environments")
        os.makedirs(environments, exist_ok=True)
        for entry in os.scandir(environments):
            if entry.path not in self._outside.values():
                remove(entry.path)
        for original, private in self._outside.items():
            mirror(os.path.realpath(original), private, self._moves)

    def _has_a_place(self, path: str) -> bool:
        """Its folder must be in this tree, and must not be a link that leads out of it."""
        parent = os.path.dirname(os.path.join(self.folder, path))
        return os.path.isdir(parent) and os.path.realpath(parent) == parent

    def _remove_untracked(self, keeping: set[str]) -> None:
        for path in self._checkout.untracked():
            private = os.path.join(self.folder, path)
            if path not in keeping and not folders.is_warm_cache(private):
                remove(private)

    def _date_like_the_work_tree(self, commit: str) -> None:
        """Make compares the dates of tracked files with those of ignored ones, which keep their dates when copied.

        A file that differs from the work tree's must be newer, so that what is generated from it is made again. An
        unchanged list of dependencies must not be, or the packages would be installed again.
        """
        if not self.copied or not self._repository.head:
            return
        differing = set(self._checkout.differences(self._repository.head, commit))
        if commit != self._commit:
            for path in filter(self._has_a_place, differing):
                with suppress(OSError):
                    os.utime(os.path.join(self.folder, path), follow_symlinks=False)
                    self._note_own_write(path)
        for folder in {"", *map(os.path.dirname, self._dependency_folders())}:
            for entry in os.scandir(os.path.join(self._root, folder)):
                path = os.path.join(folder, entry.name)
                if entry.name.endswith(_LISTS_OF_DEPENDENCIES) and path not in differing and self._has_a_place(path):
                    with suppress(OSError):
                        dates = (entry.stat().st_atime_ns, entry.stat().st_mtime_ns)
                        os.utime(os.path.join(self.folder, path), ns=dates, follow_symlinks=False)
                        self._note_own_write(path)

    @contextmanager
    def edited(self, contents: Mapping[str, bytes]) -> Iterator[None]:
        """For a while, some tracked files have other contents."""
        self._is_whole = False
        paths = [path for path in contents if self._is_a_plain_file(path)]
        originals = {path: Path(self.folder, path).read_bytes() for path in paths}
        for path in paths:
            self._write(path, contents[path])
        yield
        # A file that the run has removed or replaced is put back with the rest of what it changed.
        for path in filter(self._is_a_plain_file, paths):
            self._write(path, originals[path])
        self._is_whole = True

    def _is_a_plain_file(self, path: str) -> bool:
        """The gate's own writes are not confined, so they must follow no link."""
        private = os.path.join(self.folder, path)
        return os.path.realpath(private) == private and os.path.isfile(private) and os.access(private, os.W_OK)

    def _write(self, path: str, content: bytes) -> None:
        private = os.path.join(self.folder, path)
        with open(private, "wb") as file:
            file.write(content)
        self._note_own_write(path)
        private_python.forget_bytecode(private)

    def put_away(self) -> bool:
        """Removes the copies that may hold secrets, such as `.env`. Says whether the checkout is fit for next time."""
        if self._is_whole:
            for path in self._checkout.leave_private_commits():
                private_python.forget_bytecode(os.path.join(self.folder, path))
            self._remove_untracked(keeping=set(self._dependency_folders()))
        return self._is_whole


def _size(path: str) -> int:
    """In bytes. Counting stops once it is known to be too much."""
    total = 0
    for number, (_, stat) in enumerate(files_under(path)):
        total += stat.st_size
        if total > MOST_IGNORED_BYTES or number > MOST_FILES_LOOKED_AT:
            return MOST_IGNORED_BYTES + 1
    return total
