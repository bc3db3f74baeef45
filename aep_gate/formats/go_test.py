"""The events that `go test -json` prints, one JSON object a line.

Go makes them from what the test binary prints, so a test can print its own. Those that cannot be real are left out.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from aep_gate.formats.printed import LONGEST_MESSAGE, plain
from aep_gate.formats.results import FAILED, PASSED, SKIPPED, WHOLE_FILE, WORST_LAST, Case, Result

_STATUSES = {"pass": PASSED, "fail": FAILED, "skip": SKIPPED}
_TELLING_OUTPUT = re.compile(r"\s*(?:\./)?([\w./-]+\.go:[0-9]+:.*|panic: .*|fatal error: .*)")
# Before Go 1.24 there is no `FailedBuild`. This line is then the package's output, or no event at all.
_NOT_BUILT = re.compile(r"FAIL\t(\S+) \[(?:build|setup) failed\]\s*")
_CONTINUED = " " * 8
# A nested test's result, and testify's trace, which repeats the place with the checkout's path.
_NO_PART_OF_A_MESSAGE = ("--- FAIL", "--- PASS", "--- SKIP", "Error Trace:")


def read_go_test(lines: Iterable[str]) -> Result | None:
    """None if the lines name no package."""
    packages: defaultdict[str, _Package] = defaultdict(_Package)
    build_errors: dict[str, str] = {}
    for line in lines:
        event = _event(line)
        if "Package" in event:
            packages[event["Package"]].read(event)
        elif not_built := _NOT_BUILT.fullmatch(line):
            packages[not_built[1]].read({"Action": "fail", "FailedBuild": not_built[1]})
        elif message := _message(event):
            build_errors.setdefault(event.get("ImportPath", ""), message)
    cases = [case for name, package in packages.items() for case in package.cases(name, build_errors)]
    unbuilt = [case.id for case in cases if case.name == WHOLE_FILE and packages[case.owner].is_unbuilt]
    return Result(cases, files=1, unbuilt=unbuilt) if packages else None


def _event(line: str) -> dict[str, str]:
    """Empty for a line that is no event."""
    try:
        event: Any = json.loads(line) if line.startswith("{") else {}
    except (ValueError, RecursionError):
        return {}
    texts = {key: value for key, value in event.items() if isinstance(value, str)}
    return texts if "Action" in texts else {}


def _message(event: dict[str, str]) -> str:
    found = _TELLING_OUTPUT.match(plain(event.get("Output", "")))
    return found[1][:LONGEST_MESSAGE] if found else ""


class _Package:
    def __init__(self) -> None:
        self._statuses: dict[str, str] = {}
        self._messages: dict[str, str] = {}
        self._unfinished: dict[str, None] = {}
        self._running: set[str] = set()
        """Of the top-level tests. Go starts the next one only when all have ended or paused."""
        self._has_failed = False
        self._failed_build = ""
        self._is_garbled = False

    @property
    def is_unbuilt(self) -> bool:
        """A package in which a test began was built, whatever that test prints."""
        return bool(self._failed_build) and not (self._statuses or self._unfinished)

    def read(self, event: dict[str, str]) -> None:
        action, test = event["Action"], event.get("Test", "")
        if action == "output":
            self._read_output(test, event)
        elif not test:
            self._has_failed |= action == "fail"
            self._failed_build = event.get("FailedBuild", self._failed_build)
        elif action == "run":
            self._start(test)
        elif action == "pause":
            self._running.discard(test)
        elif action == "cont" and test in self._unfinished and "/" not in test:
            self._running.add(test)
        elif action in _STATUSES:
            self._end(test, _STATUSES[action])

    def _read_output(self, test: str, event: dict[str, str]) -> None:
        """Go indents the further lines of a message by eight spaces. They often hold the values."""
        line = plain(event.get("Output", ""))
        if not test and (not_built := _NOT_BUILT.fullmatch(line)):
            self._failed_build = not_built[1]
        elif line.startswith(_CONTINUED) and test in self._messages:
            if not line.lstrip().startswith(_NO_PART_OF_A_MESSAGE):
                self._messages[test] = " ".join([self._messages[test], *line.split()])[:LONGEST_MESSAGE]
        elif message := _message(event):
            self._messages[test] = message

    def _start(self, test: str) -> None:
        """A benchmark that passes gets no result, so it is not waited for."""
        top_level = test.partition("/")[0]
        if test != top_level:
            if top_level in self._unfinished:
                self._unfinished[test] = None
        elif not self._running and not test.startswith("Benchmark"):
            self._unfinished[test] = None
            self._running.add(test)

    def _end(self, test: str, status: str) -> None:
        if test not in self._unfinished:
            # One of this test's two results was printed, and so may be any result between them.
            self._is_garbled |= test in self._statuses
            if status != FAILED:
                return
        self._unfinished.pop(test, None)
        self._statuses[test] = max(status, self._statuses.get(test, status), key=WORST_LAST.index)
        self._running.discard(test)

    def cases(self, package: str, build_errors: dict[str, str]) -> Iterator[Case]:
        # After `os.Exit` or a time-out, a test that began gets no result.
        statuses = {**self._statuses, **dict.fromkeys(self._unfinished, FAILED)}
        for test, status in statuses.items():
            if status == FAILED:
                otherwise = "it did not finish" if test in self._unfinished else ""
                yield Case(package, test, FAILED, message=self._messages.get(test, otherwise))
            elif not self._is_garbled:
                yield Case(package, test, status)
        if self._has_failed and FAILED not in statuses.values():
            message = build_errors.get(self._failed_build) or self._messages.get("", "it failed outside its tests")
            yield Case(package, WHOLE_FILE, FAILED, message=message)
