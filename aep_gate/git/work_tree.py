"""The work tree as git objects, made without touching the user's index or any ref."""

import os
import shutil
import tempfile

from aep_gate.git.repository import Repository


def work_tree(repository: Repository, index: str | None = None) -> str:
    """The tree that `git add -A` would stage.

    Two calls that name one `index` file share it, so that flags set in the real index between them hide nothing.
    """
    with tempfile.TemporaryDirectory(prefix="aep-gate-") as folder:
        index = index or os.path.join(folder, "index")
        real = os.path.join(repository.git_dir, "index")
        if os.path.exists(real) and not os.path.exists(index):
            # With its dates, so that git reads only the files that have changed.
            shutil.copy2(real, f"{index}.new")
            os.replace(f"{index}.new", index)
        repository.git.run(
            "-c", "core.safecrlf=false", "-c", "core.splitIndex=false", "add", "-A", GIT_INDEX_FILE=index
        )
        return repository.git.run("write-tree", GIT_INDEX_FILE=index)


def work_commit(repository: Repository) -> str:
    """HEAD if the work tree equals it, else a commit on top of it that no ref points at."""
    tree, head = work_tree(repository), repository.head
    if head and repository.snapshot(head).id == tree:
        return head
    return repository.commit(tree, *filter(None, [head]), *(ref.commit for ref in repository.merging()))
