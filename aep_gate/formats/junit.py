"""JUnit XML, as the many tools that write it really do."""

import re
from sys import intern
from typing import NamedTuple

from aep_gate.formats.results import FAILED, PASSED, SKIPPED, Case, Result
from aep_gate.formats.xml_events import stream

_WORST_LAST = (SKIPPED, PASSED, FAILED)
_STATUS_WORDS = {
    **dict.fromkeys(("disabled", "skipped", "notrun", "ignored", "pending", "todo", "suppressed"), SKIPPED),
    **dict.fromkeys(("fail", "failed", "failure", "error", "errored"), FAILED),
}
_PLACE = re.compile(r"(?<![^\s(\"'])(?:file://)?([\w./@+-]{1,300}\.[A-Za-z]{1,6})(?::|\", line )([0-9]{1,9})")
_TRACE_KEPT = 20_000
_CTEST_SKIPS = ("SKIP_", "Disabled")
_CTEST_FAULTS = ("Unable to find executable", "Required Files Missing", "Fixture dependency failed", "Failed to ")


class _Suite(NamedTuple):
    """A <testsuite> or <testsuites> element that has not ended yet."""

    number: int
    name: str = ""
    file: str = ""
    todo_failures_before: int = 0
    failures: str = ""
    """The count that its header gives."""


def read_junit(path: str) -> Result:
    reader = _Reader()
    stream(path, "JUnit", ("testsuites", "testsuite"), reader.start, reader.end, reader.text)
    cases = list(reader.cases.values())
    if reader.admitted and not any(case.status == FAILED for case in cases):
        cases.append(Case("", "the report's header", FAILED, message="it admits failures that no test case shows"))
    return Result(cases)


def _exceeds(count: str, expected: int) -> bool:
    """Whether a header's count is above `expected`. A count that is no number is taken to be."""
    try:
        return not 0 <= float(count.strip() or 0) <= expected
    except ValueError:
        return True


def _could_not_start(case: dict[str, str], reason: str) -> bool:
    """CTest fails a test that it could not start, but its report writes that test as skipped."""
    if case.get("status") != "notrun" or not reason or reason.startswith(_CTEST_SKIPS):
        return False
    # CTest gives each case its own name as its class.
    return reason.startswith(_CTEST_FAULTS) or case.get("classname") == case.get("name")


class _Reader:
    def __init__(self) -> None:
        self.cases: dict[object, Case] = {}
        self.admitted = False
        self.suites = [_Suite(0)]
        self.todo_failures = 0
        self.is_todo = False
        self.opened = 0
        self.case: dict[str, str] | None = None
        self.status = PASSED
        self.message = ""
        self.trace = ""
        self.in_failure = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "testcase":
            self.case, self.message, self.trace = attributes, "", ""
            self.is_todo = False
            self.status = _STATUS_WORDS.get(attributes["status"].lower(), PASSED) if "status" in attributes else PASSED
        elif tag in ("failure", "error"):
            self.admitted |= self.case is None
            self.status, self.in_failure = FAILED, True
            self.message = self.message or attributes.get("message", "")
        elif tag == "skipped":
            self._read_skip(attributes)
        elif tag in ("testsuite", "testsuites"):
            self.opened += 1
            name = attributes.get("name", "") if tag == "testsuite" else ""
            file = attributes.get("file") or self.suites[-1].file
            self.suites.append(_Suite(self.opened, name, file, self.todo_failures, attributes.get("failures", "")))
            self.admitted |= _exceeds(attributes.get("errors", ""), 0)

    def _read_skip(self, attributes: dict[str, str]) -> None:
        reason = attributes.get("message", "")
        self.is_todo = attributes.get("type") == "todo"
        if self.case and _could_not_start(self.case, reason):
            self.status = FAILED
            self.message = reason
        elif self.status != FAILED:
            self.status = SKIPPED

    def text(self, data: str) -> None:
        if self.in_failure and len(self.trace) < _TRACE_KEPT:
            self.trace += data[:_TRACE_KEPT]

    def end(self, tag: str) -> None:
        if tag == "testcase" and self.case is not None:
            self._close(self.case)
            self.case = None
        elif tag in ("failure", "error"):
            self.in_failure = False
        elif tag in ("testsuite", "testsuites"):
            suite = self.suites.pop()
            self.admitted |= _exceeds(suite.failures, self.todo_failures - suite.todo_failures_before)

    def _close(self, attributes: dict[str, str]) -> None:
        suite, suite_name, suite_file, _, _ = self.suites[-1]
        if self.is_todo and self.status == FAILED:
            # Node expects a `todo` test to fail, and exits 0. It still counts the failure in the suite's header.
            self.status = SKIPPED
            self.todo_failures += 1
        owner, name = attributes.get("classname", "").strip(), attributes.get("name", "").strip()
        # node's own runner gives every case the class `test`, and jest repeats the name there.
        if not owner or (owner == "test" and suite_name) or (owner == name and " " in attributes["name"]):
            owner = suite_name.removeprefix("undefined")
        file = intern(attributes["file"]) if "file" in attributes else suite_file
        # `_make` skips the argument handling of a call, which shows with 100,000 cases.
        case = Case._make((intern(owner), name, self.status, file, 0, ""))
        if self.status == FAILED:
            case = self._located(case, attributes.get("line", ""))
        key = (suite, owner, name) if name else len(self.cases)
        earlier = self.cases.setdefault(key, case)
        if earlier is not case and _WORST_LAST.index(case.status) > _WORST_LAST.index(earlier.status):
            self.cases[key] = case

    def _located(self, case: Case, line: str) -> Case:
        """The place is the trace's last frame in the test's own file, else what the case itself says."""
        message = (self.message or self.trace).strip().partition("\n")[0][:200]
        for path, number in reversed(_PLACE.findall(self.trace)):
            if case.is_in(path):
                return case._replace(file=case.file or path, line=int(number), message=message)
        return case._replace(line=int(line) if line.isdecimal() and len(line) < 10 else 0, message=message)
