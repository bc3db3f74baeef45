"""The checks of a dependency graph, shared by a work plan's steps, todos and execution rows."""

from collections.abc import Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from aep_gate.verdict import Problem
from aep_gate.workplans.node import Node, repeated

_CYCLES_SHOWN = 20


class Vertex(NamedTuple):
    name: Node
    needs: list[Node]
    status: Node

    @staticmethod
    def of(entry: Node) -> "Vertex":
        return Vertex(entry.get("id"), entry.get("depends_on").items, entry.get("status"))

    @property
    def others_needed(self) -> list[str]:
        """What it depends on, apart from itself: that is a problem of its own."""
        return [need.text for need in self.needs if need.text != self.name.text]


def check_edges(vertices: Sequence[Vertex], noun: str, declared_elsewhere: Sequence[str] = ()) -> Iterator[Problem]:
    """`declared_elsewhere` are names from another file that the vertices may depend on."""
    yield from repeated([vertex.name for vertex in vertices], noun)
    known = {vertex.name.text for vertex in vertices}.union(declared_elsewhere)
    for vertex in vertices:
        yield from repeated(vertex.needs, "the dependency", "duplicate_edge")
        for need in vertex.needs:
            if not isinstance(need.value, str):
                # The check of the file's shape reports it.
                continue
            if need.text == vertex.name.text:
                yield need.problem("self_reference", f"{noun} `{need.text}` depends on itself", "remove the dependency")
            elif need.text not in known:
                yield need.problem("unknown_reference", f"no {noun} is named `{need.text}`", "correct it, or remove it")
    yield from _cycles({vertex.name.text: vertex for vertex in vertices if vertex.name.text})


def _cycles(by_name: Mapping[str, Vertex]) -> Iterator[Problem]:
    graph = {name: vertex.others_needed for name, vertex in by_name.items()}
    for _ in range(_CYCLES_SHOWN):
        cycle = _one_cycle(graph)
        if not cycle:
            return
        message = f"the dependencies form a cycle: {' -> '.join(cycle)}"
        yield by_name[cycle[0]].name.problem("dependency_cycle", message, "remove one of them")
        # Without these edges, the next search finds another cycle.
        for name in cycle:
            graph[name] = []


def _one_cycle(graph: Mapping[str, list[str]]) -> list[str]:
    """The names along some cycle, each followed by one that it depends on. Empty if there is no cycle."""
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        _, dependencies_first = error.args
        return list(reversed(dependencies_first))
    return []


def check_order(vertices: Sequence[Vertex], declared_elsewhere: Sequence[str] = ()) -> Iterator[Problem]:
    """Work begins only once what it depends on is done. What is only declared elsewhere has not begun."""
    statuses = dict.fromkeys(declared_elsewhere, "todo")
    for vertex in vertices:
        statuses[vertex.name.text] = vertex.status.text
    for vertex in vertices:
        if vertex.status.text not in ("doing", "done"):
            continue
        unfinished = [name for name in vertex.others_needed if name in statuses and statuses[name] != "done"]
        if unfinished:
            first = unfinished[0]
            message = f"`{vertex.name.text}` is {vertex.status.text}, and `{first}`, which it depends on, is not done"
            yield vertex.status.problem("begun_early", message, f"finish `{first}` first")
