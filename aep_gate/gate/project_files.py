"""Opens a project's rules, with the way to any shared tree that they name."""

import os

from aep_gate.documents.files import Folder, Tree
from aep_gate.documents.known import KnownDocuments
from aep_gate.documents.project import Project


def open_project(tree: Tree, root: str, known: KnownDocuments | None = None) -> Project:
    def fetch(source: str) -> Tree:
        if not source.startswith("git+"):
            return Folder(os.path.join(root, source))
        from aep_gate.git.sources import pinned_source

        return pinned_source(source)

    return Project(tree, fetch, known)
