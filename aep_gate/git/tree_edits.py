"""Builds a tree from another one and some edits. Only the folders on the way to an edit are read or written."""

import os
from collections.abc import Mapping

from aep_gate.git.objects import FOLDER, Objects

Entry = tuple[str, int]
"""An object's id, and its mode."""
TreeEdits = dict[str, Entry | None]
"""What to put at each path. None removes what is there."""


def edited_tree(objects: Objects, tree: str, edits: Mapping[str, Entry | None]) -> str:
    return _edited(objects, tree, edits) or objects.write_tree(b"")


def _edited(objects: Objects, tree: str | None, edits: Mapping[str, Entry | None]) -> str | None:
    """None if nothing is left in the folder, since git keeps no empty ones."""
    entries: dict[str, Entry] = {}
    for entry in objects[tree] if tree else ():
        entries[os.fsdecode(entry.raw_name)] = (str(entry.id), entry.filemode)

    below: dict[str, TreeEdits] = {}
    for path, edit in edits.items():
        name, slash, rest = path.partition("/")
        if slash:
            below.setdefault(name, {})[rest] = edit
        elif edit:
            entries[name] = edit
        elif _is_a_file(entries.get(name)):
            del entries[name]

    for name, inner_edits in below.items():
        present = entries.get(name)
        folder = present[0] if present and not _is_a_file(present) else None
        if edited := _edited(objects, folder, inner_edits):
            entries[name] = (edited, FOLDER)
        elif folder:
            del entries[name]
    return objects.write_tree(_serialised(entries)) if entries else None


def _is_a_file(entry: Entry | None) -> bool:
    return entry is not None and entry[1] != FOLDER


def _serialised(entries: Mapping[str, Entry]) -> bytes:
    """Git sorts a folder as if its name ended in a slash."""
    records = {}
    for name, (object_id, mode) in entries.items():
        raw_name = os.fsencode(name)
        sort_key = raw_name + b"/" if mode == FOLDER else raw_name
        records[sort_key] = b"%o %b\0%b" % (mode, raw_name, bytes.fromhex(object_id))
    return b"".join(records[key] for key in sorted(records))
