"""What a proof shows about a change."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from enum import Enum, auto
from typing import Any, NamedTuple

from aep_gate.documents.catalogue import Settler
from aep_gate.documents.model import FactValue
from aep_gate.verdict import Finding, PlantedFault, Truth


class Remedy(Enum):
    """What would help. `gate/next_steps.py` has the words for each."""

    ADD_A_TEST = auto()
    SPLIT_THE_CHANGE = auto()
    TEST_MORE_CLOSELY = auto()
    FIX_THE_TESTS = auto()
    RESTORE_THE_TESTS = auto()
    COVER_THE_LINES = auto()
    PLACE_THE_REPORTS = auto()
    RUN_THE_CHECKS = auto()
    REPAIR_THE_CHECK = auto()
    OPEN_THE_SANDBOX = auto()
    COMMIT_THE_SNAPSHOTS = auto()
    WRITE_A_SPECIFICATION = auto()
    TRACE_THE_SPECIFICATION = auto()
    APPROVE_THE_SPECIFICATION = auto()


class Explanation(NamedTuple):
    """For the unmet rows that depend on what one proof settles."""

    settler: Settler
    remedy: Remedy
    detail: str = ""
    findings: tuple[Finding, ...] = ()
    printed: str = ""


class Unproved(NamedTuple):
    """Why test-first does not hold."""

    truth: Truth
    remedy: Remedy
    detail: str
    findings: tuple[Finding, ...] = ()
    printed: str = ""


class Expectations(NamedTuple):
    """What the base's tests and check settings expect, and the branch no longer does."""

    items: tuple[Finding, ...]
    were_run: bool = True
    """If not, the items are only the edited files."""


@dataclass(frozen=True)
class Shown:
    facts: Mapping[str, FactValue] = field(default_factory=dict)
    records: tuple[Any, ...] = ()
    first_result: Truth = Truth.UNKNOWN
    """Whether a test was proved to fail before the change."""
    explanations: tuple[Explanation, ...] = ()
    red_to_green: tuple[str, ...] = ()
    removed_tests: tuple[str, ...] = ()
    skipped_tests: tuple[str, ...] = ()
    proved: tuple[str, ...] = ()
    """Sentences for the report."""
    faults: tuple[PlantedFault, ...] = ()
    expectations: Expectations | None = None
    """None if the branch edits no test and no check setting."""
    breaks_old_tests: bool = False
    new_findings: Mapping[str, tuple[Finding, ...]] = field(default_factory=dict)
    """For each failing linter that fails on the base too, the findings that the base does not have."""
    failing_on_the_base: tuple[str, ...] = ()
    ignored_source: tuple[Finding, ...] = ()
    """Source that the change needs, and that git ignores."""
    flaky_tests: tuple[str, ...] = ()
    no_sandbox: tuple[str, str] | None = None
    """If no experiment could run: why, and how to get a sandbox."""
    holds: bool = True
    """Whether the proof succeeded. Only then is it remembered."""

    def explanation(self, settler: Settler) -> Explanation | None:
        found = [each for each in self.explanations if each.settler is settler]
        return found[-1] if found else None

    def and_also(self, later: "Shown") -> "Shown":
        """Lists and tables add up. Any other value is the later proof's, if that one sets it."""
        merged: dict[str, Any] = {}
        for each in fields(self):
            one, other = getattr(self, each.name), getattr(later, each.name)
            if each.name == "faults":
                # Both proofs judge the same faults, and the later one has tried more tests.
                merged[each.name] = other or one
            elif isinstance(one, tuple) and each.default == ():
                merged[each.name] = (*one, *(item for item in other if item not in one))
            elif isinstance(one, Mapping):
                merged[each.name] = {**one, **other}
            else:
                merged[each.name] = one if other == each.default else other
        return Shown(**merged)
