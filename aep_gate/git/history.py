"""What lies between two commits: their merge base, and who wrote what."""

from collections.abc import Callable

from aep_gate.git.branches import Branches
from aep_gate.git.errors import NoSharedHistoryError, TooShallowError
from aep_gate.git.trailers import task_lines

GATE_EMAIL = "aep-gate@invalid"
"""The author of the commits that the gate makes for itself."""
_DEEPER = ("--deepen=50", "--deepen=1000", "--unshallow")


class History(Branches):
    def merge_base(self, base: str, head: str) -> str:
        """The exact merge base. A shallow clone is deepened until no cut lies between the two."""
        depths = list(_DEEPER)
        found = self.git.ask("merge-base", base, head)
        while self.is_shallow and (not found or self._is_cut(base, head)):
            if not depths:
                raise TooShallowError(
                    "the clone is too shallow to find the merge base, and could not be deepened",
                    "run `git fetch --unshallow`, or check out with `fetch-depth: 0`",
                )
            self._deepen(base, head, depths.pop(0))
            found = self.git.ask("merge-base", base, head)
        if not found:
            raise NoSharedHistoryError(
                "the branch and its base share no history", "rebase it onto the base, or pass --base"
            )
        return found

    def _deepen(self, base: str, head: str, depth: str) -> None:
        for source in self._sources:
            if self._fetch(source, base, head, depth=depth):
                return
            # A remote refuses the whole request if it lacks one of the commits, such as one made only here.
            self._fetch(source, base, depth=depth)
            self._fetch(source, head, depth=depth)

    def _is_cut(self, base: str, head: str) -> bool:
        between = self.git.run("rev-list", f"{base}...{head}").split()
        return not self._cuts().isdisjoint(between)

    def is_ancestor(self, commit: str, of: str) -> bool:
        return self.git.ask("merge-base", "--is-ancestor", commit, of) is not None

    def first_parent_line(self, base: str, head: str) -> list[list[str]]:
        """The commits from `base` to `head` along first parents, oldest first, each followed by its parents."""
        listing = self.git.run("rev-list", "--first-parent", "--parents", "--reverse", f"{base}..{head}")
        return [line.split() for line in listing.splitlines()]

    def trailers(self, base: str, head: str, is_a_task: Callable[[str], bool]) -> dict[str, str]:
        """The newest `Task` and `Task-Kind` lines, by lower-case key. `is_a_task` tells a task's id from a word."""
        found: dict[str, str] = {}
        for message in self._log("--topo-order", "--format=%B", f"{base}..{head}", "--"):
            for line in reversed(task_lines(message)):
                if line.key not in found and (not line.may_be_prose or is_a_task(line.value)):
                    found[line.key] = line.value
        return found

    def authors(self, base: str, head: str, ignoring: str) -> dict[str, str]:
        """Each e-mail that wrote a non-merge commit touching more than the folder `ignoring`, with one such commit."""
        options = ("--no-merges", "--full-history", "--format=%H %ae")
        found = {}
        for line in self._log(*options, f"{base}..{head}", "--", ".", f":!{ignoring}"):
            commit, _, email = line.partition(" ")
            found[email] = commit
        if found.pop(GATE_EMAIL, None):
            # Staged work has no commit yet: its author is whoever would commit it.
            found[self.git.ask("config", "user.email") or ""] = head
        return found

    def _log(self, *words: str) -> list[str]:
        return self.git.paths("log", "-z", "--no-show-signature", "--encoding=UTF-8", *words)
