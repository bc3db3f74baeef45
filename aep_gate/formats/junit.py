"""JUnit XML, as the many tools that write it really do."""

import re
from sys import intern
from typing import NamedTuple

from aep_gate.formats.printed import LONGEST_MESSAGE, before_the_stack
from aep_gate.formats.results import FAILED, PASSED, SKIPPED, WHOLE_FILE, WORST_LAST, Case, Result
from aep_gate.formats.xml_events import stream

_STATUS_WORDS = {
    **dict.fromkeys(("disabled", "skipped", "notrun", "ignored", "pending", "todo", "suppressed"), SKIPPED),
    **dict.fromkeys(("fail", "failed", "failure", "error", "errored"), FAILED),
}
# A frame of a trace: `path.py:12`, or Python's `"path.py", line 12`.
_PLACE = re.compile(r"(?<![^\s(\"'])(?:file://)?([\w./@+-]{1,300}\.[A-Za-z]{1,6})(?::|\", line )([0-9]{1,9})")
_TRACE_KEPT = 20_000
# pytest's next line then says where the value came from.
_ASSERTS_A_TRUTH_VALUE = re.compile(r"assert (not )?(True|False|None)$")
_ADDRESS = re.compile(r" at 0x[0-9a-f]+")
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
    if reader.admits_failures and not any(case.status == FAILED for case in cases):
        cases.append(
            Case("the report's header", WHOLE_FILE, FAILED, message="it admits failures that no test case shows")
        )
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


def _summary(message: str, trace: str) -> str:
    """The first line, and more where that line shows no values."""
    lines = (message or trace).strip().split("\n")
    if lines[0].endswith("mismatched") or "…" in lines[0]:
        # vitest shortens large values, and gives their difference in the trace.
        difference = trace.partition("+ Received\n")[2]
        lost, gained = (re.findall(rf"(?m)^[{sign}] +(.{{1,60}})", difference) for sign in "-+")
        if lost or gained:
            return f"expected {_first_of(lost)}, and got {_first_of(gained)}"
    if lines[0].rstrip().endswith(":"):
        return before_the_stack(lines)
    if _ASSERTS_A_TRUTH_VALUE.search(lines[0]) and len(lines) > 1:
        return before_the_stack([lines[0], _ADDRESS.sub("", lines[1].lstrip(" +"))])
    return lines[0][:LONGEST_MESSAGE]


def _first_of(lines: list[str]) -> str:
    return f"`{lines[0].removesuffix(',')}`" if lines else "nothing there"


class _Reader:
    def __init__(self) -> None:
        self.cases: dict[object, Case] = {}
        self.admits_failures = False
        """Whether the report shows a failure outside its test cases, such as in a suite's header."""
        self._suites = [_Suite(0)]
        self._suites_opened = 0
        self._todo_failures = 0
        # What is known so far of the <testcase> that is being read.
        self._attributes: dict[str, str] | None = None
        self._status = PASSED
        self._message = ""
        self._trace = ""
        self._is_todo = False
        self._is_in_failure = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "testcase":
            self._attributes = attributes
            self._message = self._trace = ""
            self._is_todo = False
            self._status = PASSED
            if "status" in attributes:
                self._status = _STATUS_WORDS.get(attributes["status"].lower(), PASSED)
        elif tag in ("failure", "error"):
            self._status = FAILED
            self._is_in_failure = True
            self._message = self._message or attributes.get("message", "")
            if self._attributes is None:
                self.admits_failures = True
        elif tag == "skipped":
            self._read_skip(attributes)
        elif tag in ("testsuite", "testsuites"):
            self._open_suite(attributes.get("name", "") if tag == "testsuite" else "", attributes)

    def text(self, data: str) -> None:
        if self._is_in_failure and len(self._trace) < _TRACE_KEPT:
            self._trace += data[:_TRACE_KEPT]

    def end(self, tag: str) -> None:
        if tag == "testcase" and self._attributes is not None:
            self._close_case(self._attributes)
            self._attributes = None
        elif tag in ("failure", "error"):
            self._is_in_failure = False
        elif tag in ("testsuite", "testsuites"):
            suite = self._suites.pop()
            if _exceeds(suite.failures, self._todo_failures - suite.todo_failures_before):
                self.admits_failures = True

    def _open_suite(self, name: str, attributes: dict[str, str]) -> None:
        self._suites_opened += 1
        file = attributes.get("file") or self._suites[-1].file
        failures = attributes.get("failures", "")
        self._suites.append(_Suite(self._suites_opened, name, file, self._todo_failures, failures))
        if _exceeds(attributes.get("errors", ""), 0):
            self.admits_failures = True

    def _read_skip(self, attributes: dict[str, str]) -> None:
        reason = attributes.get("message", "")
        self._is_todo = attributes.get("type") == "todo"
        if self._attributes and _could_not_start(self._attributes, reason):
            self._status = FAILED
            self._message = reason
        elif self._status != FAILED:
            self._status = SKIPPED

    def _close_case(self, attributes: dict[str, str]) -> None:
        suite = self._suites[-1]
        if self._is_todo and self._status == FAILED:
            # Node expects a `todo` test to fail, and exits 0. It still counts the failure in the suite's header.
            self._status = SKIPPED
            self._todo_failures += 1
        name = attributes.get("name", "").strip()
        owner = attributes.get("classname", "").strip()
        # Node's own runner gives every case the class `test`, and jest repeats the name there.
        if not owner or (owner == "test" and suite.name) or (owner == name and " " in attributes["name"]):
            owner = suite.name.removeprefix("undefined")
        file = intern(attributes["file"]) if "file" in attributes else suite.file
        # `_make` is quicker than a call with arguments, which matters with 100,000 cases.
        case = Case._make((intern(owner), name, self._status, file, 0, "", ""))
        if self._status == FAILED:
            case = self._located(case, attributes.get("line", ""))
        # A test that a suite repeats takes its worst result. Cases with no name are all different tests.
        key = (suite.number, owner, name) if name else len(self.cases)
        earlier = self.cases.setdefault(key, case)
        if earlier is not case and WORST_LAST.index(case.status) > WORST_LAST.index(earlier.status):
            self.cases[key] = case

    def _located(self, case: Case, line: str) -> Case:
        """The place is the trace's last frame in the test's own file, else what the case itself says."""
        message = _summary(self._message[:_TRACE_KEPT], self._trace)
        for path, number in reversed(_PLACE.findall(self._trace)):
            if case.is_in(path):
                return case._replace(file=case.file or path, line=int(number), message=message)
        is_a_line_number = line.isdecimal() and len(line) < 10
        return case._replace(line=int(line) if is_a_line_number else 0, message=message)
