"""The parts of a change that no planted fault can speak for. A change that has one is not proved to be a refactor."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from aep_gate.changes.source_edits import SourceEdit
from aep_gate.languages.syntax.shapes import Key, Shape
from aep_gate.languages.syntax.source import Function, Source, Token
from aep_gate.proofs.plantings import Planting
from aep_gate.verdict import Finding

_PLACEHOLDER = re.compile(rb"%[-#0-9.]*\w|\$?\{[^{}]*\}|^\w*['\"`]|['\"`]$")
_ARITHMETIC = ("+", "-", "*", "/", "//", "%", "**")


class ChangedLines(NamedTuple):
    """Of one version of a file."""

    path: str
    source: Source
    lines: set[int]
    functions: list[Function]


class Side(NamedTuple):
    """All that a change adds, or all that it removes, and the faults that can be planted there."""

    files: Sequence[ChangedLines]
    plantings: Sequence[Planting]


def first_obstacle(edits: Sequence[SourceEdit], added: Side, removed: Side) -> tuple[str, Finding] | None:
    """What the change does, as a clause, and where."""
    if text := _changed_strings(edits, added.files, removed.files):
        return "it changes a string, and no fault is planted in strings", text
    for edit in edits:
        if heading := _changed_heading(edit):
            return "it changes a decorator, a directive or a declared type, and no fault is planted in those", heading
        if slip := _lone_changed_symbol(edit):
            return "it only changes an operator or a number in a function, and the base's tests do not notice", slip
    for side, other in ((added, removed), (removed, added)):
        moved = {shape.key for file in other.files for shape in _outside_functions(file)}
        for file in side.files:
            faults = [each.fault for each in side.plantings if each.path == file.path]
            covered = {line for fault in faults for line in fault.lines}
            for shape in _outside_functions(file):
                if covered.isdisjoint(shape.lines) and shape.key not in moved:
                    place = Finding("no fault can be planted here", file.path, shape.lines.start)
                    return "it changes code outside any function in which no fault can be planted", place
    return None


def _lone_changed_symbol(edit: SourceEdit) -> Finding | None:
    """Such a change is itself a fault that goes unnoticed, as `/` to `//` is where the tests divide evenly."""
    if not edit.old or not edit.new:
        return None
    for hunk in edit.hunks:
        function = edit.new.function_at(hunk.added.start)
        differing = _differing_tokens(edit.old, hunk.removed, edit.new, hunk.added)
        if not function or len(differing) != 1 or edit.functions.get(function) != len(hunk.added):
            continue
        before, after = (_meaning(text.decode(errors="replace")) for _, text, _ in differing[0])
        if before is not None and after is not None and before != after:
            return Finding(f"`{function.name}` now calculates something else", edit.path, hunk.added.start)
    return None


def _meaning(token: str) -> str | float | None:
    """None unless it is an operator of arithmetic or a number."""
    if re.fullmatch(r"[0-9]+(\.[0-9]*)?", token):
        return float(token)
    return token if token.removesuffix("=") in _ARITHMETIC else None


def _outside_functions(file: ChangedLines) -> Iterator[Shape]:
    """The changed constants, fields and statements that run when the file is loaded."""
    source = file.source
    kinds = (*source.value_kinds, "version", "expression_statement")
    for shape in source.shape.walk():
        if shape.kind in kinds and not file.lines.isdisjoint(shape.lines):
            changed = file.lines.intersection(shape.lines)
            if not any(map(source.function_at, changed)):
                yield shape


def _changed_heading(edit: SourceEdit) -> Finding | None:
    """Marks act on a definition from outside its body, so its tests can notice every fault and still miss them."""
    if not edit.old or not edit.new:
        return None
    before, after = _headings(edit.old), _headings(edit.new)
    for name, (marks, line) in after.items():
        if name in before and before[name][0] != marks:
            return Finding(f"what is declared of `{name}` differs" if name else "a directive differs", edit.path, line)
    return None


def _headings(source: Source) -> dict[str, tuple[list[Key], int]]:
    """By the name of each definition, its marks and its line. The empty name holds the comments that act."""
    found: dict[str, tuple[list[Key], int]] = {"": ([], 1)}
    waiting: list[Key] = []

    def visit(shape: Shape, name: str) -> None:
        own_name = source.declared_name(shape)
        if own_name:
            name = f"{name}.{own_name}".removeprefix(".")
            found.setdefault(name, ([], shape.lines.start))[0].extend(waiting)
            waiting.clear()
        for child in shape.children:
            if child.kind in source.comments:
                found[""][0].append(child.key)
            elif not source.is_a_mark(child, shape):
                visit(child, name)
            elif _precedes_a_definition(source, shape, child):
                waiting.append(child.key)
            else:
                found[name][0].append(child.key)

    visit(source.shape, "")
    return found


def _precedes_a_definition(source: Source, parent: Shape, mark: Shape) -> bool:
    """As a decorator does in Python and an attribute in Rust. Any other mark lies inside what it belongs to."""
    later = parent.children[parent.children.index(mark) + 1 :]
    following = next((shape for shape in later if not source.is_a_mark(shape, parent)), None)
    return following is not None and bool(source.declared_name(following))


def _changed_strings(
    edits: Sequence[SourceEdit], added: Sequence[ChangedLines], removed: Sequence[ChangedLines]
) -> Finding | None:
    """Where text takes the place of other text. Text that only moves, or is formatted in another way, does not."""
    for edit in edits:
        for hunk in edit.hunks:
            if edit.old and edit.new and _differ_only_in_strings(edit.old, hunk.removed, edit.new, hunk.added):
                return Finding("this text differs", edit.path, hunk.added.start)
    before = {word for side in removed for word, _ in _words_in_strings(side.source, side.source.tokens_by_line)}
    after = {word for side in added for word, _ in _words_in_strings(side.source, side.source.tokens_by_line)}
    if not any(word not in after for side in removed for word, _ in _words_in_strings(side.source, side.lines)):
        return None
    for side in added:
        for word, line in _words_in_strings(side.source, side.lines):
            if word not in before:
                return Finding("this text is new", side.path, line)
    return None


def _differing_tokens(old: Source, removed: range, new: Source, added: range) -> list[tuple[Token, Token]]:
    """Pairs, where the lines hold as many tokens after the edit as before it. Otherwise there are none."""
    before, after = old.tokens_on(removed), new.tokens_on(added)
    if len(before) != len(after):
        return []
    return [(one, other) for one, other in zip(before, after, strict=True) if one != other]


def _differ_only_in_strings(old: Source, removed: range, new: Source, added: range) -> bool:
    differing = _differing_tokens(old, removed, new, added)
    return bool(differing) and all(one[0] in old.strings and other[0] in new.strings for one, other in differing)


def _words_in_strings(source: Source, lines: Mapping[int, object] | set[int]) -> Iterator[tuple[bytes, int]]:
    for line in sorted(lines):
        for kind, text, _ in source.tokens_on([line]):
            if kind in source.strings:
                yield from ((word, line) for word in re.findall(rb"\w+|[^\w\s]", _PLACEHOLDER.sub(b" ", text)))
