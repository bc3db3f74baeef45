"""`cargo test`"""

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from aep_gate.languages.test_runner import Focus, TestRunner, Words, before_separator

if TYPE_CHECKING:
    from aep_gate.formats.results import Result

_GO_ON = "--no-fail-fast"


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
        if not filters:
            return kept
        return [*kept, *filters] if "--" in kept else [*kept, "--", *filters]
