"""A plan's outcome as rows: all that still stands between the work and its completion, and what was relaxed."""

from collections.abc import Iterator, Sequence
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
    """The state in which work may merge: the only terminal one, or among several, the one named `complete`."""
    terminal = [name for name, state in workflow.states.items() if state.terminal]
    return terminal[0] if len(terminal) == 1 else "complete"


def outcome_of(plan: Plan, evidence: Evidence) -> Outcome:
    """Walks the workflow, then looks ahead along the rest of the way, so that every blocker shows at once."""
    workflow = plan.workflow
    end = goal(workflow)
    start = Execution.start(plan, evidence)
    reached = start.advance()
    still_ahead = workflow.route(reached.state, end)[1:]

    rows: list[Row] = []
    here = start
    for state in (*reached.trail[1:], *still_ahead):
        rows += here.move(workflow.transition(here.state, state)).rows
        here = here.enter(state)
    rows += here.completion

    is_finished = reached.state == end and reached.is_complete
    rows_say_why_not = here.state == end and any(row.blocks for row in rows)
    if not is_finished and not rows_say_why_not:
        detail = f"it goes {' -> '.join(reached.trail)}, and only the terminal state `{end}` merges"
        rows.append(Row(f"workflow {workflow.id} reaches {end}", Truth.FALSE, GATE, detail, id="workflow-complete"))
    return Outcome(reached, _without_the_way_back(rows, reached.trail))


def _without_the_way_back(rows: list[Row], trail: Sequence[str]) -> list[Row]:
    """A transition back to an earlier state is allowed when a check fails. Its guard is not a met requirement."""
    *earlier, last = trail
    if last not in earlier:
        return rows
    way_back = Origin.of_transition(earlier[-1], last)
    return [row for row in rows if row.blocks or row.origin != way_back]


def relaxations(planned: Planned, outcome: Outcome, evidence: Evidence) -> Iterator[str]:
    """What the author's declarations switched off or made true."""
    plan, undeclared = planned
    if plan is undeclared:
        return
    declarations = ", ".join(_declarations(plan, undeclared))
    for effect in _effects(outcome, outcome_of(undeclared, evidence)):
        yield f"declaring {declarations} {effect}"


def _declarations(plan: Plan, undeclared: Plan) -> Iterator[str]:
    """What the task says that the gate would not have assumed."""
    task = plan.task
    if task.kind != undeclared.task.kind:
        yield f"kind {task.kind}"
    for path, value in task.constraints.facts.items():
        if undeclared.facts.get(path) != plan.facts[path]:
            yield f"{path}: {str(value).lower()}"
    if task.subject:
        yield f"subject {task.subject}"
    for name in task.principle_overrides.remove:
        yield f"removing {name}"


def _effects(declared: Outcome, undeclared: Outcome) -> list[str]:
    """How the declarations make the outcome easier. Only the most direct kind of effect is listed."""
    in_force = {principle.id for principle in declared.execution.plan.principles}
    pairs = _same_requirements(undeclared.rows, declared.rows)

    switched_off = []
    for principle in undeclared.execution.plan.principles:
        if principle.id not in in_force:
            switched_off.append(f"switches off principle {principle.id}")
    for old, new in pairs:
        if new.is_switched_off and not new.advisory and not old.is_switched_off:
            switched_off.append(f"switches off `{new.requirement}`")
    if switched_off:
        return switched_off

    unblocked = [new for old, new in pairs if old.blocks and not new.blocks]
    if unblocked:
        # Declaring that a condition is true only brings in more requirements, so it relaxes nothing.
        return [f"meets `{row.requirement}`" for row in unblocked if not row.is_conditional]
    if declared.complete and not undeclared.complete:
        return ["opens another way through the workflow"]
    return []


def _same_requirements(old_rows: Sequence[Row], new_rows: Sequence[Row]) -> list[tuple[Row, Row]]:
    """Each new row whose requirement was binding before, after the old row that it corresponds to."""
    binding = {(row.origin, row.requirement): row for row in old_rows if not row.advisory}
    pairs = []
    for new in new_rows:
        if old := binding.get((new.origin, new.requirement)):
            pairs.append((old, new))
    return pairs


def workflow_graph(workflow: Workflow, state: str | None = None) -> Graph:
    nodes = tuple((name, each.title) for name, each in workflow.states.items())
    edges = tuple((each.origin, each.to) for each in workflow.transitions)
    marked = (state,) if state else ()
    return Graph(f"Workflow {workflow.id}", nodes, edges, marked)
