"""The removal of files and top-level definitions that nothing left mentions. It changes no behaviour."""

import posixpath
import re
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from aep_gate.changes.source_edits import SourceEdit
from aep_gate.languages.registry import language_of

if TYPE_CHECKING:
    from aep_gate.languages.syntax.shapes import Shape
    from aep_gate.languages.syntax.source import Source

_NAMED_BY_ITS_FOLDER = ("__init__", "__main__", "index", "mod", "main", "lib")
_IMPORTED_NAME = re.compile(r"[\w./:@*-]+(?:\s+as\s+\w+)?")


class Removal(NamedTuple):
    lines: frozenset[int] = frozenset()
    """The lines of the old file that held only what is unused."""
    is_the_whole_edit: bool = False


def unused_removals(
    edits: Sequence[SourceEdit], mentioned: Callable[[Collection[str]], set[str]]
) -> dict[str, Removal]:
    """By path. `mentioned` gives those of some words that still stand in what would land."""
    gone = {edit.path: _gone_definitions(edit) for edit in edits}
    names = {name for definitions in gone.values() for names in definitions.values() for name in names}
    names.update(module_name(edit.path) for edit in edits if _deletes_a_module(edit))
    unused = names - mentioned(names) if names else set()
    found = {}
    for edit in edits:
        if _deletes_a_module(edit) and module_name(edit.path) in unused:
            found[edit.path] = Removal(frozenset(edit.removed_lines), True)
        elif edit.old and edit.new:
            items = [item for item, defined in gone[edit.path].items() if unused.issuperset(defined)]
            lines = frozenset(line for item in items for line in item.lines)
            is_in_place = len(edit.file.paths) == 1 and edit.file.old is not None
            found[edit.path] = Removal(lines, is_in_place and _only_removes(edit.old, edit.new, items))
        else:
            found[edit.path] = Removal()
    return found


def _deletes_a_module(edit: SourceEdit) -> bool:
    language = language_of(edit.path)
    return edit.file.new is None and (language is None or language.is_imported_by_file_name)


def module_name(path: str) -> str:
    folder, name = posixpath.split(path)
    stem = name.partition(".")[0]
    return posixpath.basename(folder) if stem in _NAMED_BY_ITS_FOLDER and folder else stem


def _gone_definitions(edit: SourceEdit) -> "dict[Shape, list[str]]":
    if not edit.old or not edit.new:
        return {}
    found = {}
    for item in edit.old.definitions():
        names = edit.old.defined_by(item) if item.lines.start in edit.removed_lines else []
        if names:
            found[item] = names
    return found


def _only_removes(old: "Source", new: "Source", items: "Sequence[Shape]") -> bool:
    if not (old.is_well_formed and new.is_well_formed) or old.versions[: len(new.versions)] != new.versions:
        return False
    if _tokens(old.shape, old, items) != _tokens(new.shape, new, ()):
        return False
    old_imports, new_imports = (_imports(source) for source in (old, new))
    remaining = list(old_imports)
    for _, words in new_imports:
        kept = [index for index, (_, before) in enumerate(remaining) if _is_within(words, before)]
        if not kept:
            return False
        del remaining[: kept[0] + 1]
    still_imported = {word for _, words in new_imports for word in words}
    still_used = new.shape.names() - {name for item, _ in new_imports for name in item.names()}
    used_by_the_removed = {name for item in items for name in item.names()}
    for item, words in old_imports:
        lost = {re.findall(r"\w+|\*|$", word)[-2] for word in words if word not in still_imported and word.strip("./:")}
        is_needless = not lost.isdisjoint(used_by_the_removed) or old.import_is_idle(item)
        if lost and (not is_needless or not lost.isdisjoint(still_used) or "*" in lost):
            return False
    return True


def _imports(source: "Source") -> "list[tuple[Shape, list[str]]]":
    found = []
    for item in source.shape.children:
        if item.kind in source.import_kinds:
            text = " ".join(shape.text.decode(errors="replace") for shape in item.walk() if shape.text)
            found.append((item, _IMPORTED_NAME.findall(re.sub(r" (\.|::) ", r"\1", text))))
    return found


def _is_within(words: Sequence[str], others: Sequence[str]) -> bool:
    """Whether an import is another one with some of its names left out."""
    remaining = iter(others)
    return all(word in remaining for word in words)


def _tokens(shape: "Shape", source: "Source", left_out: "Sequence[Shape]") -> tuple[object, ...]:
    """The key of a shape without its imports, and without some items and the attributes above them."""
    found: list[object] = [shape.kind, shape.text]
    attributes: list[object] = []
    for child in shape.children:
        if child.kind == "attribute_item":
            attributes.append(child.key)
            continue
        is_an_import = shape is source.shape and child.kind in source.import_kinds
        if child not in left_out and not is_an_import:
            holds_one = any(item.lines.start in child.lines for item in left_out)
            found += [*attributes, _tokens(child, source, left_out) if holds_one else child.key]
        attributes = []
    return (*found, *attributes)
