"""The one object through which the gate uses a repository. This module adds the index, and making trees and commits.

Each class adds one job to the one before: `Clone`, `Remotes`, `Branches`, `History`, `Repository`.
"""

import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path

from aep_gate.errors import GateError
from aep_gate.git import tree_edits
from aep_gate.git.branches import Ref
from aep_gate.git.errors import ConflictError
from aep_gate.git.history import GATE_EMAIL, History

PLAIN_INDEX = (
    *("-c", "core.sparseCheckout=false", "-c", "index.sparse=false"),
    *("-c", "core.splitIndex=false", "-c", "core.fsmonitor=false"),
)
"""Options for an index of the gate's own, which must hold every file and refer to no other index."""
_FIXED_IDENTITY = {
    "GIT_AUTHOR_NAME": "aep-gate",
    "GIT_AUTHOR_EMAIL": GATE_EMAIL,
    "GIT_AUTHOR_DATE": "2000-01-01T00:00:00Z",
    "GIT_COMMITTER_NAME": "aep-gate",
    "GIT_COMMITTER_EMAIL": GATE_EMAIL,
    "GIT_COMMITTER_DATE": "2000-01-01T00:00:00Z",
}
_CONFLICTS_SHOWN = 10


class Repository(History):
    def merged_tree(self, base: str, head: str) -> str:
        done = self.git.attempt("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", base, head)
        tree, *conflicts = os.fsdecode(done.stdout).rstrip("\0").split("\0")
        if done.returncode == 1 and tree:
            paths = ", ".join(dict.fromkeys(conflicts[:_CONFLICTS_SHOWN]))
            raise ConflictError(
                f"the branch conflicts with its base in: {paths}",
                "merge the base into the branch, or rebase it, and resolve the conflicts",
            )
        if done.returncode:
            raise GateError(f"cannot merge: {os.fsdecode(done.stderr).strip()}", "aep-gate needs git 2.38 or newer")
        return tree

    def staged_tree(self) -> str:
        """What the next commit would hold, also under `git commit -a` and `git commit PATH`."""
        done = self._users_git.attempt("write-tree")
        if done.returncode:
            cause = "it has unresolved conflicts" if b"unmerged" in done.stderr else os.fsdecode(done.stderr).strip()
            raise GateError(f"the index cannot be read as a tree: {cause}", "see `git status`")
        return done.stdout.decode().strip()

    def staged_commit(self) -> str:
        """The commit that `git commit` would make now."""
        parents = [self.head] if self.head else []
        parents += [ref.commit for ref in self.merging()]
        return self.commit(self.staged_tree(), *parents)

    def merging(self) -> list[Ref]:
        """What is being merged into HEAD."""
        # A pre-merge-commit hook runs before git writes MERGE_HEAD, and is given `GITHEAD_<commit>=<name>` instead.
        prefix = "GITHEAD_"
        found = [Ref(key.removeprefix(prefix), name) for key, name in os.environ.items() if key.startswith(prefix)]
        merge_head = Path(self.git_dir, "MERGE_HEAD")
        if found or not merge_head.exists():
            return found
        names = {listed.commit: name for name, listed in self._refs.items()}
        return [Ref(commit, names.get(commit, "")) for commit in merge_head.read_text().split()]

    def commit(self, tree: str, *parents: str) -> str:
        """A commit that no ref points at. The same tree and parents always give the same id."""
        options = []
        for parent in parents:
            options += ["-p", parent]
        return self.git.run("commit-tree", "--no-gpg-sign", *options, tree, stdin=b"aep-gate\n", **_FIXED_IDENTITY)

    def edited_tree(self, tree: str, edits: Mapping[str, tuple[str, int] | None]) -> str:
        """A tree with an object id and mode put at some paths, and with those that are given None removed."""
        return tree_edits.edited_tree(self.objects, self.snapshot(tree).id, edits)

    def search(self, commit: str, words: Collection[str], within: Collection[str] = ()) -> dict[str, set[str]]:
        """The text files of a commit that hold any of some words, each with those words. `within` are pathspecs."""
        wanted = [word for word in words if word and "\n" not in word and "\0" not in word]
        if not wanted:
            return {}
        options = ("--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules", "--full-name")
        search = ("grep", *options, "-I", "-F", "-w", "-o", "-z", "-f", "-", commit, "--", *(within or [":/"]))
        done = self.git.attempt(*search, stdin=os.fsencode("\n".join(wanted)))
        if done.returncode > 1:
            raise GateError(f"cannot search {commit}: {os.fsdecode(done.stderr).strip()}", "fetch again")
        found: dict[str, set[str]] = {}
        for path, word in re.findall(r"[0-9a-f]+:([^\0]*)\0(.*)\n", os.fsdecode(done.stdout)):
            found.setdefault(path, set()).add(word)
        return found
