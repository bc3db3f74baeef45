"""Which of a file's changed lines can be measured, and whether they ran.

A line that the report lists counts once. So does a statement whose changed lines it does not list, however long.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from aep_gate.changes.source_edits import SourceEdit
from aep_gate.formats.results import Lines
from aep_gate.languages.registry import language_of

if TYPE_CHECKING:
    from aep_gate.languages.syntax.source import Source
    from aep_gate.languages.syntax.statements import Statement

_ONLY_BRACKETS = re.compile(rb"[\s()\[\]{},;]*")
_EMPTY_EXPORT = re.compile(rb"\s*export\s*\{\s*\};?\s*")
_COMMENT_IN_ANY_LANGUAGE = re.compile(rb"\s*(#|//|/\*|\*/|\*\s|\*$|--\s|$)")


class Measured(NamedTuple):
    """One line of a report, or one statement of a file that no report mentions."""

    ran: bool
    changed_lines: list[int]


def measure(edit: SourceEdit, content: bytes, reported: Lines | None) -> list[Measured]:
    """`content` is the file as it would land. `reported` is None if no report mentions it."""
    texts = content.split(b"\n")
    changed = sorted(line for line in edit.added_lines if line <= len(texts))
    if edit.new is None:
        changed = [line for line in changed if not _COMMENT_IN_ANY_LANGUAGE.match(texts[line - 1])]
    telling = [line for line in changed if not _ONLY_BRACKETS.fullmatch(texts[line - 1])]
    # A closing bracket runs nothing, but moving one can change what does.
    changed = [line for line in telling or changed if not _EMPTY_EXPORT.fullmatch(texts[line - 1])]

    if reported is None:
        counted = _if_it_were_measured(edit, changed)
    elif edit.new is None:
        counted = _by_indentation(texts, changed, reported)
    else:
        counted = _by_statement(edit.new, changed, reported)
    found: dict[int, Measured] = {}
    for line, counts_as in counted:
        ran = reported is not None and reported[counts_as]
        found.setdefault(counts_as, Measured(ran, [])).changed_lines.append(line)
    return list(found.values())


def _by_statement(source: "Source", changed: Iterable[int], reported: Lines) -> Iterator[tuple[int, int]]:
    """Each changed line that can be measured, with the line of the report that speaks for it."""
    from aep_gate.languages.syntax.statements import statements_by_line

    statements = statements_by_line(source)
    listed = sorted(reported)
    speakers: dict[Statement, int | None] = {}
    for line in changed:
        if line in reported:
            yield line, line
        elif statement := statements.get(line):
            if statement not in speakers:
                speakers[statement] = _line_that_speaks_for(statement, source, reported, listed)
            if (speaker := speakers[statement]) is not None:
                yield line, speaker


def _line_that_speaks_for(statement: "Statement", source: "Source", reported: Lines, listed: list[int]) -> int | None:
    """None for what the tool left out, such as a constant in Go or a statement marked `pragma: no cover`."""
    own = sorted(line for line in statement.own_lines if line in reported)
    if own:
        ran = [line for line in own if reported[line]]
        return (ran or own)[0]
    # Tools list no line for a function's heading, an `else` or a `case`. Each ran if what it leads to did.
    position = bisect_left(listed, statement.span.start)
    leads_to_a_line = position < len(listed) and listed[position] in statement.span
    return listed[position] if leads_to_a_line and source.function_at(statement.span.start) else None


def _by_indentation(texts: list[bytes], changed: Iterable[int], reported: Lines) -> Iterator[tuple[int, int]]:
    """With no grammar, the lines that are indented below a listed line are taken to continue it."""
    wanted = set(changed)
    above, its_depth = None, 0
    for line, text in enumerate(texts, start=1):
        depth = len(text) - len(text.lstrip())
        if line in reported:
            above, its_depth = line, depth
        elif depth <= its_depth and not _COMMENT_IN_ANY_LANGUAGE.match(text):
            above = None
        if line in wanted and above is not None:
            yield line, above


def _if_it_were_measured(edit: SourceEdit, changed: Iterable[int]) -> Iterator[tuple[int, int]]:
    """The tools of compiled languages measure only the bodies of functions, and leave out a file that has none."""
    language = language_of(edit.path)
    if edit.new is None or language is None:
        yield from ((line, line) for line in changed)
        return
    from aep_gate.languages.syntax.statements import statements_by_line

    statements = statements_by_line(edit.new)
    for line in changed:
        statement = statements.get(line)
        if statement and (statement.is_in_a_body or not language.is_compiled):
            yield line, statement.span.start
