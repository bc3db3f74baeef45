"""Where a clone lies, and its objects."""

import os

from aep_gate.errors import GateError
from aep_gate.git.command import Git
from aep_gate.git.errors import NoRepositoryError
from aep_gate.git.objects import Objects, Snapshot
from aep_gate.git.private_store import PrivateStore, store_of_this_process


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
        self.users_objects = objects
        self._users_git = Git(self.root)
        """Never sees a private store. It runs whatever writes a ref or the user's index."""
        self._private_store: PrivateStore | None = None

    def write_to(self, store: PrivateStore) -> None:
        """Sends every object that is made from now on to a private store."""
        lfs_storage = self._users_git.ask("config", "lfs.storage") or "lfs"
        store.borrow_lfs_files(os.path.join(self.common_dir, lfs_storage))
        self.git.environment.update(store.git_variables)
        self.git.settings = store.git_settings
        self.git.private_folder = store.folder
        self.objects.open(store.objects)
        self._private_store = store

    def write_privately(self) -> PrivateStore:
        """Sends new objects to this process's private store, unless they already go to one. Gives that store."""
        store = self._private_store or store_of_this_process(self.root, self.users_objects)
        if store is not self._private_store:
            self.write_to(store)
        return store

    def snapshot(self, object_id: str) -> Snapshot:
        return Snapshot(self.objects, object_id)

    def commit_of(self, revision: str) -> str | None:
        return self.git.ask("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}")
