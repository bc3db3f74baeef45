"""The report for a terminal."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tabulate import tabulate
from wcwidth import wrap

from aep_gate.report import summary
from aep_gate.report.escape import line, plain
from aep_gate.verdict import Row, Truth, Verdict

_COLOURS = {Truth.TRUE: "32", Truth.FALSE: "31", Truth.UNKNOWN: "33"}
_INDENT = "     "
_ITEMS_SHOWN = 5


class Screen(NamedTuple):
    width: int = 100
    colour: bool = False

    def paint(self, code: str, text: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self.colour else text

    def wrapped(self, text: str, indent: str = "", hanging: str = "") -> list[str]:
        return _wrap(text, self.width, indent, hanging or indent)


def _wrap(text: str, width: int, indent: str = "", hanging: str = "") -> list[str]:
    lines = wrap(plain(text), max(width, 15), initial_indent=indent, subsequent_indent=hanging, break_on_hyphens=False)
    return [line(each) for each in lines]


def render_text(verdict: Verdict, screen: Screen, *, every_row: bool = False) -> str:
    truth, headline = summary.headline(verdict)
    blocks = [
        [screen.paint(f"1;{_COLOURS[truth]}", each) for each in screen.wrapped(f"{truth.mark} {headline}", "", "  ")]
    ]
    blocks[0] += [
        screen.paint("2", each) for text in summary.context(verdict) for each in screen.wrapped(text, "  ", "    ")
    ]
    advised = [row for row in verdict.rows if row.advisory and row.truth is not Truth.TRUE]
    met = [row for row in verdict.rows if row.truth is Truth.TRUE] if every_row else []
    blocks.append(list(_table([*verdict.blockers, *advised, *met], screen)))
    for title, items in summary.lists(verdict):
        shown = items if every_row else summary.first(items, _ITEMS_SHOWN)
        blocks.append(
            [screen.paint("1", title), *(each for item in shown for each in screen.wrapped(item, "  ", "    "))]
        )
    blocks.append([each for note in verdict.notes for each in screen.wrapped(note, "", "  ")])
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _table(rows: Sequence[Row], screen: Screen) -> Iterator[str]:
    """Three columns, with each row's details below it at full width. A command is never wrapped."""
    sources = [_wrap(row.source + " (advisory)" * row.advisory, screen.width // 3) for row in rows]
    room = screen.width - 5 - max((len(each) for source in sources for each in source), default=0)
    texts = [_wrap(row.requirement, room) for row in rows]
    cells = [
        (row.truth.mark, "\n".join(text), "\n".join(source))
        for row, text, source in zip(rows, texts, sources, strict=True)
    ]
    table = iter(tabulate(cells, tablefmt="plain", disable_numparse=True).splitlines())
    for row, text, source in zip(rows, texts, sources, strict=True):
        first, *others = (next(table) for _ in range(max(len(text), len(source))))
        yield screen.paint(f"1;{_COLOURS[row.truth]}", first[0]) + first[1:]
        yield from others
        yield from screen.wrapped(row.seen, _INDENT)
        for finding in summary.first(row.findings, _ITEMS_SHOWN):
            yield from screen.wrapped(finding, _INDENT, _INDENT + "  ")
        if row.next:
            command, comment = plain(row.next.command), plain(row.next.advice)
            mark = "  # " if comment else ""
            if mark and len(f"{_INDENT}next: {command}{mark}{comment}") > screen.width:
                yield f"{_INDENT}next: {screen.paint('36', command)}"
                yield from (screen.paint("2", each) for each in screen.wrapped(comment, f"{_INDENT}      # "))
            else:
                yield f"{_INDENT}next: {screen.paint('36', command + mark + comment)}"
