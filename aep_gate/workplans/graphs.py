"""The one check for every dependency graph: plan steps, todos and execution rows."""

from collections.abc import Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from aep_gate.verdict import Problem
from aep_gate.workplans.reading import Node, repeated

_CYCLES_SHOWN = 20


class Vertex(NamedTuple):
    name: Node
    needs: list[Node]
    status: Node

    @staticmethod
    def of(entry: Node) -> "Vertex":
        return Vertex(entry.get("id"), entry.get("depends_on").items, entry.get("status"))


def check_edges(vertices: Sequence[Vertex], noun: str, others: Sequence[str] = ()) -> Iterator[Problem]:
    """`others` are names that may be depended on, and that another file declares."""
    yield from repeated([vertex.name for vertex in vertices], noun)
    known = {*others, *(vertex.name.text for vertex in vertices)}
    for name, needs, _ in vertices:
        yield from repeated(needs, "the dependency", "duplicate_edge")
        for need in (need for need in needs if isinstance(need.value, str)):
            if need.text == name.text:
                yield need.problem("self_reference", f"{noun} `{name.text}` depends on itself", "remove the dependency")
            elif need.text not in known:
                yield need.problem("unknown_reference", f"no {noun} is named `{need.text}`", "correct it, or remove it")
    yield from _cycles({vertex.name.text: vertex for vertex in vertices if vertex.name.text})


def _cycles(by_name: Mapping[str, Vertex]) -> Iterator[Problem]:
    graph = {name: [need.text for need in each.needs if need.text != name] for name, each in by_name.items()}
    for _ in range(_CYCLES_SHOWN):
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            cycle = error.args[1][::-1]
        else:
            return
        message = f"the dependencies form a cycle: {' -> '.join(cycle)}"
        yield by_name[cycle[0]].name.problem("dependency_cycle", message, "remove one of them")
        graph.update({name: [] for name in cycle})


def check_order(vertices: Sequence[Vertex], others: Sequence[str] = ()) -> Iterator[Problem]:
    """Work begins only once what it depends on is done. `others` have not begun unless they are vertices."""
    statuses = {**dict.fromkeys(others, "todo"), **{each.name.text: each.status.text for each in vertices}}
    for name, needs, status in vertices:
        waiting = [need.text for need in needs if need.text != name.text and statuses.get(need.text, "done") != "done"]
        if waiting and status.text in ("doing", "done"):
            message = f"`{name.text}` is {status.text}, and `{waiting[0]}`, which it depends on, is not done"
            yield status.problem("begun_early", message, f"finish `{waiting[0]}` first")
