"""A trail's events, and where a run stands, in words."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from aep_gate.drive.position import Position, Role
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
# A record's line begins with its kind and its producer, and the trail has its own times.
_FIELDS_NOT_SHOWN = ("kind", "producer", "observed_at", "provenance")
_PATHS_SHOWN = 10
_FINDINGS_SHOWN = 5


def describe(event: Event) -> Iterator[tuple[str, str]]:
    """What kind of thing happened, and the words for it. A step's records follow it, each on a line of its own."""
    kind = event["event"]
    if kind != "step":
        yield kind, _event_line(event)
        return
    yield kind, _step_line(event)
    for record in event.get("records", ()):
        line = _record_line(record)
        if event.get("role") == Role.RED:
            line += " (before the change)"
        yield "record", line


def _event_line(event: Event) -> str:
    # A field that the event lacks is left blank.
    fields = defaultdict(str, event)
    line = _LINES.get(event["event"], "").format_map(fields).strip()
    if detail := event.get("detail"):
        line = f"{line}: {detail}" if line else detail
    if rule := event.get("rule"):
        line = f"{line}  (rule: {rule})".strip()
    return line


def _step_line(event: Event) -> str:
    outcome = f"failed: {event['failure']}" if event.get("failure") else "done"
    parts = [f"step {event.get('step')} {outcome}"]
    if event.get("what"):
        parts.append(event["what"])
    if changed := event.get("changed"):
        more = " and more" if len(changed) > _PATHS_SHOWN else ""
        parts.append(f"wrote {', '.join(changed[:_PATHS_SHOWN])}{more}")
    if event.get("transcript"):
        parts.append(f"transcript {event['transcript']}")
    return "; ".join(parts)


def _record_line(record: dict[str, Any]) -> str:
    fields = [f"{key}={value}" for key, value in record.items() if key not in _FIELDS_NOT_SHOWN and value != []]
    return f"{record['producer'].get('verifier')}: {record['kind']} {' '.join(fields)}"


def summary(runs: Runs, trail: Trail) -> dict[str, Any]:
    position = Position.of(trail)
    started = position.started
    ended = position.ended or {}
    # A run with no end in its trail is either running, with its driver holding the lock, or was killed.
    holder = runs.holder() if not ended and runs.current() == trail else None
    was_killed = not ended and not holder
    return {
        "run": trail.id,
        "status": "running" if holder else position.status,
        "task": started["task"],
        "branch": started["branch"],
        "map": started["map"],
        "workflow": started["workflow"],
        "state": position.state,
        "states": position.states,
        "reason": ended.get("reason", ""),
        "rule": ended.get("rule", ""),
        "next": "aep-gate drive resume" if was_killed else ended.get("next", ""),
        "rows": ended.get("rows", []),
        "holder": holder or "",
        "directory": trail.folder,
    }


def summary_lines(shown: dict[str, Any]) -> Iterator[str]:
    yield f"Run {shown['run']} of task {shown['task']} is {shown['status']}, in state `{shown['state']}`."
    labelled = {
        "way": " -> ".join(shown["states"]),
        "holder": shown["holder"],
        "reason": shown["reason"],
        "rule": shown["rule"],
    }
    for label, value in labelled.items():
        if value:
            yield f"  {label + ':':<8}{value}"
    for row in shown["rows"]:
        yield f"  {Truth(row['truth']).mark} {row['requirement']}  [{row['source']}]"
        for text in (row["detail"], *row["findings"][:_FINDINGS_SHOWN]):
            if text:
                yield f"      {text}"
    if shown["next"]:
        yield f"  next:   {shown['next']}"
