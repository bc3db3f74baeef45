"""When a verdict makes a command fail."""

from enum import StrEnum

from aep_gate.documents.topics import meaning_of
from aep_gate.verdict import Row, Truth, Verdict

_ABOUT_DOCUMENTS = ("documents-valid", "task-valid")
_ONLY_UNFINISHED = ("change-exists", "no-objection", "workflow-complete")


class FailOn(StrEnum):
    INCOMPLETE = "incomplete"
    FALSE = "false"
    """Invalid documents and failing checks, but not work that is only unfinished."""
    INVALID = "invalid"
    NEVER = "never"


def fails(verdict: Verdict, level: FailOn) -> bool:
    if level is FailOn.INCOMPLETE:
        return not verdict.complete
    if level is FailOn.NEVER:
        return False
    is_invalid = any(row.id in _ABOUT_DOCUMENTS for row in verdict.blockers)
    return is_invalid or (level is FailOn.FALSE and any(map(_is_broken, verdict.blockers)))


def _is_broken(row: Row) -> bool:
    """False for what is wrong only until the work is finished, or until a person has looked at it."""
    if row.truth is not Truth.FALSE or row.id in _ONLY_UNFINISHED:
        return False
    wrong = [topic for topic, truth in row.topics if truth is Truth.FALSE]
    return not wrong or not all(meaning_of(topic).false_is_unfinished for topic in wrong)
