"""Line coverage from LCOV and from the profile that `go test -coverprofile` writes."""

import re
from collections import Counter
from collections.abc import Iterator

from aep_gate.formats.results import CoverageReport, Lines, Naming
from aep_gate.formats.xml_events import encoding_of, refuse

_LCOV_LINE = re.compile(r"(?:(TN|SF|DA|BRDA|FN[A-Z]*|BR[FH]|L[FH]|VER|MC[A-Z]+):(.*)|end_of_record|#.*|)")
_LCOV_HITS = re.compile(r"\s*([0-9]{1,9}),\s*(-?[0-9]+(?:\.[0-9]+)?)")
_GO_MODE = re.compile(r"mode:\s*(set|count|atomic)|")
_GO_BLOCK = re.compile(r"([0-9]{1,9})\.[0-9]+,([0-9]{1,9})\.([0-9]{1,9})\s+[0-9]+\s+([0-9]{1,20})")
# A block of a few bytes can claim a billion lines. Real ones average three or four.
_GO_LINES_ALLOWED = 1_000_000
_GO_LINES_FOR_EACH_BLOCK = 10


def _numbered_lines(path: str) -> Iterator[tuple[int, str]]:
    with open(path, encoding=encoding_of(path), errors="replace") as file:
        yield from enumerate(map(str.strip, file), start=1)


def read_lcov(path: str) -> list[CoverageReport]:
    """People join the reports of several packages with `cat`, so a name's second record goes in a second report."""
    reports: list[CoverageReport] = []
    records: Counter[str] = Counter()
    lines: Lines | None = None
    number = 0
    for number, line in _numbered_lines(path):
        entry = _LCOV_LINE.fullmatch(line)
        if not entry:
            refuse(path, "not a Cobertura, LCOV, JaCoCo or Go coverage report", number)
        if entry[1] == "DA":
            hits = _LCOV_HITS.match(entry[2])
            if not hits or lines is None:
                refuse(path, "not an LCOV report: a DA line is malformed or belongs to no file", number)
            lines[int(hits[1])] = float(hits[2]) > 0 or lines.get(int(hits[1]), False)
        elif entry[1] == "SF":
            name = entry[2].strip()
            if records[name] == len(reports):
                reports.append(CoverageReport({}))
            lines = reports[records[name]].files[name] = {}
            records[name] += 1
        elif line == "end_of_record":
            lines = None
    if lines is not None:
        refuse(path, "not a whole LCOV report: it does not end with `end_of_record`", number)
    return reports


def read_go_profile(path: str) -> CoverageReport:
    """A line ran if any block on it did: `if a {` ends the block that tests `a`, and begins the block inside."""
    files: dict[str, Lines] = {}
    blocks = _go_blocks(path)
    lines_left = _GO_LINES_ALLOWED + _GO_LINES_FOR_EACH_BLOCK * sum(map(len, blocks.values()))
    for name, spans in blocks.items():
        lines = files[name] = {}
        for (first, last), ran in spans.items():
            lines_left -= last - first + 1
            if lines_left < 0:
                refuse(path, "not a Go coverage profile: its blocks span far more lines than source files have")
            for number in range(first, last + 1):
                lines[number] = ran or lines.get(number, False)
    return CoverageReport(files, Naming.GO_IMPORT_PATHS)


def _go_blocks(path: str) -> dict[str, dict[tuple[int, int], bool]]:
    """Whether each span of lines ran. With `-coverpkg`, each test binary lists every block again."""
    blocks: dict[str, dict[tuple[int, int], bool]] = {}
    for number, line in _numbered_lines(path):
        name, _, rest = line.rpartition(":")
        block = _GO_BLOCK.fullmatch(rest)
        if not block and _GO_MODE.fullmatch(line):
            continue
        if not block or not name or int(block[1]) > int(block[2]):
            refuse(path, "not a whole Go coverage profile: a line is not `FILE:1.2,3.4 STATEMENTS COUNT`", number)
        first, last, end_column, count = map(int, block.groups())
        # A block ends before its end column, so one that ends at column 1 has nothing on that line.
        span = (first, last - 1 if end_column == 1 and last > first else last)
        spans = blocks.setdefault(name, {})
        spans[span] = count > 0 or spans.get(span, False)
    return blocks
