"""Which stacks a repository uses, judged by the files at its root."""

import re

from aep_gate.languages.registry import LANGUAGES
from aep_gate.languages.survey import Stack, Survey, Tool


def detect(survey: Survey, test_command: tuple[str, ...] = ()) -> list[Stack]:
    """`test_command` takes the place of every test runner that was found."""
    stacks = [stack for language in LANGUAGES if (stack := language.stack(survey))]
    if not test_command and not any(s.tests for s in stacks) and re.search(r"(?m)^test *:", survey.text("Makefile")):
        test_command = ("make", "test")
    if test_command:
        return [Stack(Tool(" ".join(test_command), test_command)), *(stack._replace(tests=None) for stack in stacks)]
    return stacks
