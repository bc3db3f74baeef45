"""Reports and records named on the command line. Those that are part of the judged tree are claims."""

import glob
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from aep_gate.evidence.checks import read_report, relocate
from aep_gate.evidence.results import FAILED, PASSED, Result
from aep_gate.gate.proposal import Proposal
from aep_gate.git.objects import blob_id


@dataclass
class Named:
    """Reads the files behind globs, and keeps count of what it had to turn down."""

    proposal: Proposal
    claimed: list[str] = field(default_factory=list)

    def files(self, patterns: Iterable[str]) -> tuple[list[str], str]:
        """The observed files, each content once, and what to say if a glob gave none."""
        found: dict[str, str] = {}
        fault = ""
        for pattern in patterns:
            matches = [pattern] if os.path.isfile(pattern) else sorted(glob.glob(pattern, recursive=True))
            paths = [path for path in matches if os.path.isfile(path)]
            contents = {path: blob_id(path) for path in paths}
            claimed = [path for path, content in contents.items() if self._is_claimed(path, content)]
            observed = {content: path for path, content in contents.items() if path not in claimed}
            self.claimed += claimed
            found.update(observed)
            if not observed:
                fault = (
                    f"{claimed[0]} is part of the branch: claimed, not observed"
                    if claimed
                    else f"no file matches {pattern}"
                )
        return list(found.values()), fault

    def result(self, form: str, patterns: Iterable[str]) -> Result:
        paths, fault = self.files(patterns)
        whole = Result(fault=fault)
        for path in paths:
            result = read_report(form, path)
            if form == "junit" and not result.count(PASSED) + result.count(FAILED):
                result.fault = "no test ran"
            result.fault = result.fault and f"{path}: {result.fault}"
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
        trees = (self.proposal.landed, self.proposal.repository.snapshot(self.proposal.span.head.commit))
        if any(tree.under(name) for name in names for tree in trees):
            return True
        return content in self.proposal.repository.objects and content in self._blobs

    @cached_property
    def _blobs(self) -> set[str]:
        added = {file.new.id for file in self.proposal.change.files if file.new}
        return added | {object_id for _, object_id in self.proposal.landed.files()}
