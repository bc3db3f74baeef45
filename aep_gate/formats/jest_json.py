"""The file that `jest --json --outputFile` writes."""

import json
import re
from collections.abc import Iterator
from typing import Any

from aep_gate.formats.results import FAILED, PASSED, SKIPPED, WHOLE_FILE, Case, Result

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def read_jest(path: str) -> Result | None:
    """None if jest wrote no such file, or not the whole of it."""
    try:
        with open(path, "rb") as file:
            report = json.load(file)
        return Result([case for each in report["testResults"] for case in _cases(each)], files=1)
    except (OSError, ValueError, RecursionError, LookupError, TypeError, AttributeError):
        return None


def _cases(test_file: Any) -> Iterator[Case]:
    path, has_failures = str(test_file["name"]), False
    for test in test_file["assertionResults"]:
        name = " > ".join([*test["ancestorTitles"], test["title"]])
        if test["status"] == "failed":
            has_failures = True
            trace = "\n".join(test["failureMessages"])
            line = re.search(rf"{re.escape(path)}:([0-9]{{1,9}})", trace)
            yield Case(path, name, FAILED, path, int(line[1]) if line else 0, _summary(trace))
        else:
            yield Case(path, name, PASSED if test["status"] == "passed" else SKIPPED, path)
    if test_file["status"] == "failed" and not has_failures:
        yield Case(path, WHOLE_FILE, FAILED, path, 0, _summary(test_file["message"]))


def _summary(trace: str) -> str:
    """The lines before the stack, which hold what was expected and what was received."""
    text = _COLOUR.sub("", trace).partition("\n    at ")[0]
    return " ".join(text.split())[:200]
