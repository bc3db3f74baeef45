"""A clone's remotes, and fetching from them."""

import os
import re
from base64 import b64encode
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from aep_gate.git.clone import Clone

_FETCH = ("fetch", "-q", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc")


@dataclass(frozen=True, slots=True)
class Login:
    """A password that git sends only to addresses under `url`. It is never written to disk."""

    url: str
    user: str
    password: str = field(repr=False)


class Access(NamedTuple):
    """How to reach the repository that the change would land in."""

    upstream: str = ""
    """Its address, if the clone's own remote is a fork of it."""
    login: Login | None = None


class ListedRef(NamedTuple):
    commit: str
    target: str
    """The full name that a symbolic ref points at."""
    is_checked_out: bool


def without_login(text: str) -> str:
    """A CI runner may have put a token in a remote's address."""
    return re.sub(r"://[^/\s]*@", "://", text)


class Remotes(Clone):
    access = Access()

    @cached_property
    def _refs(self) -> dict[str, ListedRef]:
        """Every local and remote-tracking branch, by its full name."""
        form = "--format=%(refname)%09%(objectname)%09%(symref)%09%(HEAD)"
        refs = {}
        for line in self.git.run("for-each-ref", form, "refs/heads", "refs/remotes").split("\n"):
            if line:
                name, commit, target, mark = line.split("\t")
                refs[name] = ListedRef(commit, target, is_checked_out=mark == "*")
        return refs

    @cached_property
    def _remotes(self) -> list[str]:
        return self.git.run("remote").split()

    @cached_property
    def remote(self) -> str | None:
        """`origin`, else the first remote."""
        # The refs are listed anyway, and asking for the remotes would start git once more.
        if any(name.startswith("refs/remotes/origin/") for name in self._refs) or "origin" in self._remotes:
            return "origin"
        return self._remotes[0] if self._remotes else None

    @property
    def _sources(self) -> list[str]:
        """Everywhere that commits can be fetched from."""
        return [source for source in (self.access.upstream, self.remote) if source]

    def obtain(self, commit: str) -> bool:
        """Whether a commit is here, after fetching it if need be."""
        if self.commit_of(commit):
            return True
        return any(self._fetch(source, commit) and self.commit_of(commit) for source in self._sources)

    def default_branch_name_at(self, source: str) -> str | None:
        """Asks a remote for its default branch. Empty if it names none, and None if it does not answer."""
        answer = self.git.ask("ls-remote", "--symref", "--end-of-options", source, "HEAD", **self._login_variables())
        if answer is None:
            return None
        named = re.match(r"ref: refs/heads/(\S+)", answer)
        return named[1] if named else ""

    def _fetch(self, source: str, *wanted: str, depth: str = "--depth=1") -> bool:
        """Whether it succeeded."""
        return self._why_not_fetched(source, *wanted, depth=depth) is None

    def _why_not_fetched(self, source: str, *wanted: str, depth: str = "--depth=1") -> str | None:
        """Fetches, and gives git's complaint if it fails. `depth` applies only to a shallow clone."""
        depths = [depth] if self.is_shallow else []
        words = (*_FETCH, *depths, "--end-of-options", source, *wanted)
        done = self._users_git.attempt(*words, stdin=b"", **self._login_variables())
        # The refs may have moved, so they are listed again when next needed.
        self.__dict__.pop("_refs", None)
        if self.is_shallow:
            self.is_shallow = bool(self._cuts())
        if done.returncode == 0:
            return None
        complaints = re.findall(r"(?m)^(?:fatal|error): (.*)", os.fsdecode(done.stderr))
        return without_login(complaints[0]) if complaints else "git gave no reason"

    def _cuts(self) -> set[str]:
        """The commits whose parents a shallow clone lacks."""
        shallow = Path(self.common_dir, "shallow")
        return set(shallow.read_text().split()) if shallow.exists() else set()

    def _login_variables(self) -> dict[str, str]:
        """The login as git settings in the environment, after any that the user has put there."""
        login = self.access.login
        if not login:
            return {}
        header = "AUTHORIZATION: basic " + b64encode(os.fsencode(f"{login.user}:{login.password}")).decode()
        # The empty value drops a header that the checkout may have stored: GitHub refuses two.
        values = ("", header)
        first = int(self.git.environment.get("GIT_CONFIG_COUNT") or 0)
        variables = {"GIT_CONFIG_COUNT": str(first + len(values))}
        for index, value in enumerate(values, start=first):
            variables[f"GIT_CONFIG_KEY_{index}"] = f"http.{login.url.rstrip('/')}/.extraheader"
            variables[f"GIT_CONFIG_VALUE_{index}"] = value
        return variables
