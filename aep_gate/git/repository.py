"""A repository's refs, history and index."""

import os
import re
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from aep_gate.errors import GateError
from aep_gate.git.command import Git
from aep_gate.git.objects import Objects, Snapshot

_NOBODY = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "aep-gate"), ("EMAIL", "aep-gate@invalid"), ("DATE", "2000-01-01T00:00:00Z"))
}
PLAIN_INDEX = (
    *("-c", "core.sparseCheckout=false", "-c", "index.sparse=false"),
    *("-c", "core.splitIndex=false", "-c", "core.fsmonitor=false"),
)
"""Options for an index of the gate's own, which must hold every file and refer to no other index."""
_TRAILER = re.compile(r"[\w-]+[ \t]*:.*|\s+\S.*|\(cherry picked from .*")
_TASK_TRAILER = re.compile(r"(?im)^(task|task-kind)[ \t]*:[ \t]*([A-Za-z0-9][\w./-]*)[ \t\r]*$")
_DEEPEN = "run `git fetch --unshallow`, or check out with `fetch-depth: 0`"


class Ref(NamedTuple):
    commit: str
    name: str
    """The branch's name without its remote, or the revision as it was given."""


class Repository:
    def __init__(self, directory: str = ".") -> None:
        self.git = Git(directory)
        questions = ("--show-toplevel", "--git-dir", "--git-common-dir", "--git-path", "objects")
        done = self.git.attempt(
            "rev-parse", "--path-format=absolute", *questions, "--is-shallow-repository", "--show-object-format"
        )
        if done.returncode:
            cause = os.fsdecode(done.stderr).strip().removeprefix("fatal: ")
            raise GateError(cause, "run aep-gate inside a git work tree")
        self.root, self.git_dir, self.common_dir, objects, shallow, hashing = os.fsdecode(done.stdout).splitlines()
        if hashing != "sha1":
            raise GateError(f"this repository uses {hashing} object ids, which pygit2 cannot read", "use a SHA-1 clone")
        self.git.directory = self.root
        self.is_shallow = shallow == "true"
        self.objects = Objects(objects, self.git)
        self.fetch_variables: dict[str, str] = {}
        """Credentials for fetches, as `GIT_CONFIG_*` variables."""

    def snapshot(self, object_id: str) -> Snapshot:
        return Snapshot(self.objects, object_id)

    @cached_property
    def _listing(self) -> list[list[str]]:
        """Each branch's full name, commit and symbolic target, and `*` if it is checked out."""
        form = "--format=%(refname)%09%(objectname)%09%(symref)%09%(HEAD)"
        listing = self.git.run("for-each-ref", form, "refs/heads", "refs/remotes")
        return [line.split("\t") for line in listing.split("\n") if line]

    @property
    def _checked_out(self) -> list[str] | None:
        return next((entry for entry in self._listing if entry[3] == "*"), None)

    @cached_property
    def _refs(self) -> dict[str, tuple[str, str]]:
        return {name: (commit, target) for name, commit, target, _ in self._listing}

    @cached_property
    def remote(self) -> str | None:
        if any(name.startswith("refs/remotes/origin/") for name in self._refs):
            return "origin"
        remotes = self.git.run("remote").split()
        return "origin" if "origin" in remotes else next(iter(remotes), None)

    @cached_property
    def current_branch(self) -> str:
        """The checked-out branch, also in the middle of a rebase. Empty when HEAD is detached."""
        name = self._checked_out[0] if self._checked_out else self.git.ask("symbolic-ref", "-q", "HEAD") or ""
        for folder in () if name else ("rebase-merge", "rebase-apply"):
            with suppress(OSError):
                name = os.fsdecode(Path(self.git_dir, folder, "head-name").read_bytes()).strip()
        return name.removeprefix("refs/heads/") if name.startswith("refs/heads/") else ""

    @cached_property
    def head(self) -> str | None:
        """None before the first commit."""
        return self._checked_out[1] if self._checked_out else self.commit_of("HEAD")

    def commit_of(self, revision: str) -> str | None:
        return self.git.ask("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}")

    def branch(self, name: str, *, fetch: bool = False) -> Ref | None:
        """A branch as the remote last had it, else the local one. Full ref names keep a tag from shadowing it."""
        tracking = f"refs/remotes/{self.remote}/{name}"
        known = self._refs.get(tracking) or self._refs.get(f"refs/heads/{name}")
        if not known and fetch and self.fetch(f"+refs/heads/{name}:{tracking}"):
            known = self._refs.get(tracking)
        return Ref(known[0], name) if known else None

    def default_branch(self) -> Ref | None:
        _, target = self._refs.get(f"refs/remotes/{self.remote}/HEAD", ("", ""))
        named = target.removeprefix(f"refs/remotes/{self.remote}/")
        return (self.branch(named) if named else None) or self.branch("main") or self.branch("master")

    def remote_default_branch(self) -> Ref | None:
        """Asks the remote, for a clone that holds only the branch under review."""
        answer = self.remote and self.git.ask("ls-remote", "--symref", self.remote, "HEAD", **self.fetch_variables)
        named = re.match(r"ref: refs/heads/(\S+)", answer or "")
        names = [name for name in (named and named[1], "main", "master") if name and name != self.current_branch]
        return next(filter(None, (self.branch(name, fetch=True) for name in names)), None) if answer else None

    def resolve(self, revision: str) -> Ref:
        """A revision that the user named."""
        for full in (revision, f"refs/remotes/{revision}", f"refs/heads/{revision}"):
            if full in self._refs:
                name = self._refs[full][1] or full
                return Ref(self._refs[full][0], re.sub("^refs/(heads|remotes/[^/]+)/", "", name))
        if revision != "HEAD" and (found := self.branch(revision)):
            return found
        if commit := self.commit_of(revision):
            return Ref(commit, (self.current_branch if revision == "HEAD" else "") or revision)
        if re.fullmatch("[0-9a-f]{40}", revision) and self.obtain(revision):
            return Ref(revision, revision)
        if found := self.branch(revision.removeprefix(f"{self.remote}/"), fetch=True):
            return found
        raise GateError(f"no branch or commit is named `{revision}`", "fetch it, or check the spelling")

    def fetch(self, *wanted: str, depth: str = "--depth=1") -> bool:
        """A full clone stays full: `depth` applies only to a shallow one."""
        if not self.remote:
            return False
        options = ("-q", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc")
        depths = [depth] if self.is_shallow else []
        done = self.git.ask(
            "fetch", *options, *depths, "--end-of-options", self.remote, *wanted, **self.fetch_variables
        )
        for stale in ("_listing", "_refs"):
            self.__dict__.pop(stale, None)
        return done is not None

    def obtain(self, commit: str) -> bool:
        """Whether a commit is here, after fetching it if need be."""
        return bool(self.commit_of(commit) or (self.fetch(commit) and self.commit_of(commit)))

    def merge_base(self, base: str, head: str) -> str:
        """The exact merge base. A shallow clone is deepened until no cut lies between the two."""
        for depth in ("--deepen=50", "--deepen=1000", "--unshallow", ""):
            found = self.git.ask("merge-base", base, head)
            if not self.is_shallow or (found and not self._is_cut(base, head)):
                break
            if not depth:
                raise GateError("the clone is too shallow to find the merge base, and could not be deepened", _DEEPEN)
            # The remote refuses to be asked for commits that exist only here.
            _ = self.fetch(base, head, depth=depth) or self.fetch(base, depth=depth)
            self.is_shallow = bool(self._cuts())
        if not found:
            raise GateError("the branch and its base share no history", "rebase it onto the base, or pass --base")
        return found

    def _cuts(self) -> set[str]:
        shallow = Path(self.common_dir, "shallow")
        return set(shallow.read_text().split()) if shallow.exists() else set()

    def _is_cut(self, base: str, head: str) -> bool:
        return not self._cuts().isdisjoint(self.git.run("rev-list", f"{base}...{head}").split())

    def merged_tree(self, base: str, head: str) -> str:
        done = self.git.attempt("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", base, head)
        tree, *conflicts = os.fsdecode(done.stdout).rstrip("\0").split("\0")
        if done.returncode == 1 and tree:
            message = f"the branch conflicts with its base in: {', '.join(dict.fromkeys(conflicts[:10]))}"
            raise GateError(message, "merge the base into the branch, or rebase it, and resolve the conflicts")
        if done.returncode:
            raise GateError(f"cannot merge: {os.fsdecode(done.stderr).strip()}", "aep-gate needs git 2.38 or newer")
        return tree

    def staged_tree(self) -> str:
        """What the next commit would hold, also under `git commit -a` and `git commit PATH`."""
        done = self.git.attempt("write-tree")
        if done.returncode:
            cause = "it has unresolved conflicts" if b"unmerged" in done.stderr else os.fsdecode(done.stderr).strip()
            raise GateError(f"the index cannot be read as a tree: {cause}", "see `git status`")
        return done.stdout.decode().strip()

    def merging(self) -> list[Ref]:
        """What is being merged into HEAD. A pre-merge-commit hook runs before git writes MERGE_HEAD."""
        prefix = "GITHEAD_"
        found = [Ref(key.removeprefix(prefix), name) for key, name in os.environ.items() if key.startswith(prefix)]
        if not found and (marker := Path(self.git_dir, "MERGE_HEAD")).exists():
            names = {commit: name for name, (commit, _) in self._refs.items()}
            found = [Ref(commit, names.get(commit, "")) for commit in marker.read_text().split()]
        return found

    def commit(self, tree: str, *parents: str) -> str:
        """A commit that no ref points at. The same tree and parents always give the same id."""
        options = [word for parent in parents for word in ("-p", parent)]
        return self.git.run("commit-tree", "--no-gpg-sign", *options, tree, stdin=b"aep-gate\n", **_NOBODY)

    def edited_tree(self, tree: str, edits: Mapping[str, tuple[str, int] | None]) -> str:
        """A tree with an object id and mode put at some paths, and with those that are given None removed."""
        ordered = sorted(edits.items(), key=lambda item: item[1] is not None)
        entries = (f"{edit[1]:o} {edit[0]}\t{path}\0" if edit else f"0 {'0' * 40}\t{path}\0" for path, edit in ordered)
        with tempfile.TemporaryDirectory(prefix="aep-gate-") as folder:
            index = os.path.join(folder, "index")
            self.git.run(*PLAIN_INDEX, "read-tree", tree, GIT_INDEX_FILE=index)
            listing = os.fsencode("".join(entries))
            self.git.run(*PLAIN_INDEX, "update-index", "-z", "--index-info", stdin=listing, GIT_INDEX_FILE=index)
            return self.git.run(*PLAIN_INDEX, "write-tree", GIT_INDEX_FILE=index)

    def staged_commit(self) -> str:
        return self.commit(self.staged_tree(), *filter(None, [self.head]), *(ref.commit for ref in self.merging()))

    def _log(self, *words: str) -> list[str]:
        return self.git.paths("log", "-z", "--no-show-signature", "--encoding=UTF-8", *words)

    def trailers(self, base: str, head: str) -> dict[str, str]:
        """The newest `Task` and `Task-Kind` trailers, by lower-case key. Other trailers may follow after a gap."""
        found: dict[str, str] = {}
        for body in self._log("--topo-order", "--format=%b", f"{base}..{head}", "--"):
            for paragraph in reversed(re.split(r"\n\s*\n", body.strip())):
                if not all(map(_TRAILER.fullmatch, paragraph.splitlines())):
                    break
                for key, value in reversed(_TASK_TRAILER.findall(paragraph)):
                    found.setdefault(key.lower(), value)
        return found

    def authors(self, base: str, head: str, ignoring: str) -> dict[str, str]:
        """Each e-mail that wrote a non-merge commit touching more than the folder `ignoring`, with one such commit."""
        span = ("--no-merges", "--full-history", "--format=%H %ae", f"{base}..{head}", "--", ".", f":!{ignoring}")
        found = {email: commit for commit, _, email in (line.partition(" ") for line in self._log(*span))}
        if found.pop(_NOBODY["GIT_AUTHOR_EMAIL"], None):
            # Staged work has no commit yet: its author is whoever would commit it.
            found[self.git.ask("config", "user.email") or ""] = head
        return found

    def is_ancestor(self, commit: str, of: str) -> bool:
        return self.git.ask("merge-base", "--is-ancestor", commit, of) is not None

    def first_parent_line(self, base: str, head: str) -> list[list[str]]:
        """The commits from `base` to `head` along first parents, oldest first, each followed by its parents."""
        listing = self.git.run("rev-list", "--first-parent", "--parents", "--reverse", f"{base}..{head}")
        return [line.split() for line in listing.splitlines()]
