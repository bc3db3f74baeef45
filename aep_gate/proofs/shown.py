"""What a proof shows about a change."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from enum import Enum, auto
from typing import Any, NamedTuple

from aep_gate.documents.catalogue import Settler
from aep_gate.documents.model import FactValue
from aep_gate.verdict import Finding, Truth


class Remedy(Enum):
    """What would help. `gate/next_steps.py` has the words for each."""

    ADD_A_TEST = auto()
    FIX_THE_TESTS = auto()
    RESTORE_THE_TESTS = auto()
    RUN_THE_CHECKS = auto()
    REPAIR_THE_CHECK = auto()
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

    def explanation(self, settler: Settler) -> Explanation | None:
        found = [each for each in self.explanations if each.settler is settler]
        return found[-1] if found else None

    def and_also(self, later: "Shown") -> "Shown":
        """Lists and tables add up. Any other value is the later proof's, if that one sets it."""
        merged: dict[str, Any] = {}
        for each in fields(self):
            one, other = getattr(self, each.name), getattr(later, each.name)
            if isinstance(one, tuple) and each.default == ():
                merged[each.name] = (*one, *(item for item in other if item not in one))
            elif isinstance(one, Mapping):
                merged[each.name] = {**one, **other}
            else:
                merged[each.name] = one if other == each.default else other
        return Shown(**merged)
