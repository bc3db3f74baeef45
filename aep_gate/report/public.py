"""The verdict as it may be sent to a forge. A CI runner masks secrets in its own log, and nowhere else."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from aep_gate.verdict import Finding, Verdict

Filter = Callable[[Collection[str]], Collection[str]]
"""Gives those of some names and paths that stand in the repository, and so are no secret."""


def without_step_output(verdict: Verdict, in_the_repository: Filter) -> Verdict:
    """Of what a step printed or reported, only the names of tests and files stay, as the repository spells them."""
    findings = [finding for row in verdict.rows for finding in row.findings]
    findings = [finding for finding in (*findings, *verdict.changed_expectations) if finding.is_from_a_step]
    tests = [*verdict.red_to_green, *verdict.removed_tests, *verdict.skipped_tests, *verdict.flaky_tests]
    texts = {*(each.name for each in findings), *(each.path for each in findings), *map(_own_name, tests)}
    known = set(in_the_repository(texts - {""}))

    def names(ids: Iterable[str]) -> tuple[str, ...]:
        return tuple(_own_name(each) if _own_name(each) in known else "a test" for each in ids)

    return replace(
        verdict,
        rows=tuple(replace(row, printed="", findings=_findings(row.findings, known)) for row in verdict.rows),
        changed_expectations=_findings(verdict.changed_expectations, known),
        red_to_green=names(verdict.red_to_green),
        removed_tests=names(verdict.removed_tests),
        skipped_tests=names(verdict.skipped_tests),
        flaky_tests=names(verdict.flaky_tests),
    )


def _own_name(test_id: str) -> str:
    return test_id.partition("[")[0].rpartition("::")[2].rpartition(" > ")[2]


def _findings(findings: Iterable[Finding], known: set[str]) -> tuple[Finding, ...]:
    public = []
    for finding in findings:
        name = finding.name if finding.name in known else "see the job's summary"
        if not finding.is_from_a_step:
            public.append(finding)
        elif finding.path in known:
            public.append(Finding(name, finding.path, finding.line))
        else:
            public.append(Finding(name))
    return tuple(public)
