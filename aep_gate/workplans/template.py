"""The work plan that `aep-gate start --plan` writes for the author to fill in."""

import json

from aep_gate import __version__
from aep_gate.documents.files import Tree
from aep_gate.errors import GateError
from aep_gate.workplans.layout import OWN_HOME, TaskFolder
from aep_gate.workplans.targets import TASK_HOMES, WORK_PLAN

_STEP = {
    "id": "step-1",
    "title": "Name the step",
    "abstract": "Say in one line what the step achieves.",
    "depends_on": [],
    "project_access": "write",
    "target_files": ["path/of/each/file/to/change"],
    "read_first": ["path/of/each/file/to/read"],
    "implementation": ["What to do."],
    "verification": ["How to check it."],
    "convergence": ["When to stop."],
    "acceptance": ["What must be true afterwards."],
}


def work_plan_file(tree: Tree, task_id: str) -> tuple[str, str]:
    """The path of the task's work plan, and the text to write there. The text is empty if it already has one."""
    for home in TASK_HOMES:
        folder = TaskFolder(home, task_id)
        path = folder.file(WORK_PLAN)
        if tree.under(path):
            return path, ""
        if home != OWN_HOME and any(tree.under(mark) for mark in folder.marks):
            message = f"{folder.path} is a Weyaw task, and the gate only reads those"
            raise GateError(message, "write its plan with Weyaw")
    work_plan = {
        "schema_version": 3,
        "agent_runtime": f"aep-gate={__version__}",
        "workflow_runtime": f"aep-gate={__version__}",
        "accepted_limits": [],
        "steps": [_STEP],
    }
    return TaskFolder(OWN_HOME, task_id).file(WORK_PLAN), json.dumps(work_plan, indent=2) + "\n"
