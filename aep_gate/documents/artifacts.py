"""Artifacts, as a manifest lists them or as Markdown files with front matter describe themselves."""

import posixpath
import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from aep_gate.documents.identifiers import ArtifactId, ArtifactRef, Digest, Kebab, unpinned
from aep_gate.documents.model import Count, Many, Model, Table, Text
from aep_gate.documents.parsing import Parsed, parse
from aep_gate.documents.source import Source
from aep_gate.documents.vocabulary import ArtifactStatus, RelationKind

Freshness = Literal["always_valid", "until_superseded", "bound_to_revision", "bound_to_dependency_set"]
Relation = Annotated[dict[RelationKind, Many[ArtifactRef]], Field(min_length=1)]

_FRONT_MATTER = re.compile(
    rb"""
    (?:\xef\xbb\xbf)? \s*                   # a byte-order mark, and blank lines
    --- [ \t]* \r?\n                        # the opening line
    .*?
    ^ (?= (?:---|\.\.\.) [ \t]* \r?$ )      # up to the start of the closing line
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)


class _Described(Model):
    id: ArtifactId
    kind: Kebab
    status: ArtifactStatus
    version: str | None = None
    freshness: Freshness = "until_superseded"
    model_digest: Digest | None = None
    relations: Many[Relation] = ()

    def edges(self) -> Iterator[tuple[str, str]]:
        """Each relation as its kind and the id it points at."""
        for relation in self.relations:
            for kind, targets in relation.items():
                for target in targets:
                    yield kind, unpinned(target)


class Artifact(_Described):
    location: Text | dict[str, str]
    metadata: Table[dict[str, Any]] = {}
    provenance: dict[str, Any] | None = None

    @property
    def path(self) -> str | None:
        """Its file or folder in the repository, unless it is inline or kept elsewhere."""
        place = self.location
        if isinstance(place, dict):
            return None if "repository" in place else place.get("path")
        return None if place == "inline" or "://" in place else place


class Manifest(Model):
    version: Literal["aep.artifacts/1"] = "aep.artifacts/1"
    artifacts: Many[Artifact] = ()


class FrontMatter(_Described):
    """Teams and tools keep keys of their own here, so unknown keys are accepted."""

    model_config = ConfigDict(extra="allow")

    format: Literal["aep.planning-md/1", "aep.planning-md/2", "aep.planning-md/3"] = "aep.planning-md/1"
    title: str | None = None
    revision: Count = 1

    def artifact(self, path: str) -> Artifact:
        shared = {name: getattr(self, name) for name in _Described.model_fields}
        shared["version"] = self.version or str(self.revision)
        metadata = {"title": self.title, **(self.model_extra or {})}
        return Artifact.model_construct(**shared, location=path, metadata=metadata)


def split_front_matter(data: bytes) -> tuple[bytes, bytes]:
    """A Markdown file as its front matter, without the closing line, and the rest."""
    found = _FRONT_MATTER.match(data)
    if not found:
        return b"", data
    _closing_line, _, body = data[found.end() :].partition(b"\n")
    return found[0], body


def parse_planning_document(path: str, data: bytes) -> Parsed[FrontMatter]:
    front, _ = split_front_matter(data)
    source = Source(path, front)
    if front:
        return parse(FrontMatter, source)
    hint = "save it as UTF-8, starting with `id`, `kind` and `status` between two `---` lines"
    problem = source.problem("missing_front_matter", "the file has no front matter", hint)
    return Parsed(source, None, (problem,), whole=False)


def file_of(artifact: Artifact) -> str | None:
    """Its path from the repository's root, without any `#section`."""
    if not artifact.path:
        return None
    path = artifact.path.partition("#")[0]
    return posixpath.normpath(path).lstrip("/")
