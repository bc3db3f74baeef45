"""Repositories that have not adopted the gate yet."""

import json
import os
import shutil

import pytest
import yaml

from aep_gate.adopt import stacks
from aep_gate.documents.files import Folder
from aep_gate.languages.survey import Survey
from support.repos import CALC, CALC_TEST, STEPS, Repo, run, write

SOURCE = "example-org/aep-gate@v1"
WORKFLOW = ".github/workflows/aep-gate.yml"
HOOKS = ".pre-commit-config.yaml"
PYTHON = {".gitignore": "__pycache__/\n", "README.md": "# Calc\n", "calc.py": CALC, "tests/test_calc.py": CALC_TEST}


def needs(*programs):
    return pytest.mark.skipif(not all(map(shutil.which, programs)), reason=f"needs {' and '.join(programs)}")


def package(*installed, folder=".", more=None, **scripts):
    """A package.json."""
    manifest = {"scripts": scripts, "devDependencies": dict.fromkeys(installed, "*"), **(more or {})}
    return {os.path.normpath(f"{folder}/package.json"): json.dumps(manifest)}


def link_programs(repo, *programs):
    """Stands for `npm install`, with the programs that are on PATH."""
    folder = repo.path / "node_modules/.bin"
    folder.mkdir(parents=True, exist_ok=True)
    for program in programs:
        (folder / program).symlink_to(os.path.realpath(shutil.which(program)))
    return repo


def workflow(*lines, job="test", more=""):
    """A project's own CI, which runs some lines."""
    steps = "".join(f"      - run: {json.dumps(line)}\n" for line in lines)
    return {f".github/workflows/{job}.yml": f"on: [push]\njobs:\n  {job}:\n    steps:\n{steps}{more}"}


def stacks_of(path, files):
    """What `init` would detect, without a repository."""
    write(path, files)
    return stacks.detect(Survey(Folder(str(path)), frozenset(files), ()))


def ungoverned(path, files=PYTHON, signers=None):
    return Repo.new(path, signers).commit(files, "Start")


def init(repo, *words, source=SOURCE):
    answer = repo.gate("init", "--format", "json", *(["--source", source] if source else []), *words)
    assert answer.status == 0, answer
    return answer.json


def adopted(path, files=PYTHON, *words):
    """Adopts `gate.test-first` on main, and switches to the branch `work`."""
    repo = ungoverned(path, files)
    init(repo, "--profile", "gate.test-first", *words)
    repo.commit(message="Adopt").git("switch", "-qc", "work")
    return repo


def installed_from(folder, record):
    """The environment of a gate whose installer left this record."""
    files = {"METADATA": "Name: aep-gate\nVersion: 1\n", "direct_url.json": json.dumps(record)}
    write(folder / "aep_gate-1.dist-info", files)
    return {"PYTHONPATH": str(folder)}


def commands(repo, state="verify"):
    steps = yaml.safe_load(repo.read(STEPS))["states"].get(state, {"steps": []})["steps"]
    return [" ".join(step["run"]) for step in steps]


def actionlint(*paths):
    answer = run(["actionlint", *paths], paths[0].parent)
    assert answer.status == 0, answer.out + answer.err
