"""vitest, jest and node's own runner."""

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from aep_gate.languages.shell import without
from aep_gate.languages.test_runner import (
    Focus,
    TestRunner,
    Words,
    before_separator,
    has_option,
    operands_in,
    read_junit_if_written,
)

if TYPE_CHECKING:
    from aep_gate.formats.results import Result

_NAME_FILTER = r"-t|--test-?[nN]ame-?[pP]attern"
_OUTPUT_FILE = r"--output-?[fF]ile(\..*)?"
_VITEST_TAKES_A_VALUE = (
    r"-[crt]|--(config|root|dir|project|mode|environment|pool|reporter|exclude|shard|retry|bail|workspace"
    r"|outputFile.*|testNamePattern|\w+Timeout|(max|min)Workers|coverage\.(reporter|provider|include|exclude))"
)
_JEST_TAKES_A_VALUE = (
    r"-[ctw]|--(config|rootDir|env|maxWorkers|shard|outputFile|testNamePattern|testTimeout|coverageDirectory"
    r"|reporters|coverageReporters|selectProjects)"
)
_NODE_THRESHOLDS = r"--test-coverage-(lines|branches|functions)"
_NODE_TAKES_A_VALUE = (
    r"-[rC]|--(import|require|(experimental-)?loader|conditions|env-file"
    r"|test-(reporter.*|concurrency|timeout|shard|isolation|\w+-pattern|coverage-\w+))"
)
_NODE_FINDS_BY_ITSELF = re.compile(r"(.*/)?(test/.*|test(-[^/]*)?|[^/]*[._-]test)\.[cm]?[jt]s")


def _escaped(text: str) -> str:
    return re.sub(r"[\\^$.*+?()\[\]{}|/]", r"\\\g<0>", text)


def _name_filter(options: Words, focus: Focus) -> list[str]:
    if has_option(options, _NAME_FILTER) or not focus.names:
        return []
    return [f"--testNamePattern={'|'.join(map(_escaped, focus.names))}"]


class Vitest(TestRunner):
    """It refuses most options when they are given twice."""

    program = re.compile("vitest")

    def naming_tests(self, options: Words, report: str) -> Words:
        if has_option(options, _OUTPUT_FILE):
            return options
        return before_separator(options, ["--reporter=default", "--reporter=junit", f"--outputFile.junit={report}"])

    def read(self, printed: Iterable[str], report: str) -> "Result | None":
        return read_junit_if_written(report)

    def narrowed(self, options: Words, focus: Focus, read_file: Callable[[str], str]) -> Words:
        more = _name_filter(options, focus)
        if not has_option(options, "--(no-)?pass-?[wW]ith-?[nN]o-?[tT]ests"):
            more.append("--passWithNoTests")
        if focus.stops_at_a_failure and not has_option(options, "--bail"):
            more.append("--bail=1")
        # Some of the tests never reach the whole suite's coverage threshold. This overrides every earlier coverage
        # option, so none has to be taken out. vitest 0.34 reads `--coverage.enabled=false` as true.
        more.append("--no-coverage")
        # A file runs if it matches any filter, so more filters would widen the command's own.
        if operands_in(options, _VITEST_TAKES_A_VALUE) in ([], ["run"]):
            more += [path for path in focus.files if not path.startswith("-")]
        return before_separator(options, more)


class Jest(TestRunner):
    program = re.compile(r"jest(\.js)?")

    def naming_tests(self, options: Words, report: str) -> Words:
        if has_option(options, _OUTPUT_FILE):
            return options
        return ["--json", f"--outputFile={report}", *options]

    def read(self, printed: Iterable[str], report: str) -> "Result | None":
        from aep_gate.formats.jest_json import read_jest

        return read_jest(report)

    def narrowed(self, options: Words, focus: Focus, read_file: Callable[[str], str]) -> Words:
        """With `--bail`, jest exits before it writes its report."""
        # Some of the tests never reach the whole suite's coverage threshold. Either option can turn coverage on.
        more = [*_name_filter(options, focus), "--coverage=false", "--collectCoverage=false", "--passWithNoTests"]
        # A file runs if it matches any pattern, so more patterns would widen the command's own.
        if operands_in(options, _JEST_TAKES_A_VALUE) or has_option(options, "--test-?[pP]ath-?[pP]atterns?"):
            return before_separator(options, more)
        by_path = "--runTestsByPath" in options
        files = list(focus.files) if by_path else [f"/{_escaped(path)}$" for path in focus.files]
        return [*before_separator(options, more), *files]


class NodeTest(TestRunner):
    program = re.compile("node")

    def runs_tests(self, options: Words) -> bool:
        return "--test" in options

    def naming_tests(self, options: Words, report: str) -> Words:
        if any(option.startswith("--test-reporter") for option in options):
            return options
        # Node reads no option after the first file.
        return ["--test-reporter=junit", f"--test-reporter-destination={report}", *options]

    def read(self, printed: Iterable[str], report: str) -> "Result | None":
        return read_junit_if_written(report)

    def narrowed(self, options: Words, focus: Focus, read_file: Callable[[str], str]) -> Words:
        # Some of the tests never reach the whole suite's coverage threshold.
        kept = without(options, valued=_NODE_THRESHOLDS)
        if operands_in(options, _NODE_TAKES_A_VALUE) or not all(map(_NODE_FINDS_BY_ITSELF.fullmatch, focus.files)):
            return kept
        return [*kept, *(f"./{path}" for path in focus.files)]
