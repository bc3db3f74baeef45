"""Makes the paths in a report relative to the repository's root, and takes tokens out of its text."""

import os
import posixpath

from aep_gate.formats.results import Case, Result
from aep_gate.runner.environment import redact
from aep_gate.verdict import Finding


def relocate(result: Result, root: str, cwd: str = "") -> None:
    """`root` is the checkout that the report was made in, and `cwd` the folder of it that the step ran in."""
    paths = _Paths(root, cwd)
    result.unbuilt = [paths.of_a_case(case).id for case in result.cases if result.unbuilt and case.id in result.unbuilt]
    result.cases = list(map(paths.of_a_case, result.cases))
    result.findings = list(map(paths.of_a_finding, result.findings))
    # A coverage report's names are resolved later, against the files of the tree.
    result.coverage = [report._replace(cwd=cwd, checkouts=paths.prefixes) for report in result.coverage]


class _Paths:
    def __init__(self, root: str, cwd: str) -> None:
        self._root = root
        self._cwd = cwd
        self.prefixes = tuple(sorted({f"{root}/", f"{os.path.realpath(root)}/"}, key=len, reverse=True))

    def in_text(self, text: str) -> str:
        for prefix in self.prefixes:
            text = text.replace(prefix, "")
        return redact(text)

    def from_the_root(self, path: str) -> str:
        if path and self._cwd and not os.path.isabs(path):
            in_its_folder = posixpath.normpath(posixpath.join(self._cwd, path))
            # Cargo gives paths from the workspace's root, whichever member it runs in.
            if self._exists(in_its_folder) or not self._exists(path):
                return redact(in_its_folder)
        return self.in_text(path)

    def _exists(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self._root, path))

    def of_a_case(self, case: Case) -> Case:
        # Most of a large report's cases hold no path, and rewriting them all would double the time.
        may_hold_a_path = case.message or "/" in case.name or "/" in (case.file[:1], case.owner[:1])
        if not (may_hold_a_path or self._cwd):
            return case
        owner, name, message = map(self.in_text, (case.owner, case.name, case.message))
        return Case(owner, name, case.status, self.from_the_root(case.file), case.line, message, self._cwd)

    def of_a_finding(self, finding: Finding) -> Finding:
        path = self.from_the_root(finding.path)
        return Finding(self.in_text(finding.message), path, finding.line, is_from_a_step=True)
