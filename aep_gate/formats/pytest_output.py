"""The list of passes that `pytest -rp` prints at its end.

pytest's JUnit report writes a test that skips one subtest just as it writes a skipped test. The list tells them apart.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from aep_gate.formats.results import FAILED, PASSED, SKIPPED, Result

_HEADING = re.compile(r"=+ short test summary info =+")

Key = tuple[str, str]
"""A test's module or class, without the folders, and its name. The report and the list give different folders."""


def with_listed_passes(result: Result, lines: Iterable[str]) -> Result:
    """Marks as passed the skipped tests of a JUnit report that pytest lists as passed."""
    if not result.count(SKIPPED):
        return result
    listed = _listed_passes(lines)
    keys = [(case.owner.rpartition(".")[2], case.name) for case in result.cases]
    not_failed = Counter(key for key, case in zip(keys, result.cases, strict=True) if case.status != FAILED)
    cases = []
    for key, case in zip(keys, result.cases, strict=True):
        # Tests in two folders may share a key. Then all of them must be listed.
        has_passed = case.status == SKIPPED and listed[key] == not_failed[key]
        cases.append(case._replace(status=PASSED) if has_passed else case)
    return replace(result, cases=cases)


def _listed_passes(lines: Iterable[str]) -> Counter[Key]:
    """Counts the passes in the last list, since a test may print one of its own."""
    listed: Counter[Key] = Counter()
    is_in_the_list = False
    for line in map(str.rstrip, lines):
        if _HEADING.fullmatch(line):
            listed.clear()
            is_in_the_list = True
        elif is_in_the_list and line.startswith("PASSED ") and "::" in line.partition("[")[0]:
            listed[_key(line.removeprefix("PASSED "))] += 1
    return listed


def _key(node_id: str) -> Key:
    path, bracket, parameters = node_id.partition("[")
    *_, owner, name = path.split("::")
    return owner.rpartition("/")[2].removesuffix(".py"), name + bracket + parameters
