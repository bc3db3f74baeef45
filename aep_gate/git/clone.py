"""Where a clone lies, and its objects."""

import os

from aep_gate.errors import GateError
from aep_gate.git.command import Git
from aep_gate.git.errors import NoRepositoryError
from aep_gate.git.objects import Objects, Snapshot


class Clone:
    def __init__(self, directory: str = ".") -> None:
        self.git = Git(directory)
        places = ("--show-toplevel", "--git-dir", "--git-common-dir", "--git-path", "objects")
        done = self.git.attempt(
            "rev-parse", "--path-format=absolute", *places, "--is-shallow-repository", "--show-object-format"
        )
        if done.returncode:
            cause = os.fsdecode(done.stderr).strip().removeprefix("fatal: ")
            raise NoRepositoryError(cause, "run aep-gate inside a git work tree")
        self.root, self.git_dir, self.common_dir, objects, shallow, hashing = os.fsdecode(done.stdout).splitlines()
        if hashing != "sha1":
            raise GateError(f"this repository uses {hashing} object ids, which pygit2 cannot read", "use a SHA-1 clone")
        self.git.directory = self.root
        self.is_shallow = shallow == "true"
        self.objects = Objects(objects, self.git)

    def snapshot(self, object_id: str) -> Snapshot:
        return Snapshot(self.objects, object_id)

    def commit_of(self, revision: str) -> str | None:
        return self.git.ask("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}")
