"""`aep-gate resolve`"""

from argparse import Namespace
from collections.abc import Iterator, Sequence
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
        plans = LocalRules(arguments.root).plans(arguments.task)
    except InvalidError as error:
        # That the task does not resolve is this command's answer, so it exits 1 and not 2.
        if arguments.format == "json":
            output.print_json({"problems": [problem._asdict() for problem in error.problems]})
        else:
            output.complain(error)
        return 1
    if arguments.format == "json":
        output.print_json(_json(plans))
    else:
        print(output.safe("\n".join(_lines(plans))))
    return 0


def _heading(plan: Plan) -> dict[str, str]:
    return {
        "task": plan.task.id,
        "kind": plan.task.kind,
        "protocol": plan.protocol.key,
        "profile": plan.profile.id,
        "workflow": plan.workflow.id,
    }


def _in_force(plans: Sequence[Plan]) -> dict[str, list[str]]:
    lead = plans[0]
    principles = dict.fromkeys(principle.id for plan in plans for principle in plan.principles)
    floors = dict.fromkeys(plan.profile.id for plan in plans if plan.profile.id != lead.profile.id)
    return {
        "floors": list(floors),
        "principles": list(principles),
        "dropped": [name for name in lead.dropped if name not in principles],
        "obligations": list(dict.fromkeys(obligation.id for plan in plans for obligation in plan.obligations)),
    }


def _json(plans: Sequence[Plan]) -> dict[str, Any]:
    lead, *others = plans
    capabilities = [
        {"capability": each.capability, "decision": each.effect, "document": each.document, "rule": each.rule}
        for each in decide_all(lead, others)
    ]
    return {**_heading(lead), **_in_force(plans), "capabilities": capabilities, "facts": lead.facts}


def _lines(plans: Sequence[Plan]) -> Iterator[str]:
    lead, *others = plans
    in_force = _in_force(plans)
    obligations = in_force.pop("obligations")
    labelled = {**_heading(lead), **{label: ", ".join(names) for label, names in in_force.items()}}
    for label, value in labelled.items():
        if value:
            yield f"{label:<12}{value}"
    yield f"obligations {len(obligations)}"
    for obligation in obligations:
        yield f"  {obligation}"
    yield "capabilities"
    for decision in decide_all(lead, others):
        yield f"  {decision.effect:<18} {decision.capability}"
