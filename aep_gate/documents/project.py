"""A governed repository's `.engineering/` folder: its settings, and where its rules lie."""

import posixpath
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TypeVar

from aep_gate.documents.config import DEFAULT_PROFILE, NO_CONFIG, GateConfig, ProjectFile, is_another_tools
from aep_gate.documents.crosscheck import crosscheck
from aep_gate.documents.files import YAML_ENDINGS, Tree, sources
from aep_gate.documents.key_files import revocation_problems
from aep_gate.documents.known import KnownDocuments
from aep_gate.documents.model import Model
from aep_gate.documents.parsing import Parsed, parse
from aep_gate.documents.references import check_reference
from aep_gate.documents.rulebook import FOLDERS, Layer, Rulebook
from aep_gate.documents.source import Source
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


def _spellings(name: str) -> tuple[str, str]:
    return f"{HOME}/{name}.yaml", f"{HOME}/{name}.yml"


def _with_the_other_cause(problem: Problem) -> Problem:
    """Another tool's project.yaml that shares a key with AEP's is read as AEP's, and then lacks the profile."""
    if problem.code != "missing_field":
        return problem
    return problem._replace(hint=f"{problem.hint}; if this is another tool's file and not AEP's, rename it")


class Project:
    def __init__(self, tree: Tree, fetch: Fetch, known: KnownDocuments | None = None) -> None:
        self.tree = tree
        self.known = known or KnownDocuments.nothing()
        self._fetch = fetch
        self._problems: list[Problem] = []
        self._of_another_tool = ""
        """The path of a project.yaml that is not AEP's."""

        self._gate = self._settings("gate", GateConfig)
        self.config = NO_CONFIG
        self.config_source: Source | None = None
        if self._gate:
            self.config = self._gate.document or NO_CONFIG
            self.config_source = self._gate.source
            self._problems += self._gate.problems

        self._project = self._settings("project", ProjectFile)
        self.project_file: ProjectFile | None = None
        self.project_source = self._project.source if self._project else None
        if self._project and self._project.problems and is_another_tools(self._project.source.data):
            self._of_another_tool = self._project.source.path
            self._project = None
        elif self._project:
            self.project_file = self._project.document
            self._problems += map(_with_the_other_cause, self._project.problems)

    def _settings(self, name: str, model: type[S]) -> Parsed[S] | None:
        paths: list[str] = []
        for spelling in _spellings(name):
            paths += self.tree.under(spelling)
        # Where `.engineering` itself is a link, each spelling lists that link.
        files = sources(self.tree, dict.fromkeys(paths), YAML_ENDINGS, self._problems)
        found = [parse(model, source) for source in files]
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
        """Whether the shared tree lies outside this repository."""
        source = self.shared_source or ""
        return source == ".." or source.startswith(("git+", "/", "../"))

    @property
    def follows_from_its_tree(self) -> bool:
        """Whether the same tree always gives the same rules. A folder on disk or a failed fetch can change them."""
        if not self.shares_from_outside:
            return True
        is_pinned = (self.shared_source or "").startswith("git+")
        return is_pinned and not errors(self.problems)

    @property
    def settings_files(self) -> int:
        """How many of gate.yaml and project.yaml there are."""
        return sum(parsed is not None for parsed in (self._gate, self._project))

    @cached_property
    def _folders(self) -> list[dict[str, str]]:
        """For each layer of rules in the repository, the folder of each kind. A later layer overrides an earlier."""
        own = {kind: inside_home(folder) for kind, folder in FOLDERS.items()}
        if self.project_file:
            own["principles"] = inside_home(self.project_file.principles)
            own["profiles"] = inside_home(self.project_file.profiles)
        if self.shared_source is None or self.shares_from_outside:
            return [own]
        shared = {kind: posixpath.normpath(f"{self.shared_source}/{path}") for kind, path in FOLDERS.items()}
        return [shared, own]

    @cached_property
    def rule_places(self) -> tuple[str, ...]:
        """The files and folders whose content is rules."""
        places = [*_spellings("gate"), *_spellings("project"), SIGNERS, REVOKED]
        for layer in self._folders:
            places += layer.values()
        return tuple(places)

    def is_rule(self, path: str) -> bool:
        """A link or file put where a folder of rules belongs counts too."""
        return any(is_under(path, place) or is_under(place, path) for place in self.rule_places)

    @cached_property
    def book(self) -> Rulebook:
        layers = [Layer(self.tree, folders) for folders in self._folders]
        source, named = self.project_source, self.shared_source
        if source and named:
            try:
                if self.shares_from_outside:
                    layers.insert(0, Layer(self._fetch(named), shown_under=f"{named}/"))
            except GateError as error:
                self._problems.append(source.problem("unreachable_source", error.message, error.hint, ("protocols",)))
            else:
                self._problems += self._check_shared_layer(layers[0], named, source)
        return Rulebook(layers, built_in=True, known_principles=self.known.principles)

    def _check_shared_layer(self, layer: Layer, named: str, source: Source) -> Iterator[Problem]:
        if any(layer.tree.under(folder) for folder in layer.folders.values()):
            return
        # A folder outside the repository is missing in every other clone. The built-in rules apply there instead.
        is_warning = self.shares_from_outside and not named.startswith("git+")
        hint = "correct `protocols`, or remove it to use the built-in set"
        yield source.problem("no_documents", f"no documents are at `{named}`", hint, ("protocols",), warning=is_warning)

    @cached_property
    def problems(self) -> list[Problem]:
        """Every problem of the rules, each once, in order."""
        found = crosscheck(self.book)
        # With a shared tree missing, every reference into it would be one more problem.
        if any(problem.code in ("unreachable_source", "no_documents") for problem in errors(self._problems)):
            return sorted({*self.book.problems, *self._problems})
        found += self._problems
        found += revocation_problems(REVOKED, self.tree.read(REVOKED) or b"")
        if self.project_source and self.project_file:
            found += _check_project_file(self.book, self.project_file, self.project_source)
        if self.config_source:
            found += _check_config(self.book, self.config, self.config_source)
        return sorted(set(found))


def _check_project_file(book: Rulebook, settings: ProjectFile, source: Source) -> Iterator[Problem]:
    yield from check_reference(book.profiles, settings.profile, source, ("profile",))
    yield from check_reference(book.protocols, settings.protocol, source, ("protocol",))


def _check_config(book: Rulebook, config: GateConfig, source: Source) -> Iterator[Problem]:
    yield from check_reference(book.profiles, config.profile, source, ("profile",))
    yield from check_reference(book.step_maps, config.checks, source, ("checks",))
    yield from check_reference(book.step_maps, config.drive, source, ("drive",))
    for name, words in config.harnesses.items():
        yield from check_command(words, source, ("harnesses", name))
    for index, rule in enumerate(config.paths):
        yield from check_reference(book.profiles, rule.profile, source, ("paths", index, "profile"))
        if rule.kind:
            yield from check_task_kind(book, rule.kind, source, ("paths", index, "kind"))
