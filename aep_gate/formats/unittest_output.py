"""What `python -m unittest -v` prints.

A test's own printing is mixed with it, so the results count only if they add up to the summary.
"""

import re
from collections import Counter
from collections.abc import Iterable

from aep_gate.formats.printed import LONGEST_MESSAGE, plain
from aep_gate.formats.results import FAILED, PASSED, SKIPPED, WHOLE_FILE, Case, Result

_NAME = r"([\w.]+) \(([\w.]*)\)"
_STARTED = re.compile(rf"{_NAME}(?: \.\.\. ?|$)")
_SUBTEST = re.compile(rf"  {_NAME} [(\[]")
_FAILURE = re.compile(rf"(FAIL|ERROR|UNEXPECTED SUCCESS): {_NAME}")
_ERROR = re.compile(r"[A-Za-z_][\w.]*(Error|Exception)\b")
_RAN = re.compile(r"Ran ([0-9]{1,9}) tests? in ")
_VERDICT = re.compile(r"(?:OK|FAILED|NO TESTS RAN)(?: \((.*)\))?")
_FIXTURES = ("setUpClass", "tearDownClass", "setUpModule", "tearDownModule")
_ABOVE_A_FAILURE = "=" * 70
_ABOVE_THE_SUMMARY = "-" * 70

Key = tuple[str, str]


def read_unittest(lines: Iterable[str]) -> Result | None:
    """None if no test began, or if the tests cannot be told from what they printed."""
    reader = _Reader()
    for line in map(plain, lines):
        reader.read(line)
    if not reader.summaries:
        # After a crash or `os._exit`, there is no summary by which to check the passes.
        return Result([Case(*reader.current, FAILED, message="it did not finish")], files=1) if reader.current else None
    if len(reader.summaries) == 1 and reader.summaries[0] == reader.seen:
        return Result(list(reader.cases.values()), files=1)
    # With None the exit status would count as a test, and it is 0 when every test is skipped.
    return Result(files=1) if any(map(_ran_nothing, reader.summaries)) else None


def _ran_nothing(summary: Counter[str]) -> bool:
    return not summary["failures"] and summary["tests"] == summary["skipped"] + summary["expected failures"]


class _Reader:
    def __init__(self) -> None:
        self.cases: dict[Key, Case] = {}
        self.current: Key | None = None
        self.seen: Counter[str] = Counter()
        """The counts that the summary should give."""
        self.summaries: list[Counter[str]] = []
        self._awaits_the_verdict = False
        self._is_in_failures = False
        self._line_above = ""

    def read(self, line: str) -> None:
        if self._line_above.endswith(_ABOVE_THE_SUMMARY) and (ran := _RAN.match(line)):
            self.summaries.append(Counter(tests=int(ran[1])))
            self._awaits_the_verdict = True
        elif self.summaries:
            # Standard output is buffered, so most of what the tests printed comes after the summary.
            self._read_verdict(line)
        elif self._line_above.endswith(_ABOVE_A_FAILURE) and (failure := _FAILURE.match(line)):
            self._read_failure(failure[1], _key(failure[2], failure[3]))
        elif not self._is_in_failures:
            self._read_progress(line)
        elif self.current and _ERROR.match(line):
            self.cases[self.current] = self.cases[self.current]._replace(message=line[:LONGEST_MESSAGE])
        self._line_above = line

    def _read_verdict(self, line: str) -> None:
        if self._awaits_the_verdict and (verdict := _VERDICT.fullmatch(line)):
            self._awaits_the_verdict = False
            for part in (verdict[1] or "").split(", "):
                word, _, number = part.partition("=")
                if re.fullmatch("[0-9]{1,9}", number):
                    self.summaries[-1]["failures" if word == "errors" else word] += int(number)

    def _read_failure(self, kind: str, key: Key) -> None:
        self._is_in_failures = True
        self.current = key
        if kind != "UNEXPECTED SUCCESS":
            self.seen["failures"] += 1
            self.cases[key] = Case(key[0], WHOLE_FILE if key[1] in _FIXTURES else key[1], FAILED)
        elif key not in self.cases:
            self.current = None

    def _read_progress(self, line: str) -> None:
        position = 0
        # Before Python 3.11, a test whose subtest fails does not end its line.
        while started := _STARTED.match(line, position):
            position = started.end()
            self.current = _key(started[1], started[2])
            self.cases.setdefault(self.current, Case(*self.current, PASSED))
            if started[1] not in _FIXTURES:
                self.seen["tests"] += 1
        if line.endswith(("'", '"')) and ("skipped '" in line or 'skipped "' in line):
            self._read_skip(line)
        elif line.endswith("expected failure"):
            self._mark("expected failures", SKIPPED)
        elif line.endswith("unexpected success"):
            self._mark("unexpected successes", FAILED, "it was expected to fail, and passed")

    def _read_skip(self, line: str) -> None:
        """A test that skips a subtest still runs. Before Python 3.11, it cannot be told from one that is skipped."""
        subtest = _SUBTEST.match(line)
        if subtest and _key(subtest[1], subtest[2]) == self.current:
            self.seen["skipped"] += 1
        else:
            self._mark("skipped", SKIPPED)

    def _mark(self, counted_as: str, status: str, message: str = "") -> None:
        self.seen[counted_as] += 1
        if self.current and self.cases[self.current].status != FAILED:
            self.cases[self.current] = Case(*self.current, status, message=message)


def _key(name: str, in_brackets: str) -> Key:
    """Since Python 3.11, the brackets hold the test's name after its class."""
    return in_brackets.removesuffix(f".{name}"), name
