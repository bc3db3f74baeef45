"""Line coverage from Cobertura XML and LCOV, and how much of a change it covers."""

import posixpath
import re
from collections.abc import Mapping

from aep_gate.formats.results import Result, no_report
from aep_gate.formats.xml_events import refuse, stream

Covered = dict[str, dict[int, bool]]

_LCOV_LINE = re.compile(r"(?:(TN|SF|DA|BRDA|FN[A-Z]*|BR[FH]|L[FH]|VER|MC[A-Z]+):(.*)|end_of_record|#.*|)")


def read_coverage(path: str) -> Result:
    with open(path, "rb") as file:
        is_xml = b"<" in file.read(8)
    covered = _cobertura(path) if is_xml else _lcov(path)
    doubt = None if any(covered.values()) else no_report("the coverage report has no measurable line")
    return Result(covered=covered, doubt=doubt)


def _cobertura(path: str) -> Covered:
    covered: Covered = {}
    lines: dict[int, bool] = {}
    roots: list[str] = []
    inside: set[str] = set()

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal lines
        inside.add(tag)
        if tag == "class":
            name = attributes["filename"].replace("\\", "/")
            lines = covered.setdefault(posixpath.join(roots[0], name) if len(roots) == 1 else name, {})
        elif tag == "line" and "methods" not in inside:
            number = int(attributes["number"])
            lines[number] = lines.get(number, False) or float(attributes["hits"]) > 0

    def text(data: str) -> None:
        if "source" in inside and data.strip():
            roots.append(data.strip().replace("\\", "/"))

    stream(path, "Cobertura", ("coverage",), start, inside.discard, text)
    return covered


def _lcov(path: str) -> Covered:
    covered: Covered = {}
    lines: dict[int, bool] | None = None
    number = 0
    with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
        for number, line in enumerate(map(str.strip, file), start=1):
            entry = _LCOV_LINE.fullmatch(line)
            if not entry:
                refuse(path, "not a Cobertura or LCOV report", number)
            if entry[1] == "SF":
                lines = covered.setdefault(entry[2].replace("\\", "/"), {})
            elif entry[1] == "DA":
                hit = re.match(r"([0-9]{1,9}),(-?[0-9]+(?:\.[0-9]+)?)", entry[2])
                if not hit or lines is None:
                    refuse(path, "not an LCOV report: a DA line is malformed or belongs to no file", number)
                lines[int(hit[1])] = lines.get(int(hit[1]), False) or float(hit[2]) > 0
            elif line == "end_of_record":
                lines = None
    if lines is not None or not number:
        refuse(path, "not a whole LCOV report: it does not end with `end_of_record`", number)
    return covered


def percentages(covered: Covered, changed: Mapping[str, Mapping[int, bytes]]) -> dict[str, float]:
    """`changed` holds the added lines of each changed source file.

    A changed file that the report leaves out, in a language that it measures, counts as not run at all.
    """
    by_name: dict[str, list[str]] = {}
    for path in covered:
        by_name.setdefault(posixpath.basename(path), []).append(path)
    languages = {posixpath.splitext(name)[1] for name in by_name}
    new: list[bool] = []
    for path, added in changed.items():
        named = by_name.get(posixpath.basename(path), [])
        near = [other for other in named if other.endswith(f"/{path}") or path.endswith(f"/{other}")]
        if matches := [path] if path in covered else near:
            reports = [covered[match] for match in matches]
            new += [all(each.get(n, True) for each in reports) for n in added if any(n in each for each in reports)]
        elif posixpath.splitext(path)[1] in languages:
            new += [False for text in added.values() if text.strip()]
    every = [ran for lines in covered.values() for ran in lines.values()]
    return {"coverage.lines.percent": _percent(every), "coverage.changed_lines.percent": _percent(new)}


def _percent(lines: list[bool]) -> float:
    """Rounded down, so that a threshold is never met by rounding."""
    return 10_000 * sum(lines) // len(lines) / 100 if lines else 100.0
