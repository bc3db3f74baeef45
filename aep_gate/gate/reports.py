"""Reports and records named on the command line. Those that are part of the judged tree are claims."""

import glob
import os
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from aep_gate.documents.files import read_file
from aep_gate.documents.project import SIGNED
from aep_gate.documents.records import Record
from aep_gate.errors import GateError, ReportError
from aep_gate.formats.reports import read_report, within_limit
from aep_gate.formats.results import FAILED, NO_TEST_RAN, PASSED, Doubt, DoubtKind, Result, no_report
from aep_gate.gate.proposal import Proposal
from aep_gate.git.objects import blob_id
from aep_gate.runner.report_paths import relocate

_START_READ = 4096


class Matched(NamedTuple):
    observed: dict[str, str]
    """Each path with the id of its content."""
    claimed: list[str]
    doubt: Doubt | None
    """Set if one of the globs gave no file that counts."""


class NamedFiles:
    """Reads the files behind globs, and keeps a list of those that it had to turn down."""

    def __init__(self, proposal: Proposal) -> None:
        self._proposal = proposal
        self.claimed: list[str] = []

    def files(self, patterns: Iterable[str]) -> Matched:
        observed: dict[str, str] = {}
        claimed: list[str] = []
        doubt = None
        for pattern in patterns:
            matches = [pattern] if os.path.isfile(pattern) else sorted(glob.glob(pattern, recursive=True))
            contents = {path: blob_id(within_limit(path)) for path in matches if os.path.isfile(path)}
            turned_down = [path for path, content in contents.items() if self._is_claimed(path, content)]
            observed.update({path: content for path, content in contents.items() if path not in turned_down})
            claimed += turned_down
            if not contents:
                doubt = no_report(f"no file matches {pattern}")
            elif len(turned_down) == len(contents):
                doubt = Doubt(DoubtKind.CLAIMED, f"{turned_down[0]} is part of the branch: claimed, not observed")
        self.claimed += claimed
        return Matched(observed, claimed, doubt)

    def tests(self, patterns: Sequence[str]) -> Result | None:
        """None if no report is named."""
        return self.result("junit", patterns) if patterns else None

    def result(self, form: str, patterns: Iterable[str]) -> Result:
        observed, claimed, doubt = self.files(patterns)
        # Two shards never hold the same tests, but two clean runs of a linter can be alike to the byte.
        distinct = {content if form == "junit" else os.path.realpath(path): path for path, content in observed.items()}
        whole = Result(doubt=doubt)
        for path in distinct.values():
            result = read_report(form, path)
            if form == "junit" and not result.count(PASSED) + result.count(FAILED):
                result.doubt = NO_TEST_RAN
            if result.doubt:
                result.doubt = result.doubt._replace(text=f"{path}: {result.doubt.text}")
            whole.add(result)
        # A claim's bad news still counts, or committing a file at a report's path would silence that report.
        for path in claimed:
            result = read_report(form, path)
            if result.errors or result.count(FAILED):
                whole.add(result)
        relocate(whole, self._proposal.repository.root)
        return whole

    def records(self, paths: Iterable[str], now: datetime) -> list[Record]:
        from aep_gate.documents.record_files import read_records

        try:
            return [record for path in paths for record in read_records(read_file(path), now)]
        except GateError as error:
            raise ReportError(error.message, error.hint) from None

    def _is_claimed(self, path: str, content: str) -> bool:
        """By its name, by any link on the way to it, or by its content: a copy of a claim is a claim."""
        repository = self._proposal.repository
        root = os.path.realpath(repository.root)
        names = [os.path.relpath(place, root) for place in (os.path.realpath(path), *_links_on_the_way(path))]
        for tree in (self._proposal.landed, repository.snapshot(self._proposal.commits.head.commit)):
            if any(map(tree.under, names)):
                return True
        return content in repository.objects and content in self._committed_contents

    @cached_property
    def _committed_contents(self) -> set[str]:
        added = {file.new.id for file in self._proposal.change.files if file.new}
        return added | {object_id for _, object_id in self._proposal.landed.files()}


def _links_on_the_way(path: str) -> Iterator[str]:
    """Where each link among a path and its folders lies, without following that link itself."""
    place = os.path.abspath(path)
    while place != os.path.dirname(place):
        folder, name = os.path.split(place)
        if os.path.islink(place):
            yield os.path.join(os.path.realpath(folder), name)
        place = folder


def look_like_evidence(proposal: Proposal) -> Iterator[str]:
    """Such files that the branch adds, so that the report can say why they do not count."""
    for file in proposal.files:
        side = file.new
        if side and side.path.endswith((".yaml", ".yml", ".xml")) and not side.path.startswith(f"{SIGNED}/"):
            start = proposal.change.content(side)[:_START_READ]
            if b"<testsuite" in start or (b"observed_at" in start and b"producer" in start):
                yield side.path
