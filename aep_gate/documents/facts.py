"""The catalogue of facts that records, the engine and the gate project, with the values each can take."""

import re
from functools import lru_cache

from aep_gate.documents.model import FactValue

Domain = type | tuple[str, ...]

PLAN_FAMILIES = ("plan.", "verify.")
"""The facts that come from the author's own plan and verify files."""

_RESULT = ("passed", "failed", "inconclusive", "skipped")
_DISPOSITION = ("approved", "changes_requested", "rejected")
_DEPLOYMENT = ("in_progress", "succeeded", "failed", "rolled_back")

# `*` is one segment's worth of name.
_CATALOGUE: dict[Domain, tuple[str, ...]] = {
    _RESULT: (
        r"(tests\.*|*_tests|test|regression_suite|static_analysis|contracts|property_test\.*)\.result",
        r"test\.first_result|(verification\.*|ess_conformance|trace_conformance)\.status",
    ),
    _DISPOSITION: (r"review(\.*)?\.result",),
    _DEPLOYMENT: (r"deployment(\.*)?\.status",),
    ("healthy", "degraded", "unhealthy"): (r"service(\..+)?\.health",),
    ("granted", "denied"): (r"approval\.*\.decision",),
    bool: (
        r"(tests\.*|test|static_analysis|contracts|diff|source_diff|specification)\.exists",
        r"property_test\.*\.(passed|exists|seed\.exists)|deployment\.(succeeded|previous_revision\.exists)",
        r"approval\.*\.(granted|by_human)|review(\.*)?\.(approved|by_human)|review\.(changes_requested|rejected)",
        r"artifact\.*\.(exists|schema_valid|sections_present|approved|reviewed|current|relationship_valid)",
        r"verification\.*\.passed|*_verified|specification\.satisfied|(ess|trace)_conformance\.passed",
        r"state\..+\.entered|workflow\.terminal|principle\.*\.active",
        r"plan\.(exists|under_way)|verify\.(exists|passed)",
    ),
    float: (
        r"tests\.*\.(passed|failed|skipped|total)|*_tests\.(passed|failed)|static_analysis\.(errors|warnings)",
        r"contracts\.(checked|failed|breaking_changes)|property_test\.*\.cases|metric\..+",
        r"diff\.(files_changed|lines_added|lines_removed)|review\.*\.blocking_findings",
        r"specification\.(requirements\.(total|satisfied)|unsatisfied\.count)",
        r"ess_conformance\.scenarios\.(total|failed)|trace_conformance\.expectations\.(total|gapped|unknown)",
        r"artifact\.(total|*(\.*)?\.count)|approvals\.granted|required_evidence\.missing",
        r"evidence\.(missing|lapsed|(count|first_seq|last_seq)\.*)",
        r"coverage\.(lines|changed_lines)\.percent|test\.(removed|newly_skipped)",
        r"plan\.(stray_files|deviations|accepted_limits|steps\.(total|done|open))|verify\.open_risks",
    ),
    str: (
        r"task\.(id|kind|objective|profile|subject)|state\.current|property_test\.*\.seed",
        r"deployment\.(environment|revision|previous_revision)|(ess|trace)_conformance\.spec_digest",
    ),
}

_CLOSED_FAMILIES = frozenset(
    {
        *("tests", "test", "unit_tests", "contract_tests", "regression_suite", "static_analysis", "contracts"),
        *("property_test", "deployment", "approval", "approvals", "diff", "source_diff", "artifact", "review"),
        *("verification", "specification", "ess_conformance", "trace_conformance", "state", "workflow"),
        *("evidence", "required_evidence", "principle", "plan", "verify"),
    }
)


@lru_cache(maxsize=1)
def _catalogue() -> re.Pattern[str]:
    groups = (f"(?P<d{index}>{'|'.join(patterns)})" for index, patterns in enumerate(_CATALOGUE.values()))
    return re.compile("|".join(groups).replace("*", "[^.]+"))


@lru_cache(maxsize=4096)
def domain(path: str) -> Domain | None:
    """What a projected fact can be, or None if nothing projects this path."""
    found = _catalogue().fullmatch(path)
    return list(_CATALOGUE)[int(found.lastgroup[1:])] if found and found.lastgroup else None


def is_stray(path: str) -> bool:
    """A path in a family whose facts are all known, that is none of them."""
    return path.partition(".")[0] in _CLOSED_FAMILIES and domain(path) is None


def type_of(value: FactValue) -> type:
    return float if type(value) is int else type(value)


def can_take(values: Domain, value: FactValue) -> bool:
    return value in values if isinstance(values, tuple) else type_of(value) is values
