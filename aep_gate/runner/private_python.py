"""Keeps a run in a scratch checkout from changing the user's Python, and from importing the user's work tree."""

import os
import shlex
import subprocess
from collections.abc import Iterable, Mapping

from aep_gate import builtin
from aep_gate.errors import GateError
from aep_gate.runner.mirror import remove
from aep_gate.runner.surroundings import Python

_SIGNS_OF_PYTHON = (".py", "pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "Pipfile")
_PYTHON_PROGRAMS = ("python", "pip", "pytest", "tox", "nox")


def may_use_python(root: str, commands: Iterable[str]) -> bool:
    has_python_files = any(name.endswith(_SIGNS_OF_PYTHON) for name in os.listdir(root))
    return has_python_files or any(program in command for command in commands for program in _PYTHON_PROGRAMS)


def virtual_environments(python: Python | None, variables: Mapping[str, str], words: Iterable[str]) -> list[str]:
    """The virtual environments that a step may use: the active one, and those whose programs it names in full."""
    named = [variables.get("VIRTUAL_ENV", ""), variables.get("UV_PROJECT_ENVIRONMENT", "")]
    if python:
        named.append(python.prefix)
    named += [os.path.dirname(os.path.dirname(word)) for word in words]
    absolute = [os.path.normpath(folder) for folder in named if os.path.isabs(folder)]
    return [folder for folder in dict.fromkeys(absolute) if os.path.isfile(os.path.join(folder, "pyvenv.cfg"))]


def lay_over(python: Python, folder: str) -> str:
    """Makes an empty environment that sees a system Python's packages and takes any installs. Gives its programs."""
    remove(folder)
    words = (python.executable, "-I", "-B", "-m", "venv", "--without-pip", "--system-site-packages", folder)
    done = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode:
        cause = os.fsdecode(done.stderr or done.stdout).strip()
        message = f"cannot make a private environment over {python.executable}: {cause}"
        raise GateError(message, "activate a virtual environment that holds the project's packages")
    programs = os.path.join(folder, "bin")
    for name in ("pip", "pip3"):
        with open(os.path.join(programs, name), "w") as script:
            script.write(f'#!/bin/sh\nexec {shlex.quote(programs)}/python -m pip "$@"\n')
        os.chmod(script.name, 0o755)
    return programs


def turning_imports(originals: Iterable[str], folder: str, variables: Mapping[str, str]) -> dict[str, str]:
    """The variables that make Python import from `folder` what is installed from the work trees `originals`."""
    others = [original for original in originals if original != folder]
    if not others:
        return {}
    search_path = [os.path.join(os.path.dirname(builtin.__file__), "scratch_site")]
    if variables.get("PYTHONPATH"):
        search_path.append(variables["PYTHONPATH"])
    return {
        "PYTHONPATH": os.pathsep.join(search_path),
        "AEP_GATE_ORIGINALS": "\n".join(others),
        "AEP_GATE_SCRATCH": folder,
    }


def forget_bytecode(path: str) -> None:
    """Python trusts bytecode by the second and the size of its source, which two versions of a file can share."""
    folder, name = os.path.split(path)
    cache = os.path.join(folder, "__pycache__")
    if name.endswith(".py") and os.path.isdir(cache) and not os.path.islink(cache):
        for compiled in os.listdir(cache):
            if compiled.startswith(name.removesuffix("py")):
                remove(os.path.join(cache, compiled))
