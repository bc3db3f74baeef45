"""What stable `cargo test` prints. It has no other format."""

import re
from collections import Counter
from collections.abc import Iterable

from aep_gate.formats.results import FAILED, PASSED, SKIPPED, Case, Result

_STATUSES = {"ok": PASSED, "FAILED": FAILED, "ignored": SKIPPED}
_BINARY = re.compile(r"\s+Running (?:unittests )?(\S+) \(.*?([^/\\]+?)-[0-9a-f]+(?:\.exe)?\)|\s+Doc-tests (\S+)")
_TEST = re.compile(r"test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED|ignored)\b")
_SUMMARY = re.compile(r"test result: \w+\. ([0-9]{1,9}) passed; ([0-9]{1,9}) failed; ([0-9]{1,9}) ignored")
_FAILURE = re.compile(r"---- (.+) stdout ----")
_PANIC = re.compile(r"thread .* panicked at ([^:\s]+):([0-9]{1,9}):[0-9]+:")
_LINE_NUMBER = re.compile(r" ?\(line [0-9]+\)")


def read_cargo_test(lines: Iterable[str]) -> Result | None:
    """None if no binary ran, or if what the tests printed got mixed with their results."""
    reader = _Reader()
    for line in lines:
        reader.read(line.rstrip())
    if not reader.summaries or not reader.adds_up:
        return None
    return Result([*reader.finished, *reader.running.values()], files=1)


class _Reader:
    def __init__(self) -> None:
        self.finished: list[Case] = []
        self.running: dict[str, Case] = {}
        """The tests of the binary that has not printed its summary yet."""
        self.summaries = 0
        self.adds_up = True
        self._owner = ""
        self._seen: Counter[str] = Counter()
        self._in_captured_output = False
        self._failing = ""
        self._message_lines_left = 0

    def read(self, line: str) -> None:
        if summary := _SUMMARY.match(line):
            self._end_binary(list(map(int, summary.groups())))
        elif self._in_captured_output:
            self._read_failure(line)
        elif line == "failures:":
            self._in_captured_output = True
        elif binary := _BINARY.fullmatch(line):
            self._owner = f"{binary[3]} (doc tests)" if binary[3] else f"{binary[2]} ({binary[1]})"
            self._seen.clear()
        elif test := _TEST.match(line):
            # A doc test's name holds its line number, which any edit above it would change.
            name = _LINE_NUMBER.sub("", test[1])
            self._seen[name] += 1
            name += f"[{self._seen[name]}]" if self._seen[name] > 1 else ""
            self.running[test[1]] = Case(self._owner, name, _STATUSES[test[2]])

    def _read_failure(self, line: str) -> None:
        case = self.running.get(self._failing)
        if failure := _FAILURE.fullmatch(line):
            self._failing, self._message_lines_left = failure[1], 0
        elif case and not case.line and (panic := _PANIC.match(line)):
            self.running[self._failing] = case._replace(file=panic[1], line=int(panic[2]))
            self._message_lines_left = 3
        elif case and self._message_lines_left and line and not line.startswith(("note:", "stack backtrace")):
            self.running[self._failing] = case._replace(message=f"{case.message} {line.strip()}".strip()[:200])
            self._message_lines_left -= 1
        else:
            self._message_lines_left = 0

    def _end_binary(self, counts: list[int]) -> None:
        statuses = [case.status for case in self.running.values()]
        self.adds_up &= counts == [statuses.count(status) for status in (PASSED, FAILED, SKIPPED)]
        self.finished += self.running.values()
        self.running = {}
        self.summaries += 1
        self._in_captured_output = False
