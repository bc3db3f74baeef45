"""`aep-gate evaluate`"""

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from aep_gate.cli import output
from aep_gate.cli.engine_options import add_evidence_arguments, execution_of
from aep_gate.engine.execution import Execution, Move
from aep_gate.verdict import Row

add_arguments = add_evidence_arguments


def run(arguments: Namespace) -> int:
    show(execution_of(arguments), arguments.format)
    return 0


def show(execution: Execution, form: str) -> None:
    if form == "json":
        output.print_json(_json(execution))
    else:
        print(output.safe(list(_lines(execution))))


def _json(execution: Execution) -> dict[str, Any]:
    return {
        "task": execution.plan.task.id,
        "state": execution.state,
        "is_complete": execution.is_complete,
        "transitions": [_move_json(move) for move in execution.moves],
        "completion": [_row_json(row) for row in execution.completion],
        "facts": dict(sorted(execution.facts.items())),
    }


def _move_json(move: Move) -> dict[str, Any]:
    return {
        "to": move.transition.to,
        "permitted": move.permitted,
        "requirements": [_row_json(row) for row in move.rows],
    }


def _row_json(row: Row) -> dict[str, Any]:
    kind = row.origin.kind.value
    source = {"kind": kind}
    if row.origin.name:
        # Such as `{"kind": "principle", "principle": "test-first"}`.
        source[kind] = row.origin.name
    return {
        "source": source,
        "requirement": row.requirement,
        "truth": row.truth.value,
        "detail": row.detail,
        "advisory": row.advisory,
    }


def _lines(execution: Execution) -> Iterator[str]:
    yield f"state       {execution.state} ({execution.current.title})"
    yield "transitions"
    if not execution.moves:
        yield "  (none: this state is terminal)"
    for move in execution.moves:
        yield from _move_lines(move)
    outcome = "complete" if execution.is_complete else "incomplete"
    yield f"Task {outcome} in `{execution.state}`:"
    for row in execution.completion:
        yield from _row_lines(row, "  ")


def _move_lines(move: Move) -> Iterator[str]:
    outcome = "permitted" if move.permitted else "blocked"
    yield f"  {move.transition.origin} -> {move.transition.to} [{outcome}]"
    for row in move.rows:
        if not row.blocks:
            continue
        if row is move.guard:
            yield f"      guard: {row.requirement}"
        else:
            yield from _row_lines(row, "      ")


def _row_lines(row: Row, indent: str) -> Iterator[str]:
    yield f"{indent}{row.truth.mark} {row.requirement}  [{row.source}]"
    if row.detail:
        yield f"{indent}    {row.detail}"
