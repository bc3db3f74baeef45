"""What there is to say about one check's result."""

from typing import NamedTuple

from aep_gate.formats.results import FAILED, PASSED, SKIPPED, WHOLE_COMMAND
from aep_gate.proofs.old_findings import blamed
from aep_gate.proofs.shown import Shown
from aep_gate.report.summary import count
from aep_gate.runner.output import telling_lines
from aep_gate.trust.observation import Observation
from aep_gate.verdict import Finding, Truth


class Description(NamedTuple):
    detail: str
    findings: tuple[Finding, ...] = ()
    printed: str = ""


def in_short(observation: Observation, shown: Shown) -> str:
    """For a check that does not block."""
    name, result = observation.name, observation.result
    if name in shown.new_findings:
        return f"{name} (apart from {count(len(blamed(result)), 'old finding')})"
    return f"{name} ({count(result.count(PASSED), 'test')})" if result.files and result.cases else name


def describe(observation: Observation, shown: Shown) -> Description:
    result, name = observation.result, observation.name
    if not observation.is_affected:
        return Description("not affected")
    if observation.truth is Truth.TRUE:
        counts = [f"{result.count(status)} {status}" for status in (PASSED, SKIPPED) if result.count(status)]
        return Description(", ".join(counts) if result.files else "")
    if name in shown.new_findings:
        new = shown.new_findings[name]
        old = len(blamed(result)) - len(new)
        return Description(f"{name}: {count(len(new), 'new finding')}, and {old} that the base has too", new)
    findings = []
    for case in result.cases:
        if case.status == FAILED and case.name != WHOLE_COMMAND:
            also = " (it fails on the base too)" if case.id in shown.failing_on_the_base else ""
            findings.append(case.finding._replace(message=case.finding.message + also))
    findings += blamed(result)
    if findings:
        return Description(f"{name}: {len(findings)} failing", tuple(findings))
    doubt = result.doubt
    output = telling_lines(observation.output)
    printed = [doubt.printed if doubt else "", f"it printed: {output}" if output else ""]
    return Description(f"{observation.name}: {doubt.text if doubt else 'failed'}", (), "; ".join(filter(None, printed)))
