"""The report for programs: JSON, JUnit XML and GitHub's annotations."""

import json
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from aep_gate.report.escape import annotation, plain
from aep_gate.report.outline import title_of
from aep_gate.report.summary import first
from aep_gate.verdict import Finding, PlantedFault, Row, Truth, Verdict

ANNOTATIONS_PER_LEVEL = 10
_LEVEL_BELOW = {"error": "warning", "warning": "notice"}
_FINDINGS_IN_THE_DETAIL = 5


def row_json(row: Row) -> dict[str, Any]:
    return {
        "id": row.id,
        "title": title_of(row),
        "requirement": row.requirement,
        "truth": row.truth.value,
        "source": row.source,
        "detail": "; ".join(filter(None, (row.seen, *first(row.findings, _FINDINGS_IN_THE_DETAIL)))),
        "next": str(row.next or ""),
        "blocks": row.blocks,
        "waits_for_a_person": row.blocks and row.waits_for_a_person,
        "advisory": row.advisory,
        "waived": row.waived,
        "findings": list(map(_finding_json, row.findings)),
    }


def _finding_json(finding: Finding) -> dict[str, Any]:
    return {"message": finding.message, "path": finding.path, "line": finding.line}


def _fault_json(fault: PlantedFault) -> dict[str, Any]:
    return {"path": fault.path, "line": fault.line, "fault": fault.fault, "noticed": fault.noticed}


def render_json(verdict: Verdict) -> str:
    tests = ("red_to_green", "removed_tests", "skipped_tests", "flaky_tests")
    lists = ("profiles", "relaxations", "waivers", *tests, "notes")
    report = {
        "complete": verdict.complete,
        "task": {"id": verdict.task_id, "kind": verdict.task_kind, "bound_by": verdict.bound_by},
        **{name: getattr(verdict, name) for name in ("state", "base", "head", "rules")},
        "change": verdict.change,
        "diff": verdict.diff._asdict(),
        "rows": [row_json(row) for row in (*verdict.blockers, *(row for row in verdict.rows if not row.blocks))],
        "proved": verdict.proved,
        "faults": list(map(_fault_json, verdict.faults)),
        "changed_expectations": list(map(_finding_json, verdict.changed_expectations)),
        "suppressions": list(map(_finding_json, verdict.suppressions)),
        **{name: getattr(verdict, name) for name in lists},
    }
    return json.dumps(report, indent=2)


def render_junit(verdict: Verdict) -> str:
    """One test case a row. A blocker fails, whether it is wrong or unobserved; a waived or advised row is skipped."""
    from xml.etree import ElementTree

    root = ElementTree.Element("testsuites")
    excused = sum(row.truth is not Truth.TRUE and not row.blocks for row in verdict.rows)
    counts = {"tests": len(verdict.rows), "failures": len(verdict.blockers), "skipped": excused}
    suite = ElementTree.SubElement(
        root, "testsuite", {key: str(value) for key, value in counts.items()}, name="aep-gate"
    )
    for row in verdict.rows:
        case = ElementTree.SubElement(suite, "testcase", classname=plain(row.source), name=plain(row.requirement))
        if row.truth is not Truth.TRUE:
            outcome = ElementTree.SubElement(case, "failure" if row.blocks else "skipped", message=plain(row.seen))
            outcome.text = "\n".join(
                plain(str(each)) for each in (*row.findings, f"next: {row.next}" if row.next else "")
            )
    ElementTree.indent(root)
    return str(ElementTree.tostring(root, encoding="us-ascii", xml_declaration=True), "ascii")


def annotations(verdict: Verdict, level: str = "error") -> Iterator[str]:
    """GitHub shows only a few of each level, so advice takes the level below that of the blockers."""
    yield from islice(_annotations(verdict.blockers, level), ANNOTATIONS_PER_LEVEL)
    advised = [row for row in verdict.rows if row.advisory and row.findings]
    yield from islice(_annotations(advised, _LEVEL_BELOW[level]), ANNOTATIONS_PER_LEVEL)


def _annotations(rows: Sequence[Row], level: str) -> Iterator[str]:
    """Findings at their lines come first, and then the rows that have no place."""
    unplaced = []
    for row in rows:
        title = annotation(title_of(row), is_property=True)
        placed = [finding for finding in row.findings if finding.path]
        for finding in placed:
            where = f"file={annotation(finding.path, is_property=True)},line={finding.line or 1}"
            yield f"::{level} {where},title={title}::{annotation(finding.message)}"
        if not placed:
            unplaced.append(f"::{level} title={title}::{annotation(row.seen or row.requirement)}")
    yield from unplaced
