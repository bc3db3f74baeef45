"""Reports and records named on the command line. Those that are part of the judged tree are claims."""

import glob
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from aep_gate.formats.results import FAILED, PASSED, Result
from aep_gate.gate.proposal import Proposal
from aep_gate.git.objects import blob_id
from aep_gate.runner.checks import read_report, relocate, within_limit

CLAIMED = "part of the branch: claimed, not observed"


@dataclass
class Named:
    """Reads the files behind globs, and keeps count of what it had to turn down."""

    proposal: Proposal
    claimed: list[str] = field(default_factory=list)

    def files(self, patterns: Iterable[str]) -> tuple[dict[str, str], list[str], str]:
        """The observed files with their contents' ids, the claimed ones, and what to say if a glob gave none."""
        observed: dict[str, str] = {}
        claimed, fault = list[str](), ""
        for pattern in patterns:
            matches = [pattern] if os.path.isfile(pattern) else sorted(glob.glob(pattern, recursive=True))
            contents = {path: blob_id(within_limit(path)) for path in matches if os.path.isfile(path)}
            turned_down = [path for path, content in contents.items() if self._is_claimed(path, content)]
            observed.update({path: content for path, content in contents.items() if path not in turned_down})
            claimed += turned_down
            if len(turned_down) == len(contents):
                fault = f"{turned_down[0]} is {CLAIMED}" if turned_down else f"no file matches {pattern}"
        self.claimed += claimed
        return observed, claimed, fault

    def result(self, form: str, patterns: Iterable[str]) -> Result:
        observed, claimed, fault = self.files(patterns)
        # Two shards never hold the same tests, but two clean runs of a linter can be alike to the byte.
        distinct = {content if form == "junit" else os.path.realpath(path): path for path, content in observed.items()}
        whole = Result(fault=fault)
        for path in distinct.values():
            result = read_report(form, path)
            if form == "junit" and not result.count(PASSED) + result.count(FAILED):
                result.fault = "no test ran"
            result.fault = result.fault and f"{path}: {result.fault}"
            whole.add(result)
        # A claim's bad news still counts, or committing a file at a report's path would silence that report.
        for result in (read_report(form, path) for path in claimed):
            if result.errors or result.count(FAILED):
                whole.add(result)
        relocate(whole, self.proposal.repository.root)
        return whole

    def _is_claimed(self, path: str, content: str) -> bool:
        """By its name, by any link on the way to it, or by its content: a copy of a claim is a claim."""
        root = os.path.realpath(self.proposal.repository.root)
        steps = [os.path.abspath(path)]
        while os.path.dirname(steps[-1]) != steps[-1]:
            steps.append(os.path.dirname(steps[-1]))
        links = [
            os.path.join(os.path.realpath(os.path.dirname(s)), os.path.basename(s)) for s in steps if os.path.islink(s)
        ]
        names = [os.path.relpath(place, root) for place in (os.path.realpath(path), *links)]
        trees = (self.proposal.landed, self.proposal.repository.snapshot(self.proposal.commits.head.commit))
        if any(tree.under(name) for name in names for tree in trees):
            return True
        return content in self.proposal.repository.objects and content in self._blobs

    @cached_property
    def _blobs(self) -> set[str]:
        added = {file.new.id for file in self.proposal.change.files if file.new}
        return added | {object_id for _, object_id in self.proposal.landed.files()}
