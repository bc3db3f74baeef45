"""What a test run or an analyser reported, in a form that does not depend on the report's format."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from operator import attrgetter, countOf
from typing import Any, NamedTuple

from aep_gate.verdict import Finding

PASSED, SKIPPED, FAILED = "passed", "skipped", "failed"
WORST_LAST = (SKIPPED, PASSED, FAILED)
WHOLE_COMMAND = "(the command)"
"""The name of the one test that a bare exit status counts as. It is never shown."""
WHOLE_FILE = "(the file)"
"""The name of the failure of a file or a package that could not be loaded or built."""

_PARAMETERS = re.compile(r"(\[.*\]|\(.*\))+$", re.DOTALL)
_NAMED_AFTER_A_FILE = re.compile(r"[^ ]+\.[cm]?[jt]sx?")


class Case(NamedTuple):
    """One test, or a failure that belongs to no one test."""

    owner: str
    """Its class, module or suite."""
    name: str
    status: str
    file: str = ""
    line: int = 0
    message: str = ""
    folder: str = ""
    """The folder that its step ran in. Two packages may have tests of one name."""

    @property
    def id(self) -> str:
        own = f"{self.owner}::{self.name}" if self.owner else self.name
        return f"{self.folder}: {own}" if self.folder else own

    @property
    def is_a_test(self) -> bool:
        """False for an exit status, and for the ways in which runners report a file that they could not load."""
        if self.name in (WHOLE_COMMAND, WHOLE_FILE) or self.owner == "unittest.loader._FailedTest":
            return False
        return self.message != "collection failure" and not _NAMED_AFTER_A_FILE.fullmatch(self.name)

    @property
    def bare_name(self) -> str:
        """Its name with no parameters and no enclosing groups."""
        return re.split(r" > |::", _PARAMETERS.sub("", self.name))[-1].strip() or self.name

    @property
    def short_name(self) -> str:
        """The name of the function or the block that defines it. A doctest's is that of what it documents."""
        name = self.bare_name
        if re.fullmatch(r"(Test|Example|Fuzz)\w*/.*", self.name):
            return self.name.partition("/")[0]
        if re.fullmatch(r"[\w.]+", name):
            return name.rpartition(".")[2]
        return name.rpartition(".rs - ")[2].strip() or name

    def is_made_by(self, name: str) -> bool:
        """Whether the function, block or class of this name in the source could have made this test.

        A Go suite runs its methods as subtests, and a Rust attribute puts a function's cases in a module of its name.
        """
        if name == self.short_name or name in re.split(r"/|::", _PARAMETERS.sub("", self.name)):
            return True
        return name[:1].isupper() and name in re.split(r"[.$]", self.owner)

    @property
    def parameters(self) -> str:
        found = _PARAMETERS.search(self.name)
        return found[0] if found else self.name.partition(f"{self.short_name}/")[2]

    @property
    def is_placed(self) -> bool:
        """Whether the report says which file or module it is in."""
        is_dotted = "." in self.owner and "/" not in self.owner and " " not in self.owner
        return bool(self.file) or is_dotted or bool(_NAMED_AFTER_A_FILE.fullmatch(self.owner))

    @property
    def finding(self) -> Finding:
        name = self.name if self.file else self.id
        if self.name in (WHOLE_COMMAND, WHOLE_FILE):
            name = self.owner
        message = f"{name}: {self.message}" if self.message else name
        return Finding(message, self.file, self.line, self.short_name, is_from_a_step=True)

    def is_in(self, path: str) -> bool:
        """Whether the report places this test in the file at `path`."""
        if self.folder and not path.startswith(f"{self.folder}/"):
            return False
        if self.file:
            return f"/{path}".endswith(f"/{self.file.removeprefix('./')}") or self.file.endswith(f"/{path}")
        if f"/{self.owner}".endswith(f"/{path}") or ("." in self.owner and path.endswith(f"/{self.owner}")):
            return True
        # The owner is the module or a class in it, and may lack the path's leading folders.
        module = "." + path.rpartition(".")[0].replace("/", ".")
        parts = re.split(r"[.$]", self.owner)
        names = ["." + ".".join(parts[:end]) for end in range(1, len(parts) + 1)]
        return any(module.endswith(name) for name in names if name not in (".test", ".tests"))


class DoubtKind(Enum):
    NOT_STARTED = auto()
    CUT_SHORT = auto()
    NO_TEST_RAN = auto()
    CLAIMED = auto()
    """The report is a part of the branch."""
    NO_REPORT = auto()
    """It is missing, incomplete or cannot be read."""


