"""What the stop hook can answer, whichever agent asks."""

from typing import NamedTuple

from aep_gate.errors import GateError

CHECK = "aep-gate check --work-tree"
_LONGEST_CAUSE = 1500


class Answer(NamedTuple):
    """With neither text, the agent stops and nothing is said."""

    to_the_agent: str = ""
    """It sends the agent back."""
    to_the_user: str = ""


SILENCE = Answer()


def not_judged(error: Exception) -> Answer:
    from aep_gate.report.escape import plain

    cause = f"internal error: {error!r}"
    if isinstance(error, GateError):
        cause = "; ".join(text for text in (error.message, error.hint) if text)
    elif isinstance(error, OSError):
        cause = str(error)
    cause = plain(" ".join(cause.split()))[:_LONGEST_CAUSE]
    return Answer(to_the_user=f"aep-gate could not judge the agent's work, and let it stop: {cause}")
