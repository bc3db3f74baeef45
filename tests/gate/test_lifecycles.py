"""Which statuses a branch may give an artifact."""

from datetime import UTC, datetime

import pytest

from aep_gate.documents.artifacts import Artifact
from aep_gate.documents.lifecycle import Lifecycle
from aep_gate.gate.lifecycles import lifecycle_row
from aep_gate.verdict import Truth

NOW = datetime(2026, 3, 10, tzinfo=UTC)
LIFECYCLE = Lifecycle.model_validate(
    {
        "initial": "draft",
        "transitions": {"draft": ["tested", "open"], "tested": ["shipped"]},
        "requires": {"tested": {"evidence": "test_result", "at_least": 2, "or": "review"}},
        "when": {"open": {"after": "starts", "before": "ends"}},
    }
)


def story(status, **metadata):
    return Artifact(id="story:a", kind="story", status=status, location="inline", metadata=metadata)


@pytest.mark.parametrize(
    ("old", "new", "records", "truth", "detail"),
    [
        (None, "draft", {}, Truth.TRUE, ""),
        (None, "shipped", {"test_result": 2}, Truth.TRUE, ""),
        (None, "shipped", {"review": 1}, Truth.TRUE, ""),
        (None, "shipped", {"test_result": 1}, Truth.UNKNOWN, "`tested` takes 2 test_result"),
        (story("tested"), "shipped", {}, Truth.TRUE, ""),
        (story("shipped"), "draft", {}, Truth.FALSE, "a story cannot go from shipped to draft"),
    ],
)
def test_each_status_on_the_way_takes_its_evidence(old, new, records, truth, detail):
    row = lifecycle_row(LIFECYCLE, old, story(new), records, NOW)
    assert (row.id, row.truth, row.detail) == ("lifecycle:story:a", truth, detail)


@pytest.mark.parametrize(
    ("dates", "detail"),
    [
        ({"starts": "2026-03-09", "ends": "2026-03-10"}, ""),
        ({"starts": "2026-03-10", "ends": "2026-03-11"}, "`open` takes a time after the date in `starts`"),
        ({"starts": "2026-03-01", "ends": "2026-03-09"}, "`open` takes a time before the date in `ends`"),
        ({"starts": "soon", "ends": "2026-03-11"}, "`open` takes a time after the date in `starts`"),
        ({"starts": "2026-03-01"}, "`open` takes a time before the date in `ends`"),
    ],
)
def test_a_status_is_open_only_between_its_dates(dates, detail):
    row = lifecycle_row(LIFECYCLE, None, story("open", **dates), {}, NOW)
    assert (row.blocks, row.detail) == (bool(detail), detail)
