"""A verdict arranged by what its reader must do. The text and the Markdown both follow this outline."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from aep_gate.report.summary import count, listed
from aep_gate.verdict import GATE, Actor, Finding, NextStep, Row, Truth, Verdict

_HEADINGS = {Actor.AUTHOR: "To fix", Actor.GATE: "To run or set up", Actor.PERSON: "Waiting for a person"}
_RULES_NAMED = 5
_TALLIES = {Actor.AUTHOR: "to fix", Actor.GATE: "to run or set up", Actor.PERSON: "waiting for a person"}


class Entry(NamedTuple):
    """The rows that one action clears."""

    rows: Sequence[Row]
    findings: Sequence[Finding] = ()

    @property
    def truth(self) -> Truth:
        return Truth.all(row.truth for row in self.rows)

    @property
    def _shared_title(self) -> str:
        return self.next.title if self.next and len(self.rows) > 1 else ""

    @property
    def title(self) -> str:
        return self._shared_title or title_of(self.rows[0])

    @property
    def source(self) -> str:
        """A gate row's id is what a waiver would name."""
        lead = self.rows[0]
        if self._shared_title:
            return count(len(self.rows), "requirement")
        return f"gate {lead.id}" if lead.origin == GATE else lead.source

    @property
    def predicate(self) -> str:
        """Empty where the title already says it."""
        lead = self.rows[0]
        if not lead.title or self._shared_title:
            return ""
        is_one_group = lead.requirement.startswith("(") and lead.requirement.find(")") == len(lead.requirement) - 1
        return lead.requirement[1:-1] if is_one_group else lead.requirement

    @property
    def clears(self) -> str:
        """The rules that its one action clears, if there are several."""
        names = dict.fromkeys(row.id or row.requirement for row in self.rows)
        return f"for {listed(names, _RULES_NAMED)}" if len(names) > 1 or self._shared_title else ""

    @property
    def seen(self) -> list[str]:
        gist = [text for row in self.rows for text in row.gist] if self._shared_title else []
        whole = [text for row in self.rows for text in (row.detail, row.printed) if text]
        return list(dict.fromkeys(gist or whole))

    @property
    def next(self) -> NextStep | None:
        return self.rows[0].next


class Listing(NamedTuple):
    """Some items under a label."""

    label: str
    items: Sequence[object]
    are_sentences: bool = False
    """If not, they hold names and places from the user's files."""


def title_of(row: Row) -> str:
    if row.origin == GATE:
        return row.requirement[:1].upper() + row.requirement[1:]
    return row.title or row.requirement


def _actor(row: Row) -> Actor:
    return row.next.actor if row.next else Actor.AUTHOR


def to_do(verdict: Verdict) -> list[tuple[Actor, list[Entry]]]:
    """What the author can fix comes before what waits for a person."""
    by_step: dict[object, list[Row]] = {}
    for row in verdict.blockers:
        by_step.setdefault(row.next or row, []).append(row)
    entries = [_entry(rows, verdict) for rows in by_step.values()]
    # A failing check has a command of its own to run, and mending it often clears the entries after it.
    entries.sort(key=lambda entry: (entry.truth is not Truth.FALSE, bool(entry.next and entry.next.only_checks_again)))
    groups = [(actor, [each for each in entries if _actor(each.rows[0]) is actor]) for actor in _HEADINGS]
    return [(actor, group) for actor, group in groups if group]


def heading_for(actor: Actor) -> str:
    return _HEADINGS[actor]


def _entry(rows: Sequence[Row], verdict: Verdict) -> Entry:
    """A rule's row leads, since its title is the team's own. What a reviewer is shown apart is not repeated."""
    rows = sorted(rows, key=lambda row: (row.truth is not Truth.FALSE, not row.title))
    findings = dict.fromkeys(finding for row in rows for finding in row.findings)
    shown_apart = set(verdict.changed_expectations)
    return Entry(rows, [finding for finding in findings if finding not in shown_apart])


def one_each(rows: Iterable[Row]) -> list[Entry]:
    return [Entry([row], row.findings) for row in rows]


def advice(verdict: Verdict) -> list[Entry]:
    """Unnoticed faults are advice too, and are listed for the reviewer."""
    unmet = [row for row in verdict.rows if row.advisory and row.truth is not Truth.TRUE]
    return one_each(row for row in unmet if row.id != "faults-noticed")


def headline(verdict: Verdict) -> tuple[Truth, str]:
    """The verdict in one line. It counts the entries below it."""
    if not verdict.complete:
        tallies = [f"{len(entries)} {_TALLIES[actor]}" for actor, entries in to_do(verdict)]
        truth = Truth.all([Truth.UNKNOWN, *(row.truth for row in verdict.blockers)])
        return truth, f"Blocked: {', '.join(tallies)}"
    met = sum(row.truth is Truth.TRUE and not row.advisory for row in verdict.rows)
    waived = sum(row.waived for row in verdict.rows)
    return Truth.TRUE, f"Complete: {count(met, 'requirement')} met" + (f", {waived} waived" if waived else "")


def context(verdict: Verdict) -> list[str]:
    diff = verdict.diff
    base = verdict.base[:10] if verdict.base == verdict.base_commit else verdict.base
    size = f"{count(diff.files_changed, 'file')}, +{diff.lines_added} -{diff.lines_removed} against {base}"
    lines = [f"{verdict.change[0].upper()}{verdict.change[1:]}: {size}" if verdict.change else size]
    if verdict.bound_by != "implicit":
        lines.append(f"Task {verdict.task_id} ({verdict.task_kind}), by {verdict.bound_by}")
    profiles = f"{', '.join(verdict.profiles)}, " if verdict.profiles else ""
    origin = verdict.rules if verdict.rules == "built in" else f"from {verdict.rules}"
    return [*lines, f"Rules: {profiles}{origin}"]


def to_approve(verdict: Verdict) -> list[Listing]:
    """What a reviewer should see, whether or not the change is complete."""
    in_a_blocker = {finding for row in verdict.blockers for finding in row.findings}
    unnoticed = [fault.finding for fault in verdict.faults if not fault.noticed]
    listings = [
        Listing("Changed expectations", verdict.changed_expectations),
        Listing("Declarations", verdict.relaxations, are_sentences=True),
        Listing("Waivers", verdict.waivers, are_sentences=True),
        Listing("Changed rules", verdict.changed_rules),
        Listing("Added suppressions", verdict.suppressions),
        Listing("Unnoticed faults", [finding for finding in unnoticed if finding not in in_a_blocker]),
        Listing("Tests removed or renamed", verdict.removed_tests),
        Listing("Tests newly skipped", verdict.skipped_tests),
        Listing("Flaky tests, which count as no evidence", verdict.flaky_tests),
    ]
    return [listing for listing in listings if listing.items]


def proved(verdict: Verdict) -> Iterator[Listing]:
    """Each a sentence, and the tests that it is about."""
    for sentence in verdict.proved:
        yield Listing(sentence, verdict.red_to_green)
    for sentence in verdict.held:
        yield Listing(sentence, ())
