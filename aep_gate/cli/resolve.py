"""`aep-gate resolve`"""

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from aep_gate.cli import output
from aep_gate.cli.engine_options import add_task_arguments
from aep_gate.engine.capabilities import decide_all
from aep_gate.engine.plan import Plan
from aep_gate.gate.local_rules import LocalRules
from aep_gate.verdict import InvalidError

add_arguments = add_task_arguments


def run(arguments: Namespace) -> int:
    try:
        plan = LocalRules(arguments.root).plan(arguments.task)
    except InvalidError as error:
        # That the task does not resolve is this command's answer, so it exits 1 and not 2.
        if arguments.format == "json":
            output.print_json({"problems": [problem._asdict() for problem in error.problems]})
        else:
            output.complain(error)
        return 1
    if arguments.format == "json":
        output.print_json(_json(plan))
    else:
        print(output.safe("\n".join(_lines(plan))))
    return 0


def _heading(plan: Plan) -> dict[str, str]:
    return {
        "task": plan.task.id,
        "kind": plan.task.kind,
        "protocol": plan.protocol.key,
        "profile": plan.profile.id,
        "workflow": plan.workflow.id,
    }


def _json(plan: Plan) -> dict[str, Any]:
    capabilities = [
        {"capability": each.capability, "decision": each.effect, "document": each.document, "rule": each.rule}
        for each in decide_all(plan)
    ]
    return {
        **_heading(plan),
        "principles": [principle.id for principle in plan.principles],
        "dropped": plan.dropped,
        "obligations": [obligation.id for obligation in plan.obligations],
        "capabilities": capabilities,
        "facts": plan.facts,
    }


def _lines(plan: Plan) -> Iterator[str]:
    labelled = {
        **_heading(plan),
        "principles": ", ".join(principle.id for principle in plan.principles),
        "dropped": ", ".join(plan.dropped),
        "obligations": str(len(plan.obligations)),
    }
    for label, value in labelled.items():
        if value:
            yield f"{label:<12}{value}"
    for obligation in plan.obligations:
        yield f"  {obligation.id}"
    yield "capabilities"
    for decision in decide_all(plan):
        yield f"  {decision.effect:<18} {decision.capability}"
