"""A test runner that the gate knows: how to make it name its tests, and how to run only some of them."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from aep_gate.languages.shell import is_named, options_in

if TYPE_CHECKING:
    from aep_gate.formats.results import Result

Words = Sequence[str]

# Programs that start the program named after them, and hand it the remaining words.
_LAUNCHER = re.compile(r"env|cross-env|python[0-9.]*|uv|poetry|pdm|pipenv|coverage|npx|pnpm|yarn|c8|nyc|xvfb-run")
HANDS_OVER = 'exec "$@"'
"""How the script in `sh -c SCRIPT sh PROGRAM...` ends, if it prepares something and then starts the program."""


class Focus(NamedTuple):
    """Some of a suite's tests. A runner may run more than these."""

    files: tuple[str, ...] = ()
    """Empty for every file."""
    names: tuple[str, ...] = ()
    """As the source spells them. Empty for every test of the files."""
    stops_at_a_failure: bool = False


WHOLE_SUITE = Focus()


class Forking(NamedTuple):
    """How to start a runner so that it answers `runner/forks.py`."""

    options: Words
    variables: Mapping[str, str]


class TestRunner:
    program: ClassVar[re.Pattern[str]]
    """The name of its executable, or of its module."""
    runs_one_language: ClassVar[bool] = True

    def position_in(self, words: Words) -> int | None:
        """Where this runner's program stands in a command that runs its tests."""
        for position, word in enumerate(words):
            if self.program.fullmatch(os.path.basename(word)):
                is_handed_over = position > 3 and words[2].endswith(HANDS_OVER)
                is_launched = position == 0 or is_handed_over or _LAUNCHER.fullmatch(os.path.basename(words[0]))
                return position if is_launched and self.runs_tests(words[position + 1 :]) else None
        return None

    def runs_tests(self, options: Words) -> bool:
        return True

    def naming_tests(self, options: Words, report: str) -> Words:
        """The options with those that `read` needs. The runner may write the file `report`."""
        return options

    def read(self, printed: Iterable[str], report: str) -> "Result | None":
        """None if the names of the tests cannot be had. The exit status then counts as one test."""
        return None

    def beside_a_report(self, options: Words) -> Words:
        """The options with those that `corrected` needs."""
        return options

    def corrected(self, report: "Result", printed: Iterable[str]) -> "Result":
        """A JUnit report, with what only the runner's output shows."""
        return report

    def narrowed(self, options: Words, focus: Focus, read_file: Callable[[str], str]) -> Words:
        """The options for a run of the gate's own. `read_file` gives the text of a file in the step's folder.

        They must never make the runner run a test that the command as it is written leaves out.
        """
        return options

    def forking(self, options: Words, variables: Mapping[str, str], root: str) -> Forking | None:
        """None if each run has to start anew. `root` is the checkout."""
        return None


def before_separator(options: Words, more: Words) -> list[str]:
    """The options with more of them, which must not come after a `--`."""
    end = options.index("--") if "--" in options else len(options)
    return [*options[:end], *more, *options[end:]]


def has_option(options: Words, names: str) -> bool:
    """Whether an option is given, alone or as `name=value`. `names` is a regular expression."""
    return any(is_named((word,), names) for word in options)


def operands_in(options: Words, takes_a_value: str) -> list[str]:
    """The words that are neither an option nor its value. `takes_a_value` is a regular expression.

    The value of an option that it does not name is taken for an operand.
    """
    return [option[0] for option in options_in(options, takes_a_value) if not option[0].startswith("-")]


def read_junit_if_written(report: str) -> "Result | None":
    from aep_gate.errors import GateError
    from aep_gate.formats.reports import read_report

    try:
        return read_report("junit", report)
    except GateError:
        return None
