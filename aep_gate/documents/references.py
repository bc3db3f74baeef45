"""Checks that what one document names in another exists."""

from collections.abc import Iterator
from typing import Any

from aep_gate.documents.identifiers import split_ref
from aep_gate.documents.shelf import Shelf
from aep_gate.documents.source import KeyPath, Source, suggest
from aep_gate.verdict import Problem


def check_reference(shelf: Shelf[Any], reference: str | None, source: Source, at: KeyPath) -> Iterator[Problem]:
    """The document exists, in the version that the reference pins."""
    if reference is None:
        return
    name, version = split_ref(reference)
    key = shelf.key_of(reference)
    document = shelf.get(key)
    if document is None:
        # A document that is too broken to read has a problem of its own.
        if name not in shelf.broken and key not in shelf.broken:
            code = "unknown_" + shelf.noun.replace(" ", "_")
            hint = suggest(key, shelf.ids(), f"add the {shelf.noun}, or name one that exists")
            yield source.problem(code, f"no {shelf.noun} is named `{key}`", hint, at, text=name)
    elif version and version != document.version:
        message = f"{shelf.noun} `{name}` is pinned to version {version}, but the tree holds version {document.version}"
        hint = f"check this document against version {document.version}, then move the pin"
        yield source.problem("version_mismatch", message, hint, at, text=name)


def check_extends_loop(shelf: Shelf[Any], start: str, source: Source) -> Iterator[Problem]:
    """A loop of `extends` is one problem, reported at whichever of its own documents sorts first."""
    loop = _loop_from(shelf, start)
    if loop and start == min(key for key in loop if key in shelf.loaded):
        message = f"the {shelf.noun} extends itself: {' -> '.join([*loop, start])}"
        hint = "break the loop; a replacement cannot extend its own id"
        yield source.problem("extends_cycle", message, hint, ("extends",))


def _loop_from(shelf: Shelf[Any], start: str) -> list[str]:
    """The documents along `extends`, if that leads back to the start. Otherwise none."""
    chain: list[str] = []
    key = start
    while key not in chain:
        document = shelf.get(key)
        if document is None or not document.extends:
            return []
        chain.append(key)
        key = shelf.key_of(document.extends)
    return chain if key == start else []