class Doubt(NamedTuple):
    """Why a check showed nothing that can be relied on."""

    kind: DoubtKind
    text: str
    printed: str = ""
    """More about it, in words that may come from the step."""

    def __str__(self) -> str:
        return f"{self.text}: {self.printed}" if self.printed else self.text


NO_TEST_RAN = Doubt(DoubtKind.NO_TEST_RAN, "no test ran")


def no_report(text: str, printed: str = "") -> Doubt:
    return Doubt(DoubtKind.NO_REPORT, text, printed)


Lines = dict[int, bool]
"""Whether each measurable line of a file ran."""


class Naming(StrEnum):
    """How a coverage report names its files. Run trails store these values."""

    PATHS = "paths"
    GO_IMPORT_PATHS = "go"
    JAVA_PACKAGES = "java"


class CoverageReport(NamedTuple):
    """Reports stay apart until their names are resolved, since two packages may each have a `src/index.js`."""

    files: dict[str, Lines]
    """By the names that the report gives them."""
    naming: Naming = Naming.PATHS
    roots: tuple[str, ...] = ()
    """The folders that the report says its names are relative to."""
    module: str = ""
    """The Maven or Gradle module that the report says it measures."""
    folder: str = ""
    """Where the report lies, as an absolute path."""
    cwd: str = ""
    """The folder that its step ran in, from the repository's root."""
    checkouts: tuple[str, ...] = ()
    """The spellings of the absolute path of the checkout that was judged."""

    @staticmethod
    def load(dumped: list[Any]) -> "CoverageReport":
        files, naming, roots, module, folder, cwd, checkouts = dumped
        numbered = {name: {int(number): ran for number, ran in lines.items()} for name, lines in files.items()}
        return CoverageReport(numbered, Naming(naming), tuple(roots), module, folder, cwd, tuple(checkouts))


def add_lines(known: Lines, more: Lines) -> None:
    """A line ran if either says so."""
    for number, ran in more.items():
        known[number] = ran or known.get(number, False)


@dataclass(slots=True)
class Result:
    """What one check showed."""

    cases: list[Case] = field(default_factory=list)
    errors: int = 0
    warnings: int = 0
    findings: list[Finding] = field(default_factory=list)
    """The errors come first."""
    coverage: list[CoverageReport] = field(default_factory=list)
    doubt: Doubt | None = None
    files: int = 0
    """How many reports it was read from."""
    exit_status: int | None = None
    """Of the step that gave it."""
    unbuilt: list[str] = field(default_factory=list)
    """The ids of the failures that stand for a package that did not build. `dump` leaves them out."""

    def count(self, status: str) -> int:
        return countOf(map(attrgetter("status"), self.cases), status)

    def named(self, status: str) -> set[str]:
        return {case.id for case in self.cases if case.status == status}

    @property
    def is_a_pass(self) -> bool:
        return not (self.doubt or self.errors or self.count(FAILED))

    def dump(self) -> list[Any]:
        """As JSON's values. Run trails store this list, so its order stays as it is."""
        return [self.cases, self.errors, self.warnings, self.findings, self.coverage, str(self.doubt or ""), self.files]

    @staticmethod
    def load(dumped: list[Any]) -> "Result":
        cases, errors, warnings, findings, coverage, doubt, files = dumped
        if isinstance(coverage, dict):
            # Older trails hold the lines of each file, and nothing else about the report.
            coverage = [CoverageReport(coverage)] if coverage else []
        return Result(
            cases=[Case(*each) for each in cases],
            errors=errors,
            warnings=warnings,
            findings=[Finding(*each)._replace(is_from_a_step=True) for each in findings],
            coverage=list(map(CoverageReport.load, coverage)),
            doubt=no_report(doubt) if doubt else None,
            files=files,
        )

    def add(self, other: "Result") -> None:
        """Pessimistically: failures add up, and one doubt spoils the whole."""
        self.cases += other.cases
        self.files += other.files
        self.findings[self.errors : self.errors] = other.findings[: other.errors]
        self.findings += other.findings[other.errors :]
        self.errors += other.errors
        self.warnings += other.warnings
        self.doubt = self.doubt or other.doubt
        self.coverage += other.coverage
        self.unbuilt += other.unbuilt


def combined(results: Iterable[Result]) -> Result:
    whole = Result()
    for result in results:
        whole.add(result)
    return whole
