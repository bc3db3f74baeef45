"""The report for a pull request."""

import re
from collections.abc import Iterator, Sequence

from aep_gate.report import summary
from aep_gate.report.escape import code, markdown, plain
from aep_gate.verdict import GATE, Graph, Row, Truth, Verdict

COMMENT_LIMIT = 65_000
SUMMARY_LIMIT = 1_000_000
_CELL_LIMIT = 600


def render_markdown(verdict: Verdict, limit: int = SUMMARY_LIMIT) -> str:
    """Shows fewer rows and items until it fits in `limit` bytes. The verdict line always stays."""
    for most in (200, 50, 15, 5, 1, 0):
        text = "\n\n".join(_blocks(verdict, most))
        if len(text.encode()) <= limit:
            break
    return text


def _blocks(verdict: Verdict, most: int) -> Iterator[str]:
    truth, headline = summary.headline(verdict)
    yield f"### {truth.mark} {headline}"
    yield "<br>".join(markdown(text[:_CELL_LIMIT]) for text in summary.context(verdict))
    if verdict.blockers:
        yield _table(verdict.blockers, most)
    for title, items in summary.lists(verdict):
        style = markdown if title in ("Relaxations", "Waivers") else code
        yield f"**{title}**\n\n" + "\n".join(
            f"- <span>{style(item[:_CELL_LIMIT])}</span>" for item in summary.first(items, min(most, 20))
        )
    yield from (
        f"> <span>{markdown(note[:_CELL_LIMIT])}</span>" for note in summary.first(verdict.notes, min(most, 20))
    )
    advised = [row for row in verdict.rows if row.advisory]
    met = [row for row in verdict.rows if row.truth is Truth.TRUE and not row.advisory]
    for title, rows in ((f"{len(advised)} advisory", advised), (f"{len(met)} met", met)):
        if rows:
            yield _folded(title, _table(rows, most))
    for graph in verdict.graphs:
        if len(graph.nodes) <= most:
            yield _folded(markdown(graph.title), f"```mermaid\n{mermaid(graph)}\n```")


def _folded(title: str, body: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"


def _table(rows: Sequence[Row], most: int) -> str:
    from tabulate import tabulate

    cells = []
    for row in rows[:most]:
        seen = [
            markdown(row.seen[:_CELL_LIMIT]),
            *(code(each[:_CELL_LIMIT]) for each in summary.first(row.findings, 5)),
        ]
        step = code(row.next.command) if row.next else ""
        if row.next and row.next.advice:
            step += f"<br>{markdown(row.next.advice)}"
        text = row.requirement[:_CELL_LIMIT]
        requirement = markdown(text) if row.origin == GATE else f"{code(text)}<br>{markdown(row.source)}"
        cells.append((row.truth.mark, requirement, "<br>".join(filter(None, seen)), step))
    if len(rows) > most:
        cells.append(("", f"and {len(rows) - most} more", "", code("aep-gate check --all")))
    columns = 4 if any(cell[3] for cell in cells) else 3
    headers = ("", "Requirement", "What was seen", "Next")[:columns]
    table = tabulate([cell[:columns] for cell in cells], headers, tablefmt="github", disable_numparse=True)
    return re.sub(r"-{4,}(?=\|)", "---", re.sub(r" {2,}\|", " |", table))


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
