"""Finds the commit that a branch or a revision names. Full ref names keep a tag from shadowing a branch."""

import os
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from aep_gate.git.errors import FetchError, UnknownRevisionError
from aep_gate.git.remotes import Remotes, without_login

_LOCAL = "refs/heads/"
_TRACKING = "refs/remotes/"
_UPSTREAM = "refs/aep-gate/upstream/"
_USUAL_DEFAULTS = ("main", "master")
_LET_IT_FETCH = "give the job a token that can fetch from the repository that the change would land in"


class Ref(NamedTuple):
    commit: str
    name: str
    """The branch's name without its remote, or the revision as it was given."""


class Branches(Remotes):
    @property
    def _checked_out(self) -> Ref | None:
        """With its full name. None when HEAD is detached, and before the first commit."""
        for name, listed in self._refs.items():
            if listed.is_checked_out:
                return Ref(listed.commit, name)
        return None

    @cached_property
    def head(self) -> str | None:
        """None before the first commit."""
        return self._checked_out.commit if self._checked_out else self.commit_of("HEAD")

    @cached_property
    def current_branch(self) -> str:
        """The checked-out branch, also in the middle of a rebase. Empty when HEAD is detached."""
        if self._checked_out:
            name = self._checked_out.name
        else:
            name = self.git.ask("symbolic-ref", "-q", "HEAD") or self._branch_being_rebased()
        return name.removeprefix(_LOCAL) if name.startswith(_LOCAL) else ""

    def _branch_being_rebased(self) -> str:
        for folder in ("rebase-merge", "rebase-apply"):
            with suppress(OSError):
                return os.fsdecode(Path(self.git_dir, folder, "head-name").read_bytes()).strip()
        return ""

    def branch_name(self, typed: str) -> str:
        """`main`, whether it is typed so, as `origin/main` or as `refs/heads/main`."""
        return self._remote_and_name(typed)[1]

    def _remote_and_name(self, typed: str) -> tuple[str | None, str]:
        if typed.startswith(_LOCAL):
            return self.remote, typed.removeprefix(_LOCAL)
        remote, _, name = typed.removeprefix("refs/").removeprefix("remotes/").partition("/")
        if not name or not self._is_a_remote(remote):
            return self.remote, typed
        if remote == "origin":
            # Settings are shared between clones, and this one may have another name for its remote, or have none.
            remote = self.remote or remote
        pointer = self._refs.get(f"{_TRACKING}{remote}/{name}")
        if pointer and pointer.target:
            name = pointer.target.removeprefix(f"{_TRACKING}{remote}/")
        return remote, name

    def _is_a_remote(self, word: str) -> bool:
        return word in ("origin", self.remote) or word in self._remotes

    def branch(self, name: str, *, fetch: bool = False) -> Ref | None:
        """A branch as the remote last had it, else the local one. With `fetch`, one that is not here is fetched."""
        remote, name = self._remote_and_name(name)
        tracking = f"{_TRACKING}{remote}/{name}"
        listed = self._refs.get(tracking) or self._refs.get(_LOCAL + name)
        if not listed and fetch and remote in self._remotes:
            self._fetch(remote, f"+{_LOCAL}{name}:{tracking}")
            listed = self._refs.get(tracking)
        return Ref(listed.commit, name) if listed else None

    @cached_property
    def _fetched_tips(self) -> dict[str, Ref]:
        return {}

    def latest(self, name: str) -> Ref | None:
        """The branch of exactly this name, as it is now in the repository that changes land in.

        A clone with no remote is that repository itself, and gives None if it has no such branch.
        """
        source = self.access.upstream or self.remote
        if not source:
            listed = self._refs.get(_LOCAL + name)
            return Ref(listed.commit, name) if listed else None
        if name not in self._fetched_tips:
            kept_as = _UPSTREAM + name if self.access.upstream else f"{_TRACKING}{source}/{name}"
            complaint = self._why_not_fetched(source, f"+{_LOCAL}{name}:{kept_as}")
            if complaint is not None:
                raise FetchError(f"the branch `{name}` could not be fetched: {complaint}", _LET_IT_FETCH)
            self._fetched_tips[name] = Ref(self.git.run("rev-parse", "--verify", kept_as), name)
        return self._fetched_tips[name]

    def latest_default_name(self) -> str:
        """The default branch of the repository that changes land in. Empty if that names none."""
        source = self.access.upstream or self.remote
        if not source:
            own = self.default_branch()
            return own.name if own else ""
        name = self.default_branch_name_at(source)
        if name is None:
            raise FetchError(f"`{without_login(source)}` holds the rules, and could not be reached", _LET_IT_FETCH)
        return name

    def default_branch(self) -> Ref | None:
        """What this clone knows as the remote's default branch, else main or master."""
        pointer = self._refs.get(f"{_TRACKING}{self.remote}/HEAD")
        named = [pointer.target] if pointer and pointer.target else []
        for name in (*named, *_USUAL_DEFAULTS):
            if found := self.branch(name):
                return found
        return None

    def remote_default_branch(self) -> Ref | None:
        """Asks the remote, for a clone that holds only the branch under review."""
        named = self.default_branch_name_at(self.remote) if self.remote else None
        if named is None:
            return None
        for name in (named, *_USUAL_DEFAULTS):
            if name and name != self.current_branch and (found := self.branch(name, fetch=True)):
                return found
        return None

    def resolve(self, revision: str) -> Ref:
        """A revision that the user named."""
        for full in (revision, _TRACKING + revision, _LOCAL + revision):
            if listed := self._refs.get(full):
                return Ref(listed.commit, re.sub("^refs/(heads|remotes/[^/]+)/", "", listed.target or full))
        if revision != "HEAD" and (found := self.branch(revision)):
            return found
        if commit := self.commit_of(revision):
            branch = self.current_branch if revision == "HEAD" else ""
            return Ref(commit, branch or revision)
        if re.fullmatch("[0-9a-f]{40}", revision) and self.obtain(revision):
            return Ref(revision, revision)
        if found := self.branch(revision, fetch=True):
            return found
        raise UnknownRevisionError(f"no branch or commit is named `{revision}`", "fetch it, or check the spelling")
