"""Rule trees from other repositories, pinned to a commit and fetched once."""

import os
import re
import shutil
import tempfile
from pathlib import Path

from aep_gate.errors import GateError
from aep_gate.git.command import Git
from aep_gate.git.full_disk import naming_a_full_disk
from aep_gate.git.objects import Objects, Snapshot
from aep_gate.git.user_cache import cache_path

_PINNED = re.compile(r"git\+((?:https|ssh|file)://[^#\s]+)#([0-9a-f]{40})")


def pinned_source(source: str) -> Snapshot:
    """The commit id names the content, and libgit2 checks each object against its id as it reads it."""
    named = _PINNED.fullmatch(source)
    if not named:
        raise GateError(f"`{source}` is not a pinned source", "write `git+https://host/repo#<40-digit commit id>`")
    url, commit = named.groups()
    store = Path(cache_path("sources"), commit)
    if not store.is_dir():
        with naming_a_full_disk(str(store.parent)):
            _fill(store, url, commit)
    objects = Objects(str(store / "objects"), Git(str(store), inherit=False))
    return Snapshot(objects, commit)


def _fill(store: Path, url: str, commit: str) -> None:
    """Fetches into a folder beside the store and then renames it, so that a store is either whole or absent."""
    store.parent.mkdir(parents=True, exist_ok=True)
    fresh = tempfile.mkdtemp(dir=store.parent)
    try:
        _fetch(Git(fresh, inherit=False), url, commit)
        os.rename(fresh, store)
    except OSError:
        # The rename fails if another gate has just filled the same store, and that one will do.
        if not store.is_dir():
            raise
    finally:
        shutil.rmtree(fresh, ignore_errors=True)


def _fetch(git: Git, url: str, commit: str) -> None:
    git.run("init", "-q", "--bare", "--template=")
    only_the_commit = ("--depth=1", url, commit)
    # Some servers refuse to be asked for a commit by its id, and then every branch and tag is fetched.
    everything = (url, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
    for wanted in (only_the_commit, everything):
        done = git.attempt("fetch", "-q", *wanted)
        if git.ask("cat-file", "-e", f"{commit}^{{commit}}") is not None:
            return
    cause = os.fsdecode(done.stderr).strip().partition("\n")[0] or "the repository does not hold that commit"
    raise GateError(
        f"cannot fetch commit {commit[:12]} of the shared rules: {cause}", "check the address and the commit"
    )
