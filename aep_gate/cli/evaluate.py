"""`aep-gate evaluate`"""

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from aep_gate.cli import output
from aep_gate.cli.workspace import add_evidence_arguments, execution_of
from aep_gate.engine.execution import Execution
from aep_gate.verdict import Row

add_arguments = add_evidence_arguments


def run(arguments: Namespace) -> int:
    show(execution_of(arguments), arguments.format)
    return 0


def show(execution: Execution, form: str) -> None:
    if form == "json":
        output.print_json(_json(execution))
    else:
        print(output.safe(list(_text(execution))))


def _row(row: Row) -> dict[str, Any]:
    kind, name = row.origin.kind.value, row.origin.name
    source = {"kind": kind, kind: name} if name else {"kind": kind}
    return {
        "source": source,
        "requirement": row.requirement,
        "truth": row.truth.value,
        "detail": row.detail,
        "advisory": row.advisory,
    }


def _json(execution: Execution) -> dict[str, Any]:
    moves = [
        {"to": move.transition.to, "permitted": move.permitted, "requirements": list(map(_row, move.rows))}
        for move in execution.moves
    ]
    return {
        "task": execution.plan.task.id,
        "state": execution.state,
        "is_complete": execution.is_complete,
        "transitions": moves,
        "completion": list(map(_row, execution.completion)),
        "facts": dict(sorted(execution.facts.items())),
    }


def _text(execution: Execution) -> Iterator[str]:
    yield f"state       {execution.state} ({execution.current.title})"
    yield "transitions"
    if not execution.moves:
        yield "  (none: this state is terminal)"
    for move in execution.moves:
        transition = move.transition
        blockers = [row for row in move.rows if row.blocks]
        yield f"  {transition.origin} -> {transition.to} [{'blocked' if blockers else 'permitted'}]"
        for row in blockers:
            yield from [f"      guard: {row.requirement}"] if row is move.guard else _lines(row, "      ")
    yield f"Task {'complete' if execution.is_complete else 'incomplete'} in `{execution.state}`:"
    for row in execution.completion:
        yield from _lines(row, "  ")


def _lines(row: Row, indent: str) -> Iterator[str]:
    yield f"{indent}{row.truth.mark} {row.requirement}  [{row.source}]"
    if row.detail:
        yield f"{indent}    {row.detail}"
