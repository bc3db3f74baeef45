"""`aep-gate workflow render`"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from aep_gate.cli import options, output
from aep_gate.cli.workspace import Workspace
from aep_gate.documents.config import DEFAULT_PROFILE
from aep_gate.documents.identifiers import split_ref
from aep_gate.documents.predicates import ALWAYS
from aep_gate.documents.requirements import Requirements
from aep_gate.documents.source import suggest
from aep_gate.documents.workflow import Transition, Workflow
from aep_gate.errors import GateError
from aep_gate.gate.assess import workflow_graph
from aep_gate.report.markdown import mermaid
from aep_gate.verdict import InvalidError, errors


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    render = actions.add_parser("render", help="print a workflow's states and transitions", allow_abbrev=False)
    render.add_argument("id", nargs="?", metavar="ID", help="a workflow, or a profile (default: the project's profile)")
    render.add_argument("--state", metavar="STATE", help="the state to mark")
    options.add_root(render)
    options.add_format(render, "mermaid")


def run(arguments: Namespace) -> int:
    workflow = _chosen(Workspace(arguments.root), arguments.id)
    state = arguments.state
    if state and state not in workflow.states:
        hint = suggest(state, workflow.states, f"its states are {', '.join(workflow.states)}")
        raise GateError(f"workflow {workflow.id} has no state `{state}`", hint)
    if arguments.format == "mermaid":
        print(mermaid(workflow_graph(workflow, state)))
    elif arguments.format == "json":
        output.print_json(_described(workflow, state))
    else:
        print(output.safe(list(_lines(workflow, state))))
    return 0


def _chosen(workspace: Workspace, named: str | None) -> Workflow:
    if errors(workspace.problems):
        raise InvalidError(workspace.problems)
    book, known = workspace.book, workspace.book.workflows.ids()
    default = known[0] if len(known) == 1 else workspace.project.floor_profile if workspace.project else DEFAULT_PROFILE
    name = split_ref(named or default)[0]
    if name not in known and name in book.profiles.ids() and (profile := book.profile(name)):
        name = split_ref(profile.workflow or "")[0]
    if name in known and (workflow := book.workflows.get(name)):
        return workflow
    message = f"no workflow or profile is named `{named}`" if named else "there is no default workflow here"
    raise GateError(message, suggest(name, known, f"name one of: {', '.join(known)}"))


def _asked(requirements: Requirements) -> list[str]:
    groups = ("predicates", "evidence", "artifacts", "reviews", "approvals")
    return [
        *(str(each) for group in groups for each in getattr(requirements, group)),
        *(f"if {each.when} then {' and '.join(_asked(each.require))}" for each in requirements.conditional),
        *(f"{text} (advisory)" for each in requirements.advisory for text in _asked(each.require)),
    ]


def _guards(move: Transition) -> list[str]:
    return [*([str(move.when)] if move.when != ALWAYS else []), *_asked(move.requires)]


def _described(workflow: Workflow, marked: str | None) -> dict[str, Any]:
    states = [
        {
            "id": name,
            "title": state.title,
            "phases": state.phases,
            "terminal": state.terminal,
            "irreversible": state.irreversible,
            "requires": _asked(state.requires),
        }
        for name, state in workflow.states.items()
    ]
    moves = [{"from": move.origin, "to": move.to, "guards": _guards(move)} for move in workflow.transitions]
    heading = {"id": workflow.id, "version": workflow.version, "title": workflow.title, "initial": workflow.initial}
    return {**heading, "state": marked, "states": states, "transitions": moves}


def _lines(workflow: Workflow, marked: str | None) -> Iterator[str]:
    yield f"{workflow.id}/{workflow.version}: {workflow.title}"
    for name, state in workflow.states.items():
        traits = {"initial": name == workflow.initial, "terminal": state.terminal, "irreversible": state.irreversible}
        said = "".join(f" ({trait})" for trait, holds in traits.items() if holds)
        yield f"{'*' if name == marked else ' '} {name}{said}"
        yield from (f"      requires {text}" for text in _asked(state.requires))
        for move in workflow.leaving[name]:
            yield f"      -> {move.to}" + (f"  when {' and '.join(guards)}" if (guards := _guards(move)) else "")
