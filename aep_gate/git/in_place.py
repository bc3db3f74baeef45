"""Whether the user's own work tree holds a tree, and whether it went on holding it while a check ran."""

import os
import shutil

from aep_gate.git.repository import Repository

_EXACT_DATES = ("-c", "core.trustctime=true", "-c", "core.checkStat=default", "-c", "core.fsmonitor=false")


class Watch:
    """Notes the date of every tracked file, in a private copy of the index."""

    def __init__(self, repository: Repository, index: str) -> None:
        self._git = repository.git
        self._index = index
        self._head = os.path.join(repository.git_dir, "HEAD")
        self._head_changed_at = os.stat(self._head).st_ctime_ns
        shutil.copy2(self._git.environment.get("GIT_INDEX_FILE") or os.path.join(repository.git_dir, "index"), index)

    def _ask(self, *words: str) -> str | None:
        return self._git.ask(*_EXACT_DATES, "-c", "core.splitIndex=false", *words, GIT_INDEX_FILE=self._index)

    def holds(self, tree: str) -> bool:
        """Whether the work tree is exactly `tree`, ignored files aside."""
        if self._ask("write-tree") != tree:
            return False
        # A file marked assume-unchanged or skip-worktree can differ without git seeing it.
        flagged = self._ask("ls-files", "-v", "-z") or ""
        if any(not entry.startswith("H ") for entry in flagged.split("\0") if entry):
            return False
        if self._ask("update-index", "--refresh") is None or not self.is_untouched():
            return False
        return self._ask("ls-files", "--others", "--exclude-standard", "--directory", "--no-empty-directory") == ""

    def is_untouched(self) -> bool:
        """Whether no tracked file was written since `holds`, not even to be put back as it was."""
        if os.stat(self._head).st_ctime_ns != self._head_changed_at:
            return False
        return self._ask("diff-files", "--name-only", "--ignore-submodules=none") == ""


def watch_if_it_holds(repository: Repository, tree: str, index: str) -> Watch | None:
    """`index` is a path for the private copy."""
    try:
        watch = Watch(repository, index)
    except FileNotFoundError:
        return None
    return watch if watch.holds(tree) else None


def ignores(repository: Repository, pattern: str) -> bool:
    """Whether git ignores what a glob names, and tracks none of it."""
    git = repository.git
    is_ignored = git.ask("check-ignore", "-q", "--", pattern) is not None
    return is_ignored and not git.ask("ls-files", "--", f":(glob){pattern}")
