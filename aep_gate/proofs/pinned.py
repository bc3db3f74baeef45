"""The second proof of test-first: the base's tests notice every fault in the lines that a refactor adds and removes."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from aep_gate.changes.mentions import Mentions
from aep_gate.changes.removals import Removal, unused_removals
from aep_gate.changes.source_edits import SourceEdit
from aep_gate.languages.syntax.faults import FaultKind
from aep_gate.languages.syntax.shapes import Shape
from aep_gate.languages.syntax.source import Function, Source
from aep_gate.proofs.beyond_faults import ChangedLines, Side, first_obstacle
from aep_gate.proofs.fault_bench import Attempt, FaultBench, Outcome
from aep_gate.proofs.noticing import Noticing
from aep_gate.proofs.plantings import Planting, choose, planter_for, plantings_in
from aep_gate.proofs.subject import Subject
from aep_gate.proofs.suites import Suites
from aep_gate.verdict import Finding, PlantedFault


class Pinning(NamedTuple):
    faults: Sequence[PlantedFault] = ()
    obstacle: str = ""
    """Why the change is not proved to be a refactor. Empty if it is."""
    findings: tuple[Finding, ...] = ()


def pin(subject: Subject, suites: Suites) -> Pinning:
    removals = unused_removals(subject.contents.acting_edits, subject.mentions.still_mentioned)
    edits = [edit for edit in subject.contents.acting_edits if not removals[edit.path].is_the_whole_edit]
    for edit in edits:
        if edit.old is None or edit.new is None:
            return Pinning(obstacle=f"the gate has no grammar for {edit.path}")
    added, removed = _sides(edits, removals)
    in_added = [planting for side in added for planting in _plantings_in(side)]
    in_removed = [planting for side in removed for planting in _plantings_in(side)]
    in_added += _skipped_calls(added, unless_in=removed)
    in_removed += _skipped_calls(removed, unless_in=added)
    if obstacle := first_obstacle(edits, Side(added, in_added), Side(removed, in_removed)):
        return Pinning(obstacle=obstacle[0], findings=(obstacle[1],))
    needed = len(in_added) + len(in_removed)
    if needed > subject.most_faults:
        allowed = f"`faults` in gate.yaml allows {subject.most_faults}"
        return Pinning(obstacle=f"that takes {needed} planted faults, and {allowed}")
    return _try_all(subject, suites, in_added, in_removed)


def _try_all(subject: Subject, suites: Suites, in_added: list[Planting], in_removed: list[Planting]) -> Pinning:
    trees = subject.trees
    with_new_code = FaultBench(suites, trees.old_tests, in_added, trees.with_old_inline_tests)
    mentions = Mentions(subject.repository, trees.old_tests, subject.contents.classes)
    added = _try(with_new_code, mentions, in_added, "adds")
    if added.obstacle:
        return added
    removed = _try(FaultBench(suites, trees.base, in_removed), subject.base_mentions, in_removed, "removes")
    if removed.obstacle:
        # The line of a fault in the base's code is no line of the branch.
        return Pinning(added.faults, removed.obstacle, tuple(each._replace(line=0) for each in removed.findings))
    faults = [*added.faults, *removed.faults]
    return Pinning(faults, "" if faults else "no fault can be planted in it")


def _try(bench: FaultBench, mentions: Mentions, plantings: Sequence[Planting], verb: str) -> Pinning:
    """Stops at the first fault that goes unnoticed. Only if there is none does a pass rest on the others."""
    noticing = Noticing(bench, mentions)
    attempts: dict[Planting, Attempt] = {}
    for planting in choose(plantings, len(plantings)):
        attempts[planting] = noticing.by_any_test(planting)
        if attempts[planting].outcome is Outcome.UNNOTICED:
            break
    else:
        attempts = {planting: bench.repeated(planting, attempt) for planting, attempt in attempts.items()}
    built = {planting: attempt for planting, attempt in attempts.items() if attempt.outcome is not Outcome.DISCARDED}
    faults = [planting.judged(noticed=attempt.outcome is Outcome.NOTICED) for planting, attempt in built.items()]
    if missed := tuple(fault.finding for fault in faults if not fault.noticed):
        return Pinning(faults, f"the base's tests miss a fault in the lines that it {verb}", missed)
    return Pinning(faults)


def _sides(
    edits: Sequence[SourceEdit], removals: Mapping[str, Removal]
) -> tuple[list[ChangedLines], list[ChangedLines]]:
    """A function that only moved is emptied in its new place. Its lines are the same, so they get no other fault."""
    parsed = [(edit, edit.old, edit.new) for edit in edits if edit.old and edit.new]
    were = {function.shape.key for edit, old, _ in parsed for function in _whole(old, edit.removed_lines)}
    are = {function.shape.key for edit, _, new in parsed for function in _whole(new, edit.added_lines)}
    added, removed = [], []
    for edit, old, new in parsed:
        lines = edit.added_lines - _lines_of(new, were & are)
        added.append(
            ChangedLines(edit.path, new, lines, new.functions if edit.is_only_renamed else list(edit.functions))
        )
        lines = edit.removed_lines - removals[edit.path].lines - _lines_of(old, were & are)
        staying = {function.qualified_name for function in new.functions}
        gone = [function for function in _whole(old, lines) if function.qualified_name not in staying]
        removed.append(ChangedLines(edit.file.paths[0], old, lines, gone))
    return added, removed


def _whole(source: Source, lines: set[int]) -> list[Function]:
    """The functions that begin on one of the lines."""
    return [function for function in source.functions if function.lines.start in lines]


def _lines_of(source: Source, keys: set[tuple[object, ...]]) -> set[int]:
    functions = [function for function in source.functions if function.shape.key in keys]
    return {line for function in functions for line in function.lines}


def _plantings_in(side: ChangedLines) -> list[Planting]:
    plantings = plantings_in(side.path, side.source, side.functions, side.lines)
    small = [planting.fault for planting in plantings if not planting.empties]
    covered = {line for fault in small for line in fault.lines}
    for line in sorted(side.lines - covered):
        stand_in = _stand_in(side, line)
        if stand_in and all(stand_in.fault.bug != planting.fault.bug for planting in plantings):
            plantings.append(stand_in)
    return plantings


def _skipped_calls(sides: Sequence[ChangedLines], unless_in: Sequence[ChangedLines]) -> list[Planting]:
    """A `max` or a `strip` that comes or goes is a branch in disguise, so a test must notice if it is skipped."""
    on_the_other_side: set[bytes] = set()
    for side in unless_in:
        on_the_other_side.update(text for _, text, _ in side.source.tokens_on(side.lines))
    plantings = []
    for side in sides:
        planter = planter_for(side.path, side.source)
        for shape in side.source.shape.walk():
            faults = list(planter.skippings(shape)) if shape.lines.start in side.lines else []
            if faults and _called_name(shape) not in on_the_other_side:
                plantings += [Planting(side.path, planter, fault) for fault in faults]
    return plantings


def _called_name(call: Shape) -> bytes:
    *_, last_word = call.children[0].walk()
    return last_word.text


def _stand_in(side: ChangedLines, line: int) -> Planting | None:
    """For a line that takes no fault, such as `except KeyError:`, a statement beside it shows that tests reach it."""
    function = side.source.function_at(line)
    names_something = any("identifier" in kind for kind, _, _ in side.source.tokens_on([line]))
    if function is None or not names_something:
        return None
    planter = planter_for(side.path, side.source)
    body = function.shape.children[-1]
    whole_body = body.child("statement_list") or body
    around = [
        shape for shape in whole_body.walk() if shape is not whole_body and shape.children and line in shape.lines
    ]
    for shape in reversed(around):
        for fault in planter.small_faults(set(shape.lines)):
            if fault.kind is FaultKind.STATEMENT:
                return Planting(side.path, planter, fault)
    return None
