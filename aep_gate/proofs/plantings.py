"""Which faults are planted. The same change always gets the same ones."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import TypeVar

from aep_gate.changes.removals import module_name
from aep_gate.languages.registry import language_of
from aep_gate.languages.syntax.faults import Fault, FaultKind, Planter
from aep_gate.languages.syntax.source import Function, Source
from aep_gate.verdict import PlantedFault

MODULE_HOOK = "__getattr__"
T = TypeVar("T")
Place = tuple[str, Function | None]
"""A file, and a function in it."""


@dataclass(frozen=True, eq=False)
class Planting:
    path: str
    planter: Planter
    fault: Fault

    @property
    def empties(self) -> bool:
        return self.fault.kind is FaultKind.EMPTIED

    @property
    def place(self) -> Place:
        return self.path, self.fault.function

    @property
    def names(self) -> list[str]:
        """What a test would write to reach the fault."""
        function = self.fault.function
        if function is None:
            source = self.planter.source
            items = [item for item in source.definitions() if self.fault.lines.start in item.lines]
            return [name for item in items for name in source.defined_by(item)]
        if function.qualified_name == MODULE_HOOK:
            return [module_name(self.path)]
        *scopes, name = function.qualified_name.split(".")
        is_called_by_name = name and not name.startswith("__") and name != "constructor"
        return [name] if is_called_by_name else scopes[-1:]

    def takes_away(self, other: "Planting") -> bool:
        """Whether this fault keeps the code in which another one lies from running."""
        if self is other or self.path != other.path or other.empties:
            return False
        if self.empties:
            return self.place == other.place
        own, its = self.fault.bug, other.fault.bug
        removes_code = self.fault.kind in (FaultKind.OPERAND, FaultKind.STATEMENT)
        return removes_code and self.fault.kind < other.fault.kind and own.start <= its.start and its.end <= own.end

    def judged(self, *, noticed: bool) -> PlantedFault:
        return PlantedFault(self.path, self.fault.lines.start, self.fault.description, noticed, self.empties)


def planter_for(path: str, source: Source) -> Planter:
    language = language_of(path)
    assert language is not None, "only a file with a grammar has been parsed"
    return language.planter(source)


def plantings_in(path: str, source: Source, functions: Iterable[Function], lines: set[int]) -> list[Planting]:
    """The emptying of some functions, and the small faults on some lines."""
    planter = planter_for(path, source)
    emptied = [fault for fault in map(planter.emptying, functions) if fault]
    small = list(planter.small_faults(lines))
    exact = {fault.lines.start for fault in small if fault.kind is not FaultKind.BLANKED}
    # A constant is left without a value only if nothing more exact can be planted in its changed lines.
    small = [fault for fault in small if fault.kind is not FaultKind.BLANKED or exact.isdisjoint(fault.lines)]
    return [Planting(path, planter, fault) for fault in (*emptied, *small)]


def one_value_a_line(plantings: Sequence[Planting]) -> list[Planting]:
    """Changing each number of a line says little more than changing one, or than moving its boundary."""
    taken = {(each.path, each.fault.lines.start) for each in plantings if each.fault.kind is FaultKind.BOUNDARY}
    kept = []
    for planting in plantings:
        line = (planting.path, planting.fault.lines.start)
        if planting.fault.kind is not FaultKind.VALUE:
            kept.append(planting)
        elif line not in taken:
            kept.append(planting)
            taken.add(line)
    return kept


def choose(plantings: Sequence[Planting], most: int) -> list[Planting]:
    """Emptied functions first, spread over the whole change. Then the small faults, taking each kind in turn."""
    chosen = _spread([planting for planting in plantings if planting.empties], most)
    by_kind: dict[FaultKind, list[Planting]] = {}
    for planting in plantings:
        if not planting.empties:
            by_kind.setdefault(planting.fault.kind, []).append(planting)
    room = most - len(chosen)
    small = in_turn([_spread(by_kind[kind], room) for kind in sorted(by_kind)])
    return [*chosen, *small[:room]]


def in_turn(groups: Sequence[Sequence[T]]) -> list[T]:
    """The first of each group, then the second of each, and so on."""
    return [item for row in zip_longest(*groups) for item in row if item is not None]


def _spread(items: Sequence[T], most: int) -> list[T]:
    if len(items) <= most:
        return list(items)
    return [items[index * len(items) // most] for index in range(most)]
