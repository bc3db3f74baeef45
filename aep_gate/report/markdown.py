"""The report for a pull request."""

import re
from collections.abc import Callable, Iterator, Sequence

from aep_gate.report import outline
from aep_gate.report.escape import code, markdown, plain
from aep_gate.report.outline import Entry, Listing
from aep_gate.report.summary import first
from aep_gate.verdict import Graph, Truth, Verdict

COMMENT_LIMIT = 65_000
SUMMARY_LIMIT = 1_000_000
_CELL_LIMIT = 600
_ITEMS_SHOWN = 10
_FINDINGS_SHOWN = 5


def render_markdown(verdict: Verdict, limit: int = SUMMARY_LIMIT) -> str:
    """Shows fewer rows and items until it fits in `limit` bytes. The verdict line always stays."""
    for most in (200, 50, 15, 5, 1, 0):
        text = "\n\n".join(_blocks(verdict, most))
        if len(text.encode()) <= limit:
            break
    return text


def _blocks(verdict: Verdict, most: int) -> Iterator[str]:
    truth, headline = outline.headline(verdict)
    yield f"### {truth.mark} {headline}"
    yield "<br>".join(map(_text, outline.context(verdict)))
    for actor, entries in outline.to_do(verdict):
        yield f"#### {outline.heading_for(actor)}\n\n{_table(entries, most)}"
    lists = {"What you are approving": outline.to_approve(verdict), "Proved": list(outline.proved(verdict))}
    for title, listings in lists.items():
        if listings:
            yield f"#### {title}\n\n" + "\n".join(_listing(listing, most) for listing in listings)
    for note in first(verdict.notes, min(most, _ITEMS_SHOWN)):
        yield f"> <span>{_text(note)}</span>"
    met = outline.one_each(row for row in verdict.rows if row.truth is Truth.TRUE and not row.advisory)
    for word, entries in (("advisory", outline.advice(verdict)), ("met", met)):
        if entries:
            yield _folded(f"{len(entries)} {word}", _table(entries, most))
    for graph in verdict.graphs:
        if len(graph.nodes) <= most:
            yield _folded(markdown(graph.title), f"```mermaid\n{mermaid(graph)}\n```")


def _text(text: str) -> str:
    return markdown(text[:_CELL_LIMIT])


def _code(text: str) -> str:
    return code(text[:_CELL_LIMIT])


def _items(items: Sequence[object], most: int, style: Callable[[str], str]) -> list[str]:
    shown = first(items, most)
    return [*map(style, shown[:most]), *shown[most:]]


def _listing(listing: Listing, most: int) -> str:
    items = _items(listing.items, min(most, _ITEMS_SHOWN), _text if listing.are_sentences else _code)
    return "\n".join([f"- <span>{_text(listing.label)}</span>", *(f"  - <span>{item}</span>" for item in items)])


def _folded(title: str, body: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"


def _table(entries: Sequence[Entry], most: int) -> str:
    from tabulate import tabulate

    cells = list(map(_cells, entries[:most]))
    if len(entries) > most:
        cells.append(("", f"and {len(entries) - most} more", "", code("aep-gate check --all")))
    columns = 4 if any(cell[3] for cell in cells) else 3
    headers = ("", "Requirement", "What was seen", "Next")[:columns]
    table = tabulate([cell[:columns] for cell in cells], headers, tablefmt="github", disable_numparse=True)
    # The padding that lines a table up for a terminal would only use up the forge's limit.
    return re.sub(r"-{4,}(?=\|)", "---", re.sub(r" {2,}\|", " |", table))


def _cells(entry: Entry) -> tuple[str, str, str, str]:
    small = [_code(entry.predicate)] if entry.predicate else []
    small.append(_text(entry.source))
    if entry.clears:
        small.append(_text(entry.clears))
    requirement = f"<b>{_text(entry.title)}</b><br><sub>{'<br>'.join(small)}</sub>"
    seen = [*map(_text, entry.seen[:_FINDINGS_SHOWN]), *_items(entry.findings, _FINDINGS_SHOWN, _code)]
    step = [code(entry.next.command), markdown(entry.next.advice)] if entry.next else []
    return entry.truth.mark, requirement, "<br>".join(seen), "<br>".join(part for part in step if part)


def mermaid(graph: Graph) -> str:
    """Nodes get ids of our own, and labels keep only letters and digits unescaped."""
    ids = {name: f"n{index}" for index, (name, _) in enumerate(graph.nodes)}
    lines = ["flowchart LR"]
    for name, label in graph.nodes:
        text = re.sub(r"[^\w ]", lambda found: f"#{ord(found[0])};", plain(label))
        lines.append(f'  {ids[name]}["{text}"]')
    lines += [f"  {ids[start]} --> {ids[end]}" for start, end in graph.edges if start in ids and end in ids]
    lines += [f"  style {ids[name]} stroke-width:4px,stroke:#bf8700" for name in graph.marked if name in ids]
    return "\n".join(lines)
