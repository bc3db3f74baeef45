"""`aep-gate explain`"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress

from aep_gate.cli import evaluate, output
from aep_gate.cli.workspace import add_evidence_arguments, execution_of
from aep_gate.documents.policies import OPERATIONS, capability
from aep_gate.engine.capabilities import authorize
from aep_gate.git.layout import find_layout
from aep_gate.guard.runs import Runs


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
        return int(not execution.is_complete)
    layout = None if arguments.root else find_layout(".")
    if layout and not (arguments.evidence or arguments.advance):
        from aep_gate.drive.branch import as_it_stands

        execution = as_it_stands(execution, layout, arguments.at)
    decision = authorize(execution, arguments.action)
    if layout:
        rule = decision.reason or f"no document grants {decision.capability}"
        asked = {"by": "explain", "action": decision.capability, "state": execution.state, "rule": rule}
        # A repository that cannot be written to still gets its answer.
        with suppress(OSError):
            Runs(layout.git_dir).listening().append("request" if decision.allowed else "refusal", **asked)
    facts = {
        "operation": OPERATIONS[decision.capability.partition(":")[0]],
        "reason": decision.reason,
        "missing": decision.missing,
        "state": execution.state,
    }
    if arguments.format == "json":
        output.print_json(
            {"capability": decision.capability, "allowed": decision.allowed, "decision": decision.effect, **facts}
        )
    else:
        print(f"{decision.capability} {'allowed' if decision.allowed else 'denied'}")
        print("\n".join(f"  {label + ':':<11}{value}" for label, value in facts.items() if value))
    return int(not decision.allowed)
