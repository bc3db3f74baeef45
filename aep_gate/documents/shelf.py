"""The rule documents of one kind, indexed by the id that each declares."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import Any, Generic, TypeVar

from aep_gate import builtin
from aep_gate.documents.files import Folder
from aep_gate.documents.identifiers import split_ref
from aep_gate.documents.known import Known
from aep_gate.documents.lifecycle import Lifecycle
from aep_gate.documents.model import Model
from aep_gate.documents.parsing import Parsed, parse
from aep_gate.documents.protocol import Protocol
from aep_gate.documents.source import Source
from aep_gate.verdict import Problem

D = TypeVar("D", bound=Model)

BUILT_IN = Folder(os.path.join(os.path.dirname(builtin.__file__), "rules"))


def declared_id(data: bytes, key: str = "id") -> str | None:
    """A document's id, found without parsing it: for files that are broken, or too many to parse."""
    # The key starts a line, perhaps after a byte-order mark or the brace of a one-line mapping.
    pattern = rb"^(?:\xef\xbb\xbf|\{)?%b:[ \t]*['\"]?([\w./:-]+)" % key.encode()
    found = re.search(pattern, data, re.MULTILINE)
    return found[1].decode() if found else None


class Shelf(Generic[D]):
    """A built-in document is named after its id, and is read only when it is asked for."""

    def __init__(self, noun: str, model: type[D], built_in_folder: str | None, known: Known | None = None) -> None:
        self.noun = noun
        self.model = model
        self.loaded: dict[str, Parsed[D]] = {}
        self.known = known or Known()
        """A document's outline is its key."""
        self._unread: dict[str, Source] = {}
        """The known documents that nothing has asked for yet."""
        self.broken: set[str] = set()
        """Ids of documents too broken to read. A reference to one is not a second problem."""
        self._built_in_folder = built_in_folder
        self._built_in: dict[str, D | None] = {}

    def key_of(self, reference: str) -> str:
        """A protocol is shelved under its id and version, since several versions may coexist. Others go by id."""
        name, version = split_ref(reference)
        return f"{name}/{version}" if self.model is Protocol else name

    def get(self, key: str) -> D | None:
        if key in self._unread:
            self.loaded[key] = parse(self.model, self._unread.pop(key))
        if key in self.loaded:
            return self.loaded[key].document
        if key in self.broken:
            # The built-in document must not stand in for a replacement that cannot be read.
            return None
        if key not in self._built_in:
            self._built_in[key] = self._read_built_in(key)
        return self._built_in[key]

    def _read_built_in(self, key: str) -> D | None:
        if not self._built_in_folder:
            return None
        path = f"{self._built_in_folder}/{key}.yaml"
        data = BUILT_IN.read(path)
        return parse(self.model, Source(path, data)).require() if data else None

    def is_doubtful(self, key: str) -> bool:
        """Whether a part of this document may be missing, because of a problem in it."""
        if key in self.loaded:
            return not self.loaded[key].whole
        return key in self.broken and key not in self._unread

    def ids(self) -> list[str]:
        keys = {*self.loaded, *self._unread}
        if self._built_in_folder:
            for path in BUILT_IN.under(self._built_in_folder):
                keys.add(path.removeprefix(f"{self._built_in_folder}/").removesuffix(".yaml"))
        return sorted(keys)

    def all(self) -> list[D]:
        documents = (self.get(key) for key in self.ids())
        return [document for document in documents if document]

    def own(self) -> Iterator[tuple[D, Parsed[D]]]:
        """The documents that are not built in."""
        for key in list(self._unread):
            self.get(key)
        return ((parsed.document, parsed) for parsed in self.loaded.values() if parsed.document)

    def unchecked(self) -> Iterator[tuple[D, Parsed[D]]]:
        """Those of them that are not known to be sound."""
        for parsed in list(self.loaded.values()):
            if parsed.document and self.known.outline(parsed.source.path) is None:
                yield parsed.document, parsed

    def add_layer(self, files: Iterable[Source]) -> list[Problem]:
        """A later layer replaces a document. Within one layer, an id may be declared only once."""
        problems: list[Problem] = []
        declared_in: dict[str, str] = {}
        for source in files:
            key = self.known.outline(source.path)
            parsed = None
            if key is None:
                parsed = parse(self.model, source)
                problems += parsed.problems
                document: Any = parsed.document
                if document is None:
                    self.broken.add(self._probable_id(source))
                    continue
                key = document.key if self.model is Protocol else document.id
            if key in declared_in:
                message = f"{self.noun} `{key}` is also declared in {declared_in[key]}"
                problems.append(source.problem("duplicate_id", message, "rename or remove one of them", ("id",)))
            else:
                declared_in[key] = source.path
                self._shelve(key, source, parsed)
        return problems

    def _shelve(self, key: str, source: Source, parsed: Parsed[D] | None) -> None:
        if parsed:
            self._unread.pop(key, None)
            self.loaded[key] = parsed
        else:
            self.loaded.pop(key, None)
            self._unread[key] = source

    def _probable_id(self, source: Source) -> str:
        """The id of a document that cannot be parsed: from its text if possible, or else from its file's name."""
        id_key = "kind" if self.model is Lifecycle else "id"
        file_name = source.path.rpartition("/")[2]
        return declared_id(source.data, id_key) or file_name.partition(".")[0]
