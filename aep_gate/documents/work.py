"""A project's tasks and artifacts: the documents that describe work, as opposed to rules."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from aep_gate.documents.artifacts import Artifact, Manifest, parse_planning_document
from aep_gate.documents.files import YAML_ENDINGS, Tree, sources
from aep_gate.documents.parsing import Parsed, parse
from aep_gate.documents.project import HOME, Project, is_under
from aep_gate.documents.rulebook import Rulebook, declared_id
from aep_gate.documents.source import KeyPath, Source, suggest
from aep_gate.documents.task import Task
from aep_gate.documents.task_checks import check_task
from aep_gate.verdict import Problem

TASKS = f"{HOME}/tasks"
PLANNING = f"{HOME}/planning"


def id_from_path(path: str) -> str:
    """The id that a task file's name suggests, for a file that does not declare one."""
    return path.removeprefix(f"{TASKS}/").rpartition(".")[0]


class Tasks:
    """The task files of a tree. Each is parsed only when it is asked for."""

    def __init__(self, tree: Tree, project: Project) -> None:
        self._tree = tree
        self._project = project

    def holds(self, path: str) -> bool:
        return path == self._project.task_path or (is_under(path, TASKS) and path.endswith((".yaml", ".yml")))

    def exists(self, path: str) -> bool:
        return self._tree.under(path) == [path]

    @cached_property
    def paths(self) -> list[str]:
        found = [*self._tree.under(TASKS), *self._tree.under(self._project.task_path)]
        return [path for path in dict.fromkeys(found) if self.holds(path)]

    @cached_property
    def by_id(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self.paths:
            name = declared_id(self._tree.read(path) or b"") or id_from_path(path)
            found.setdefault(name, []).append(path)
        return found

    def read(self, path: str) -> Parsed[Task]:
        return parse(Task, Source(path, self._tree.read(path) or b""))

    def check(self, book: Rulebook, paths: Iterable[str]) -> list[Problem]:
        problems: list[Problem] = []
        for source in sources(self._tree, paths, YAML_ENDINGS, problems):
            parsed = parse(Task, source)
            problems += parsed.problems
            if task := parsed.document:
                problems += check_task(book, task, source)
                twins = self.by_id.get(task.id, [])
                if len(twins) > 1:
                    message = f"task `{task.id}` is declared in {' and '.join(twins)}"
                    problems.append(source.problem("duplicate_id", message, "keep one of them", ("id",)))
        return problems


class Entry(NamedTuple):
    """An artifact, and where it is declared."""

    artifact: Artifact
    source: Source
    at: KeyPath = ()

    @property
    def is_markdown(self) -> bool:
        return not self.at


class Store:
    """Artifacts by id, from a manifest and from Markdown files."""

    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.problems: list[Problem] = []

    @staticmethod
    def of(tree: Tree, project: Project, only: Collection[str] | None = None) -> "Store":
        """A project's artifacts. With `only`, the planning store is read at those paths alone."""
        store = Store()
        for source in sources(tree, tree.under(project.manifest_path), YAML_ENDINGS, store.problems):
            store.add_manifest(source)
        paths = tree.under(PLANNING) if only is None else [path for path in only if is_under(path, PLANNING)]
        for packed in tree.under(f"{PLANNING}/packs")[:1]:
            message, hint = "packed planning stores cannot be read", "keep each artifact as planning/<kind>/<name>.md"
            store.problems.append(Source(packed).problem("packed_store", message, hint))
        documents = [path for path in paths if is_planning_document(path) or tree.is_link(path)]
        for source in sources(tree, documents, (".md",), store.problems):
            parsed = parse_planning_document(source.path, source.data)
            store.problems += parsed.problems
            if parsed.document:
                store._add(Entry(parsed.document.artifact(source.path), parsed.source))
        return store

    def add_manifest(self, source: Source) -> None:
        parsed = parse(Manifest, source)
        self.problems += parsed.problems
        for index, artifact in enumerate(parsed.document.artifacts if parsed.document else ()):
            self._add(Entry(artifact, source, ("artifacts", index)))

    def _add(self, entry: Entry) -> None:
        first = self.entries.setdefault(entry.artifact.id, entry)
        if first is not entry:
            message = f"artifact `{entry.artifact.id}` is also declared in {first.source.path}"
            self.problems.append(entry.source.problem("duplicate_id", message, "keep one of them", (*entry.at, "id")))

    @property
    def artifacts(self) -> list[Artifact]:
        return [entry.artifact for entry in self.entries.values()]

    def check(self, book: Rulebook) -> Iterator[Problem]:
        """The store's problems, and each artifact against its lifecycle and its neighbours."""
        yield from self.problems
        succeeded = {target for artifact in self.artifacts for kind, target in artifact.edges() if kind == "supersedes"}
        for artifact, source, at in self.entries.values():
            lifecycle = book.lifecycle(artifact.kind)
            if lifecycle and artifact.status not in lifecycle.statuses:
                message = f"a {artifact.kind} cannot be `{artifact.status}`"
                hint = suggest(
                    artifact.status, lifecycle.statuses, f"use one of: {', '.join(sorted(lifecycle.statuses))}"
                )
                yield source.problem("unknown_status", message, hint, (*at, "status"))
            if artifact.status == "superseded" and artifact.id not in succeeded and not self.problems:
                message, hint = f"nothing supersedes `{artifact.id}`", f"give its successor `supersedes: {artifact.id}`"
                yield source.problem("missing_successor", message, hint, (*at, "status"))
            for kind, target in artifact.edges():
                place = (*at, "relations")
                if target == artifact.id:
                    yield source.problem("self_reference", f"`{target}` {kind} itself", "remove the relation", place)
                elif target not in self.entries and not target.startswith("task:") and not self.problems:
                    message, hint = f"no artifact is named `{target}`", "declare it, unless it is kept elsewhere"
                    yield source.problem("unknown_artifact", message, hint, place, text=target, warning=True)


def is_planning_document(path: str) -> bool:
    """`planning/<kind>/<name>.md`. A README beside them is for people."""
    inside = path.removeprefix(f"{PLANNING}/")
    return inside != path and "/" in inside and inside.endswith(".md") and not inside.lower().endswith("/readme.md")
