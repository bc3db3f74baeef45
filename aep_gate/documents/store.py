"""A project's artifacts, from its manifest and from the Markdown files of its planning store."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from aep_gate.documents.artifacts import Artifact, Manifest, parse_planning_document
from aep_gate.documents.files import YAML_ENDINGS, Tree, sources
from aep_gate.documents.parsing import parse
from aep_gate.documents.project import HOME, Project, is_under
from aep_gate.documents.rulebook import Rulebook
from aep_gate.documents.source import KeyPath, Source, suggest
from aep_gate.verdict import Problem

PLANNING = f"{HOME}/planning"


def is_planning_document(path: str) -> bool:
    """`planning/<kind>/<name>.md`. A README beside them is for people."""
    if not path.startswith(f"{PLANNING}/"):
        return False
    inside = path.removeprefix(f"{PLANNING}/")
    return "/" in inside and inside.endswith(".md") and not inside.lower().endswith("/readme.md")


class Entry(NamedTuple):
    """An artifact, and where it is declared."""

    artifact: Artifact
    source: Source
    at: KeyPath = ()
    """Its place in a manifest. A Markdown file declares one artifact, at its root."""

    @property
    def is_markdown(self) -> bool:
        return not self.at

    def problem(
        self, code: str, message: str, hint: str, key: str, *, text: str = "", warning: bool = False
    ) -> Problem:
        """A problem at one of the artifact's keys."""
        return self.source.problem(code, message, hint, (*self.at, key), text=text, warning=warning)


class Store:
    """Artifacts by id."""

    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.problems: list[Problem] = []

    @staticmethod
    def of(tree: Tree, project: Project, only: Collection[str] | None = None) -> "Store":
        """A project's artifacts. With `only`, the planning store is read at those paths alone."""
        store = Store()
        for source in sources(tree, tree.under(project.manifest_path), YAML_ENDINGS, store.problems):
            store.add_manifest(source)
        if packed := tree.under(f"{PLANNING}/packs"):
            message = "packed planning stores cannot be read"
            hint = "keep each artifact as planning/<kind>/<name>.md"
            store.problems.append(Source(packed[0]).problem("packed_store", message, hint))
        paths = tree.under(PLANNING) if only is None else [path for path in only if is_under(path, PLANNING)]
        # Links are kept so that `sources` refuses them: one could stand for a whole folder of documents.
        documents = [path for path in paths if is_planning_document(path) or tree.is_link(path)]
        for source in sources(tree, documents, (".md",), store.problems):
            store._add_planning_document(source)
        return store

    def add_manifest(self, source: Source) -> None:
        parsed = parse(Manifest, source)
        self.problems += parsed.problems
        if parsed.document:
            for index, artifact in enumerate(parsed.document.artifacts):
                self._add(Entry(artifact, source, ("artifacts", index)))

    def _add_planning_document(self, source: Source) -> None:
        parsed = parse_planning_document(source.path, source.data)
        self.problems += parsed.problems
        if parsed.document:
            self._add(Entry(parsed.document.artifact(source.path), parsed.source))

    def _add(self, entry: Entry) -> None:
        name = entry.artifact.id
        if name in self.entries:
            message = f"artifact `{name}` is also declared in {self.entries[name].source.path}"
            self.problems.append(entry.problem("duplicate_id", message, "keep one of them", "id"))
        else:
            self.entries[name] = entry

    def get(self, name: str) -> Artifact | None:
        entry = self.entries.get(name)
        return entry.artifact if entry else None

    @property
    def artifacts(self) -> list[Artifact]:
        return [entry.artifact for entry in self.entries.values()]

    def check(self, book: Rulebook) -> Iterator[Problem]:
        """The store's problems, and each artifact against its lifecycle and its neighbours."""
        yield from self.problems
        superseded = self._superseded()
        for entry in self.entries.values():
            yield from _check_status(entry, book)
            yield from _check_self_references(entry)
            # While a file cannot be read, an artifact that seems to be absent may be in it.
            if not self.problems:
                yield from _check_successor(entry, superseded)
                yield from _check_targets(entry, self.entries)

    def _superseded(self) -> set[str]:
        """The ids that some artifact says it supersedes."""
        found: set[str] = set()
        for artifact in self.artifacts:
            found.update(target for kind, target in artifact.edges() if kind == "supersedes")
        return found


def _check_status(entry: Entry, book: Rulebook) -> Iterator[Problem]:
    artifact = entry.artifact
    lifecycle = book.lifecycle(artifact.kind)
    if lifecycle and artifact.status not in lifecycle.statuses:
        statuses = sorted(lifecycle.statuses)
        hint = suggest(artifact.status, statuses, f"use one of: {', '.join(statuses)}")
        yield entry.problem("unknown_status", f"a {artifact.kind} cannot be `{artifact.status}`", hint, "status")


def _check_self_references(entry: Entry) -> Iterator[Problem]:
    for kind, target in entry.artifact.edges():
        if target == entry.artifact.id:
            yield entry.problem("self_reference", f"`{target}` {kind} itself", "remove the relation", "relations")


def _check_successor(entry: Entry, superseded: Collection[str]) -> Iterator[Problem]:
    name = entry.artifact.id
    if entry.artifact.status == "superseded" and name not in superseded:
        hint = f"give its successor `supersedes: {name}`"
        yield entry.problem("missing_successor", f"nothing supersedes `{name}`", hint, "status")


def _check_targets(entry: Entry, declared: Collection[str]) -> Iterator[Problem]:
    for _, target in entry.artifact.edges():
        if target not in declared and not target.startswith("task:"):
            message = f"no artifact is named `{target}`"
            hint = "declare it, unless it is kept elsewhere"
            yield entry.problem("unknown_artifact", message, hint, "relations", text=target, warning=True)
