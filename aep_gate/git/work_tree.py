"""The work tree as git objects, made without touching the user's objects, their index or any ref."""

import os
import shutil
import tempfile

from aep_gate.errors import GateError
from aep_gate.git.full_disk import naming_a_full_disk
from aep_gate.git.repository import Repository

_ADD = ("-c", "core.safecrlf=false", "add", "-A", "--ignore-errors", "--sparse")
_PRIVATE = ("-c", "core.splitIndex=false", "-c", f"core.hooksPath={os.devnull}")
"""Writing an index would otherwise leave a shared part in the git directory, and run a post-index-change hook."""
_NOT_STORED = b"failed to insert into database"
"""Git could read the file, so a check can too, and it must not be left out."""


def work_tree(repository: Repository, index: str, *, strict: bool = True) -> str:
    """The tree that `git add -A` would stage. Unless `strict`, what git cannot add is left out.

    `index` is made on first use. Calls that share it see through any flags set in the real index between them.
    From here on the repository writes to a private store, so nothing that is made from this tree reaches the user's.
    """
    store = repository.write_privately()
    real = os.path.join(repository.git_dir, "index")
    if os.path.exists(real) and not os.path.exists(index):
        # With its dates, so that git reads only the files that have changed.
        with naming_a_full_disk(store.folder):
            shutil.copy2(real, f"{index}.new")
        os.replace(f"{index}.new", index)
    done = repository.git.attempt(*_PRIVATE, *_ADD, stdin=b"", GIT_INDEX_FILE=index)
    # Status 1 is for files that were left out. With any other, nothing was added.
    may_leave_out = not strict and _NOT_STORED not in done.stderr
    if done.returncode not in ((0, 1) if may_leave_out else (0,)):
        raise GateError(f"git cannot read the work tree: {os.fsdecode(done.stderr).strip()}", "see `git status`")
    return repository.git.run(*_PRIVATE, "write-tree", GIT_INDEX_FILE=index)


def work_commit(repository: Repository) -> str:
    """HEAD if the work tree equals it, else a commit on top of it that no ref points at."""
    home = repository.write_privately().folder
    with naming_a_full_disk(home), tempfile.TemporaryDirectory(dir=home) as folder:
        tree, head = work_tree(repository, os.path.join(folder, "index"), strict=False), repository.head
    if head and repository.snapshot(head).id == tree:
        return head
    return repository.commit(tree, *filter(None, [head]), *(ref.commit for ref in repository.merging()))
