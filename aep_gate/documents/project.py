"""A governed repository's `.engineering/` folder: its settings, and where its rules lie."""

import posixpath
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TypeVar

from aep_gate.documents.config import DEFAULT_PROFILE, NO_CONFIG, GateConfig, ProjectFile, is_another_tools
from aep_gate.documents.crosscheck import crosscheck
from aep_gate.documents.files import YAML_ENDINGS, Tree, sources
from aep_gate.documents.key_files import revocation_problems
from aep_gate.documents.model import Model
from aep_gate.documents.parsing import Parsed, parse
from aep_gate.documents.references import check_reference
from aep_gate.documents.rulebook import FOLDERS, Layer, Rulebook
from aep_gate.documents.structure import check_command
from aep_gate.documents.task_checks import check_task_kind
from aep_gate.errors import GateError
from aep_gate.verdict import Problem, errors

HOME = ".engineering"
SIGNERS = f"{HOME}/allowed_signers"
REVOKED = f"{HOME}/revoked_keys"
SIGNED = f"{HOME}/signed"

Fetch = Callable[[str], Tree]
"""Opens a rule tree outside the repository: a pinned git source, or a path from the repository's root."""

S = TypeVar("S", bound=Model)


def inside_home(path: str) -> str:
    return posixpath.normpath(posixpath.join(HOME, path))


def is_under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + "/")


def _with_the_other_cause(problem: Problem) -> Problem:
    """Another tool's project.yaml that shares a key with AEP's is read as AEP's, and then lacks the profile."""
    if problem.code != "missing_field":
        return problem
    return problem._replace(hint=f"{problem.hint}; if this is another tool's file and not AEP's, rename it")


