"""The class of each file, which decides what a change to it calls for."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from functools import cached_property

from aep_gate.changes.step_files import Command, files_that_steps_run
from aep_gate.documents.patterns import matcher
from aep_gate.documents.project import HOME, Project
from aep_gate.git.objects import Snapshot
from aep_gate.languages.language import Language
from aep_gate.languages.registry import LANGUAGES, language_of


class FileClass(Enum):
    SOURCE = "source"
    """It calls for a proof."""
    TESTS = "tests"
    SETTINGS = "check settings"
    """The base's tests and check settings must pass on the branch's code."""
    RULES = "rules"
    """It calls for a person."""
    OTHER = "other"


def _any_name(of_language: Callable[[Language], str], *more: str) -> re.Pattern[str]:
    patterns = [*map(of_language, LANGUAGES), *more]
    return re.compile("|".join(pattern for pattern in patterns if pattern))


_TEST_FILE = _any_name(
    lambda language: language.test_files,
    r"test_.*\.(rb|c|cc|cpp|sh)|.*_test\.\w+|.*_spec\.(rb|lua|cr)|.*[a-z0-9]Tests?\.(kt|scala|cs|php|swift)|.*\.bats",
)
_TEST_HELPER = _any_name(
    lambda language: language.test_helpers,
    r".*\.(snap|golden|ambr|expected|approved|verified)(\.\w+)?",
    r".*\.feature",
    r"(expected|golden)[._-]?.*\.(txt|json|ya?ml|csv|out)",
)
_TEST_SETTINGS = _any_name(lambda language: language.test_settings, r"\.env(\.test.*)?|\.rspec|phpunit\.xml.*")
_LINT_SETTINGS = _any_name(lambda language: language.lint_settings, r"\.gitignore|\.ignore|\.rubocop\.yml")
_TOOL_SCRIPT = _any_name(lambda language: language.tool_scripts, r"gradlew|mvnw|configure|.*\.gradle\.kts")
_MANIFESTS = [name for language in LANGUAGES for name in language.manifests]

_TEST_FOLDER = re.compile(
    r"tests?|__(tests?|mocks|snapshots|fixtures)__|test[_-]?(data|utils?|helpers?|support)|.+\.Tests"
)
# These hold tests or examples only at the top of a package. Deeper down they are ordinary names, as in `com/example`.
_TOP_TEST_FOLDER = re.compile(r"specs?|testing|e2e|test-d|goldens?|fixtures|snapshots|expected")
_TOP_SAMPLE_FOLDER = re.compile(r"_?examples?|bench(es|marks?)?|docs?|playground|\..+")
# Where behave and Cucumber keep the code behind feature files.
_STEP_DEFINITIONS = re.compile(r"(^|/)(step_def(inition)?s/|features/steps/.*\.py$)")
_NOT_RUN = re.compile(r".*\.(pyi|d\.[cm]?ts|bench\.[cm]?[jt]s|stories\.[jt]sx?)")
_PROGRAMS_WITH_NO_GRAMMAR = re.compile(
    r".*\.(rb|php|c|h|cc|cpp|cxx|hpp|cu|m|mm|cs|fs|vb|kt|kts|scala|groovy|clj|cljs|swift|dart|lua|exs?|erl|hs|mli?|elm"
    r"|p[lm]|[rR]|jl|zig|nim|cr|sol|pyx|pxd|sh|bash|zsh|fish|ps1|bat|vue|svelte|astro|coffee|sql|proto|f90|[sS]|asm)"
)
_HOLD_PYTEST_OPTIONS = ("pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini")
_DOCTESTS_IN_PROSE = re.compile(rb"doctest-glob|-m doctest\b")
_LARGEST_SCRIPT = 2**20


class FileClasses:
    def __init__(self, rules: Project, base: Snapshot, landed: Snapshot, commands: Sequence[Command]) -> None:
        """`commands` are those of the step map."""
        self._rules = rules
        self._base = base
        self._landed = landed
        self._commands = commands

    def of(self, path: str) -> FileClass:
        if self._rules.is_rule(path):
            return FileClass.RULES
        config = self._rules.config
        added = (
            (config.source, FileClass.SOURCE),
            (config.tests, FileClass.TESTS),
            (config.settings, FileClass.SETTINGS),
        )
        for patterns, file_class in added:
            if patterns and matcher(patterns)(path):
                return file_class
        if path.startswith(f"{HOME}/") and path not in self._run_by_steps:
            return FileClass.OTHER
        return self._by_the_table(path)

    def _by_the_table(self, path: str) -> FileClass:
        folder, name = posixpath.split(path)
        top_folders = list(self._top_folders(path))
        is_in_tests = any(map(_TEST_FOLDER.fullmatch, folder.split("/"))) or any(
            _TOP_TEST_FOLDER.fullmatch(posixpath.basename(top)) for top in top_folders
        )
        is_in_tests = is_in_tests or bool(_STEP_DEFINITIONS.search(path))
        if is_in_tests or _TEST_FILE.fullmatch(name) or _TEST_HELPER.fullmatch(name) or self._is_doctested(path):
            return FileClass.TESTS
        may_be_a_tools = language_of(path) is None or self._is_package_root(folder, path)
        if path in self._run_by_steps or (may_be_a_tools and self._is_named_like_settings(path)):
            return FileClass.SETTINGS
        if _NOT_RUN.fullmatch(name) or any(map(self._holds_samples, top_folders)):
            return FileClass.OTHER
        if _TOOL_SCRIPT.fullmatch(name) and self._is_package_root(folder, path):
            return FileClass.OTHER
        return FileClass.SOURCE if self._is_a_program(path) else FileClass.OTHER

    def _is_doctested(self, path: str) -> bool:
        """For prose whose examples a test runner is told to run."""
        if not path.endswith((".md", ".rst", ".txt")) or not self._runs_doctests_in_prose:
            return False
        return any(b">>> " in tree.read_if_small(path, _LARGEST_SCRIPT) for tree in (self._base, self._landed))

    @cached_property
    def _runs_doctests_in_prose(self) -> bool:
        texts = [self._base.read_if_small(name, _LARGEST_SCRIPT) for name in _HOLD_PYTEST_OPTIONS]
        texts += [os.fsencode(" ".join(command.words)) for command in self._commands]
        return any(map(_DOCTESTS_IN_PROSE.search, texts))

    def _is_named_like_settings(self, path: str) -> bool:
        name = posixpath.basename(path)
        is_cargos = path.endswith((".cargo/config.toml", ".cargo/config"))
        return is_cargos or bool(_TEST_SETTINGS.fullmatch(name) or _LINT_SETTINGS.fullmatch(name))

    @property
    def knows_tests_by_their_paths(self) -> bool:
        """False if gate.yaml names more tests than the usual ones."""
        return not self._rules.config.tests

    def only_sets_up_linters(self, path: str) -> bool:
        """For a file of check settings."""
        is_added = bool(self._rules.config.settings) and matcher(self._rules.config.settings)(path)
        return bool(_LINT_SETTINGS.fullmatch(posixpath.basename(path))) and not is_added

    @cached_property
    def _run_by_steps(self) -> set[str]:
        return files_that_steps_run(self._commands, [self._base, self._landed])

    def _top_folders(self, path: str) -> Iterable[str]:
        """The folders above a file that lie directly in the root of a package."""
        folder = posixpath.dirname(path)
        while folder:
            parent = posixpath.dirname(folder)
            if self._is_package_root(parent, path):
                yield folder
            folder = parent

    def _is_package_root(self, folder: str, path: str) -> bool:
        """A manifest that the branch adds cannot change the class of a file that the base has."""
        tree = self._base if self._base.object_id(path) else self._landed
        return not folder or any(tree.object_id(f"{folder}/{name}") for name in _MANIFESTS)

    def _holds_samples(self, folder: str) -> bool:
        """A Python package named `docs` or `example` is the project's own code."""
        name = posixpath.basename(folder)
        is_a_package = name in ("doc", "docs", "example") and self._base.object_id(f"{folder}/__init__.py")
        return bool(_TOP_SAMPLE_FOLDER.fullmatch(name)) and not is_a_package

    def _is_a_program(self, path: str) -> bool:
        if language_of(path) or _PROGRAMS_WITH_NO_GRAMMAR.fullmatch(path):
            return True
        return any(tree.read_if_small(path, _LARGEST_SCRIPT).startswith(b"#!") for tree in (self._landed, self._base))


def holds_tests(path: str) -> bool:
    """Whether a file of the class TESTS is one that a runner runs, and not a helper or data."""
    name = posixpath.basename(path)
    if _TEST_FILE.fullmatch(name):
        return True
    # Cargo, mocha and jest also run any file in their own folder of tests.
    folder = posixpath.basename(posixpath.dirname(path))
    is_javascript = name.endswith(("js", "ts", "jsx", "tsx")) and language_of(name) is not None
    is_a_helper = bool(re.search(r"(?i)helper|util|setup|fixture|mock|common|^_", name))
    is_in_place = (folder == "tests" and name.endswith(".rs")) or (folder in ("test", "__tests__") and is_javascript)
    return is_in_place and not is_a_helper


def is_a_program(path: str) -> bool:
    return language_of(path) is not None or bool(_PROGRAMS_WITH_NO_GRAMMAR.fullmatch(path))
