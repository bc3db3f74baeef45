"""A step's command: as the gate starts it, and as a person would type it."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from aep_gate.documents.step_map import PLACEHOLDER, CommandStep
from aep_gate.languages.registry import runner_in
from aep_gate.languages.test_runner import Focus

_CHOOSES_A_FORMAT = re.compile(r"(--[\w-]*(format|reporters?)=)?(jest-)?(junit|sarif)|--junit-?xml")
_OPTION_WITH_ITS_VALUE = re.compile(r"--[\w.-]+=\S+")


def expand(words: Sequence[str], values: Mapping[str, str], changed_tests: Sequence[str] = ()) -> list[str]:
    """Fills placeholders. Alone, `{changed_tests}` becomes a word for each file; inside a word, a shell-quoted list."""
    files = [f"./{path}" if path.startswith(("-", "@", "+")) else path for path in changed_tests]
    known = {**values, "changed_tests": shlex.join(files)}
    expanded: list[str] = []
    for word in words:
        filled = PLACEHOLDER.sub(lambda found: known.get(found[1], found[0]), word)
        expanded += files if word == "{changed_tests}" else [filled]
    return expanded


def with_runner_options(words: Sequence[str], folder: str, report: str | None, focus: Focus | None) -> list[str]:
    """If the command starts a known test runner: told to name its tests in `report`, and to run those in `focus`."""
    call = runner_in(words)
    if call is None:
        return list(words)

    def read_file(name: str) -> str:
        path = os.path.join(folder, name)
        return Path(path).read_text(errors="replace") if os.path.isfile(path) else ""

    options = words[call.first_option :]
    if report:
        options = call.runner.naming_tests(options, report)
    if focus is not None:
        options = call.runner.narrowed(options, focus, read_file)
    return [*words[: call.first_option], *options]


def for_a_person(step: CommandStep, changed_tests: Sequence[str]) -> str:
    """The command to type, without the options that send its report to a file, where they can be told apart."""
    reports = step.evidence.files.values() if step.evidence else ()
    reporting = []
    for word in step.run:
        is_to_a_file = "{run_directory}" in word or word.partition("=")[2] in reports
        if is_to_a_file or _CHOOSES_A_FORMAT.fullmatch(word):
            reporting.append(word)
    words = list(step.run)
    if all(map(_OPTION_WITH_ITS_VALUE.fullmatch, reporting)):
        words = [word for word in words if word not in reporting]
    command = shlex.join(expand(words, {"run_directory": "/tmp", "task": "task.yaml"}, changed_tests))
    return f"(cd {shlex.quote(f'./{step.cwd}')} && {command})" if step.cwd else command
