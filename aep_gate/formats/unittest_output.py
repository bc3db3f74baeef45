"""What `python -m unittest -v` prints."""

import re
from collections.abc import Iterable

from aep_gate.formats.results import FAILED, PASSED, SKIPPED, Case, Result

_STARTED = re.compile(r"(\w+) \(([\w.]+)\)(?: \.\.\.|$)")
_FAILURE = re.compile(r"(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\w+) \(([\w.]+)\)")
_EXCUSED = re.compile(r"(?:^|\.\.\. )(skipped .*|expected failure)$")
_ERROR = re.compile(r"[A-Za-z_][\w.]*(Error|Exception)\b")
_SUMMARY = re.compile(r"Ran ([0-9]{1,9}) tests? in ")


def read_unittest(lines: Iterable[str]) -> Result | None:
    """None if the run did not reach its summary, or if some of its tests cannot be told from what they printed."""
    cases: dict[tuple[str, str], Case] = {}
    current, ran, in_failures = None, None, False
    for line in map(str.rstrip, lines):
        if failure := _FAILURE.match(line):
            current, in_failures = _key(failure), True
            cases[current] = Case(*current, FAILED)
        elif summary := _SUMMARY.match(line):
            ran = int(summary[1])
        elif in_failures:
            if current and _ERROR.match(line):
                cases[current] = cases[current]._replace(message=line[:200])
        else:
            if started := _STARTED.match(line):
                current = _key(started)
                cases[current] = Case(*current, PASSED)
            # An indented line is about one subtest.
            if current and not line.startswith(" ") and _EXCUSED.search(line):
                cases[current] = cases[current]._replace(status=SKIPPED)
    return Result(list(cases.values()), files=1) if ran is not None and ran <= len(cases) else None


def _key(found: re.Match[str]) -> tuple[str, str]:
    """Since Python 3.11, the brackets hold the test's name after its class."""
    return found[2].removesuffix(f".{found[1]}"), found[1]
