"""Traces a specification: each requirement names a test or a predicate, and is met only if that passed or holds."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from aep_gate.documents.facts import domain
from aep_gate.documents.predicate_parser import parse_predicate
from aep_gate.documents.predicates import Predicate, fact_paths
from aep_gate.formats.results import PASSED, Case
from aep_gate.proofs.requirement_items import Item, items
from aep_gate.verdict import Finding, Truth

_LOOKS_LIKE_A_TEST = re.compile(r"^[Tt]est[_A-Z]\w*(\[.*\])?$|[./]\w+::\w|(::|\.)test_\w")
_NAMES_NOTHING = "it names no test that ran and no predicate"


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
        total = 0
        unmet = []
        for item in items(markdown):
            outcomes = self._outcomes(item)
            if not outcomes and item.may_be_prose:
                continue
            total += 1
            faults = [why for why in outcomes or [_NAMES_NOTHING] if why]
            if faults:
                unmet.append(Finding(f"{item.text[:80]}: {faults[0]}", path, item.line))
        return Trace(total, unmet)

    def _outcomes(self, item: Item) -> list[str]:
        """For each test or predicate that the item names, why it is unmet. That is empty for one that is met."""
        if item.is_html:
            return ["requirements in HTML are not traced; write a Markdown list or table"]
        outcomes = []
        for span in item.spans:
            if cases := self._cases(span):
                outcomes.append(self._why_not_passed(cases))
            elif predicate := self._predicate(span):
                truth = self._holds(predicate)
                outcomes.append("" if truth is Truth.TRUE else f"{predicate} is {truth.value}")
            elif _LOOKS_LIKE_A_TEST.search(span):
                outcomes.append(f"no test named {span} ran")
        return outcomes

    def _why_not_passed(self, cases: list[Case]) -> str:
        for case in cases:
            if case.status != PASSED:
                return f"{case.id} {case.status}"
        self.named += cases
        return ""

    def _predicate(self, span: str) -> Predicate | None:
        """The span as a predicate over facts that the gate observes, if it is one."""
        try:
            predicate = parse_predicate(span)
        except ValueError:
            return None
        paths = list(fact_paths(predicate))
        if not paths or not all(map(self._observes, paths)):
            return None
        # A lone dotted word such as `test.py` parses too. It counts only if it is a fact in the catalogue.
        return predicate if " " in span or all(map(domain, paths)) else None

    def _cases(self, span: str) -> list[Case]:
        """The tests that a span names: `name`, `module.name`, or `path::Class::name`."""
        if span in self._by_name or "::" not in span:
            return self._by_name.get(span, [])
        place, *groups, name = span.split("::")
        found = []
        for case in self._by_name.get(name, ()):
            is_in_place = case.is_in(place) or case.owner.endswith(place)
            if is_in_place and case.owner.endswith(".".join(groups)):
                found.append(case)
        return found
