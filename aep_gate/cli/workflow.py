"""`aep-gate workflow render`"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from aep_gate.cli import options, output
from aep_gate.documents.predicates import ALWAYS
from aep_gate.documents.requirements import Requirements
from aep_gate.documents.source import suggest
from aep_gate.documents.workflow import State, Transition, Workflow
from aep_gate.errors import GateError
from aep_gate.gate.local_rules import LocalRules
from aep_gate.gate.outcomes import workflow_graph
from aep_gate.report.markdown import mermaid


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    render = actions.add_parser("render", help="print a workflow's states and transitions", allow_abbrev=False)
    render.add_argument("id", nargs="?", metavar="ID", help="a workflow, or a profile (default: the project's profile)")
    render.add_argument("--state", metavar="STATE", help="the state to mark")
    options.add_root(render)
    options.add_format(render, "mermaid")


def run(arguments: Namespace) -> int:
    workflow = LocalRules(arguments.root).workflow(arguments.id)
    marked = arguments.state
    if marked and marked not in workflow.states:
        hint = suggest(marked, workflow.states, f"its states are {', '.join(workflow.states)}")
        raise GateError(f"workflow {workflow.id} has no state `{marked}`", hint)
    if arguments.format == "mermaid":
        print(mermaid(workflow_graph(workflow, marked)))
    elif arguments.format == "json":
        output.print_json(_json(workflow, marked))
    else:
        print(output.safe(list(_lines(workflow, marked))))
    return 0


def _in_words(requirements: Requirements) -> list[str]:
    texts = [str(predicate) for predicate in requirements.predicates]
    for group in (requirements.evidence, requirements.artifacts, requirements.reviews, requirements.approvals):
        texts += map(str, group)
    for conditional in requirements.conditional:
        inner = " and ".join(_in_words(conditional.require))
        texts.append(f"if {conditional.when} then {inner}")
    for advisory in requirements.advisory:
        texts += [f"{text} (advisory)" for text in _in_words(advisory.require)]
    return texts


def _guards(transition: Transition) -> list[str]:
    guards = [] if transition.when == ALWAYS else [str(transition.when)]
    return guards + _in_words(transition.requires)


def _json(workflow: Workflow, marked: str | None) -> dict[str, Any]:
    return {
        "id": workflow.id,
        "version": workflow.version,
        "title": workflow.title,
        "initial": workflow.initial,
        "state": marked,
        "states": [_state_json(name, state) for name, state in workflow.states.items()],
        "transitions": [{"from": each.origin, "to": each.to, "guards": _guards(each)} for each in workflow.transitions],
    }


def _state_json(name: str, state: State) -> dict[str, Any]:
    return {
        "id": name,
        "title": state.title,
        "phases": state.phases,
        "terminal": state.terminal,
        "irreversible": state.irreversible,
        "requires": _in_words(state.requires),
    }


def _lines(workflow: Workflow, marked: str | None) -> Iterator[str]:
    yield f"{workflow.id}/{workflow.version}: {workflow.title}"
    for name, state in workflow.states.items():
        mark = "*" if name == marked else " "
        traits = {"initial": name == workflow.initial, "terminal": state.terminal, "irreversible": state.irreversible}
        labels = "".join(f" ({trait})" for trait, holds in traits.items() if holds)
        yield f"{mark} {name}{labels}"
        for text in _in_words(state.requires):
            yield f"      requires {text}"
        for transition in workflow.leaving[name]:
            line = f"      -> {transition.to}"
            if guards := _guards(transition):
                line += f"  when {' and '.join(guards)}"
            yield line
