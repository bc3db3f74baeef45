"""A project's artifacts, from its manifest and from the Markdown files of its planning store."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from aep_gate.documents.artifacts import Artifact, Manifest, parse_planning_document, split_front_matter
from aep_gate.documents.files import YAML_ENDINGS, Tree, sources
from aep_gate.documents.known import Known
from aep_gate.documents.parsing import parse
from aep_gate.documents.project import HOME, Project, is_under
from aep_gate.documents.rulebook import Rulebook
from aep_gate.documents.source import KeyPath, LazySource, Source, suggest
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


class Declaration(NamedTuple):
    """As much of an artifact as its checks look at."""

    id: str
    kind: str
    status: str
    edges: Sequence[tuple[str, str]]
    source: Source
    at: KeyPath = ()

    def problem(
        self, code: str, message: str, hint: str, key: str, *, text: str = "", warning: bool = False
    ) -> Problem:
        """A problem at one of the artifact's keys."""
        return self.source.problem(code, message, hint, (*self.at, key), text=text, warning=warning)


class Store:
    """Artifacts by id."""

    def __init__(self) -> None:
        self.declared: dict[str, Declaration] = {}
        self.entries: dict[str, Entry] = {}
        """The same artifacts in whole, except for those that the project was given as known."""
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
        known = project.known.artifacts
        for source in known.sources(tree, documents, (".md",), store.problems):
            store._add_planning_document(source, known)
        return store

    def add_manifest(self, source: Source) -> None:
        parsed = parse(Manifest, source)
        self.problems += parsed.problems
        if parsed.document:
            for index, artifact in enumerate(parsed.document.artifacts):
                self._add(Entry(artifact, source, ("artifacts", index)))

    def _add_planning_document(self, source: Source, known: Known) -> None:
        if outline := known.outline(source.path):
            name, kind, status, edges = outline
            front_matter = LazySource(source.path, lambda: split_front_matter(source.data)[0])
            self._declare(Declaration(name, kind, status, edges, front_matter))
            return
        parsed = parse_planning_document(source.path, source.data)
        self.problems += parsed.problems
        if parsed.document:
            artifact = parsed.document.artifact(source.path)
            known.note(source.path, _outline(artifact))
            self._add(Entry(artifact, parsed.source))

    def _add(self, entry: Entry) -> None:
        self.entries.setdefault(entry.artifact.id, entry)
        self._declare(Declaration(*_outline(entry.artifact), entry.source, entry.at))

    def _declare(self, declared: Declaration) -> None:
        if first := self.declared.get(declared.id):
            message = f"artifact `{declared.id}` is also declared in {first.source.path}"
            self.problems.append(declared.problem("duplicate_id", message, "keep one of them", "id"))
        else:
            self.declared[declared.id] = declared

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
        for declared in self.declared.values():
            yield from _check_status(declared, book)
            yield from _check_self_references(declared)
            # While a file cannot be read, an artifact that seems to be absent may be in it.
            if not self.problems:
                yield from _check_successor(declared, superseded)
                yield from _check_targets(declared, self.declared)

    def _superseded(self) -> set[str]:
        """The ids that some artifact says it supersedes."""
        found: set[str] = set()
        for declared in self.declared.values():
            found.update(target for kind, target in declared.edges if kind == "supersedes")
        return found


def _outline(artifact: Artifact) -> tuple[str, str, str, list[tuple[str, str]]]:
    return artifact.id, artifact.kind, artifact.status, list(artifact.edges())


def _check_status(declared: Declaration, book: Rulebook) -> Iterator[Problem]:
    lifecycle = book.lifecycle(declared.kind)
    if lifecycle and declared.status not in lifecycle.statuses:
        statuses = sorted(lifecycle.statuses)
        hint = suggest(declared.status, statuses, f"use one of: {', '.join(statuses)}")
        yield declared.problem("unknown_status", f"a {declared.kind} cannot be `{declared.status}`", hint, "status")


def _check_self_references(declared: Declaration) -> Iterator[Problem]:
    for kind, target in declared.edges:
        if target == declared.id:
            yield declared.problem("self_reference", f"`{target}` {kind} itself", "remove the relation", "relations")


def _check_successor(declared: Declaration, superseded: Collection[str]) -> Iterator[Problem]:
    name = declared.id
    if declared.status == "superseded" and name not in superseded:
        hint = f"give its successor `supersedes: {name}`"
        yield declared.problem("missing_successor", f"nothing supersedes `{name}`", hint, "status")


def _check_targets(declared: Declaration, names: Collection[str]) -> Iterator[Problem]:
    for _, target in declared.edges:
        if target not in names and not target.startswith("task:"):
            message = f"no artifact is named `{target}`"
            hint = "declare it, unless it is kept elsewhere"
            yield declared.problem("unknown_artifact", message, hint, "relations", text=target, warning=True)
