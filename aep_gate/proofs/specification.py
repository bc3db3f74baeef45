"""Traces a specification: each requirement names a test or a predicate, and is met only if that passed or holds."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from aep_gate.documents.artifacts import split_front_matter
from aep_gate.documents.facts import domain
from aep_gate.documents.predicate_parser import parse_predicate
from aep_gate.documents.predicates import Predicate, fact_paths
from aep_gate.formats.results import PASSED, Case
from aep_gate.verdict import Finding, Truth

_HEADING = re.compile(r"\b(requirements?|acceptance)\b", re.IGNORECASE)
_LOOKS_LIKE_A_TEST = re.compile(r"^[Tt]est[_A-Z]\w*(\[.*\])?$|[./]\w+::\w|(::|\.)test_\w")


class Item(NamedTuple):
    line: int
    text: str
    spans: list[str]
    has_children: bool = False


class Trace(NamedTuple):
    total: int
    unmet: list[Finding]


def items(markdown: bytes) -> Iterator[Item]:
    """The list items under a Requirements or Acceptance heading, its subheadings included."""
    from markdown_it import MarkdownIt

    front, body = split_front_matter(markdown)
    offset = markdown[: len(markdown) - len(body)].count(b"\n") if front else 0
    # After a pasted no-break space, a list item would silently become part of the one before it.
    tokens = MarkdownIt().parse(body.decode("utf-8-sig", errors="replace").replace("\xa0", " "))
    section = ""
    headings = [(token.tag, tokens[at + 1].content) for at, token in enumerate(tokens) if token.type == "heading_open"]
    # A title such as "Password requirements" opens no section if there are such sections below it.
    has_sections = any(tag != "h1" and _HEADING.search(text) for tag, text in headings)
    title = "h1" if has_sections and sum(tag == "h1" for tag, _ in headings) == 1 else ""
    open_items: list[Item] = []
    for index, token in enumerate(tokens):
        if token.type == "heading_open" and (not section or token.tag <= section):
            section = token.tag if token.tag != title and _HEADING.search(tokens[index + 1].content) else ""
        elif token.type == "list_item_open":
            if open_items:
                open_items[-1] = open_items[-1]._replace(has_children=True)
            open_items.append(Item(offset + (token.map or [0])[0] + 1, "", []))
        elif token.type == "inline" and open_items:
            item = open_items[-1]
            item.spans.extend(child.content for child in token.children or () if child.type == "code_inline")
            open_items[-1] = item._replace(text=item.text or token.content.partition("\n")[0])
        elif token.type == "list_item_close" and (item := open_items.pop()) and section:
            yield item


class Tracer:
    def __init__(
        self,
        cases: Sequence[Case],
        observes: Callable[[str], bool],
        holds: Callable[[Predicate], Truth],
    ) -> None:
        self._observes = observes
        self._holds = holds
        self._by_name: dict[str, list[Case]] = {}
        for case in cases:
            for name in {case.name, case.bare_name, case.id, f"{case.owner}.{case.bare_name}"}:
                self._by_name.setdefault(name, []).append(case)
        self.named: list[Case] = []
        """The passing tests that the traced items name."""

    def trace(self, path: str, markdown: bytes) -> Trace:
        total, unmet = 0, []
        for item in items(markdown):
            faults = [fault for span in item.spans if (fault := self._span(span)) is not None]
            if not faults and item.has_children:
                continue
            total += 1
            if why := next(filter(None, faults), "") if faults else "it names no test that ran and no predicate":
                unmet.append(Finding(f"{item.text[:80]}: {why}", path, item.line))
        return Trace(total, unmet)

    def _span(self, span: str) -> str | None:
        """Why a code span is unmet; empty if it is met, and None if it is neither a test nor a predicate."""
        if cases := self._cases(span):
            if other := next((case for case in cases if case.status != PASSED), None):
                return f"{other.id} {other.status}"
            self.named += cases
            return ""
        try:
            predicate = parse_predicate(span)
        except ValueError:
            predicate = None
        paths = list(fact_paths(predicate)) if predicate else []
        if predicate and paths and all(self._observes(path) and (domain(path) or " " in span) for path in paths):
            truth = self._holds(predicate)
            return "" if truth is Truth.TRUE else f"{predicate} is {truth.value}"
        return f"no test named {span} ran" if _LOOKS_LIKE_A_TEST.search(span) else None

    def _cases(self, span: str) -> list[Case]:
        """The tests that a span names: `name`, `module.name`, or `path::Class::name`."""
        if span in self._by_name or "::" not in span:
            return self._by_name.get(span, [])
        place, *groups, name = span.split("::")
        return [
            case
            for case in self._by_name.get(name, ())
            if (case.is_in(place) or case.owner.endswith(place)) and case.owner.endswith(".".join(groups))
        ]
