"""Which stacks a repository uses, judged by the files at its root."""

import posixpath
import re

from aep_gate.changes.file_classes import is_a_program
from aep_gate.documents.patterns import matcher
from aep_gate.documents.project import HOME
from aep_gate.languages.registry import LANGUAGES
from aep_gate.languages.survey import Stack, Survey, Tool
from aep_gate.languages.workspaces import patterns_for


def detect(survey: Survey, test_command: tuple[str, ...] = ()) -> list[Stack]:
    """`test_command` takes the place of every test runner that was found."""
    found = [language.stack(survey) for language in LANGUAGES]
    stacks = [stack for stack in found if stack]
    has_tests = any(stack.tests for stack in stacks)
    if not test_command and not has_tests and re.search(r"(?m)^test *:", survey.text("Makefile")):
        test_command = ("make", "test")
    if test_command:
        named = Stack((Tool(" ".join(test_command), test_command),))
        return [named, *(stack._replace(tests=()) for stack in stacks)]
    return _covering_every_program(survey, stacks)


def _covering_every_program(survey: Survey, stacks: list[Stack]) -> list[Stack]:
    """A change to source that no test step covers could never pass, so the first step takes what the others leave."""
    tests = [tool for stack in stacks for tool in stack.tests]
    if not tests or not all(tool.paths for tool in tests):
        return stacks
    folders = [tool.cwd for tool in tests]
    own = tuple(f"{folder}/" for folder in (*folders, HOME))
    left = [path for path in survey.files if not path.startswith(own) and _may_be_source(survey, path)]
    for tool in tests:
        left = [path for path in left if not matcher(tool.paths)(path)]
    widened = tests[0]._replace(paths=(*tests[0].paths, *patterns_for(left, apart_from=folders)))
    first = next(stack for stack in stacks if stack.tests)
    return [stack._replace(tests=(widened, *stack.tests[1:])) if stack is first else stack for stack in stacks]


def _may_be_source(survey: Survey, path: str) -> bool:
    if path.startswith("."):
        return False
    return is_a_program(path) or ("." not in posixpath.basename(path) and survey.text(path).startswith("#!"))
