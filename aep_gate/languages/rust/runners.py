"""`cargo test`"""

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from aep_gate.languages.test_runner import Focus, TestRunner, Words, before_separator, operands_in

if TYPE_CHECKING:
    from aep_gate.formats.results import Result

_GO_ON = "--no-fail-fast"
_TAKES_A_VALUE = (
    r"-[pFjZ]|--(package|exclude|features|bin|test|example|bench|target|target-dir|manifest-path|profile|jobs|config"
    r"|color|message-format|skip|test-threads|format)"
)


class CargoTest(TestRunner):
    program = re.compile("cargo")

    def runs_tests(self, options: Words) -> bool:
        return "test" in options[:2]

    def naming_tests(self, options: Words, report: str) -> Words:
        """`--quiet` prints a dot for each test, and by default cargo stops at the first binary that fails."""
        return before_separator([option for option in options if option not in ("-q", "--quiet", _GO_ON)], [_GO_ON])

    def read(self, printed: Iterable[str], report: str) -> "Result | None":
        from aep_gate.formats.cargo_test import read_cargo_test

        return read_cargo_test(printed)

    def narrowed(self, options: Words, focus: Focus, read_file: Callable[[str], str]) -> Words:
        kept = [option for option in options if option != _GO_ON or not focus.stops_at_a_failure]
        # rustdoc splits a filter at its spaces, and a doc test's name ends in the item that it documents.
        filters = [name.split()[-1] for name in focus.names if name.strip()]
        # A test runs if it matches any filter, so more filters would widen the command's own.
        has_its_own = operands_in(options[options.index("test") + 1 :], _TAKES_A_VALUE)
        if not filters or has_its_own or "--exact" in options:
            return kept
        return [*kept, *filters] if "--" in kept else [*kept, "--", *filters]
