"""A plan's outcome as rows: all that still stands between the work and its completion, and what was relaxed."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from aep_gate.documents.workflow import Workflow
from aep_gate.engine.execution import Execution
from aep_gate.engine.ledger import Evidence
from aep_gate.engine.plan import Plan
from aep_gate.gate.plans import Planned
from aep_gate.verdict import GATE, Graph, Origin, Row, Truth


class Outcome(NamedTuple):
    execution: Execution
    rows: list[Row]

    @property
    def complete(self) -> bool:
        return not any(row.blocks for row in self.rows)


def goal(workflow: Workflow) -> str:
    """Where a workflow has several terminal states, only `complete` merges."""
    terminal = [name for name, state in workflow.states.items() if state.terminal]
    return terminal[0] if len(terminal) == 1 else "complete"


def assess(plan: Plan, evidence: Evidence) -> Outcome:
    """Walks the workflow, then looks ahead along the rest of the way, so that every blocker shows at once."""
    start = Execution.start(plan, evidence)
    reached = start.advance()
    workflow, end = plan.workflow, goal(plan.workflow)
    rows: list[Row] = []
    here = start
    for origin, to in pairwise((*reached.trail, *workflow.route(reached.state, end)[1:])):
        rows += here.move(next(move for move in workflow.leaving[origin] if move.to == to)).rows
        here = here.enter(to)
    rows += here.completion
    if not (reached.state == end and reached.is_complete) and (
        here.state != end or not any(row.blocks for row in rows)
    ):
        detail = f"it goes {' -> '.join(reached.trail)}, and only the terminal state `{end}` merges"
        rows.append(Row(f"workflow {workflow.id} reaches {end}", Truth.FALSE, GATE, detail, id="workflow-complete"))
    # The guard of a way back holds because something failed, and that is no tick.
    ways_back = {Origin.of_transition(a, b) for a, b in pairwise(reached.trail[-2:]) if b in reached.trail[:-1]}
    return Outcome(reached, [row for row in rows if row.blocks or row.origin not in ways_back])


def relaxations(planned: Planned, outcome: Outcome, evidence: Evidence) -> Iterator[str]:
    """What the author's declarations switched off or made true."""
    plan, undeclared = planned
    if plan is undeclared:
        return
    task = plan.task
    said = [f"kind {task.kind}"] if task.kind != undeclared.task.kind else []
    said += [
        f"{path}: {str(value).lower()}"
        for path, value in task.constraints.facts.items()
        if undeclared.facts.get(path) != plan.facts[path]
    ]
    said += [f"subject {task.subject}"] if task.subject else []
    said += [f"removing {name}" for name in task.principle_overrides.remove]
    without = assess(undeclared, evidence)
    in_force = {principle.id for principle in plan.principles}
    before = {(row.origin, row.requirement): row for row in without.rows if not row.advisory}
    pairs = [(before[key], row) for row in outcome.rows if (key := (row.origin, row.requirement)) in before]
    effects = [f"switches off principle {each.id}" for each in undeclared.principles if each.id not in in_force]
    switched_off = [new for old, new in pairs if new.is_switched_off and not new.advisory and not old.is_switched_off]
    effects += [f"switches off `{row.requirement}`" for row in switched_off]
    met = [new for old, new in pairs if old.blocks and not new.blocks and not new.is_conditional]
    effects = effects or [f"meets `{row.requirement}`" for row in met]
    opened = any(old.blocks and not new.blocks for old, new in pairs)
    if not effects and outcome.complete and not without.complete and not opened:
        effects = ["opens another way through the workflow"]
    yield from (f"declaring {', '.join(said)} {effect}" for effect in effects)


def workflow_graph(workflow: Workflow, state: str | None = None) -> Graph:
    nodes = tuple((name, each.title) for name, each in workflow.states.items())
    edges = tuple((move.origin, move.to) for move in workflow.transitions)
    return Graph(f"Workflow {workflow.id}", nodes, edges, (state,) if state else ())
