"""`aep-gate resolve`"""

from argparse import Namespace

from aep_gate.cli import output
from aep_gate.cli.workspace import Workspace, add_task_arguments
from aep_gate.engine.capabilities import decide_all
from aep_gate.verdict import InvalidError

add_arguments = add_task_arguments


def run(arguments: Namespace) -> int:
    try:
        plan = Workspace(arguments.root).plan(arguments.task)
    except InvalidError as error:
        if arguments.format == "json":
            output.print_json({"problems": [problem._asdict() for problem in error.problems]})
        else:
            output.complain(error)
        return 1
    principles, decisions = [principle.id for principle in plan.principles], decide_all(plan)
    heading = {
        "task": plan.task.id,
        "kind": plan.task.kind,
        "protocol": plan.protocol.key,
        "profile": plan.profile.id,
        "workflow": plan.workflow.id,
    }
    if arguments.format == "json":
        capabilities = [
            {"capability": each.capability, "decision": each.effect, "document": each.document, "rule": each.rule}
            for each in decisions
        ]
        owed = [obligation.id for obligation in plan.obligations]
        lists = {"principles": principles, "dropped": plan.dropped, "obligations": owed, "capabilities": capabilities}
        output.print_json({**heading, **lists, "facts": plan.facts})
        return 0
    heading.update(
        principles=", ".join(principles), dropped=", ".join(plan.dropped), obligations=str(len(plan.obligations))
    )
    lines = [f"{label:<12}{value}" for label, value in heading.items() if value]
    lines += [f"  {obligation.id}" for obligation in plan.obligations]
    lines += ["capabilities", *(f"  {each.effect:<18} {each.capability}" for each in decisions)]
    print(output.safe("\n".join(lines)))
    return 0
