"""What there is to say about one check's result."""

from typing import NamedTuple

from aep_gate.formats.results import FAILED, PASSED, SKIPPED, WHOLE_COMMAND
from aep_gate.proofs.shown import Shown
from aep_gate.runner.output import telling_lines
from aep_gate.trust.observation import Observation
from aep_gate.verdict import Finding, Truth


class Description(NamedTuple):
    detail: str
    findings: tuple[Finding, ...] = ()
    printed: str = ""


def describe(observation: Observation, shown: Shown) -> Description:
    result = observation.result
    if observation.truth is Truth.TRUE:
        counts = [f"{result.count(status)} {status}" for status in (PASSED, SKIPPED) if result.count(status)]
        return Description(", ".join(counts) if result.files else "")
    failing = [case for case in result.cases if case.status == FAILED and case.name != WHOLE_COMMAND]
    findings = [*(case.finding for case in failing), *result.findings[: result.errors]]
    if findings:
        return Description(f"{observation.name}: {len(findings)} failing", tuple(findings))
    doubt = result.doubt
    output = telling_lines(observation.output)
    printed = [doubt.printed if doubt else "", f"it printed: {output}" if output else ""]
    return Description(f"{observation.name}: {doubt.text if doubt else 'failed'}", (), "; ".join(filter(None, printed)))
