"""Scratch checkouts, and whether the user's own work tree can stand in for one."""

import os
import shutil
from pathlib import Path

from aep_gate.errors import GateError
from aep_gate.git.command import Git
from aep_gate.git.repository import PLAIN_INDEX, Repository


def work_tree_holds(repository: Repository, tree: str) -> bool:
    """Whether the work tree is exactly `tree`, ignored files aside."""
    git = repository.git
    if git.ask("write-tree") != tree:
        return False
    # A file marked assume-unchanged or skip-worktree can differ without `status` seeing it.
    if any(not entry.startswith("H ") for entry in git.paths("ls-files", "-v", "-z")):
        return False
    status = git.paths(
        "status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=none", "--untracked-files=normal"
    )
    return all(entry[1] == " " for entry in status) and not any(
        line[0] != " " for line in _submodule_status(repository)
    )


def _submodule_status(repository: Repository) -> list[str]:
    has_any = os.path.exists(os.path.join(repository.root, ".gitmodules"))
    return [
        line for line in ((has_any and repository.git.ask("submodule", "status")) or "").splitlines() if line[0] != "-"
    ]


def is_unedited(where: Repository | str) -> bool:
    """Whether the tracked files of the work tree, or of a scratch checkout's folder, equal its index."""
    git = where.git if isinstance(where, Repository) else Git(where, inherit=False)
    status = git.ask("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no")
    return status is not None and all(entry[1] == " " for entry in status.split("\0") if entry)


def ignores(repository: Repository, pattern: str) -> bool:
    """Whether git ignores what a glob names, and tracks none of it."""
    git = repository.git
    return git.ask("check-ignore", "-q", "--", pattern) is not None and not git.ask(
        "ls-files", "--", f":(glob){pattern}"
    )


def untracked(repository: Repository) -> list[str]:
    """What lies in the work tree and not in the index, ignored or not. A folder ends in `/`."""
    return repository.git.paths("ls-files", "-z", "--others", "--directory")


def ignored(repository: Repository) -> list[str]:
    return repository.git.paths("ls-files", "-z", "--others", "--directory", "--ignored", "--exclude-standard")


def check_out(git: Git, commit: str, folder: Path) -> None:
    """Makes `folder` a repository of its own at `commit`. It borrows the objects and registers nothing with `git`."""
    places = git.run("rev-parse", "--path-format=absolute", "--git-path", "objects", "--git-path", "shallow")
    objects, shallow = places.splitlines()
    folder.mkdir(parents=True, exist_ok=True)
    scratch = Git(str(folder), inherit=False)
    scratch.run("init", "-q", "--template=")
    (folder / ".git/objects/info/alternates").write_bytes(os.fsencode(objects) + b"\n")
    if os.path.exists(shallow):
        shutil.copyfile(shallow, folder / ".git/shallow")
    # The original's git does the checkout, so that its filters, such as LFS, and its promisor remote apply.
    settings = (*PLAIN_INDEX, "-c", "checkout.workers=0")
    places_used = {"GIT_INDEX_FILE": str(folder / ".git/index"), "GIT_WORK_TREE": str(folder)}
    done = git.attempt(
        *settings, "read-tree", "--reset", "-u", "--no-recurse-submodules", commit, stdin=b"", **places_used
    )
    if done.returncode:
        raise GateError(f"cannot make a scratch checkout: {os.fsdecode(done.stderr).strip()}")
    scratch.run("update-ref", "--no-deref", "HEAD", commit)
    if (folder / ".gitmodules").exists():
        _check_out_submodules(git, scratch, folder)


def _check_out_submodules(git: Git, scratch: Git, folder: Path) -> None:
    for entry in scratch.paths("ls-files", "-s", "-z"):
        details, _, path = entry.partition("\t")
        mode, commit, _ = details.split(" ")
        original = Path(git.directory, path)
        if mode == "160000" and (original / ".git").exists():
            inner = Git(str(original), inherit=False)
            if inner.ask("cat-file", "-e", commit) is not None:
                check_out(inner, commit, folder / path)
