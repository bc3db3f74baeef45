"""One level of a snapshot, for folders that are too large to walk."""

import os

from aep_gate.git.objects import FOLDER, Objects, Snapshot


def folders_in(objects: Objects, snapshot: Snapshot, path: str) -> list[str]:
    """The names of the folders directly inside `path`."""
    found = None if snapshot.is_link(path) else snapshot.object_id(path)
    if found is None or objects[found].type_str != "tree":
        return []
    return [os.fsdecode(entry.raw_name) for entry in objects[found] if entry.filemode == FOLDER]
