"""Fuzzes one of the project's parsers with atheris, outside CI. Any exception but a refusal is a finding.

pip install atheris
python tests/fuzz.py TARGET CORPUS_FOLDER -max_total_time=180
"""

import sys
import tempfile
from contextlib import suppress
from datetime import UTC, datetime

import atheris

with atheris.instrument_imports(include=["aep_gate"]):
    from aep_gate.documents.predicate_parser import parse_predicate
    from aep_gate.documents.project import Project
    from aep_gate.documents.records import read_records
    from aep_gate.documents.rulebook import FOLDERS
    from aep_gate.documents.source import Source
    from aep_gate.documents.store import Store
    from aep_gate.documents.work import Tasks
    from aep_gate.errors import GateError
    from aep_gate.formats import coverage, junit, sarif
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


def reports(data):
    with tempfile.NamedTemporaryFile() as file:
        file.write(data)
        file.flush()
        for read in (junit.read_junit, sarif.read_sarif, coverage.read_coverage):
            with suppress(GateError):
                assert all(isinstance(each.path, str) for each in read(file.name).findings)


if __name__ == "__main__":
    target = {each.__name__: each for each in (documents, predicates, records, reports)}[sys.argv.pop(1)]
    atheris.Setup(sys.argv, target)
    atheris.Fuzz()
