"""A trail's events, and where a run stands, in words."""

from collections.abc import Iterator
from typing import Any

from aep_gate.drive.position import Position
from aep_gate.guard.runs import Event, Runs, Trail
from aep_gate.verdict import Truth

_LINES = {
    "started": "task {task} on {branch}, step map {map}, workflow {workflow}",
    "step-started": "step {step}: {what}",
    "request": "{by}: {action} {target}",
    "refusal": "{by}: {action} {target}",
    "violation": "{target}",
    "record": "{by}: {what}",
    "transition": "to {to}",
    "ended": "{status}: {reason}",
}
_NOT_TOLD = ("kind", "producer", "observed_at", "provenance")
_PATHS_TOLD = 10


class _Blank(dict[str, Any]):
    def __missing__(self, key: str) -> str:
        return ""


def describe(event: Event) -> Iterator[tuple[str, str]]:
    """What happened and the words for it. A step's records follow it, each on a line of its own."""
    if event["event"] != "step":
        text = _LINES.get(event["event"], "").format_map(_Blank(event)).strip()
        text = ": ".join(filter(None, (text, event.get("detail"))))
        yield event["event"], f"{text}  (rule: {event['rule']})".strip() if event.get("rule") else text
        return
    changed = event.get("changed", ())
    parts = (
        f"step {event.get('step')} " + (f"failed: {event['failure']}" if event.get("failure") else "done"),
        event.get("what"),
        changed and f"wrote {', '.join(changed[:_PATHS_TOLD])}" + " and more" * (len(changed) > _PATHS_TOLD),
        event.get("transcript") and f"transcript {event['transcript']}",
    )
    yield "step", "; ".join(filter(None, parts))
    for record in event.get("records", ()):
        fields = " ".join(f"{key}={value}" for key, value in record.items() if key not in _NOT_TOLD and value != [])
        before = " (before the change)" * (event.get("role") == "red")
        yield "record", f"{record['producer'].get('verifier')}: {record['kind']} {fields}{before}"


def summary(runs: Runs, trail: Trail) -> dict[str, Any]:
    position = Position.of(trail)
    holder = runs.holder() if not position.ended and runs.current() == trail else None
    ended = position.ended or ({} if holder else {"next": "aep-gate drive resume"})
    return {
        "run": trail.id,
        "status": "running" if holder else position.status,
        **{key: position.started[key] for key in ("task", "branch", "map", "workflow")},
        "state": position.state,
        "states": position.states,
        **{key: ended.get(key, "") for key in ("reason", "rule", "next")},
        "rows": ended.get("rows", []),
        "holder": holder or "",
        "directory": trail.folder,
    }


def summary_lines(shown: dict[str, Any]) -> Iterator[str]:
    yield f"Run {shown['run']} of task {shown['task']} is {shown['status']}, in state `{shown['state']}`."
    facts = {"way": " -> ".join(shown["states"]), **{key: shown[key] for key in ("holder", "reason", "rule")}}
    yield from (f"  {label + ':':<8}{value}" for label, value in facts.items() if value)
    for row in shown["rows"]:
        yield f"  {Truth(row['truth']).mark} {row['requirement']}  [{row['source']}]"
        yield from (f"      {text}" for text in (row["detail"], *row["findings"][:5]) if text)
    if shown["next"]:
        yield f"  next:   {shown['next']}"
