"""Fuzzes one of the project's parsers with atheris, outside CI. Any exception but a refusal is a finding.

pip install atheris
python tests/fuzz.py TARGET CORPUS_FOLDER -max_total_time=180
"""

import json
import sys
import tempfile
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

import atheris

with atheris.instrument_imports(include=["aep_gate"]):
    from aep_gate.documents.predicate_parser import parse_predicate
    from aep_gate.documents.project import Project
    from aep_gate.documents.record_files import read_records
    from aep_gate.documents.rulebook import FOLDERS
    from aep_gate.documents.source import Source
    from aep_gate.documents.store import Store
    from aep_gate.documents.work import Tasks
    from aep_gate.errors import GateError
    from aep_gate.formats import cargo_test, coverage, go_test, jest_json, junit, lint_lines, sarif, unittest_output
    from aep_gate.formats.other_formats import refuse_if_known
    from aep_gate.formats.results import Result
    from aep_gate.proofs.coverage_files import Given, merge
    from aep_gate.proofs.coverage_tree import TreeFiles
    from aep_gate.proofs.tracing import items
    from aep_gate.signing.records import read_signed

PLACES = [*(f"{folder}/a.yaml" for folder in FOLDERS.values()), "gate.yaml", "task.yaml", "artifacts.yaml"]
MARKERS = [
    b"observables",
    b"requires",
    b"transitions:\n  -",
    b"completion",
    b"initial",
    b"steps",
    b"gate/1",
    b"objective",
    b"location",
]
TREE = TreeFiles(
    ["go.mod", "a.go", "m.py", "src/m.js", "a/package.json", "a/src/m.js", "a/src/com/x/A.java", "b/com/x/A.java"],
    lambda _path: b"module example.com/m/v2",
)


class OneFile:
    def __init__(self, path, data):
        self.path, self.data = f".engineering/{path}", data

    def read(self, path):
        return self.data if path == self.path else None

    def under(self, path):
        return [self.path] if f"{self.path}/".startswith(f"{path}/") else []

    def is_link(self, path):
        return False


def documents(data):
    for place in [place for place, marker in zip(PLACES, MARKERS, strict=True) if marker in data]:
        project = Project(OneFile(place, data), fetch=None)
        tasks = Tasks(project.tree, project)
        found = [*project.problems, *tasks.check(project.book, tasks.paths)]
        assert all(each.line for each in (*found, *Store.of(project.tree, project).check(project.book)))


def predicates(data):
    try:
        predicate = parse_predicate(data.decode(errors="replace"))
    except ValueError:
        return
    assert parse_predicate(str(predicate)) == predicate


def records(data):
    for read in (lambda: read_records(Source("a", data), datetime.now(UTC)), lambda: read_signed("a", data)):
        with suppress(GateError):
            read()
    list(items(data) if data.startswith(b"---") else ())


@contextmanager
def saved(data):
    with tempfile.NamedTemporaryFile() as file:
        file.write(data)
        file.flush()
        yield file.name


def reports(data):
    with saved(data) as path:
        for read in (junit.read_junit, sarif.read_sarif):
            with suppress(GateError):
                assert all(isinstance(each.path, str) for each in read(path).findings)
        with suppress(GateError):
            refuse_if_known(path)


def coverage_reports(data):
    with saved(data) as path, suppress(GateError):
        result = coverage.read_coverage(path)
        assert Result.load(json.loads(json.dumps(result.dump()))).coverage == result.coverage
        for cwd in ("", "a"):
            given = [Given(report._replace(cwd=cwd, checkouts=("/repo/",))) for report in result.coverage]
            assert merge(given, TREE, bool).files.keys() <= TREE.paths


def lines_of(data):
    return [line.decode(errors="replace") for line in data.split(b"\n")]


def check_tests(result):
    """Each has one result, and words that can be written out."""
    cases = result.cases if result else []
    assert len({(case.owner, case.name) for case in cases}) == len(cases)
    for case in cases:
        str(case.finding).encode()


def go(data):
    check_tests(go_test.read_go_test(lines_of(data)))


def cargo(data):
    check_tests(cargo_test.read_cargo_test(lines_of(data)))


def unittest(data):
    check_tests(unittest_output.read_unittest(lines_of(data)))


def jest(data):
    with saved(data) as path:
        check_tests(jest_json.read_jest(path))


def lint(data):
    result = lint_lines.read_lint_lines(lines_of(data), lambda path: path.endswith((".py", ".ts", ".js", ".go", ".rs")))
    assert result is None or 0 < result.errors <= len(result.findings)


TARGETS = (documents, predicates, records, reports, coverage_reports, go, cargo, unittest, jest, lint)

if __name__ == "__main__":
    target = {each.__name__: each for each in TARGETS}[sys.argv.pop(1)]
    atheris.Setup(sys.argv, target)
    atheris.Fuzz()
