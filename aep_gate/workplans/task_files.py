"""What a task's work plan, execution record and verify record say, in one tree."""

import json
from typing import NamedTuple

from aep_gate.documents.files import Tree
from aep_gate.verdict import Graph
from aep_gate.workplans.layout import EXECUTION, VERIFY, TaskFolder
from aep_gate.workplans.node import Node
from aep_gate.workplans.reading import load
from aep_gate.workplans.shapes import EXECUTION_ROW_KEYS
from aep_gate.workplans.targets import WORK_PLAN, target_files


class Step(NamedTuple):
    """A step of the work plan, or titled work outside it."""

    id: str
    entry: Node
    status: str


class TaskFiles(NamedTuple):
    """A file that is missing or cannot be read is an empty node."""

    id: str
    work_plan: Node
    execution: Node
    verify: Node
    has_work_plan: bool
    has_verify: bool
    targets: list[str]

    @staticmethod
    def read(tree: Tree, folder: TaskFolder) -> "TaskFiles":
        work_plan_json = tree.read(folder.file(WORK_PLAN))
        return TaskFiles(
            id=folder.id,
            work_plan=load(tree, folder.file(WORK_PLAN)),
            execution=load(tree, folder.file(EXECUTION)),
            verify=load(tree, folder.file(VERIFY)),
            has_work_plan=work_plan_json is not None,
            has_verify=tree.read(folder.file(VERIFY)) is not None,
            targets=target_files(work_plan_json or b""),
        )

    @property
    def titled_work(self) -> list[Node]:
        return [row for row in execution_rows(self.execution) if is_titled(row)]

    @property
    def has_begun(self) -> bool:
        return self.has_verify or any(row.get("status").text != "todo" for row in execution_rows(self.execution))

    @property
    def steps(self) -> list[Step]:
        """The work plan's steps, then the titled work. A step with no execution row has not begun."""
        rows = execution_rows(self.execution)
        statuses = {row_name(row).text: row.get("status").text for row in rows if not is_titled(row)}
        steps = []
        for entry in self.work_plan.get("steps").items:
            name = entry.get("id").text
            steps.append(Step(name, entry, statuses.get(name, "todo")))
        for row in self.titled_work:
            steps.append(Step(row_name(row).text, row, row.get("status").text))
        return steps

    @property
    def limits(self) -> list[Node]:
        return self.work_plan.get("accepted_limits").items

    @property
    def open_risks(self) -> list[Node]:
        return self.verify.get("open_risks").items

    def graph(self) -> Graph:
        """The steps and their dependencies, with the steps that are not done marked."""
        nodes = []
        edges = []
        not_done = []
        for step in self.steps:
            title = step.entry.get("title").text or step.id
            nodes.append((step.id, f"{title} ({step.status})"))
            edges += [(need.text, step.id) for need in step.entry.get("depends_on").items]
            if step.status != "done":
                not_done.append(step.id)
        return Graph(f"Plan {self.id}", tuple(nodes), tuple(edges), tuple(not_done))


def execution_rows(execution: Node) -> list[Node]:
    return execution.get(*EXECUTION_ROW_KEYS).items


def row_name(row: Node) -> Node:
    step_id = row.get("plan_step_id")
    return row.get("id") if step_id.value is None else step_id


def is_titled(row: Node) -> bool:
    """An execution row with a title of its own records work that the work plan does not have."""
    return row.get("title").value is not None


def results_not_passed(verify: Node) -> list[Node]:
    """Of a verify record's status and the results of its checks, those that are not `passed`."""
    results = [verify.get("status")]
    results += [check.get("result") for check in verify.get("checks").items]
    return [result for result in results if result.text != "passed"]


def wording(entry: Node) -> str:
    """A risk or a limit as text. It may be written as text or as an object."""
    return entry.text or json.dumps(entry.value, ensure_ascii=False, sort_keys=True)