class Project:
    def __init__(self, tree: Tree, fetch: Fetch) -> None:
        self.tree = tree
        self._fetch = fetch
        self._problems: list[Problem] = []
        self._gate = self._settings("gate", GateConfig)
        self._project = self._settings("project", ProjectFile)
        self.config_source = self._gate.source if self._gate else None
        self.project_source = self._project.source if self._project else None
        self._of_another_tool = ""
        """The path of a project.yaml that is not AEP's."""
        if self._project and self._project.problems and is_another_tools(self._project.source.data):
            self._of_another_tool = self._project.source.path
            self._project = None
        if self._gate:
            self._problems += self._gate.problems
        if self._project:
            self._problems += map(_with_the_other_cause, self._project.problems)
        self.config = (self._gate and self._gate.document) or NO_CONFIG
        self.project_file = self._project.document if self._project else None

    def _settings(self, name: str, model: type[S]) -> Parsed[S] | None:
        paths = dict.fromkeys(
            path for ending in (".yaml", ".yml") for path in self.tree.under(f"{HOME}/{name}{ending}")
        )
        found = [parse(model, source) for source in sources(self.tree, paths, YAML_ENDINGS, self._problems)]
        for extra in found[1:]:
            message = f"{found[0].source.path} holds the same settings"
            self._problems.append(extra.source.problem("duplicate_id", message, "keep one of the two files"))
        return found[0] if found else None

    @property
    def exists(self) -> bool:
        """Whether there is any rule file at all."""
        return any(self.tree.under(place) for place in self.rule_places if place != self._of_another_tool)

    @property
    def config_is_readable(self) -> bool:
        return self._gate is None or self._gate.document is not None

    @property
    def floor_profile(self) -> str:
        return self.config.profile or (self.project_file.profile if self.project_file else DEFAULT_PROFILE)

    @property
    def task_path(self) -> str:
        return inside_home(self.project_file.task if self.project_file else "task.yaml")

    @property
    def manifest_path(self) -> str:
        return inside_home(self.project_file.artifacts if self.project_file else "artifacts.yaml")

    @property
    def shared_source(self) -> str | None:
        """Where `project.yaml` says that the protocol tree is."""
        named = self.project_file.protocols if self.project_file else None
        if not named or named.startswith("git+"):
            return named
        return None if inside_home(named) == HOME else inside_home(named)

    @property
    def shares_from_outside(self) -> bool:
        return (self.shared_source or "").startswith(("git+", "/", "../")) or self.shared_source == ".."

    @property
    def follows_from_its_tree(self) -> bool:
        """False where the rules also depend on a folder on disk, or on a fetch that failed."""
        is_pinned = (self.shared_source or "").startswith("git+")
        return not self.shares_from_outside or (is_pinned and not errors(self.problems))

    @property
    def settings_files(self) -> int:
        return bool(self._gate) + bool(self._project)

    @cached_property
    def _folders(self) -> list[dict[str, str]]:
        """Each layer that lies in the repository, lowest first."""
        own = {kind: inside_home(folder) for kind, folder in FOLDERS.items()}
        if self.project_file:
            own.update(principles=inside_home(self.project_file.principles))
            own.update(profiles=inside_home(self.project_file.profiles))
        if self.shared_source is None or self.shares_from_outside:
            return [own]
        return [{kind: posixpath.normpath(f"{self.shared_source}/{path}") for kind, path in FOLDERS.items()}, own]

    @cached_property
    def rule_places(self) -> tuple[str, ...]:
        """The files and folders whose content is rules."""
        settings = (f"{HOME}/{name}{ending}" for name in ("gate", "project") for ending in (".yaml", ".yml"))
        return (*settings, SIGNERS, REVOKED, *(folder for layer in self._folders for folder in layer.values()))

    def is_rule(self, path: str) -> bool:
        """A link or file put where a folder of rules belongs counts too."""
        return any(is_under(path, place) or is_under(place, path) for place in self.rule_places)

    @cached_property
    def book(self) -> Rulebook:
        layers = [Layer(self.tree, folders) for folders in self._folders]
        if self._project and (named := self.shared_source):
            place = ("protocols",)
            try:
                if self.shares_from_outside:
                    layers.insert(0, Layer(self._fetch(named), shown_under=f"{named}/"))
            except GateError as error:
                self._problems.append(
                    self._project.source.problem("unreachable_source", error.message, error.hint, place)
                )
            else:
                if not any(layers[0].tree.under(folder) for folder in layers[0].folders.values()):
                    # A path that leaves the repository means nothing in a clone, where the built-in set stands in.
                    stands_in = self.shares_from_outside and not named.startswith("git+")
                    message, hint = (
                        f"no documents are at `{named}`",
                        "correct `protocols`, or remove it to use the built-in set",
                    )
                    self._problems.append(
                        self._project.source.problem("no_documents", message, hint, place, warning=stands_in)
                    )
        return Rulebook(layers, built_in=True)

    @cached_property
    def problems(self) -> list[Problem]:
        """Every problem of the rules, each once, in order."""
        found = crosscheck(self.book)
        # With a shared tree missing, every reference into it would be one more problem.
        if any(problem.code in ("unreachable_source", "no_documents") for problem in errors(self._problems)):
            return sorted({*self.book.problems, *self._problems})
        return sorted({*found, *self._problems, *self._settings_problems()})

    def _settings_problems(self) -> Iterator[Problem]:
        book = self.book
        yield from revocation_problems(REVOKED, self.tree.read(REVOKED) or b"")
        if self._project and self.project_file:
            yield from check_reference(book.profiles, self.project_file.profile, self._project.source, ("profile",))
            yield from check_reference(book.protocols, self.project_file.protocol, self._project.source, ("protocol",))
        if self._gate:
            source = self._gate.source
            yield from check_reference(book.profiles, self.config.profile, source, ("profile",))
            yield from check_reference(book.step_maps, self.config.checks, source, ("checks",))
            yield from check_reference(book.step_maps, self.config.drive, source, ("drive",))
            for name, words in self.config.harnesses.items():
                yield from check_command(words, source, ("harnesses", name))
            for index, rule in enumerate(self.config.paths):
                yield from check_reference(book.profiles, rule.profile, source, ("paths", index, "profile"))
                if rule.kind:
                    yield from check_task_kind(book, rule.kind, source, ("paths", index, "kind"))
