"""`aep-gate explain`"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from aep_gate.cli import evaluate, output
from aep_gate.cli.engine_options import add_evidence_arguments, execution_of
from aep_gate.documents.policies import OPERATIONS, capability
from aep_gate.drive.requests import note_request
from aep_gate.engine.capabilities import Decision, authorize
from aep_gate.git.layout import find_layout


def _capability(text: str) -> str:
    try:
        return capability(text)
    except ValueError as error:
        raise ArgumentTypeError(f"{error}; use one of: {', '.join(OPERATIONS)}") from None


def add_arguments(parser: ArgumentParser) -> None:
    add_evidence_arguments(parser)
    parser.add_argument(
        "--action", type=_capability, metavar="CAPABILITY", help="ask about this action, not about completion"
    )


def run(arguments: Namespace) -> int:
    execution = execution_of(arguments)
    if not arguments.action:
        evaluate.show(execution, arguments.format)
        return 0 if execution.is_complete else 1

    layout = None if arguments.root else find_layout(".")
    # Unless the options say where the task stands, the repository's run and signed approvals do.
    if layout and not (arguments.evidence or arguments.advance):
        from aep_gate.drive.permissions import as_it_stands

        execution = as_it_stands(execution, layout, arguments.at)
    decision = authorize(execution, arguments.action)
    if layout:
        note_request(layout, decision, execution.state)
    _show(decision, execution.state, arguments.format)
    return 0 if decision.allowed else 1


def _show(decision: Decision, state: str, form: str) -> None:
    unscoped = decision.capability.partition(":")[0]
    details = {
        "operation": OPERATIONS[unscoped],
        "reason": decision.reason,
        "missing": decision.missing,
        "state": state,
    }
    if form == "json":
        answer = {"capability": decision.capability, "allowed": decision.allowed, "decision": decision.effect}
        output.print_json({**answer, **details})
        return
    print(decision.capability, "allowed" if decision.allowed else "denied")
    for label, value in details.items():
        if value:
            print(f"  {label + ':':<11}{value}")
