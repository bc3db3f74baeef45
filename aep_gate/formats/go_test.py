"""The events that `go test -json` prints, one JSON object a line."""

import json
import re
from collections.abc import Iterable
from typing import Any

from aep_gate.formats.results import FAILED, PASSED, SKIPPED, WHOLE_FILE, Case, Result

_STATUSES = {"pass": PASSED, "fail": FAILED, "skip": SKIPPED}
_PLACED_MESSAGE = re.compile(r"\s*(?:\./)?([\w./-]+\.go):([0-9]{1,9}):(?:[0-9]+:)? ?(.*)")


def read_go_test(lines: Iterable[str]) -> Result | None:
    """None if there is no event among the lines."""
    cases: dict[tuple[str, str], Case] = {}
    messages: dict[tuple[str, str], re.Match[str]] = {}
    failed_packages, has_events = [], False
    for event in map(_event, lines):
        if not event:
            continue
        has_events = True
        package = event.get("Package") or event.get("ImportPath", "").partition(" ")[0]
        key = (package, event.get("Test", ""))
        action = event["Action"]
        if action.endswith("output") and (placed := _PLACED_MESSAGE.match(event.get("Output", ""))):
            messages.setdefault(key, placed)
        elif action == "run" and key[1]:
            # After a panic or `os.Exit`, a test that began gets no result.
            cases.setdefault(key, Case(*key, FAILED, message="it did not finish"))
        elif action in _STATUSES and key[1] and (key not in cases or cases[key].message or action == "fail"):
            cases[key] = Case(*key, _STATUSES[action])
        elif action == "fail" and not key[1]:
            failed_packages.append(package)
    with_failed_tests = {case.owner for case in cases.values() if case.status == FAILED}
    for package in failed_packages:
        if package not in with_failed_tests:
            cases[package, ""] = Case(package, WHOLE_FILE, FAILED, message="it did not build or start")
    for key, placed in messages.items():
        if key in cases and cases[key].status == FAILED:
            cases[key] = cases[key]._replace(message=f"{placed[1]}:{placed[2]}: {placed[3][:200]}")
    return Result(list(cases.values()), files=1) if has_events else None


def _event(line: str) -> dict[str, str] | None:
    try:
        event: Any = json.loads(line) if line.startswith("{") else None
    except (ValueError, RecursionError):
        return None
    if not isinstance(event, dict):
        return None
    texts = {key: value for key, value in event.items() if isinstance(value, str)}
    return texts if "Action" in texts else None
