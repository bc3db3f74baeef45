"""mocha. Its built-in `xunit` reporter writes JUnit."""

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from aep_gate.languages.test_runner import Focus, TestRunner, Words, read_junit_if_written

if TYPE_CHECKING:
    from aep_gate.formats.results import Result


class Mocha(TestRunner):
    program = re.compile(r"_?mocha(\.js)?")

    def naming_tests(self, options: Words, report: str) -> Words:
        if any(option.startswith(("--reporter", "-R")) for option in options):
            return options
        return ["--reporter=xunit", f"--reporter-option=output={report}", *options]

    def read(self, printed: Iterable[str], report: str) -> "Result | None":
        return read_junit_if_written(report)

    def narrowed(self, options: Words, focus: Focus, read_file: Callable[[str], str]) -> Words:
        """Files are not named: one on the command line would run even if the project's settings leave it out."""
        more = ["--bail"] if focus.stops_at_a_failure else []
        settings = "".join(read_file(f".mocharc.{ending}") for ending in ("json", "jsonc", "js", "cjs", "yml", "yaml"))
        has_its_own = re.search(r"grep|invert|(^| )-[gfi]\b", " ".join([*options, settings, read_file("package.json")]))
        if focus.names and not has_its_own:
            # mocha takes a slash for the end of the expression, and what follows for its flags.
            names = [re.escape(name).replace("/", r"\x2f") for name in focus.names]
            more.append(f"--grep={'|'.join(names)}")
        return [*more, *options]
