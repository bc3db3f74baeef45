"""Which values a fact can take, and which paths look like facts but are none."""

from aep_gate.documents.catalogue import Domain
from aep_gate.documents.model import FactValue
from aep_gate.documents.topics import look_up
from aep_gate.verdict import TopicKind

# The first segments under which the catalogue lists every fact there is.
_CLOSED_FAMILIES = frozenset(
    {
        *("tests", "test", "unit_tests", "contract_tests", "regression_suite", "static_analysis", "contracts"),
        *("property_test", "deployment", "approval", "approvals", "diff", "source_diff", "artifact", "review"),
        *("verification", "specification", "ess_conformance", "trace_conformance", "state", "workflow"),
        *("evidence", "required_evidence", "principle", "plan", "verify"),
    }
)


def domain(path: str) -> Domain | None:
    """What a projected fact can be, or None if nothing projects this path."""
    entry, _ = look_up(TopicKind.FACT, path)
    return entry.values


def is_stray(path: str) -> bool:
    """Whether the path is probably misspelt: every fact of its family is known, and it is none of them."""
    family = path.partition(".")[0]
    return family in _CLOSED_FAMILIES and domain(path) is None


def type_of(value: FactValue) -> type:
    """`bool`, `str` or `float`. Whole numbers count as `float`, so that any two numbers can be compared."""
    return float if type(value) is int else type(value)


def can_take(values: Domain, value: FactValue) -> bool:
    if isinstance(values, tuple):
        return value in values
    return type_of(value) is values
