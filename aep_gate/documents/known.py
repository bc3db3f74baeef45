"""What an earlier validation learnt of the documents that it found nothing wrong with.

Of such a document only its outline is kept: the part that other documents are checked against, such as its id. While
the file stays the same it is not read again, unless something else asks for the whole of it.
"""

import json
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple, Protocol, runtime_checkable

from aep_gate.documents.files import Tree, document_paths
from aep_gate.documents.source import LazySource, Source
from aep_gate.verdict import Problem


@runtime_checkable
class _StoredTree(Protocol):
    """A tree that can name a file's content without reading it."""

    def object_id(self, path: str) -> str | None: ...


class Known:
    """The outlines of one kind of document. An outline is any value that is fit for JSON, except None."""

    def __init__(self, basis: str = "", earlier: dict[str, tuple[str, Any]] | None = None) -> None:
        self.basis = basis
        """A digest of the rules that the documents were checked against."""
        self._earlier = earlier or {}
        """For each path, the object id that it had, and its outline."""
        self._object_ids: dict[str, str] = {}
        self._unchanged: dict[str, Any] = {}
        self._noted: dict[str, Any] = {}

    def rest_on(self, basis: str) -> None:
        """Forgets everything if the rules are no longer those that the documents were checked against."""
        if basis != self.basis:
            self.basis = basis
            self._earlier = {}
            self._unchanged = {}

    def sources(
        self, tree: Tree, paths: Iterable[str], endings: tuple[str, ...], problems: list[Problem], shown_under: str = ""
    ) -> Iterator[Source]:
        """As `files.sources`, but a known document is read only if its bytes are asked for."""
        stored = tree if isinstance(tree, _StoredTree) else None
        for path in document_paths(tree, paths, endings, problems, shown_under):
            shown = shown_under + path
            if stored and (object_id := stored.object_id(path)):
                self._object_ids[shown] = object_id
                earlier_id, outline = self._earlier.get(shown, ("", None))
                if earlier_id == object_id:
                    self._unchanged[shown] = outline
                    yield LazySource(shown, partial(tree.read, path))
                    continue
            data = tree.read(path)
            if data is not None:
                yield Source(shown, data)

    def outline(self, path: str) -> Any:
        """None unless `sources` has found this document to be known."""
        return self._unchanged.get(path)

    def note(self, path: str, outline: object) -> None:
        if path in self._object_ids:
            self._noted[path] = outline

    def to_keep(self, left_out: Collection[str]) -> dict[str, tuple[str, Any]]:
        outlines = {**self._unchanged, **self._noted}
        return {path: (self._object_ids[path], each) for path, each in outlines.items() if path not in left_out}


class KnownDocuments(NamedTuple):
    """The kinds that a project may have thousands of."""

    principles: Known
    tasks: Known
    artifacts: Known

    @staticmethod
    def nothing() -> "KnownDocuments":
        return KnownDocuments(Known(), Known(), Known())

    @staticmethod
    def from_json(data: bytes) -> "KnownDocuments":
        return KnownDocuments(*(Known(basis, earlier) for basis, earlier in json.loads(data)))

    def to_json(self, warnings: Iterable[Problem]) -> bytes:
        """Only for a validation that found no error, since an error can keep other checks from being made."""
        paths = {warning.path for warning in warnings}
        return json.dumps([(known.basis, known.to_keep(left_out=paths)) for known in self]).encode()
