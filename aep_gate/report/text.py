"""The report for a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from wcwidth import width, wrap

from aep_gate.report import outline
from aep_gate.report.escape import line, plain
from aep_gate.report.outline import Entry, Listing
from aep_gate.report.summary import first
from aep_gate.verdict import NextStep, Truth, Verdict

_COLOURS = {Truth.TRUE: "32", Truth.FALSE: "31", Truth.UNKNOWN: "33"}
_BOLD, _DIM, _CYAN = "1", "2", "36"
_INDENT = "   "
_MARGINS = 5
"""The columns that the mark and the gaps of the table take."""
_ITEMS_SHOWN = 5


class Screen(NamedTuple):
    width: int = 100
    colour: bool = False

    def paint(self, code: str, text: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self.colour else text

    def painted(self, code: str, lines: Iterable[str]) -> list[str]:
        return [self.paint(code, text) for text in lines]

    def wrapped(self, text: str, indent: str = "", hanging: str = "") -> list[str]:
        return _wrap(text, self.width, indent, hanging or indent)


def _wrap(text: str, columns: int, indent: str = "", hanging: str = "") -> list[str]:
    lines = wrap(
        plain(text), max(columns, 15), initial_indent=indent, subsequent_indent=hanging, break_on_hyphens=False
    )
    return [line(each) for each in lines]


def render_text(verdict: Verdict, screen: Screen, *, every_row: bool = False) -> str:
    most = None if every_row else _ITEMS_SHOWN
    heading = _headline(verdict, screen)
    for text in outline.context(verdict):
        heading += screen.painted(_DIM, screen.wrapped(text, "  ", "    "))

    sections: dict[str, Iterable[str]] = {}
    for actor, entries in outline.to_do(verdict):
        sections[outline.heading_for(actor)] = _table(entries, screen, most)
    sections["What you are approving"] = _listings(outline.to_approve(verdict), screen, most)
    sections["Advice"] = _table(outline.advice(verdict), screen, most)
    sections["Proved"] = _listings(outline.proved(verdict), screen, most)
    if every_row:
        sections["Met"] = _table(outline.one_each(row for row in verdict.rows if row.truth is Truth.TRUE), screen, most)

    blocks = [heading]
    for title, section in sections.items():
        if lines := list(section):
            blocks.append([screen.paint(_BOLD, title), *lines])
    blocks.append([each for note in verdict.notes for each in screen.wrapped(note, "", "  ")])
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _headline(verdict: Verdict, screen: Screen) -> list[str]:
    truth, headline = outline.headline(verdict)
    return screen.painted(f"{_BOLD};{_COLOURS[truth]}", screen.wrapped(f"{truth.mark} {headline}", "", "  "))


def _listings(listings: Iterable[Listing], screen: Screen, most: int | None) -> Iterator[str]:
    for listing in listings:
        yield from screen.wrapped(listing.label, "  ")
        for item in first(listing.items, most or len(listing.items)):
            yield from screen.wrapped(item, "    ", "      ")


def _table(entries: Sequence[Entry], screen: Screen, most: int | None) -> Iterator[str]:
    """Three columns, with each entry's details below it at full width."""
    from tabulate import tabulate

    sources = [_wrap(entry.source, screen.width * 2 // 5) for entry in entries]
    widest = max((width(text) for source in sources for text in source), default=0)
    titles = [_wrap(entry.title, screen.width - _MARGINS - widest) for entry in entries]
    cells = []
    for entry, title, source in zip(entries, titles, sources, strict=True):
        cells.append((entry.truth.mark, "\n".join(title), "\n".join(source)))
    table = iter(tabulate(cells, tablefmt="plain", disable_numparse=True).splitlines())
    for entry, title, source in zip(entries, titles, sources, strict=True):
        marked, *others = islice(table, max(len(title), len(source)))
        yield screen.paint(f"{_BOLD};{_COLOURS[entry.truth]}", marked[0]) + marked[1:]
        yield from others
        yield from _details(entry, screen, most)


def _details(entry: Entry, screen: Screen, most: int | None) -> Iterator[str]:
    yield from screen.painted(_DIM, screen.wrapped(entry.predicate, _INDENT))
    yield from screen.painted(_DIM, screen.wrapped(entry.clears, _INDENT))
    for text in entry.seen:
        yield from screen.wrapped(text, _INDENT)
    for finding in first(entry.findings, most or len(entry.findings)):
        yield from screen.wrapped(finding, f"{_INDENT}- ", f"{_INDENT}  ")
    if entry.next:
        yield from _next_step(entry.next, screen)


def _next_step(step: NextStep, screen: Screen) -> Iterator[str]:
    """A command is never wrapped, so that it can be copied."""
    whole = plain(str(step))
    if not step.advice or width(f"{_INDENT}next: {whole}") <= screen.width:
        yield f"{_INDENT}next: {screen.paint(_CYAN, whole)}"
        return
    yield f"{_INDENT}next: {screen.paint(_CYAN, plain(step.command))}"
    yield from screen.painted(_DIM, screen.wrapped(step.advice, f"{_INDENT}      # "))
