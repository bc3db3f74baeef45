"""Whether an artifact's lifecycle lets it take the status that the branch gives it."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from aep_gate.documents.artifacts import Artifact
from aep_gate.documents.lifecycle import Lifecycle, StatusDates, StatusEvidence
from aep_gate.documents.times import parse_instant
from aep_gate.documents.workflow import reach
from aep_gate.verdict import GATE, Row, Truth


def lifecycle_row(
    lifecycle: Lifecycle, old: Artifact | None, new: Artifact, records: Mapping[str, int], now: datetime
) -> Row:
    """`records` counts the evidence by kind. One branch may take an artifact through several statuses."""
    start = old.status if old and old.kind == new.kind else lifecycle.initial
    truth, detail = _StatusChange(lifecycle, new, records, now).judge(start)
    return Row(f"{new.id} follows its lifecycle", truth, GATE, detail, id=f"lifecycle:{new.id}")


class _StatusChange(NamedTuple):
    lifecycle: Lifecycle
    artifact: Artifact
    records: Mapping[str, int]
    now: datetime

    def judge(self, start: str) -> tuple[Truth, str]:
        end = self.artifact.status
        came_from = reach(start, self._next_statuses)
        if end not in came_from:
            return Truth.FALSE, f"a {self.artifact.kind} cannot go from {start} to {end}"
        if end in reach(start, self._open_next_statuses):
            return Truth.TRUE, ""
        # Every way has a status that lacks something. Name the last one on the shortest way.
        status = end
        while not self._lacks(status):
            status = came_from[status] or start
        return Truth.UNKNOWN, f"`{status}` takes {' and '.join(self._lacks(status))}"

    def _next_statuses(self, status: str) -> tuple[str, ...]:
        return self.lifecycle.transitions.get(status, ())

    def _open_next_statuses(self, status: str) -> list[str]:
        return [each for each in self._next_statuses(status) if not self._lacks(each)]

    def _lacks(self, status: str) -> list[str]:
        """What is still needed before the artifact may take a status, in words."""
        lacking = []
        for needed in self.lifecycle.requires.get(status, ()):
            if not self._is_met(needed):
                lacking.append(f"{needed.at_least} {needed.evidence}")
        if status in self.lifecycle.when:
            lacking += self._unmet_dates(self.lifecycle.when[status])
        return lacking

    def _is_met(self, needed: StatusEvidence) -> bool:
        if self.records.get(needed.evidence, 0) >= needed.at_least:
            return True
        return any(self._is_met(alternative) for alternative in needed.alternatives)

    def _unmet_dates(self, keys: StatusDates) -> list[str]:
        """A date that is missing or cannot be read is not met."""
        unmet = []
        if keys.after is not None:
            opens = self._date(keys.after)
            if opens is None or self.now <= opens:
                unmet.append(f"a time after the date in `{keys.after}`")
        if keys.before is not None:
            closes = self._date(keys.before)
            if closes is None or self.now > closes:
                unmet.append(f"a time before the date in `{keys.before}`")
        return unmet

    def _date(self, key: str) -> datetime | None:
        try:
            return parse_instant(self.artifact.metadata.get(key)).time
        except ValueError:
            return None
