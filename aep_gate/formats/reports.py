"""Reads one report file of a named format."""

import os
from dataclasses import replace

from aep_gate.errors import ReportError
from aep_gate.formats.results import Result

MAX_REPORT_BYTES = 512 * 2**20


def within_limit(path: str) -> str:
    if os.path.getsize(path) > MAX_REPORT_BYTES:
        raise ReportError(f"{path}: the report is larger than {MAX_REPORT_BYTES // 2**20} MiB", "shard the suite")
    return path


def read_report(form: str, path: str) -> Result:
    """`form` is `junit`, `sarif` or `coverage`."""
    from aep_gate.formats import coverage, junit, sarif

    readers = {"junit": junit.read_junit, "sarif": sarif.read_sarif, "coverage": coverage.read_coverage}
    try:
        return replace(readers[form](within_limit(path)), files=1)
    except ReportError:
        from aep_gate.formats.other_formats import refuse_if_known

        refuse_if_known(path)
        raise
    except OSError as error:
        raise ReportError(f"cannot read {path}: {error.strerror}", "check the path") from None
