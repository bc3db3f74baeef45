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
    """Looks where a step would, and runs none of them."""
    environment = step_environment()
    for words in commands:
        if words[0] == "env":
            words = list(dropwhile(lambda word: "=" in word, words[1:])) or words
        program = words[0]
        if PLACEHOLDER.search(program) or program.startswith("-"):
            continue
        if not shutil.which(os.path.join(root, program) if "/" in program else program, path=environment.get("PATH")):
            yield program
        elif os.path.basename(program).startswith("python") and len(words) > 2 and words[1] == "-m":
            module = words[2].partition(".")[0]
            if run_command((program, "-c", _FIND_MODULE, module), root, environment, _SECONDS).status != 0:
                yield f"{program} -m {module}"
