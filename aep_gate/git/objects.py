"""The object store, through pygit2.

Only the store is opened, not the repository: that works with reftable, sparse and split indexes and foreign
ownership, and keeps attributes such as `-diff` from changing any figure.
"""

import os
from collections.abc import Iterator
from typing import Any

from aep_gate.documents.yaml_reader import MAX_BYTES
from aep_gate.errors import GateError
from aep_gate.git.command import Git
from aep_gate.git.full_disk import refuse_a_full_disk
from aep_gate.git.libgit import pygit2

FILE, LINK, SUBMODULE, FOLDER = 0o100644, 0o120000, 0o160000, 0o040000


class Objects:
    def __init__(self, directory: str, git: Git) -> None:
        self._git = git
        self._store = pygit2.Repository()
        self.open(directory)

    def open(self, directory: str) -> None:
        """Reads from an object directory and its alternates, and writes to it."""
        self.directory = directory
        self._odb = pygit2.Odb(directory)
        self._store.set_odb(self._odb)

    def __contains__(self, object_id: str) -> bool:
        return object_id in self._store

    def __getitem__(self, object_id: Any) -> Any:
        found = self._store.get(object_id)
        # In a partial clone, git fetches an object when it is asked for it.
        if found is None and self._git.ask("cat-file", "-e", str(object_id)) is not None:
            found = self._store.get(object_id)
        if found is None:
            raise GateError(f"git object {object_id} is missing", "fetch again, or use a full clone")
        return found

    def blob(self, object_id: Any, limit: int) -> bytes | None:
        """A blob's bytes, or None, without reading them, if there are more than `limit`."""
        try:
            size = self._odb.read_header(object_id)[1]
        except KeyError:
            size = self[object_id].size
        return bytes(self[object_id].data) if size <= limit else None

    def write_blob(self, content: bytes) -> str:
        return self._write(pygit2.GIT_OBJECT_BLOB, content)

    def write_tree(self, content: bytes) -> str:
        return self._write(pygit2.GIT_OBJECT_TREE, content)

    def _write(self, kind: int, content: bytes) -> str:
        try:
            return str(self._odb.write(kind, content))
        except (OSError, pygit2.GitError) as error:
            if self._git.private_folder:
                refuse_a_full_disk(self._git.private_folder, str(error))
            raise

    def parents(self, commit: str) -> list[str]:
        """As the commit names them, even where a shallow clone is cut."""
        header = self[commit].read_raw().partition(b"\n\n")[0]
        return [line[7:].decode() for line in header.split(b"\n") if line.startswith(b"parent ")]


def blob_id(path: str) -> str:
    """The id that a file's content has, or would have, as a blob."""
    return str(pygit2.hashfile(path))


class Snapshot:
    """The files of a commit or tree."""

    def __init__(self, objects: Objects, object_id: str) -> None:
        self._objects = objects
        found = objects[object_id]
        self._root = objects[found.tree_id] if isinstance(found, pygit2.Commit) else found
        self._folders: dict[str, Any] = {"": self._root}
        self.id = str(self._root.id)

    def _entry(self, path: str) -> Any:
        parent, _, name = path.rpartition("/")
        if parent not in self._folders:
            above = self._entry(parent)
            self._folders[parent] = self._objects[above.id] if above is not None and above.filemode == FOLDER else None
        folder = self._folders[parent]
        return folder[name] if folder is not None and name and name in folder else None

    def object_id(self, path: str) -> str | None:
        entry = self._entry(path)
        return None if entry is None else str(entry.id)

    def read(self, path: str) -> bytes | None:
        entry = self._entry(path)
        if entry is None or entry.filemode in (FOLDER, SUBMODULE):
            return None
        data = self._objects.blob(entry.id, MAX_BYTES)
        if data is None:
            raise GateError(f"{path} is larger than {MAX_BYTES // 2**20} MiB, the limit for a document", "split it")
        return data

    def is_file(self, path: str) -> bool:
        """Whether it is a plain file, and not a folder, a link or a submodule."""
        entry = self._entry(path)
        return entry is not None and entry.filemode not in (FOLDER, LINK, SUBMODULE)

    def read_if_small(self, path: str, limit: int) -> bytes:
        """A plain file's content. It is empty for anything else, and for a file of more than `limit` bytes."""
        content = self._objects.blob(self._entry(path).id, limit) if self.is_file(path) else None
        return content or b""

    def is_link(self, path: str) -> bool:
        entry = self._entry(path)
        return entry is not None and entry.filemode in (LINK, SUBMODULE)

    def under(self, path: str) -> list[str]:
        entry = self._entry(path)
        if entry is not None:
            return sorted(name for name, _ in self._walk(path, entry))
        while path := path.rpartition("/")[0]:
            if self.is_link(path):
                return [path]
        return []

    def files(self) -> Iterator[tuple[str, str]]:
        """Every path with its object id."""
        for entry in self._root:
            yield from ((path, str(found.id)) for path, found in self._walk(os.fsdecode(entry.raw_name), entry))

    def _walk(self, path: str, entry: Any) -> Iterator[tuple[str, Any]]:
        pending = [(path, entry)]
        while pending:
            path, entry = pending.pop()
            if entry.filemode == FOLDER:
                pending += ((f"{path}/{os.fsdecode(child.raw_name)}", child) for child in self._objects[entry.id])
            else:
                yield path, entry
