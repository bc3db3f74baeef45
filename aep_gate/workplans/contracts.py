"""Each structured file of a workspace: its shape, and the rules beyond it."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from aep_gate.documents.files import Tree
from aep_gate.documents.parsing import parse_value
from aep_gate.documents.source import Source
from aep_gate.verdict import InvalidError, Problem
from aep_gate.workplans import candidates, project_rules, shapes, task_rules
from aep_gate.workplans.node import Node
from aep_gate.workplans.reading import read_json, read_toml


def _no_rules(_document: Node, _tree: Tree) -> Iterable[Problem]:
    return ()


class Contract(NamedTuple):
    shape: type[shapes.Shape]
    rules: Callable[[Node, Tree], Iterable[Problem]] = _no_rules
    read: Callable[[Source], Node] = read_json

    def check(self, source: Source, tree: Tree) -> list[Problem]:
        """`tree` holds the file and those that it refers to."""
        try:
            document = self.read(source)
        except InvalidError as error:
            return error.problems
        parsed = parse_value(self.shape, document.source, document.value)
        return [*parsed.problems, *self.rules(document, tree)]


# A task's files are named after their contracts.
CONTRACTS = {
    "plan": Contract(shapes.WorkPlan, task_rules.check_work_plan),
    "execution": Contract(shapes.Execution, task_rules.check_execution),
    "verify": Contract(shapes.Verify),
    "task-status": Contract(shapes.TaskStatus, task_rules.check_status),
    "task-config": Contract(shapes.TaskConfig, task_rules.check_task_config),
    "action-log": Contract(shapes.ActionLog, task_rules.check_action_log),
    "blueprint-update": Contract(shapes.BlueprintUpdate, candidates.check_candidates),
    "analysis": Contract(shapes.Envelope),
    "consolidate": Contract(shapes.Envelope),
    "commit": Contract(shapes.Envelope),
    "roadmap-phases": Contract(shapes.Phases, project_rules.check_phases),
    "roadmap-item": Contract(shapes.RoadmapItem, project_rules.check_item),
    "agent-group": Contract(shapes.Group, project_rules.check_group),
    "agent-session": Contract(shapes.Session, project_rules.check_session),
    "workspace-config": Contract(shapes.Config, project_rules.check_config, read_toml),
}
