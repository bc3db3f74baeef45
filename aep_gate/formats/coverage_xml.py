"""Line coverage from Cobertura's and JaCoCo's XML."""

import posixpath

from aep_gate.formats.results import CoverageReport, Lines, Naming
from aep_gate.formats.xml_events import refuse, stream

MAX_ROOTED_NAMES = 2_000_000
"""With several <source> roots, each file is looked for under each root. This bounds the product of the two."""
_LONGEST_PACKAGE = 1000


def read_coverage_xml(path: str) -> list[CoverageReport]:
    cobertura, jacoco = _Cobertura(path), _Jacoco()
    readers: dict[str, _Cobertura | _Jacoco] = {"coverage": cobertura, "report": jacoco}
    reader = None

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal reader
        reader = reader or readers[tag]
        reader.start(tag, attributes)

    stream(path, "Cobertura or JaCoCo", tuple(readers), start, cobertura.end, cobertura.text)
    return [cobertura.report()] if reader is cobertura else jacoco.reports


class _Cobertura:
    def __init__(self, path: str) -> None:
        self._path = path
        self._files: dict[str, Lines] = {}
        self._lines: Lines = {}
        self._roots: list[list[str]] = []
        """The text of each <source>, in the pieces in which it was read."""
        self._inside: set[str] = set()

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._inside.add(tag)
        if tag == "line" and "methods" not in self._inside:
            number = int(attributes["number"])
            self._lines[number] = float(attributes["hits"]) > 0 or self._lines.get(number, False)
        elif tag == "class":
            self._lines = self._files.setdefault(attributes["filename"], {})
        elif tag == "source":
            self._roots.append([])
        elif tag == "project":
            # Clover's root has the same name as Cobertura's.
            refuse(self._path, "not a Cobertura report: it holds a <project>")

    def text(self, data: str) -> None:
        if "source" in self._inside:
            self._roots[-1].append(data)

    def end(self, tag: str) -> None:
        self._inside.discard(tag)

    def report(self) -> CoverageReport:
        roots = tuple(dict.fromkeys("".join(pieces).strip() for pieces in self._roots))
        if len(roots) > 1 and len(roots) * len(self._files) > MAX_ROOTED_NAMES:
            refuse(self._path, f"its <source> roots times its files are more than {MAX_ROOTED_NAMES:,}")
        return CoverageReport(self._files, roots=roots)


class _Jacoco:
    """A report of several modules has a <group> for each, and two of them may hold classes of one name."""

    def __init__(self) -> None:
        self.reports: list[CoverageReport] = []
        self._package = ""
        self._lines: Lines = {}

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "line":
            # `ci` counts the line's instructions that ran. JaCoCo's own line counter takes any of them as enough.
            number = int(attributes["nr"])
            self._lines[number] = int(attributes.get("ci", 0)) > 0 or self._lines.get(number, False)
        elif tag == "sourcefile":
            name = posixpath.join(self._package, attributes["name"])
            self._lines = self.reports[-1].files.setdefault(name, {})
        elif tag == "package":
            self._package = attributes["name"]
            if len(self._package) > _LONGEST_PACKAGE:
                raise ValueError("a package's name")
        elif tag in ("report", "group"):
            self.reports.append(CoverageReport({}, Naming.JAVA_PACKAGES, module=attributes.get("name", "")))
