"""Whether the programs that the checks run are installed."""

import os
import shutil
from collections.abc import Iterator, Sequence
from itertools import dropwhile

from aep_gate.documents.step_map import PLACEHOLDER
from aep_gate.runner.environment import step_environment
from aep_gate.runner.process import run_command

_FIND_MODULE = "import importlib.util, sys; sys.exit(importlib.util.find_spec(sys.argv[1]) is None)"
_SECONDS = 20


def missing_programs(commands: Sequence[Sequence[str]], root: str) -> Iterator[str]:
    """The programs, and Python modules, that a step would not find. No step is run."""
    environment = step_environment()
    for words in map(_without_env, commands):
        program = words[0]
        if PLACEHOLDER.search(program) or program.startswith("-"):
            continue
        path = os.path.join(root, program) if "/" in program else program
        if not shutil.which(path, path=environment.get("PATH")):
            yield program
        elif module := _python_module(words):
            found = run_command((program, "-c", _FIND_MODULE, module), root, environment, _SECONDS)
            if found.status != 0:
                yield f"{program} -m {module}"


def _without_env(words: Sequence[str]) -> Sequence[str]:
    """`env A=1 pytest` starts `pytest`."""
    if words[0] != "env":
        return words
    return list(dropwhile(lambda word: "=" in word, words[1:])) or words


def _python_module(words: Sequence[str]) -> str:
    """The top-level module that `python -m` would run, if that is the command."""
    if os.path.basename(words[0]).startswith("python") and len(words) > 2 and words[1] == "-m":
        return words[2].partition(".")[0]
    return ""
