"""The work tree as it was before an llm step. It is kept until what the step wrote has been checked."""

import os
from contextlib import suppress

from aep_gate.errors import GateError
from aep_gate.git.change import Change
from aep_gate.git.private_store import named_store
from aep_gate.git.repository import Repository
from aep_gate.git.work_tree import work_tree
from aep_gate.guard.runs import Trail


class Baseline:
    """It holds uncommitted files and must outlive the driver, so each run has a private store for it."""

    def __init__(self, root: str, trail: Trail, tree: str) -> None:
        """`tree` is the one that an earlier start of the step noted. If it is empty, the work tree is noted now."""
        self._repository = Repository(root)
        users_objects = self._repository.users_objects
        if not tree:
            named_store(trail.folder, root, users_objects).remove()
        self.store = named_store(trail.folder, root, users_objects)
        self._repository.write_to(self.store)
        self._index = os.path.join(self.store.folder, "index")
        # A driver that was killed may have left this.
        with suppress(FileNotFoundError):
            os.unlink(f"{self._index}.lock")
        self.tree = tree or work_tree(self._repository, self._index)

    def change_since(self) -> Change:
        now = work_tree(self._repository, self._index)
        if self.tree not in self._repository.objects:
            raise GateError(
                f"the files from before the step are no longer in {self.store.folder}, so its writes cannot be checked",
                "undo what the step wrote and resume, or start a new run with `aep-gate drive run`",
            )
        return Change(self._repository, self.tree, now)
