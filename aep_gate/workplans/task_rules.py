"""What a task's files must meet beyond their shapes."""

import posixpath
from collections.abc import Iterator

from aep_gate.documents.files import Tree
from aep_gate.verdict import Problem
from aep_gate.workplans.graphs import Vertex, check_edges, check_order
from aep_gate.workplans.layout import OWN_HOME, WORK_PLAN
from aep_gate.workplans.reading import Node, load, repeated
from aep_gate.workplans.shapes import LOG_ROWS, ROWS
from aep_gate.workplans.targets import WORKSPACE, is_target

_SCOPES = {
    "none": {"target_files": False, "read_first": False},
    "read": {"target_files": False, "read_first": True},
    "write": {"target_files": True, "read_first": True},
}
_TRACKED = ("brainstorm", "analyze", "plan", "execute", "verify", "review")
_EVENTS = {f"blueprint-candidate-{word}": word for word in ("recorded", "applied", "rejected")}


def require(entry: Node, *keys: str) -> Iterator[Problem]:
    for key in (key for key in keys if entry.get(key).value in (None, "")):
        yield entry.problem("missing_field", f"`{key}` is missing", f"add `{key}`")


def forbid(entry: Node, why: str, *keys: str) -> Iterator[Problem]:
    for key in filter(entry.has, keys):
        yield entry.get(key).problem("forbidden_field", f"`{key}` does not belong here: {why}", "remove it")


def check_work_plan(plan: Node, _tree: Tree) -> Iterator[Problem]:
    steps = plan.get("steps").items
    yield from check_edges(list(map(Vertex.of, steps)), "step")
    for step in steps:
        yield from forbid(step, "a step says everything in its own lists", "notes")
        access = step.get("project_access").text
        for key, is_filled in _SCOPES.get(access, {}).items():
            scope = step.get(key)
            if isinstance(scope.value, list) and bool(scope.value) != is_filled:
                message = f"with `project_access` {access}, `{key}` must {'not ' * is_filled}be empty"
                yield scope.problem("access_mismatch", message, f"correct `{key}` or `project_access`")
        for path in (*step.get("target_files").items, *step.get("read_first").items):
            if is_target(path.text, (WORKSPACE, OWN_HOME)):
                message = f"`{path.text}` is a workflow artifact, not project content"
                yield path.problem("not_project_content", message, "remove it from the list")


def row_name(row: Node) -> Node:
    return row.get("plan_step_id") if row.get("plan_step_id").value is not None else row.get("id")


def is_titled(row: Node) -> bool:
    return row.get("title").value is not None


def check_execution(execution: Node, tree: Tree) -> Iterator[Problem]:
    """The rows are checked against the plan beside them, if there is one that can be read."""
    plan = load(tree, posixpath.join(posixpath.dirname(execution.source.path), WORK_PLAN)).get("steps")
    steps = {step.get("id").text: step.get("depends_on").items for step in plan.items}
    own, derived = [], []
    for row in (row for row in execution.get(*ROWS).items if isinstance(row.value, dict)):
        name, needs, status = row_name(row), row.get("depends_on"), row.get("status")
        if is_titled(row) and name.text in steps:
            yield from forbid(row, f"the title of `{name.text}` comes from the plan", "title")
        elif is_titled(row):
            yield from require(row, "abstract", *(() if name.value else ("id",)))
        else:
            yield from require(row, "plan_step_id")
            if needs.items:
                message = "a row of the plan takes its dependencies from the plan"
                yield needs.problem("forbidden_field", message, "write `depends_on: []`")
            if name.text and plan.value is not None and name.text not in steps:
                hint = "correct it, or give the row a title if it is work outside the plan"
                yield name.problem("unknown_reference", f"the plan has no step `{name.text}`", hint)
        own.append(Vertex(name, needs.items if is_titled(row) else [], status))
        derived.append(Vertex(name, steps.get(name.text, own[-1].needs), status))
    yield from check_edges(own, "row", list(steps))
    yield from check_order(derived, list(steps))


def check_status(status: Node, _tree: Tree) -> Iterator[Problem]:
    nested = status.get("steps")
    for record in (*map(status.get, _TRACKED), *map(nested.get, nested.mapping)):
        todos = list(map(Vertex.of, record.get("todos").items))
        if todos and record.at[-1] == "execute":
            yield from forbid(record, "the progress of Execute is kept in execution.json", "todos")
        yield from check_edges(todos, "todo")
        yield from check_order(todos)


def check_action_log(log: Node, _tree: Tree) -> Iterator[Problem]:
    for row in log.get(*LOG_ROWS).items:
        yield from forbid(row, "the file states it once, at its root", "agent_runtime", "workflow_runtime")


def check_task_config(config: Node, _tree: Tree) -> Iterator[Problem]:
    retirement = config.get("worktree_retirement")
    if retirement.get("status").text == "completed":
        yield from require(retirement, "completed_at")


def check_candidates(update: Node, _tree: Tree) -> Iterator[Problem]:
    candidates = update.get("blueprint_candidates").items
    yield from repeated([candidate.get("id") for candidate in candidates], "candidate")
    statuses = {candidate.get("id").text: candidate.get("status").text for candidate in candidates}
    told: set[tuple[str, str]] = set()
    for event in update.get("events").items:
        if word := _EVENTS.get(event.get("type", "event", "kind").text):
            name = event.get("blueprint_candidate_id").text
            yield from _check_event(event, word, statuses)
            if (name, word) in told:
                yield event.problem("duplicate_event", f"`{name}` is {word} twice", "keep the first event")
            told.add((name, word))
    for candidate in candidates:
        name, status = candidate.get("id").text, candidate.get("status")
        for word in ("recorded", "applied", "rejected"):
            if name and word in ("recorded", status.text) and (name, word) not in told:
                message = f"candidate `{name}` has no blueprint-candidate-{word} event"
                yield status.problem("missing_event", message, "add it to `events`")


def _check_event(event: Node, word: str, statuses: dict[str, str]) -> Iterator[Problem]:
    yield from require(event, "timestamp", "source_task_id", "blueprint_candidate_id")
    name, replacement = event.get("blueprint_candidate_id"), event.get("replacement_blueprint_candidate_id")
    for reference in (name, replacement):
        if reference.value is not None and reference.text not in statuses:
            message = f"this task has no candidate `{reference.value}`"
            yield reference.problem("unknown_reference", message, "name one of `blueprint_candidates`")
    if word != "recorded" and statuses.get(name.text, word) != word:
        message = f"the event says that `{name.text}` was {word}, and its status is {statuses[name.text]}"
        yield event.problem("event_mismatch", message, "a candidate is decided once; correct the status")
    if word == "rejected":
        yield from require(event, "reason")
    if replacement.text and replacement.text == name.text:
        yield replacement.problem("self_reference", f"`{name.text}` replaces itself", "name another candidate")


def why_not_passed(verify: Node) -> list[Node]:
    """The places that keep a verify record from having passed: its status, its open risks and its checks."""
    results = (verify.get("status"), *(check.get("result") for check in verify.get("checks").items))
    return [*(result for result in results if result.text != "passed"), *verify.get("open_risks").items]
