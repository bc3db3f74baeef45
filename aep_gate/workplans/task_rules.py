"""What a task's files must meet beyond their shapes."""

import posixpath
from collections.abc import Iterator

from aep_gate.documents.files import Tree
from aep_gate.verdict import Problem
from aep_gate.workplans.graphs import Vertex, check_edges, check_order
from aep_gate.workplans.layout import OWN_HOME
from aep_gate.workplans.node import Node, forbid, require
from aep_gate.workplans.reading import load
from aep_gate.workplans.shapes import LOG_ROW_KEYS
from aep_gate.workplans.targets import WORK_PLAN, WORKSPACE, is_target
from aep_gate.workplans.task_files import execution_rows, is_titled, row_name

# For each `project_access`, whether each list of paths must be filled, or else must be empty.
_MUST_BE_FILLED = {
    "none": {"target_files": False, "read_first": False},
    "read": {"target_files": False, "read_first": True},
    "write": {"target_files": True, "read_first": True},
}
_TRACKED_STEPS = ("brainstorm", "analyze", "plan", "execute", "verify", "review")


def check_work_plan(work_plan: Node, _tree: Tree) -> Iterator[Problem]:
    steps = work_plan.get("steps").items
    yield from check_edges([Vertex.of(step) for step in steps], "step")
    for step in steps:
        yield from forbid(step, "notes", because="a step says everything in its own lists")
        yield from _check_access(step)
        for path in (*step.get("target_files").items, *step.get("read_first").items):
            if is_target(path.text, (WORKSPACE, OWN_HOME)):
                message = f"`{path.text}` is a workflow artifact, not project content"
                yield path.problem("not_project_content", message, "remove it from the list")


def _check_access(step: Node) -> Iterator[Problem]:
    access = step.get("project_access").text
    for key, must_be_filled in _MUST_BE_FILLED.get(access, {}).items():
        paths = step.get(key)
        if isinstance(paths.value, list) and bool(paths.value) != must_be_filled:
            rule = "must not be empty" if must_be_filled else "must be empty"
            message = f"with `project_access` {access}, `{key}` {rule}"
            yield paths.problem("access_mismatch", message, f"correct `{key}` or `project_access`")


def check_execution(execution: Node, tree: Tree) -> Iterator[Problem]:
    """The rows are checked against the work plan beside them, if there is one that can be read."""
    folder = posixpath.dirname(execution.source.path)
    steps = load(tree, posixpath.join(folder, WORK_PLAN)).get("steps")
    needs_of_step = {step.get("id").text: step.get("depends_on").items for step in steps.items}
    step_ids = list(needs_of_step)
    as_written = []
    with_inherited_needs = []
    for row in execution_rows(execution):
        if not isinstance(row.value, dict):
            continue
        name = row_name(row)
        is_a_step = name.text in needs_of_step
        if is_titled(row):
            yield from _check_titled_row(row, is_a_step=is_a_step)
            own_needs = row.get("depends_on").items
        else:
            yield from _check_step_row(row, is_unknown=steps.value is not None and not is_a_step)
            own_needs = []
        status = row.get("status")
        as_written.append(Vertex(name, own_needs, status))
        with_inherited_needs.append(Vertex(name, needs_of_step.get(name.text, own_needs), status))
    # The work plan's own edges are checked with that file. Here they only decide what may have begun.
    yield from check_edges(as_written, "row", step_ids)
    yield from check_order(with_inherited_needs, step_ids)


def _check_titled_row(row: Node, *, is_a_step: bool) -> Iterator[Problem]:
    name = row_name(row)
    if is_a_step:
        yield from forbid(row, "title", because=f"the title of `{name.text}` comes from the plan")
        return
    yield from require(row, "abstract")
    if not name.value:
        yield from require(row, "id")


def _check_step_row(row: Node, *, is_unknown: bool) -> Iterator[Problem]:
    yield from require(row, "plan_step_id")
    needs = row.get("depends_on")
    if needs.items:
        message = "a row of the plan takes its dependencies from the plan"
        yield needs.problem("forbidden_field", message, "write `depends_on: []`")
    name = row_name(row)
    if name.text and is_unknown:
        hint = "correct it, or give the row a title if it is work outside the plan"
        yield name.problem("unknown_reference", f"the plan has no step `{name.text}`", hint)


def check_status(status: Node, _tree: Tree) -> Iterator[Problem]:
    """Each of Weyaw's steps has its record at the root, or under `steps`."""
    records = [status.get(name) for name in _TRACKED_STEPS]
    records += status.get("steps").members
    for record in records:
        todos = [Vertex.of(todo) for todo in record.get("todos").items]
        if todos and record.key == "execute":
            yield from forbid(record, "todos", because="the progress of Execute is kept in execution.json")
        yield from check_edges(todos, "todo")
        yield from check_order(todos)


def check_action_log(log: Node, _tree: Tree) -> Iterator[Problem]:
    for row in log.get(*LOG_ROW_KEYS).items:
        yield from forbid(row, "agent_runtime", "workflow_runtime", because="the file states it once, at its root")


def check_task_config(config: Node, _tree: Tree) -> Iterator[Problem]:
    retirement = config.get("worktree_retirement")
    if retirement.get("status").text == "completed":
        yield from require(retirement, "completed_at")
