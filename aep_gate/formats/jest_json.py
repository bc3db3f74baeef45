"""The file that `jest --json --outputFile` writes."""

import json
import re
from collections.abc import Iterator
from typing import Any

from aep_gate.errors import GateError
from aep_gate.formats.printed import before_the_stack, without_terminal_codes
from aep_gate.formats.reports import within_limit
from aep_gate.formats.results import FAILED, PASSED, SKIPPED, WHOLE_FILE, WORST_LAST, Case, Result

_TRACE_KEPT = 20_000
_LINE_NUMBER = re.compile(r"[0-9]{1,9}")
_NAMES_AN_ERROR = re.compile(r"\w*Error: ")


def read_jest(path: str) -> Result | None:
    """None if jest wrote no such file, or not the whole of it."""
    cases: dict[tuple[str, str], Case] = {}
    try:
        with open(within_limit(path), "rb") as file:
            report = json.load(file)
        for test_file in report["testResults"]:
            for case in _cases(test_file):
                # Two tests may have one title, and one file may run in several projects. The worst result counts.
                earlier = cases.setdefault((case.owner, case.name), case)
                if WORST_LAST.index(case.status) > WORST_LAST.index(earlier.status):
                    cases[case.owner, case.name] = case
    except (OSError, GateError, ValueError, RecursionError, LookupError, TypeError, AttributeError):
        return None
    return Result(list(cases.values()), files=1)


def _cases(test_file: Any) -> Iterator[Case]:
    path, has_failures = _text(test_file["name"]), False
    for test in test_file["assertionResults"]:
        name = _text(" > ".join([*test["ancestorTitles"], test["title"]]))
        if test["status"] == "failed":
            has_failures = True
            trace = _text("\n".join(test["failureMessages"])[:_TRACE_KEPT])
            line = _LINE_NUMBER.match(trace.partition(f"{path}:")[2])
            yield Case(path, name, FAILED, path, int(line[0]) if line else 0, before_the_stack(trace.splitlines()))
        else:
            yield Case(path, name, PASSED if test["status"] == "passed" else SKIPPED, path)
    if test_file["status"] == "failed" and not has_failures:
        lines = _text(test_file["message"][:_TRACE_KEPT]).splitlines()
        # Jest puts a page of advice above a syntax error.
        errors = [line for line in lines if _NAMES_AN_ERROR.match(line.strip())]
        yield Case(path, WHOLE_FILE, FAILED, path, 0, before_the_stack(errors or lines))


def _text(value: str) -> str:
    """A JavaScript string may hold half of a surrogate pair, which cannot be written out."""
    return without_terminal_codes(value).encode(errors="replace").decode()
