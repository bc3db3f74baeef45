"""Runs that are forked from one pytest give what runs of their own would."""

import os
import sys

import pytest

from aep_gate.runner.forks import Forks
from aep_gate.runner.process import Ending
from support.repos import CALC, CALC_TEST, write

NOTES_ITS_PARENT = "import os\n\nwith open('parents', 'a') as file:\n    print(os.getppid(), file=file)\n"


@pytest.fixture
def run(tmp_path):
    write(tmp_path, {"calc.py": CALC, "test_calc.py": CALC_TEST, "conftest.py": NOTES_ITS_PARENT})
    forks = Forks(str(tmp_path))

    def start(*options, timeout=60):
        words = [sys.executable, "-B", "-m", "pytest", "-q", *options]
        with open(tmp_path / "log", "w+b") as log:
            return forks.run_command(words, str(tmp_path), os.environ, timeout, log=log)

    yield start
    forks.close()


def parents(folder):
    return set(map(int, (folder / "parents").read_text().split()))


def test_each_run_sees_the_files_and_options_of_its_own(run, tmp_path):
    assert "1 passed" in run().output
    write(tmp_path, {"calc.py": CALC.replace("+", "-")})
    assert (run().status, run("-k", "nothing").status) == (1, 5)
    (parent,) = parents(tmp_path)
    assert parent != os.getpid()


def test_a_plugin_that_imports_the_project_gets_a_new_process_each_time(run, tmp_path):
    write(tmp_path, {"plugin.py": "import calc\n"})
    assert run("-p", "plugin").status == 0
    write(tmp_path, {"calc.py": CALC.replace("+", "-")})
    assert run("-p", "plugin").status == 1
    assert parents(tmp_path) == {os.getpid()}


@pytest.mark.parametrize(
    ("code", "ending"),
    [
        ("while True: pass", Ending.TIMED_OUT),
        ("import os; os.kill(os.getpid(), 9)", Ending.KILLED),
        ("import os; os.kill(os.getppid(), 9)", Ending.KILLED),
    ],
)
def test_a_run_that_hangs_or_dies_does_not_spoil_the_next(run, tmp_path, code, ending):
    assert run().status == 0
    write(tmp_path, {"calc.py": f"{code}\n"})
    assert run(timeout=3).ending is ending
    write(tmp_path, {"calc.py": CALC})
    assert run().status == 0
