"""The faults that can be planted in the code that some tests name."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from aep_gate.changes.mentions import Mentions
from aep_gate.changes.removals import module_name
from aep_gate.changes.test_edits import SpeltTest
from aep_gate.languages.syntax.source import Function, Source
from aep_gate.proofs.plantings import MODULE_HOOK, Planting, choose, in_turn, planter_for, plantings_in

_CALLS_FOLLOWED = 2
_FILES_SAMPLED = 20
_FAULTS_IN_CONSTANTS = 3


class _Named(NamedTuple):
    path: str
    source: Source
    function: Function


def plantings_for(mentions: Mentions, tests: Sequence[SpeltTest], most: int) -> list[Planting]:
    """Those in the functions that the tests name, and then in those that these call, until there are over `most`."""
    names = {name for test in tests for name in test.uses}
    plantings = _in_constants(mentions, names)
    seen: set[_Named] = set()
    for _ in range(1 + _CALLS_FOLLOWED):
        functions = [each for each in _functions_named(mentions, names) if each not in seen][: most + 1]
        seen.update(functions)
        plantings += in_turn(list(map(_all_faults, functions)))
        names = {name for each in functions for name in each.function.shape.names()}
        if len(plantings) > most:
            break
    return plantings


def sample(mentions: Mentions, base_mentions: Mentions, most: int) -> list[Planting]:
    """One emptied function for each of some of the base's files of tests."""
    found = []
    for path in base_mentions.test_files[:_FILES_SAMPLED]:
        names = {name for test in base_mentions.tests_in(path) for name in test.uses}
        emptied = []
        for each in _functions_named(mentions, names)[:most]:
            emptied += plantings_in(each.path, each.source, [each.function], set())
        if emptied:
            found.append(emptied)
        if len(found) == most:
            break
    return list({planting.place: planting for planting in in_turn(found)}.values())[:most]


def _all_faults(named: _Named) -> list[Planting]:
    path, source, function = named
    planter = planter_for(path, source)
    nudges = [Planting(path, planter, fault) for fault in planter.nudges(function)]
    faults = [*plantings_in(path, source, [function], set(function.lines)), *nudges]
    return choose(faults, len(faults))


def _sources(mentions: Mentions, names: set[str]) -> Iterator[tuple[str, Source]]:
    for path in mentions.source_files_defining(names):
        if source := mentions.source(path):
            yield path, source


def _functions_named(mentions: Mentions, names: set[str]) -> list[_Named]:
    """A constructor or an operator is named by its class. A method counts first if its class is named too."""
    named, perhaps = [], []
    for path, source in _sources(mentions, names):
        for function in source.functions:
            *scopes, name = function.qualified_name.split(".")
            is_implicit = name.startswith("__") or name in ("constructor", "fmt")
            scope_is_named = not scopes or scopes[-1] in names
            if scope_is_named and (bool(scopes) if is_implicit else name in names):
                named.append(_Named(path, source, function))
            elif name in names and not is_implicit:
                perhaps.append(_Named(path, source, function))
    return named or [*_module_hooks(mentions, names), *perhaps]


def _module_hooks(mentions: Mentions, names: set[str]) -> Iterator[_Named]:
    """A test that names nothing but a Python module may reach that module's `__getattr__`."""
    for path, source in _sources(mentions, {MODULE_HOOK}):
        for function in source.functions:
            if function.qualified_name == MODULE_HOOK and module_name(path) in names:
                yield _Named(path, source, function)


def _in_constants(mentions: Mentions, names: set[str]) -> list[Planting]:
    plantings = []
    for path, source in _sources(mentions, names):
        lines: set[int] = set()
        for item in source.definitions():
            if item.kind not in source.class_kinds and not names.isdisjoint(source.defined_by(item)):
                lines.update(line for line in item.lines if not source.function_at(line))
        plantings += plantings_in(path, source, [], lines)[:_FAULTS_IN_CONSTANTS]
    return plantings
