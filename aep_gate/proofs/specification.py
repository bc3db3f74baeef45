"""Traces a specification: each requirement names a test or a predicate, and is met only if that passed or holds."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from aep_gate.documents.facts import domain
from aep_gate.documents.predicate_parser import parse_predicate
from aep_gate.documents.predicates import Predicate, fact_paths
from aep_gate.formats.results import PASSED, Case
from aep_gate.proofs.requirement_items import items
from aep_gate.verdict import Finding, Truth

_LOOKS_LIKE_A_TEST = re.compile(r"^[Tt]est[_A-Z]\w*(\[.*\])?$|[./]\w+::\w|(::|\.)test_\w")


class Trace(NamedTuple):
    total: int
    unmet: list[Finding]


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
            if item.is_html:
                faults.append("requirements in HTML are not traced; write a Markdown list or table")
            if not faults and item.may_be_prose:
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
