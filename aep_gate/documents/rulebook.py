"""All the rule documents of a project, layer over layer, and what they mean together."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from hashlib import sha256
from typing import Any, NamedTuple

from aep_gate.documents.files import YAML_ENDINGS, Tree
from aep_gate.documents.identifiers import split_ref
from aep_gate.documents.known import Known
from aep_gate.documents.lifecycle import Lifecycle
from aep_gate.documents.principle import Principle
from aep_gate.documents.profile import MergedProfile, Profile, merge_profiles
from aep_gate.documents.protocol import Protocol, merge_protocols
from aep_gate.documents.requirements import Requirements
from aep_gate.documents.shelf import Shelf
from aep_gate.documents.source import Source
from aep_gate.documents.step_map import StepMap
from aep_gate.documents.vocabulary import lineage
from aep_gate.documents.workflow import Workflow
from aep_gate.verdict import Problem

FOLDERS = {
    "protocols": "protocols",
    "principles": "principles",
    "workflows": "workflows",
    "profiles": "profiles",
    "lifecycles": "artifacts/lifecycles",
    "step_maps": "drivers",
}


class Layer(NamedTuple):
    """One tree's rule documents: the folder of each kind, and the prefix that problems show paths under."""

    tree: Tree
    folders: Mapping[str, str] = FOLDERS
    shown_under: str = ""


class Rulebook:
    def __init__(self, layers: Sequence[Layer], *, built_in: bool, known_principles: Known | None = None) -> None:
        # Several kinds of document hold requirements. If this validator exists first, pydantic builds it only once.
        Requirements.model_rebuild()

        def folder(kind: str) -> str | None:
            return FOLDERS[kind] if built_in else None

        self.protocols = Shelf("protocol", Protocol, folder("protocols"))
        self.principles = Shelf("principle", Principle, folder("principles"), known_principles)
        self.workflows = Shelf("workflow", Workflow, folder("workflows"))
        self.profiles = Shelf("profile", Profile, folder("profiles"))
        self.lifecycles = Shelf("lifecycle", Lifecycle, folder("lifecycles"))
        self.step_maps = Shelf("step map", StepMap, None)
        self.counts = dict.fromkeys(FOLDERS, 0)
        self.problems: list[Problem] = []
        """Faults within single files. `crosscheck` finds those between files."""

        basis = sha256()
        for kind in ("protocols", "workflows", "profiles"):
            for files in self._fill(kind, layers):
                basis.update(ascii([(source.path, source.data) for source in files]).encode())
        self.basis = basis.hexdigest()
        """A digest of all that a principle is checked against."""
        self.principles.known.rest_on(self.basis)
        for kind in ("principles", "lifecycles", "step_maps"):
            self._fill(kind, layers)

    def _fill(self, kind: str, layers: Sequence[Layer]) -> list[list[Source]]:
        """Shelves the documents of one kind, and gives the files of each layer."""
        shelf: Shelf[Any] = getattr(self, kind)
        by_layer = []
        for layer in layers:
            paths = layer.tree.under(layer.folders[kind])
            files = list(shelf.known.sources(layer.tree, paths, YAML_ENDINGS, self.problems, layer.shown_under))
            self.problems += shelf.add_layer(files)
            by_layer.append(files)
        self.counts[kind] = sum(map(len, by_layer))
        return by_layer

    def protocol_chain(self, reference: str) -> list[Protocol] | None:
        """A protocol after its ancestors, or None if one is missing or broken, or they form a loop."""
        chain: dict[str, Protocol] = {}
        key = self.protocols.key_of(reference)
        while key not in chain:
            protocol = self._sound_protocol(key)
            if protocol is None:
                return None
            chain[key] = protocol
            if not protocol.extends:
                return list(reversed(chain.values()))
            key = self.protocols.key_of(protocol.extends)
        return None

    def _sound_protocol(self, key: str) -> Protocol | None:
        # A file that cannot be read is known only by its id, and may hold any version.
        name, _ = split_ref(key)
        if name in self.protocols.broken or self.protocols.is_doubtful(key):
            return None
        return self.protocols.get(key)

    def profile(self, reference: str) -> MergedProfile | None:
        """A profile merged with its ancestors, or None if one is missing or they form a loop."""
        chain: dict[str, Profile] = {}
        key = self.profiles.key_of(reference)
        while key not in chain:
            profile = self.profiles.get(key)
            if profile is None:
                return None
            chain[key] = profile
            if not profile.extends:
                return merge_profiles(list(reversed(chain.values())))
            key = self.profiles.key_of(profile.extends)
        return None

    def protocols_of(self, profile: MergedProfile) -> list[Protocol] | None:
        """The protocols that a profile and its ancestors run under, ancestors first. None if any is unusable."""
        found: dict[str, Protocol] = {}
        for reference in dict.fromkeys(profile.protocols):
            chain = self.protocol_chain(reference)
            if chain is None:
                return None
            found.update({protocol.key: protocol for protocol in chain})
        return list(found.values())

    def merged_protocol(self, profile: MergedProfile) -> Protocol | None:
        """Those protocols as one."""
        protocols = self.protocols_of(profile)
        return merge_protocols(protocols) if protocols else None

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
