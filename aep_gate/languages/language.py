"""What the gate needs to know of a language. Each has one package, whose `__init__` holds a subclass of this.

The tables are plain data. Each method imports what it needs, so a grammar is loaded only for a file that changed.
"""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, ClassVar, NamedTuple

if TYPE_CHECKING:
    from aep_gate.languages.survey import Stack, Survey
    from aep_gate.languages.syntax.faults import Planter
    from aep_gate.languages.syntax.source import Source
    from aep_gate.languages.syntax.test_units import TestReader
    from aep_gate.languages.test_runner import TestRunner


class Restored(NamedTuple):
    """A manifest with the base's check settings put back."""

    content: bytes
    affects_tests: bool
    """False if only the settings of linters differed."""


class Keeping(Enum):
    """What an experiment gets in place of one of the user's folders."""

    STORE = auto()
    """The folder itself, to read."""
    STATE = auto()
    """Links to its entries, for one experiment."""
    CACHE = auto()
    """The same, or an empty folder where a write through a link cannot be sent to a copy."""
    BUILD_CACHE = auto()
    """Like a cache, but it stays with the scratch checkout. Its entries must be found by their content."""


class ToolFolder(NamedTuple):
    variable: str
    keeping: Keeping
    default: str = ""
    """It may begin with `~`, or with `{cache}` for the user's folder of caches."""
    only: tuple[str, ...] = ()
    """The entries that get a link, for a tool that resolves links before it writes. With none, all do."""


class Language:
    name: ClassVar[str]
    endings: ClassVar[tuple[str, ...]]

    programs: ClassVar[tuple[str, ...]] = ()
    """A command that starts one of these runs tests in this language alone."""

    # Regular expressions for a file's whole name.
    test_files: ClassVar[str]
    test_helpers: ClassVar[str] = ""
    test_settings: ClassVar[str] = ""
    """Files that can change which tests run, or how."""
    lint_settings: ClassVar[str] = ""
    tool_scripts: ClassVar[str] = ""
    """Programs beside a manifest that only configure a tool."""

    manifests: ClassVar[tuple[str, ...]] = ()
    """The names of the files that mark the root of a package."""
    mixed_manifests: ClassVar[tuple[str, ...]] = ()
    """Those that hold check settings beside other things."""

    dependency_folders: ClassVar[tuple[str, ...]] = ()
    """Installed packages. A scratch checkout keeps its copy of them between runs."""
    caches: ClassVar[tuple[str, ...]] = ()
    """What a tool makes again when it is missing. It is not copied to a scratch checkout."""
    build_folders: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    """Caches with an ordinary name, and the manifests beside which they are one."""
    warm_caches: ClassVar[tuple[str, ...]] = ()
    """The caches and build folders that stay right when the files around them change."""
    temporary_caches: ClassVar[str] = ""
    """A regular expression for the names of such caches in the temporary folder."""
    tool_folders: ClassVar[tuple[ToolFolder, ...]] = ()
    """Those that its tools keep outside the project."""
    offline: ClassVar[Mapping[str, str]] = {}
    """Variables that keep its tools from waiting for a network that is not there."""

    suppression: ClassVar[str] = ""
    """A regular expression for a mark that silences a linter, a type checker or a coverage meter."""
    build_failure: ClassVar[str] = ""
    """A regular expression for what a test run prints when the code does not build."""
    is_compiled: ClassVar[bool] = False
    is_imported_by_file_name: ClassVar[bool] = True

    def parse(self, path: str, content: bytes) -> "Source":
        raise NotImplementedError

    def planter(self, source: "Source") -> "Planter":
        raise NotImplementedError

    def test_reader(self, source: "Source") -> "TestReader":
        raise NotImplementedError

    def stack(self, survey: "Survey") -> "Stack | None":
        """What `init` writes for a repository. None if it has no project in this language."""
        raise NotImplementedError

    def runners(self) -> "Sequence[TestRunner]":
        raise NotImplementedError

    def experiment_variables(self, variables: Mapping[str, str], root: str, temporary: str) -> Mapping[str, str]:
        """Gives the variables that its tools need in a sandbox, for the checkout `root`."""
        return {}

    def with_settings_of(self, name: str, new: bytes, old: bytes) -> Restored | None:
        """For one of `mixed_manifests`. None if the settings are the same. Raises ValueError if either is malformed."""
        raise NotImplementedError
