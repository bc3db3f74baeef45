"""vitest, jest and node's own runner."""

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from aep_gate.languages.test_runner import Focus, TestRunner, Words, read_junit_if_written

if TYPE_CHECKING:
    from aep_gate.formats.results import Result

_NODE_TAKES_A_VALUE = ("--import", "--require", "-r", "--loader", "--experimental-loader", "--conditions", "--env-file")


def _escaped(text: str) -> str:
    return re.sub(r"[\\^$.*+?()\[\]{}|/]", r"\\\g<0>", text)


def _name_filter(options: Words, focus: Focus) -> list[str]:
    has_its_own = any(option == "-t" or option.startswith("--testNamePattern") for option in options)
    if has_its_own or not focus.names:
        return []
    return [f"--testNamePattern={'|'.join(map(_escaped, focus.names))}"]


def _without_coverage(options: Words) -> list[str]:
    """Some of the tests never reach the whole suite's coverage threshold."""
    return [option for option in options if not re.match(r"--coverage([=.]|$)|--test-coverage-\w+=", option)]


class Vitest(TestRunner):
    program = re.compile("vitest")

    def naming_tests(self, options: Words, report: str) -> Words:
        if any(option.startswith("--outputFile") for option in options):
            return options
        return [*options, "--reporter=default", "--reporter=junit", f"--outputFile.junit={report}"]

    def read(self, printed: Iterable[str], report: str) -> "Result | None":
        return read_junit_if_written(report)

    def narrowed(self, options: Words, focus: Focus, read_file: Callable[[str], str]) -> Words:
        more = ["--coverage.enabled=false", "--passWithNoTests", *_name_filter(options, focus)]
        if focus.stops_at_a_failure and not any(option.startswith("--bail") for option in options):
            more.append("--bail=1")
        return [*_without_coverage(options), *more, *(path for path in focus.files if not path.startswith("-"))]


class Jest(TestRunner):
    program = re.compile(r"jest(\.js)?")

    def naming_tests(self, options: Words, report: str) -> Words:
        if any(option.startswith("--outputFile") for option in options):
            return options
        return ["--json", f"--outputFile={report}", *options]

    def read(self, printed: Iterable[str], report: str) -> "Result | None":
        from aep_gate.formats.jest_json import read_jest

        return read_jest(report)

    def narrowed(self, options: Words, focus: Focus, read_file: Callable[[str], str]) -> Words:
        """With `--bail`, jest exits before it writes its report."""
        by_path = "--runTestsByPath" in options
        files = list(focus.files) if by_path else [f"/{_escaped(path)}$" for path in focus.files]
        return [
            *_without_coverage(options),
            *_name_filter(options, focus),
            "--coverage=false",
            "--passWithNoTests",
            *files,
        ]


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
        pairs = zip(("", *options), options, strict=False)
        names_files = any(not word.startswith("-") and before not in _NODE_TAKES_A_VALUE for before, word in pairs)
        return [*_without_coverage(options), *(() if names_files else (f"./{path}" for path in focus.files))]
