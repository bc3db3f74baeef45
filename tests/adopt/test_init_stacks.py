import pytest
import yaml

from support.adoption import PYTHON, WORKFLOW, actionlint, adopted, commands, init, needs, package, ungoverned
from support.repos import FEATURE, Repo

PROJECT = '[project]\nname = "calc"\n'


# Each project's files, the tools that it should be given, and a part of its workflow.
STACKS = {
    "pytest alone": ({**PYTHON, "requirements.txt": "ruff\nmypy\n"}, ["pytest"], "install -r requirements.txt pytest"),
    "extras": (
        {"pyproject.toml": PROJECT + 'optional-dependencies = {dev = ["pytest"], test = ["pytest"]}\n[tool.ruff]\n'},
        ["pytest", "ruff"],
        "install -e '.[test]' ruff",
    ),
    "groups": (
        {"pyproject.toml": '[dependency-groups]\nqa = ["pytest", "mypy"]\n', "mypy.ini": "[mypy]\n"},
        ["pytest", "mypy"],
        "install --group qa\n",
    ),
    "old python": ({"setup.py": "", ".python-version": "3.9\n"}, ["pytest"], "python: /usr/bin/python3"),
    "uv": ({"pyproject.toml": PROJECT, "uv.lock": ""}, ["pytest"], "uv sync --locked"),
    "poetry": ({"pyproject.toml": "[tool.poetry]\n", "poetry.lock": ""}, ["pytest"], "poetry install"),
    "vitest": ({**package("vitest", "eslint"), "package-lock.json": "{}"}, ["vitest"], "npm ci"),
    "jest": (
        {**package("eslint", test="jest"), "eslint.config.mjs": "", "pnpm-lock.yaml": "", "tools/test_x.py": ""},
        ["jest", "eslint"],
        "pnpm install",
    ),
    "node": ({**package(test="node --test"), ".nvmrc": "22"}, ["node --test"], "node-version-file: .nvmrc"),
    "go": ({"go.mod": "", ".gitmodules": ""}, ["go test"], "go-version-file: go.mod"),
    "cargo": ({"Cargo.toml": ""}, ["cargo test"], "persist-credentials: false"),
    "maven": ({"pom.xml": ""}, ["maven"], "setup-java"),
    "gradle": ({"build.gradle.kts": "", "gradlew": ""}, ["gradle"], "setup-java"),
    "make": ({"Makefile": "test:\n\ttrue\n"}, ["make test"], "checkout"),
    "two": ({**PYTHON, "setup.py": "", **package(test="mocha")}, ["pytest", "mocha"], "setup-node"),
}


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return {name: tmp_path_factory.mktemp("stack") for name in STACKS}


def initialised(folders, name):
    repo = Repo(folders[name])
    return repo, init(repo if (repo.path / ".git").exists() else ungoverned(repo.path, STACKS[name][0]))


@pytest.mark.parametrize("name", STACKS)
def test_each_stack_gets_valid_rules_and_its_set_up(folders, name):
    repo, report = initialised(folders, name)
    assert report["tools"] == STACKS[name][1]
    assert STACKS[name][2] in repo.read(WORKFLOW)
    assert repo.gate("validate").status == 0


@needs("actionlint")
def test_every_generated_workflow_passes_actionlint(folders):
    actionlint(*(initialised(folders, name)[0].path / WORKFLOW for name in STACKS))


def test_the_workflow_hears_reviews_and_keeps_no_credentials(folders):
    workflow = yaml.load(initialised(folders, "cargo")[0].read(WORKFLOW), yaml.BaseLoader)
    assert set(workflow["on"]) == {"pull_request", "pull_request_review", "merge_group"}
    assert "edited" in workflow["on"]["pull_request"]["types"]
    assert workflow["permissions"] == {"contents": "read", "pull-requests": "read", "statuses": "write"}
    assert workflow["concurrency"]["cancel-in-progress"] == "false"
    assert "aep-gate" not in workflow["jobs"]


def test_once_one_runner_has_a_step_for_the_branchs_own_tests_all_have(tmp_path):
    repo = ungoverned(tmp_path, {**PYTHON, "setup.py": "", **package(test="node --test test/*.js")})
    init(repo)
    assert commands(repo, "establish_verifiers") == ["python -m pytest", "node --test {changed_tests}"]


def test_linters_run_and_never_edit_the_work_tree(tmp_path):
    settings = '[tool.ruff]\nfix = true\nlint.select = ["F"]\n[tool.mypy]\nfiles = ["calc.py"]\n'
    repo = adopted(tmp_path, {**PYTHON, "pyproject.toml": settings})
    repo.commit(FEATURE).check().passes()
    answer = repo.commit({"calc.py": f"import os\n{FEATURE['calc.py']}NAME: int = ''\n"}).check()
    assert answer.blockers == {"check:ruff": "false", "check:mypy": "false"}
    assert repo.git("status", "--porcelain") == ""
