"""Whether the programs that the checks run are installed."""

import os
import posixpath
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import dropwhile

from aep_gate.changes.step_files import Command
from aep_gate.documents.step_map import PLACEHOLDER
from aep_gate.languages.survey import Stack, Tool
from aep_gate.languages.test_runner import HANDS_OVER
from aep_gate.runner.environment import step_environment
from aep_gate.runner.process import run_command

_FIND_MODULE = "import importlib.util, sys; sys.exit(importlib.util.find_spec(sys.argv[1]) is None)"
_SECONDS = 20
_CLIPPY = ("cargo", "clippy")


def missing_programs(commands: Iterable[Command], root: str) -> Iterator[str]:
    """The programs, and Python modules, that a step would not find from its folder. No step is run."""
    environment = step_environment()
    for folder, command in commands:
        words = _started_by(command)
        program = words[0]
        if PLACEHOLDER.search(program) or program.startswith("-"):
            continue
        name = path = program
        if "/" in program:
            name = posixpath.normpath(posixpath.join(folder, program)) if folder else program
            path = os.path.join(root, name)
        if not shutil.which(path, path=environment.get("PATH")):
            yield name
        elif module := _missing_module(words, os.path.join(root, folder), environment):
            yield f"{name} -m {module}"
        elif tuple(words[:2]) == _CLIPPY and run_command((*_CLIPPY, "--version"), root, environment, _SECONDS).status:
            yield " ".join(_CLIPPY)


def leave_out_missing_linters(stacks: Sequence[Stack], root: str) -> list[Stack]:
    """A step that cannot start would block every change. If the tests cannot either, nothing is installed yet."""

    def is_missing(tool: Tool) -> bool:
        return any(missing_programs([Command(tool.cwd, tool.run)], root))

    kept = []
    for stack in stacks:
        missing = [linter for linter in stack.linters if linter.is_optional and is_missing(linter)]
        if missing and not any(map(is_missing, stack.tests)):
            left_out = {linter: linter._replace(left_out_because="it is not installed here") for linter in missing}
            stack = stack._replace(linters=tuple(left_out.get(linter, linter) for linter in stack.linters))
        kept.append(stack)
    return kept


def _started_by(words: Sequence[str]) -> Sequence[str]:
    """`env A=1 pytest` starts `pytest`, and so does a line of shell that hands over to it."""
    if len(words) > 4 and words[2].endswith(HANDS_OVER):
        words = words[4:]
    if words[0] != "env":
        return words
    return list(dropwhile(lambda word: "=" in word, words[1:])) or words


def _missing_module(words: Sequence[str], folder: str, environment: Mapping[str, str]) -> str:
    """The top-level module that `python -m` would run, if that is the command and it is not installed."""
    if not os.path.basename(words[0]).startswith("python") or len(words) < 3 or words[1] != "-m":
        return ""
    module = words[2].partition(".")[0]
    found = run_command((words[0], "-c", _FIND_MODULE, module), folder, environment, _SECONDS)
    return module if found.status != 0 else ""
