"""`init` finds the command that runs a project's tests, or is told it."""

import pytest
import yaml

from support.adoption import PYTHON, WORKFLOW, adopted, commands, init, needs, ungoverned
from support.repos import BROKEN, CALC, FEATURE, STEPS, run

UNITTEST = """\
import unittest
import calc
class TestCalc(unittest.TestCase):
    def test_add(self):
        self.assertEqual(calc.add(1, 2), 3)
"""
DOUBLE_TEST = "    def test_double(self):\n        self.assertEqual(calc.double(2), 4)\n"
CODE = {".gitignore": "__pycache__/\n.venv/\n", "calc.py": CALC}


@pytest.mark.parametrize(
    ("path", "more"),
    [("tests/test_calc.py", {}), ("tests/unit/calc_test.py", {"tests/__init__.py": "", "tests/unit/__init__.py": ""})],
)
def test_a_project_that_uses_unittest_is_gated_by_it(tmp_path, path, more):
    repo = adopted(tmp_path, {**CODE, path: UNITTEST, **more})
    assert init(repo)["tools"] == ["unittest"]
    assert "pytest" not in repo.read(STEPS) + repo.read(WORKFLOW)
    repo.commit({"calc.py": BROKEN["calc.py"], path: UNITTEST + DOUBLE_TEST}).check().blocks("checks-pass", "false")
    repo.commit({"calc.py": FEATURE["calc.py"]}).check().passes()


@pytest.mark.parametrize(
    "more",
    [
        {"requirements-dev.txt": "pytest\n"},
        {"tests/test_more.py": "def test_more():\n    pass\n"},
        {"tests/deeper/test_more.py": UNITTEST},
    ],
)
def test_pytest_stays_where_unittest_would_miss_a_test(tmp_path, more):
    assert init(ungoverned(tmp_path, {**CODE, "tests/test_calc.py": UNITTEST, **more}))["tools"] == ["pytest"]


WORKSPACE = {
    ".gitignore": CODE[".gitignore"],
    "pyproject.toml": '[project]\nname = "root"\nversion = "1"\n[tool.uv.workspace]\nmembers = ["packages/*"]\n',
    "packages/calc/pyproject.toml": (
        '[project]\nname = "calc"\nversion = "1"\n[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n'
    ),
    "packages/calc/src/calc/__init__.py": CALC,
    "packages/calc/tests/test_calc.py": UNITTEST,
}


def set_up_lines(repo):
    return [step["run"] for step in yaml.safe_load(repo.read(WORKFLOW))["jobs"]["judge"]["steps"] if "run" in step]


def test_every_member_of_a_uv_workspace_is_installed(tmp_path):
    repo = ungoverned(tmp_path, {**WORKSPACE, "uv.lock": ""})
    assert "uv sync --all-packages" in init(repo)["notes"][0]
    assert set_up_lines(repo) == ["uv sync --locked --all-packages"]


@needs("uv")
def test_the_first_check_of_a_uv_workspace_passes(tmp_path):
    repo = ungoverned(tmp_path / "project", WORKSPACE)
    offline = {"UV_OFFLINE": "1", "UV_CACHE_DIR": str(tmp_path / "cache")}
    assert run(["uv", "lock"], repo.path, offline).status == 0
    repo.commit().git("switch", "-qc", "adopt")
    init(repo, "--profile", "gate.checks")
    for line in set_up_lines(repo):
        assert run(["sh", "-c", line], repo.path, offline).status == 0
    repo.commit().check(env=offline).passes()


def test_another_test_command_replaces_the_first(tmp_path):
    repo = adopted(tmp_path, {**PYTHON, "ruff.toml": 'lint.select = ["F"]\n'})
    repo.write({STEPS: repo.read(STEPS) + "      # Ours.\n"})
    linter = commands(repo)[1]
    for command in ("make check", "python -m pytest -q"):
        assert {"path": STEPS, "action": "updated"} in init(repo, "--test-command", command)["files"]
        assert (commands(repo), commands(repo, "establish_verifiers")) == ([command, linter], [])
    assert {"path": STEPS, "action": "kept"} in init(repo, "--test-command", command)["files"]
    assert "# Ours." in repo.read(STEPS)
    repo.commit().git("branch", "-f", "main")
    repo.commit(FEATURE).check().passes()


def test_the_command_is_replaced_in_a_step_map_of_json(project):
    repo = project()
    init(repo, "--test-command", "true")
    assert commands(repo) == ["true"]
    assert repo.gate("validate").status == 0
