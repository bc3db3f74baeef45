"""The verdict as it may be sent to a forge. A CI runner masks secrets in its own log, and nowhere else."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from aep_gate.verdict import Finding, Row, Verdict

Filter = Callable[[Collection[str]], Collection[str]]
"""Gives those of some names and paths that stand in the repository, and so are no secret."""


def without_step_output(verdict: Verdict, in_the_repository: Filter) -> Verdict:
    """Of what a step printed or reported, only the names of tests and files stay, as the repository spells them."""
    findings = [finding for row in verdict.rows for finding in row.findings if finding.is_from_a_step]
    tests = [*verdict.red_to_green, *verdict.removed_tests, *verdict.skipped_tests]
    texts = {*(each.name for each in findings), *(each.path for each in findings), *map(_own_name, tests)}
    known = set(in_the_repository(texts - {""}))

    def names(ids: Iterable[str]) -> tuple[str, ...]:
        return tuple(_own_name(each) if _own_name(each) in known else "a test" for each in ids)

    return replace(
        verdict,
        rows=tuple(_row(row, known) for row in verdict.rows),
        red_to_green=names(verdict.red_to_green),
        removed_tests=names(verdict.removed_tests),
        skipped_tests=names(verdict.skipped_tests),
    )


def _own_name(test_id: str) -> str:
    return test_id.partition("[")[0].rpartition("::")[2].rpartition(" > ")[2]


def _row(row: Row, known: set[str]) -> Row:
    findings = []
    for finding in row.findings:
        if not finding.is_from_a_step:
            findings.append(finding)
            continue
        name = finding.name if finding.name in known else "see the job's summary"
        findings.append(Finding(name, finding.path, finding.line) if finding.path in known else Finding(name))
    return replace(row, printed="", findings=tuple(findings))
