"""A checkout of the gate's own. It borrows the repository's objects, and registers nothing with it."""

import os
import re
import shutil
from pathlib import Path

from aep_gate.errors import GateError
from aep_gate.git.command import Git
from aep_gate.git.history import GATE_EMAIL
from aep_gate.git.private_store import write_alternates
from aep_gate.git.repository import PLAIN_INDEX

_SUBMODULE_MODE = "160000"
_EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
_CONFIG = "[core]\n\trepositoryformatversion = 0\n\tbare = false\n"


class Checkout:
    def __init__(self, original: Git, folder: str, notes: Path) -> None:
        """`notes` is a folder for the index and the last commit, where a step's git commands do not change them."""
        self._original = original
        self._folder = Path(folder)
        self._notes = notes
        self._index = notes / "index"
        self._noted_commit = notes / "commit"
        self._commit: str | None = None

    def _git(self, *words: str) -> str:
        """The original's git does the work, so that its filters, such as LFS, and its promisor remote apply."""
        settings = (*PLAIN_INDEX, "-c", "checkout.workers=0", "-c", "core.ignoreStat=false")
        places = {"GIT_INDEX_FILE": str(self._index), "GIT_WORK_TREE": str(self._folder)}
        done = self._original.attempt(*settings, *words, stdin=b"", **places)
        if done.returncode:
            message = f"cannot make a scratch checkout in {self._folder}: {os.fsdecode(done.stderr).strip()}"
            raise GateError(message, "make room there, or name another place with XDG_CACHE_HOME")
        return os.fsdecode(done.stdout)

    def move_to(self, commit: str) -> list[str]:
        """Makes the tracked files equal the commit's. Gives the paths that differ from the last commit's."""
        self._folder.mkdir(parents=True, exist_ok=True)
        self._notes.mkdir(parents=True, exist_ok=True)
        last = self._commit or self._commit_of_an_earlier_run()
        self._git("read-tree", "--reset", "-u", "--no-recurse-submodules", commit)
        if commit == self._commit:
            return []
        self._make_git_directory(commit)
        self._noted_commit.write_text(commit)
        self._commit = commit
        if (self._folder / ".gitmodules").exists():
            self._move_submodules()
        return self.differences(last, commit) if last else []

    def leave_private_commits(self) -> list[str]:
        """Moves back to the nearest commit that the user made, if a private store is in use. Gives what differs.

        No uncommitted file then stays here, and the next run can move on from a commit that still exists.
        """
        if not self._commit or not self._original.private_folder:
            return []
        commit = self._commit
        while commit != _EMPTY_TREE:
            header = self._original.run("cat-file", "commit", commit).partition("\n\n")[0]
            if f"<{GATE_EMAIL}>" not in header:
                break
            first_parent = re.search(r"(?m)^parent (.*)", header)
            commit = first_parent[1] if first_parent else _EMPTY_TREE
        return self.move_to(commit)

    def _commit_of_an_earlier_run(self) -> str | None:
        """If git has since pruned that commit, what differs from it is not known, and the checkout starts empty."""
        last = self._noted_commit.read_text() if self._noted_commit.exists() else ""
        if last and any(self._folder.iterdir()) and self._original.ask("cat-file", "-e", last) is not None:
            return last
        shutil.rmtree(self._folder)
        self._folder.mkdir()
        self._index.unlink(missing_ok=True)
        return None

    def differences(self, one: str, other: str) -> list[str]:
        if one == other:
            return []
        return self._original.paths("diff-tree", "-r", "-z", "--name-only", "--no-renames", one, other)

    def touched(self) -> list[str]:
        """The tracked files that were written to or removed since the last move."""
        listing = self._git("diff-files", "--name-only", "-z", "--ignore-submodules=none")
        return [path for path in listing.split("\0") if path]

    def untracked(self) -> list[str]:
        listing = self._git("ls-files", "-z", "--others", "--directory")
        return [path.removesuffix("/") for path in listing.split("\0") if path]

    def _make_git_directory(self, commit: str) -> None:
        """A step may ask git for the commit, the branch or the tags, as `git describe` and setuptools-scm do."""
        directory = self._folder / ".git"
        shutil.rmtree(directory, ignore_errors=True)
        (directory / "objects/info").mkdir(parents=True)
        (directory / "refs").mkdir()
        (directory / "config").write_text(_CONFIG)
        shutil.copy2(self._index, directory / "index")

        asked = ("--path-format=absolute", "--git-path", "objects", "--git-path", "shallow")
        objects, shallow = self._original.run("rev-parse", *asked).splitlines()
        write_alternates(str(directory / "objects"), objects)
        if os.path.exists(shallow):
            shutil.copyfile(shallow, directory / "shallow")

        head, refs = commit, []
        form = "--format=%(HEAD)%(objectname) %(refname)"
        for line in self._original.run("for-each-ref", form, "refs/heads", "refs/remotes", "refs/tags").splitlines():
            target, _, name = line[1:].partition(" ")
            if line.startswith("*"):
                head, target = f"ref: {name}", commit
            refs.append(f"{target} {name}\n")
        (directory / "packed-refs").write_bytes(os.fsencode("".join(refs)))
        (directory / "HEAD").write_bytes(os.fsencode(head) + b"\n")

    def _move_submodules(self) -> None:
        for entry in self._git("ls-files", "-s", "-z").split("\0"):
            details, _, path = entry.partition("\t")
            original = Path(self._original.directory, path)
            if not details.startswith(_SUBMODULE_MODE) or not (original / ".git").exists():
                continue
            inner, commit = Git(str(original), inherit=False), details.split(" ")[1]
            if inner.ask("cat-file", "-e", commit) is not None:
                Checkout(inner, str(self._folder / path), self._notes / "submodules" / path).move_to(commit)
