"""Notes in the trail what `explain --action` was asked, and what it answered."""

from contextlib import suppress

from aep_gate.engine.capabilities import Decision
from aep_gate.git.layout import Layout
from aep_gate.guard.runs import Runs


def note_request(layout: Layout, decision: Decision, state: str) -> None:
    event = "request" if decision.allowed else "refusal"
    rule = decision.reason or f"no document grants {decision.capability}"
    # A repository that cannot be written to still gets its answer.
    with suppress(OSError):
        trail = Runs(layout.git_dir).listening()
        trail.append(event, by="explain", action=decision.capability, state=state, rule=rule)
