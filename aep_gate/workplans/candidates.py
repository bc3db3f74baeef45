"""A task's proposed changes to the blueprint: each candidate must agree with the events that record it."""

from collections.abc import Collection, Iterator, Mapping

from aep_gate.documents.files import Tree
from aep_gate.verdict import Problem
from aep_gate.workplans.node import Node, repeated, require

# What each kind of event says happened to a candidate.
_ACTIONS = {
    "blueprint-candidate-recorded": "recorded",
    "blueprint-candidate-applied": "applied",
    "blueprint-candidate-rejected": "rejected",
}


def check_candidates(update: Node, _tree: Tree) -> Iterator[Problem]:
    candidates = update.get("blueprint_candidates").items
    yield from repeated([candidate.get("id") for candidate in candidates], "candidate")
    statuses = {candidate.get("id").text: candidate.get("status").text for candidate in candidates}
    logged: set[tuple[str, str]] = set()
    for event in update.get("events").items:
        action = _ACTIONS.get(event.get("type", "event", "kind").text)
        if not action:
            continue
        yield from _check_event(event, action, statuses)
        name = event.get("blueprint_candidate_id").text
        if (name, action) in logged:
            yield event.problem("duplicate_event", f"`{name}` is {action} twice", "keep the first event")
        logged.add((name, action))
    for candidate in candidates:
        yield from _missing_events(candidate, logged)


def _check_event(event: Node, action: str, statuses: Mapping[str, str]) -> Iterator[Problem]:
    yield from require(event, "timestamp", "source_task_id", "blueprint_candidate_id")
    name = event.get("blueprint_candidate_id")
    replacement = event.get("replacement_blueprint_candidate_id")
    for reference in (name, replacement):
        if reference.value is not None and reference.text not in statuses:
            message = f"this task has no candidate `{reference.value}`"
            yield reference.problem("unknown_reference", message, "name one of `blueprint_candidates`")
    is_a_decision = action != "recorded"
    if is_a_decision and name.text in statuses and statuses[name.text] != action:
        message = f"the event says that `{name.text}` was {action}, and its status is {statuses[name.text]}"
        yield event.problem("event_mismatch", message, "a candidate is decided once; correct the status")
    if action == "rejected":
        yield from require(event, "reason")
    if replacement.text and replacement.text == name.text:
        yield replacement.problem("self_reference", f"`{name.text}` replaces itself", "name another candidate")


def _missing_events(candidate: Node, logged: Collection[tuple[str, str]]) -> Iterator[Problem]:
    """Every candidate was recorded, and one that is decided also has the event of its decision."""
    name = candidate.get("id").text
    if not name:
        return
    status = candidate.get("status")
    expected = ["recorded"]
    if status.text in ("applied", "rejected"):
        expected.append(status.text)
    for action in expected:
        if (name, action) not in logged:
            message = f"candidate `{name}` has no blueprint-candidate-{action} event"
            yield status.problem("missing_event", message, "add it to `events`")
