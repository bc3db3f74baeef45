"""The six kinds of rule document, indexed by the id that each declares."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from aep_gate import builtin
from aep_gate.documents.files import YAML_ENDINGS, Folder, Tree, sources
from aep_gate.documents.identifiers import split_ref
from aep_gate.documents.lifecycle import Lifecycle
from aep_gate.documents.model import Model
from aep_gate.documents.parsing import Parsed, parse
from aep_gate.documents.principle import Principle
from aep_gate.documents.profile import MergedProfile, Profile, merge_profiles
from aep_gate.documents.protocol import Protocol, merge_protocols
from aep_gate.documents.requirements import Requirements
from aep_gate.documents.source import Source
from aep_gate.documents.step_map import StepMap
from aep_gate.documents.vocabulary import lineage
from aep_gate.documents.workflow import Workflow
from aep_gate.verdict import Problem

D = TypeVar("D", bound=Model)

FOLDERS = {
    "protocols": "protocols",
    "principles": "principles",
    "workflows": "workflows",
    "profiles": "profiles",
    "lifecycles": "artifacts/lifecycles",
    "step_maps": "drivers",
}
BUILT_IN = Folder(os.path.join(os.path.dirname(builtin.__file__), "rules"))


class Layer(NamedTuple):
    """One tree's rule documents: the folder of each kind, and the prefix that problems show paths under."""

    tree: Tree
    folders: Mapping[str, str] = FOLDERS
    shown_under: str = ""


def declared_id(data: bytes, key: str = "id") -> str | None:
    """A document's id at a glance, for files that are broken or not worth parsing."""
    found = re.search(rb"^(?:\xef\xbb\xbf|\{)?%b:[ \t]*['\"]?([\w./:-]+)" % key.encode(), data, re.MULTILINE)
    return found[1].decode() if found else None


class Shelf(Generic[D]):
    """The documents of one kind. A built-in one is named after its id, and is read only when asked for."""

    def __init__(self, noun: str, model: type[D], built_in_folder: str | None) -> None:
        self.noun = noun
        self.model = model
        self.loaded: dict[str, Parsed[D]] = {}
        self.broken: set[str] = set()
        """Ids of documents too broken to read. A reference to one is not a second problem."""
        self._folder = built_in_folder
        self._built_in: dict[str, D | None] = {}

    def get(self, key: str) -> D | None:
        if key in self.loaded or key in self.broken:
            return self.loaded[key].document if key in self.loaded else None
        if key not in self._built_in:
            path = f"{self._folder}/{key}.yaml"
            data = BUILT_IN.read(path) if self._folder else None
            self._built_in[key] = parse(self.model, Source(path, data)).require() if data else None
        return self._built_in[key]

    def is_doubtful(self, key: str) -> bool:
        """Whether a problem of its own may have cost this document a part."""
        return not self.loaded[key].whole if key in self.loaded else key in self.broken

    def ids(self) -> list[str]:
        shipped = BUILT_IN.under(self._folder) if self._folder else []
        return sorted({*self.loaded, *(path[len(self._folder or "") + 1 : -len(".yaml")] for path in shipped)})

    def all(self) -> list[D]:
        return [document for key in self.ids() if (document := self.get(key))]

    def own(self) -> Iterator[tuple[D, Parsed[D]]]:
        """The documents that are not built in."""
        return ((parsed.document, parsed) for parsed in self.loaded.values() if parsed.document)

    def add_layer(self, files: Iterable[Source]) -> Iterator[Problem]:
        """A later layer replaces a document; within one layer, an id is declared once."""
        layer: dict[str, Parsed[D]] = {}
        for source in files:
            parsed = parse(self.model, source)
            yield from parsed.problems
            document: Any = parsed.document
            if document is None:
                stem = source.path.rpartition("/")[2].partition(".")[0]
                self.broken.add(declared_id(source.data, "kind" if self.model is Lifecycle else "id") or stem)
                continue
            key = document.key if self.model is Protocol else document.id
            if key in layer:
                message = f"{self.noun} `{key}` is also declared in {layer[key].source.path}"
                yield source.problem("duplicate_id", message, "rename or remove one of them", ("id",))
            layer.setdefault(key, parsed)
        self.loaded.update(layer)


class Rulebook:
    def __init__(self, layers: Iterable[Layer], *, built_in: bool) -> None:
        # Built first, its validator is shared by every kind that holds requirements, and not built anew for each.
        Requirements.model_rebuild()

        def folder(kind: str) -> str | None:
            return FOLDERS[kind] if built_in else None

        self.protocols = Shelf("protocol", Protocol, folder("protocols"))
        self.principles = Shelf("principle", Principle, folder("principles"))
        self.workflows = Shelf("workflow", Workflow, folder("workflows"))
        self.profiles = Shelf("profile", Profile, folder("profiles"))
        self.lifecycles = Shelf("lifecycle", Lifecycle, folder("lifecycles"))
        self.step_maps = Shelf("step map", StepMap, None)
        self.counts = dict.fromkeys(FOLDERS, 0)
        self.problems: list[Problem] = []
        """Faults within single files. `crosscheck` finds those between files."""
        for layer in layers:
            for kind, path in layer.folders.items():
                files = list(
                    sources(layer.tree, layer.tree.under(path), YAML_ENDINGS, self.problems, layer.shown_under)
                )
                self.counts[kind] += len(files)
                self.problems += getattr(self, kind).add_layer(files)

    def protocol_chain(self, reference: str) -> list[Protocol] | None:
        """A protocol after its ancestors, or None if one is missing or they form a loop."""
        chain: dict[str, Protocol] = {}
        while (key := reference.removeprefix("protocol:")) not in chain:
            protocol = self.protocols.get(key)
            if protocol is None or self.protocols.is_doubtful(key) or split_ref(key)[0] in self.protocols.broken:
                break
            chain[key] = protocol
            if not protocol.extends:
                return list(reversed(chain.values()))
            reference = protocol.extends
        return None

    def profile(self, reference: str) -> MergedProfile | None:
        """A profile merged with its ancestors, or None if one is missing or they form a loop."""
        chain: dict[str, Profile] = {}
        while (key := split_ref(reference)[0]) not in chain and (profile := self.profiles.get(key)):
            chain[key] = profile
            if not profile.extends:
                return merge_profiles(list(reversed(chain.values())))
            reference = profile.extends
        return None

    def protocols_of(self, profile: MergedProfile) -> list[Protocol] | None:
        """The protocols that a profile and its ancestors run under, ancestors first."""
        chains = [self.protocol_chain(reference) for reference in dict.fromkeys(profile.protocols)]
        found = {protocol.key: protocol for chain in chains for protocol in chain or ()}
        return list(found.values()) if all(chains) else None

    @cached_property
    def every_protocol(self) -> Protocol | None:
        """All protocols as one, or None if a problem leaves that in doubt."""
        keys = self.protocols.ids()
        if not keys or self.protocols.broken or not all(map(self.protocol_chain, keys)):
            return None
        return merge_protocols(self.protocols.all())

    def lifecycle(self, kind: str) -> Lifecycle | None:
        """The kind's own lifecycle, else its parent's, else the fallback."""
        for key in (*lineage(kind), "*"):
            if self.lifecycles.is_doubtful(key):
                return None
            if found := self.lifecycles.get(key):
                return found
        return None
