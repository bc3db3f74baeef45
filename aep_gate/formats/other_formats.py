"""Report formats that the gate does not read, and how to make their tools write one that it does."""

import re
from typing import NamedTuple

from aep_gate.errors import ReportError
from aep_gate.formats.xml_events import start_of


class OtherFormat(NamedTuple):
    name: str
    mark: str
    """A regular expression that the start of such a file holds."""
    instead: str


_BEFORE_THE_ROOT = r"\A(?:<[?!][^>]*>\s*)*"
_DOTNET = 'add the package JunitXml.TestLogger and run `dotnet test --logger "junit;LogFilePath=FILE"`'
_ISTANBUL = "`jest --coverageReporters=lcov`, `vitest --coverage.reporter=lcov`, or `--reporter=lcov` for nyc and c8"

OTHER_FORMATS = (
    OtherFormat("a TRX report", rf"{_BEFORE_THE_ROOT}<TestRun\b", f"For JUnit XML, {_DOTNET}"),
    OtherFormat(
        "an NUnit report",
        rf"{_BEFORE_THE_ROOT}<test-(run|results)\b",
        f'For JUnit XML, {_DOTNET}, or `nunit3-console "--result=FILE;transform=nunit3-junit.xslt"`',
    ),
    OtherFormat(
        "a Clover report",
        rf"{_BEFORE_THE_ROOT}<coverage\b[^>]*(\sclover=|>\s*<project\b)",
        f"For Cobertura, use `phpunit --coverage-cobertura FILE`; for LCOV, {_ISTANBUL}",
    ),
    OtherFormat(
        "a CTRF report",
        r'(?s)\A\{.*("reportFormat"\s*:\s*"CTRF"|"results"\s*:\s*\{\s*"(tool|summary|tests|environment|extra)")',
        "For JUnit XML, use the runner's own reporter: `pytest --junitxml=FILE`, `jest --reporters=jest-junit`, "
        "`--reporter=junit` for vitest and Playwright, or `mocha --reporter=xunit`",
    ),
    OtherFormat("an Istanbul JSON report", r'(?s)\A\{.*"statementMap"\s*:', f"For LCOV, use {_ISTANBUL}"),
    OtherFormat(
        "an Istanbul JSON summary",
        r'(?s)\A\{.*"(lines|statements)"\s*:\s*\{\s*"(total|covered|skipped|pct)"\s*:',
        f"For LCOV, use {_ISTANBUL}",
    ),
    OtherFormat(
        "coverage.py's JSON report",
        r'(?s)\A\{\s*"meta"\s*:.*"branch_coverage"',
        "For Cobertura, use `coverage xml` or `pytest --cov-report=xml`",
    ),
    OtherFormat(
        "JaCoCo's binary execution data",
        r"\A\x01\ufffd\ufffd\x10",
        "For its XML, run `mvn jacoco:report`, or Gradle's `jacocoTestReport` with `xml.required = true`",
    ),
    OtherFormat(
        "a TAP report",
        r"(?m)\A(?![<{])(?s:.*?)^(TAP version [0-9]|1\.\.[0-9]+\b|(not )?ok( [0-9]+\b| - |$))",
        "For JUnit XML, use `node --test --test-reporter=junit`, `bats --report-formatter junit` "
        "or `prove --formatter TAP::Formatter::JUnit`",
    ),
)


def refuse_if_known(path: str) -> None:
    """For a file that a reader has refused. The advice is in the message, because a step's row shows no hint."""
    start = start_of(path)
    for other in OTHER_FORMATS:
        if re.search(other.mark, start):
            message = f"{path}: this is {other.name}, which the gate does not read. {other.instead}"
            raise ReportError(message, "then name that report in place of this one") from None
