"""Reads a coverage report in whichever of the four formats it has."""

import os

from aep_gate.formats.coverage_text import read_go_profile, read_lcov
from aep_gate.formats.coverage_xml import read_coverage_xml
from aep_gate.formats.results import Result, no_report
from aep_gate.formats.xml_events import refuse, start_of


def read_coverage(path: str) -> Result:
    start = start_of(path)
    if start.startswith("<"):
        reports = read_coverage_xml(path)
    elif start.startswith("mode:"):
        reports = [read_go_profile(path)]
    elif start:
        reports = read_lcov(path)
    else:
        refuse(path, "not a coverage report: it is empty, or its encoding is unknown")
    is_measured = any(any(report.files.values()) for report in reports)
    folder = os.path.realpath(os.path.dirname(path))
    return Result(
        coverage=[report._replace(folder=folder) for report in reports],
        doubt=None if is_measured else no_report("the coverage report has no measurable line"),
    )
