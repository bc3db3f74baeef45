"""What lies between two commits: their merge base, and who wrote what."""

from aep_gate.git.branches import Branches
from aep_gate.git.errors import NoSharedHistoryError, TooShallowError
from aep_gate.git.trailers import Message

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

    def starts_of_recent_work(self, head: str, since: int, known: str) -> list[str]:
        """The first parent of each commit on `head`'s own line that is newer than a time, oldest first.

        Commits that `known` holds are left out. It may be empty, or may no longer exist.
        """
        options = ("--first-parent", "--parents", "--reverse", f"--max-age={since}", "--ignore-missing")
        listing = self.git.run("rev-list", *options, head, *([f"^{known}"] if known else []), "--")
        return [line.split()[1] for line in listing.splitlines() if " " in line]

    def last_merged(self, tip: str, most: int) -> list[tuple[str, str, str]]:
        """The last commits along first parents, newest first, each with that parent and its subject."""
        found = []
        for entry in self._log("--first-parent", f"--max-count={most}", "--format=%H%n%P%n%s", tip, "--"):
            commit, parents, subject = entry.split("\n", 2)
            if parents:
                found.append((commit, parents.split()[0], subject))
        return found

    def deepen(self, commit: str, by: int) -> None:
        """Fetches more of a commit's ancestors into a shallow clone, if they can be had."""
        for source in self._sources if self.is_shallow else ():
            if self._fetch(source, commit, depth=f"--deepen={by}"):
                return

    def recent_commits_touching(self, commit: str, path: str, most: int) -> list[str]:
        """Among the last `most` ancestors of a commit, newest first. Each has a parent in this clone."""
        beyond = self.git.run("rev-list", "--first-parent", f"--skip={most}", "--max-count=1", commit)
        recent = f"{beyond}..{commit}" if beyond else commit
        options = ("--full-history", "--min-parents=1")
        return self.git.run("rev-list", *options, recent, "--", f":(top,literal){path}").split()

    def subjects(self, base: str, head: str, ignoring: str) -> list[str]:
        """Of each non-merge commit that touches more than the folder `ignoring`, oldest first."""
        options = ("--no-merges", "--full-history", "--reverse", "--format=%ae %s")
        lines = self._log(*options, f"{base}..{head}", "--", ".", f":!{ignoring}")
        return [line.partition(" ")[2] for line in lines if not line.startswith(f"{GATE_EMAIL} ")]

    def messages(self, base: str, head: str) -> list[Message]:
        """Of the commits that `head` adds to `base`, newest first."""
        found = []
        for entry in self._log("--topo-order", "--format=%ae%n%B", f"{base}..{head}", "--"):
            author, _, text = entry.partition("\n")
            found.append(Message(author, text))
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
