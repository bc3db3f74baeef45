"""Facts from a task's plan, execution and verify files. They are the author's word, so they yield no record."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from aep_gate.documents.files import Tree
from aep_gate.documents.model import FactValue
from aep_gate.verdict import Finding, Graph
from aep_gate.workplans.layout import EXECUTION, VERIFY, WORK_PLAN, TaskFolder
from aep_gate.workplans.reading import Node, load
from aep_gate.workplans.shapes import ROWS
from aep_gate.workplans.targets import is_target, target_files
from aep_gate.workplans.task_rules import is_titled, row_name, why_not_passed


class Step(NamedTuple):
    """A step of the plan, or titled work outside it."""

    id: str
    entry: Node
    status: str


class TaskFiles(NamedTuple):
    """What one tree says of a task. A file that is not there has the value None."""

    id: str
    work_plan: Node
    execution: Node
    verify: Node
    has_work_plan: bool
    has_verify: bool
    targets: list[str]

    @staticmethod
    def read(tree: Tree, folder: TaskFolder) -> "TaskFiles":
        plan, execution, verify = (f"{folder.path}/{name}" for name in (WORK_PLAN, EXECUTION, VERIFY))
        documents = (load(tree, plan), load(tree, execution), load(tree, verify))
        data = tree.read(plan)
        return TaskFiles(
            folder.id, *documents, data is not None, tree.read(verify) is not None, target_files(data or b"")
        )

    @property
    def rows(self) -> list[Node]:
        return self.execution.get(*ROWS).items

    @property
    def has_begun(self) -> bool:
        return self.has_verify or any(row.get("status").text != "todo" for row in self.rows)

    @property
    def steps(self) -> list[Step]:
        statuses = {row_name(row).text: row.get("status").text for row in self.rows if not is_titled(row)}
        planned = ((step.get("id").text, step) for step in self.work_plan.get("steps").items)
        return [
            *(Step(name, step, statuses.get(name, "todo")) for name, step in planned),
            *(Step(row_name(row).text, row, row.get("status").text) for row in self.rows if is_titled(row)),
        ]

    @property
    def limits(self) -> list[Node]:
        return self.work_plan.get("accepted_limits").items

    def graph(self) -> Graph:
        """The steps that are not done are marked."""
        steps = self.steps
        nodes = tuple((step.id, f"{step.entry.get('title').text or step.id} ({step.status})") for step in steps)
        edges = tuple((need.text, step.id) for step in steps for need in step.entry.get("depends_on").items)
        return Graph(f"Plan {self.id}", nodes, edges, tuple(step.id for step in steps if step.status != "done"))


def finding(place: Node, message: str) -> Finding:
    problem = place.problem("", message, "")
    return Finding(message, problem.path, problem.line)


def wording(entry: Node) -> str:
    """A risk or a limit, which may be text or an object."""
    return entry.text or json.dumps(entry.value, ensure_ascii=False, sort_keys=True)


class Progress(NamedTuple):
    facts: dict[str, FactValue]
    findings: dict[str, list[Finding]]
    """What lies behind each fact that counts something."""


def progress(tasks: Sequence[TaskFiles], changed_source: Sequence[str]) -> Progress:
    """Several tasks count as one: their targets and steps add up, and each verify must have passed."""
    planned = [task for task in tasks if task.has_work_plan]
    verified = [task.verify for task in tasks if task.has_verify]
    facts: dict[str, FactValue] = {"plan.exists": bool(planned), "verify.exists": len(verified) == len(tasks)}
    found: dict[str, list[Finding]] = {}
    if planned:
        found.update(_scope(planned, changed_source))
        steps = [step for task in planned for step in task.steps]
        open_steps = [step for step in steps if step.status != "done"]
        found["plan.steps.open"] = [finding(step.entry, f"`{step.id}` is {step.status}") for step in open_steps]
        facts["plan.steps.total"], facts["plan.steps.done"] = len(steps), len(steps) - len(open_steps)
        facts["plan.accepted_limits"] = sum(len(task.limits) for task in planned)
    risks = [risk for verify in verified for risk in verify.get("open_risks").items]
    found["verify.open_risks"] = [finding(risk, wording(risk)) for risk in risks]
    facts.update({path: len(findings) for path, findings in found.items()})

    failed = [place for verify in verified for place in why_not_passed(verify) if place.at[0] != "open_risks"]
    absent = [Finding("the file is missing", task.verify.source.path) for task in tasks if not task.has_verify]
    found["verify.passed"] = [*absent, *(finding(at, f"`{at.at[-1]}` is {at.text or 'missing'}") for at in failed)]
    if failed or not absent:
        facts["verify.passed"] = not failed
    return Progress(facts, found)


def _scope(tasks: Sequence[TaskFiles], changed_source: Sequence[str]) -> dict[str, list[Finding]]:
    targets = [target for task in tasks for target in task.targets]
    titled = [row for task in tasks for row in task.rows if is_titled(row)]
    extra = [(row.get("title").text, [path.text for path in row.get("target_files").items]) for row in titled]
    strays, deviations = [], []
    for path in (path for path in changed_source if not is_target(path, targets)):
        title = next((title for title, paths in extra if is_target(path, paths)), None)
        if title is None:
            strays.append(Finding("no writing step has it in `target_files`", path))
        else:
            deviations.append(Finding(f"outside the plan, for `{title}`", path))
    return {"plan.stray_files": strays, "plan.deviations": deviations}
