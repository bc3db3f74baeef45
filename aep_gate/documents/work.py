"""A project's task files."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from aep_gate.documents.files import YAML_ENDINGS, Tree
from aep_gate.documents.parsing import Parsed, parse
from aep_gate.documents.project import HOME, Project, is_under
from aep_gate.documents.rulebook import Rulebook
from aep_gate.documents.shelf import declared_id
from aep_gate.documents.source import Source
from aep_gate.documents.task import Task
from aep_gate.documents.task_checks import check_task, is_checked_against_principles
from aep_gate.verdict import Problem

TASKS = f"{HOME}/tasks"


def id_from_path(path: str) -> str:
    """The id that a task file's name suggests, for a file that does not declare one."""
    return path.removeprefix(f"{TASKS}/").rpartition(".")[0]


class Tasks:
    """The task files of a tree. Each is parsed only when it is asked for."""

    def __init__(self, tree: Tree, project: Project) -> None:
        self._tree = tree
        self._project = project
        self._known = project.known.tasks
        """A task's outline is its id."""

    def holds(self, path: str) -> bool:
        """Whether a file at this path would be a task."""
        if path == self._project.task_path:
            return True
        return is_under(path, TASKS) and path.endswith((".yaml", ".yml"))

    def exists(self, path: str) -> bool:
        return self._tree.under(path) == [path]

    @cached_property
    def paths(self) -> list[str]:
        found = [*self._tree.under(TASKS), *self._tree.under(self._project.task_path)]
        return [path for path in dict.fromkeys(found) if self.holds(path)]

    @cached_property
    def by_id(self) -> dict[str, list[str]]:
        """The files that declare each id. More than one is a problem, which `check` reports."""
        found: dict[str, list[str]] = {}
        for path in self.paths:
            name = self._known.outline(path) or declared_id(self._tree.read(path) or b"") or id_from_path(path)
            found.setdefault(name, []).append(path)
        return found

    def read(self, path: str) -> Parsed[Task]:
        return parse(Task, Source(path, self._tree.read(path) or b""))

    def check(self, book: Rulebook, paths: Iterable[str]) -> list[Problem]:
        problems: list[Problem] = []
        self._known.rest_on(book.basis)
        # All are listed first, so that `by_id` need not read the known ones.
        for source in list(self._known.sources(self._tree, paths, YAML_ENDINGS, problems)):
            if known_id := self._known.outline(source.path):
                problems += self._check_declared_once(known_id, source)
                continue
            parsed = parse(Task, source)
            problems += parsed.problems
            if task := parsed.document:
                problems += check_task(book, task, source)
                problems += self._check_declared_once(task.id, source)
                self._note(task, source.path)
        return problems

    def _note(self, task: Task, path: str) -> None:
        """A task stays unknown if anything but the rules' basis can give it a problem."""
        is_found_by_its_id = path in self.by_id.get(task.id, [])
        if is_found_by_its_id and not task.manifest and not is_checked_against_principles(task):
            self._known.note(path, task.id)

    def _check_declared_once(self, name: str, source: Source) -> Iterator[Problem]:
        paths = self.by_id.get(name, [])
        if len(paths) > 1:
            message = f"task `{name}` is declared in {' and '.join(paths)}"
            yield source.problem("duplicate_id", message, "keep one of them", ("id",))
