"""Which shell commands run the tests, and so take `tests.execute` and not `command.execute`."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import takewhile

from aep_gate.documents.commands import ASSIGNMENT, SCRIPT_OPTION, SHELLS
from aep_gate.documents.rulebook import Rulebook
from aep_gate.documents.step_map import PLACEHOLDER, CommandStep

_RUNNERS = ("pytest", "unittest", "jest", "vitest", "mocha", "rspec", "phpunit", "ctest", "nextest", "--test")
_LAUNCHER = re.compile(
    r"env|cross-env|sudo|nice|time|timeout|xargs|xvfb-run|npx|npm|pnpm|yarn|uvx?|pipx|poetry|pipenv|pdm|hatch|bundle"
    r"|python[0-9.]*|node|bun|deno|ruby|perl|php|java|go|cargo|docker|podman|compose|make|[0-9.]+[smh]?"
)
"""A word after which anything at all can be run."""


def commands_of_test_steps(book: Rulebook) -> list[str]:
    """How a command that runs a test step begins. It may still hold placeholders."""
    found: set[str] = set()
    for step_map, _ in book.step_maps.own():
        steps = [step for entry in step_map.states.values() for step in entry.steps]
        for step in steps:
            if isinstance(step, CommandStep) and step.evidence and step.evidence.kind == "test_result":
                found.update(map(shlex.join, _spellings(step.run)))
    return sorted(found)


def _spellings(run: Sequence[str]) -> Iterator[list[str]]:
    """The beginning of a step's command, with the variables that it sets and without them."""
    variables = list(takewhile(ASSIGNMENT.fullmatch, run[1:])) if run[0] == "env" else []
    command = list(run[1 + len(variables) :] if variables else run)
    beginning = _beginning(command)
    if not beginning:
        return
    yield beginning
    if variables:
        yield [*variables, *beginning]
        yield ["env", *variables, *beginning]
    if runner := _through_the_runner(beginning):
        # Whoever runs the tests by hand leaves out what sends the report to the gate.
        is_for_the_gate = any(PLACEHOLDER.search(word) for word in (*variables, *runner))
        if is_for_the_gate:
            yield [word for word in runner if not _is_report_option(word)]


def _is_report_option(word: str) -> bool:
    return word.startswith("--test-reporter") or bool(re.match(r"--[\w-]+=", word) and PLACEHOLDER.search(word))


def _through_the_runner(words: list[str]) -> list[str]:
    """The words up to and including a known test runner's name, or none."""
    for position, word in enumerate(words):
        if posixpath.basename(word) in _RUNNERS:
            return words[: position + 1]
    return []


def _beginning(command: list[str]) -> list[str]:
    """Up to the first placeholder after the runner's name. None of it, if that much could begin any command."""
    runner = _through_the_runner(command)
    beginning = runner + list(takewhile(lambda word: not PLACEHOLDER.search(word), command[len(runner) :]))
    if runner or beginning == command:
        return beginning
    operands = [word for word in beginning if not word.startswith("-") and "=" not in word]
    names = [posixpath.basename(word) for word in operands if word not in ("run", "exec", "dlx")]
    starts_a_script = any(name in SHELLS for name in names) and SCRIPT_OPTION.fullmatch(beginning[-1])
    if not names or starts_a_script or names[-1] in SHELLS or _LAUNCHER.fullmatch(names[-1]):
        return []
    return beginning
