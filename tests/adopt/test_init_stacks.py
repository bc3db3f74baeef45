import json

import pytest
import yaml

from support.adoption import PYTHON, WORKFLOW, actionlint, adopted, commands, init, needs, ungoverned
from support.repos import FEATURE, Repo

PYTEST = "python -m pytest --junitxml={run_directory}/pytest.xml"
NODE = "node --test-reporter=junit --test-reporter-destination={run_directory}/node.xml"
BIN = "node_modules/.bin/"
PROJECT = '[project]\nname = "calc"\n'


def package(*installed, **scripts):
    return {"package.json": json.dumps({"scripts": scripts, "devDependencies": dict.fromkeys(installed, "*")})}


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
    "two": ({**PYTHON, "setup.py": "", **package(test="mocha")}, ["pytest", "npm test"], "setup-node"),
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


def test_two_runners_are_not_handed_each_others_files(folders):
    assert commands(initialised(folders, "two")[0], "establish_verifiers") == []


@pytest.mark.parametrize(
    ("files", "whole", "narrowed"),
    [
        ({"pytest.ini": "[pytest]\naddopts = -q --cov=calc\n"}, PYTEST, f"{PYTEST} --no-cov"),
        (package(test="tsc && node --test dist"), "npm test", None),
        (package(pretest="npm run build", build="tsc", test="jest"), "npm test", None),
        (package(test="jest && mocha"), "npm test", None),
        (package(test="jest; mocha"), "npm test", None),
        (package(test="npm test"), "npm test", None),
        (package(test=""), "npm test", None),
        (
            package(test="npm run lint && npm run unit", lint="eslint .", unit="c8 --100 node --test"),
            f"{BIN}c8 --100 {NODE} --test",
            f"{NODE} --test",
        ),
        (
            package(test="node --import tsx --test 'test/*.ts'"),
            f"{NODE} --import tsx --test test/*.ts",
            f"{NODE} --import tsx --test",
        ),
        (
            package(test="cross-env TZ=UTC jest --watchAll --coverage"),
            f"env TZ=UTC {BIN}jest --coverage --ci",
            f"env TZ=UTC {BIN}jest --coverage=false --ci --runTestsByPath",
        ),
    ],
)
def test_the_projects_own_test_command_is_respected(tmp_path, files, whole, narrowed):
    repo = ungoverned(tmp_path, files)
    init(repo)
    assert commands(repo) == [whole]
    assert commands(repo, "establish_verifiers") == ([f"{narrowed} {{changed_tests}}"] if narrowed else [])


def test_linters_run_and_never_edit_the_work_tree(tmp_path):
    settings = '[tool.ruff]\nfix = true\nlint.select = ["F"]\n[tool.mypy]\nfiles = ["calc.py"]\n'
    repo = adopted(tmp_path, {**PYTHON, "pyproject.toml": settings})
    repo.commit(FEATURE).check().passes()
    answer = repo.commit({"calc.py": f"import os\n{FEATURE['calc.py']}NAME: int = ''\n"}).check()
    assert answer.blockers == {"check:ruff": "false", "check:mypy": "false"}
    assert repo.git("status", "--porcelain") == ""


NODE_TEST = "require('node:test')('{0}', () => require('node:assert').ok(require('../calc.js').{0}))\n"
REAL = [
    pytest.param(
        {**package(test="node --test test/*.js"), "calc.js": "exports.a = 1\n", "test/a.js": NODE_TEST.format("a")},
        {"calc.js": "exports.a = exports.b = 1\n"},
        {"test/b.js": NODE_TEST.format("b")},
        marks=needs("node"),
        id="node",
    ),
    pytest.param(
        {
            "Cargo.toml": '[package]\nname = "calc"\nedition = "2021"\n',
            "src/lib.rs": "",
            ".gitignore": "target\n*.lock",
        },
        {"src/lib.rs": "pub fn one() -> u8 { 1 }\n"},
        {"tests/one.rs": "#[test]\nfn one() { assert_eq!(calc::one(), 1) }\n"},
        marks=needs("cargo", "cc"),
        id="cargo",
    ),
    pytest.param(
        {"go.mod": "module calc\n", "calc.go": "package calc\n"},
        {"calc.go": "package calc\nconst One = 1\n"},
        {"calc_test.go": 'package calc\nimport "testing"\nfunc TestOne(t *testing.T) { if One != 1 { t.Fail() } }\n'},
        marks=needs("go"),
        id="go",
    ),
]


@pytest.mark.parametrize(("start", "code", "test"), REAL)
def test_the_step_map_passes_a_tested_change_and_blocks_its_twin(tmp_path, start, code, test):
    repo = adopted(tmp_path, start)
    repo.commit(test).check().blocks("checks-pass", "false")
    assert repo.commit(code).check().passes().row("test-first")["truth"] == "true"
