"""What a test run or an analyser reported, in a form that does not depend on the report's format."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import attrgetter, countOf
from typing import Any, NamedTuple

from aep_gate.verdict import Finding

PASSED, SKIPPED, FAILED = "passed", "skipped", "failed"


class Case(NamedTuple):
    """One test."""

    owner: str
    """Its class, module or suite."""
    name: str
    status: str
    file: str = ""
    line: int = 0
    message: str = ""

    @property
    def id(self) -> str:
        return f"{self.owner}::{self.name}" if self.owner else self.name

    @property
    def bare_name(self) -> str:
        """Its name as the source spells it: no parameters, no enclosing groups."""
        return (
            re.split(r" > |::", re.sub(r"(\[.*\]|\(.*\))+$", "", self.name, flags=re.DOTALL))[-1].strip() or self.name
        )

    def is_in(self, path: str) -> bool:
        """Whether the report places this test in the file at `path`."""
        if self.file:
            return f"/{path}".endswith(f"/{self.file.removeprefix('./')}") or self.file.endswith(f"/{path}")
        if (
            self.owner == path
            or self.owner.endswith(f"/{path}")
            or ("." in self.owner and path.endswith(f"/{self.owner}"))
        ):
            return True
        module = "." + path.rpartition(".")[0].replace("/", ".")
        parts = re.split(r"[.$]", self.owner)
        # The owner is the module or a class in it, and may lack the path's leading folders.
        names = ["." + ".".join(parts[:end]) for end in range(1, len(parts) + 1)]
        return any(module.endswith(name) for name in names if name != ".test" and name != ".tests")


@dataclass(slots=True)
class Result:
    """What one check showed. With a `fault`, it showed nothing that can be relied on."""

    cases: list[Case] = field(default_factory=list)
    errors: int = 0
    warnings: int = 0
    findings: list[Finding] = field(default_factory=list)
    covered: dict[str, dict[int, bool]] = field(default_factory=dict)
    """For each file, whether each measurable line ran."""
    fault: str = ""
    files: int = 0
    """How many reports it was read from."""

    def count(self, status: str) -> int:
        return countOf(map(attrgetter("status"), self.cases), status)

    def named(self, status: str) -> set[str]:
        return {case.id for case in self.cases if case.status == status}

    @property
    def is_a_pass(self) -> bool:
        return not (self.fault or self.errors or self.count(FAILED))

    def dump(self) -> list[Any]:
        """As JSON's values."""
        return [self.cases, self.errors, self.warnings, self.findings, self.covered, self.fault, self.files]

    @staticmethod
    def load(dumped: list[Any]) -> "Result":
        cases, errors, warnings, findings, covered, fault, files = dumped
        lines = {path: {int(number): ran for number, ran in each.items()} for path, each in covered.items()}
        found = [Finding(*each) for each in findings]
        return Result([Case(*each) for each in cases], errors, warnings, found, lines, fault, files)

    def add(self, other: "Result") -> None:
        """Pessimistically: failures add up, and one fault spoils the whole."""
        self.cases += other.cases
        self.files += other.files
        self.errors += other.errors
        self.warnings += other.warnings
        self.findings += other.findings
        self.fault = self.fault or other.fault
        for path, lines in other.covered.items():
            known = self.covered.setdefault(path, {})
            known.update({number: ran or known.get(number, False) for number, ran in lines.items()})


def combined(results: Iterable[Result]) -> Result:
    whole = Result()
    for result in results:
        whole.add(result)
    return whole
