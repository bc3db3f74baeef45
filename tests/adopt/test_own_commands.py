"""`init` takes its commands, arguments and versions from what the project itself runs."""

import shlex

import pytest

from support.adoption import PYTHON as SMALL_PROJECT
from support.adoption import init, package, stacks_of, ungoverned, workflow
from support.repos import STEPS

BIN = "node_modules/.bin/"
PYTHON = {"pyproject.toml": "", "src/calc.py": "", "tests/unit/test_a.py": "", "tests/db/test_b.py": ""}
RUFF = "ruff check --no-fix --output-format=sarif '--output-file={run_directory}/ruff.sarif'"
HANDED = 'exec "$@"\' sh'


def hooks(revision, hook, more=""):
    return {".pre-commit-config.yaml": f"repos:\n- repo: x\n  rev: {revision}\n  hooks:\n  - {{id: {hook}, {more}}}\n"}


def lines(tools):
    return [shlex.join(tool.run) for tool in tools]


@pytest.mark.parametrize(
    ("files", "options"),
    [
        ({}, [""]),
        (workflow("pip install pytest", "pytest -v --doctest-modules"), ["--doctest-modules"]),
        (workflow("uv run --group qa pytest --cov src -n auto -m 'not slow' tests"), ["-m 'not slow' tests"]),
        (workflow("pytest tests/unit", "pytest tests/db", "pytest tests/db/test_b.py"), ["tests/unit", "tests/db"]),
        (workflow("pytest", "python -m pytest --doctest-modules src"), ["", "--doctest-modules src"]),
        (workflow("pytest --doctest-modules src"), ["", "--doctest-modules src"]),
        (workflow("pytest -m slow"), [""]),
        (workflow("pytest -W error || true", "pytest ${{ matrix.options }}", "cd docs\npytest -W error"), [""]),
        (workflow("pytest -W error", job="benchmarks"), [""]),
        (workflow("pytest -W error", more="    services: {db: {image: postgres}}\n"), [""]),
        ({".github/workflows/ci.yml": "on: [push\n"}, [""]),
        ({".gitlab-ci.yml": "test:\n  script: [pytest -W error]\n"}, ["-W error"]),
        (
            {"Makefile": "P ?= python\r\ntest: unit\r\nunit:\r\n\t@$(P) -m pytest \\\r\n\t -W error $(X)\r\n"},
            ["-W error"],
        ),
        ({"Makefile": "test: again\nagain: test\n\t$(MAKE) test\n"}, [""]),
        ({"tox.ini": "[testenv]\ncommands =\n  {envpython} -m pytest \\\n    --cov src {posargs:tests}\n"}, ["tests"]),
        (
            {"tox.toml": '[env_run_base]\ncommands = [["pytest", "--basetemp={env_tmp_dir}", "-Werror", {a = 1}]]'},
            ["-Werror"],
        ),
    ],
)
def test_pytest_runs_the_tests_that_the_project_runs(tmp_path, files, options):
    (stack,) = stacks_of(tmp_path, {**PYTHON, **files})
    assert lines(stack.tests) == [f"python -m pytest {each}".strip() for each in options]


def test_unittest_keeps_the_projects_arguments_and_variables(tmp_path):
    (stack,) = stacks_of(
        tmp_path, {**PYTHON, **workflow("PYTHONPATH=src coverage run -m unittest discover -v -s tests")}
    )
    assert lines(stack.tests) == ["env PYTHONPATH=src python -m unittest discover -s tests"]


@pytest.mark.parametrize(
    ("files", "linters", "installing"),
    [
        (hooks("v0.5.1", "ruff", "args: [--fix, --select=F]"), [f"{RUFF} --select=F"], "pytest ruff==0.5.1"),
        (hooks("1a2b3c  # frozen: v0.6.0", "ruff-check"), [RUFF], "ruff==0.6.0"),
        (
            {**hooks("v0.5.1", "ruff"), "requirements-lint.txt": "ruff==0.7.0\n"},
            [RUFF],
            "-r requirements-lint.txt pytest",
        ),
        ({**hooks("v0.5.1", "ruff"), "uv.lock": ""}, [f"uvx ruff@0.5.1 {RUFF[5:]}"], "uv pip install pytest"),
        ({**hooks("v0.5.1", "ruff"), "uv.lock": 'name = "ruff"\n'}, [f"uv run --no-sync {RUFF}"], "install pytest"),
        (hooks("v0.5.1", "ruff-format"), [], "install pytest"),
        (
            hooks("v1.9.0", "mypy", "args: [--strict], additional_dependencies: [types-six]"),
            ["python -m mypy --no-pretty --strict src"],
            "mypy==1.9.0 types-six",
        ),
        (
            {**workflow("pip install ruff==0.4.4", "ruff check --output-format github src"), "mypy.ini": "[mypy]\n"},
            [f"{RUFF} src"],
            "ruff==0.4.4",
        ),
        (
            workflow("flake8 . --exit-zero", "flake8 . --count --select=E9"),
            ["python -m flake8 . --select=E9"],
            "pytest flake8",
        ),
        (
            {**workflow("uvx tox -e mypy"), "tox.ini": "[testenv]\ndeps = six\n[testenv:mypy]\ncommands = mypy .\n"},
            ["python -m mypy --no-pretty ."],
            "pytest mypy six",
        ),
    ],
)
def test_pythons_linters_are_those_in_use_at_their_pinned_versions(tmp_path, files, linters, installing):
    (stack,) = stacks_of(tmp_path, {**PYTHON, **files})
    assert lines(stack.linters) == linters
    assert stack.set_up[-1]["run"].endswith(installing)


@pytest.mark.parametrize(
    ("scripts", "line"),
    [
        ({"test": "tsc && node --test dist"}, "npm test"),
        ({"test": "jest && mocha"}, "npm test"),
        ({"test": "jest; mocha"}, "npm test"),
        ({"test": "jest $OPTIONS"}, "npm test"),
        ({"test": "npm test"}, "npm test"),
        ({"test": ""}, "npm test"),
        ({"test": "npm run unit && npm run api", "unit": "jest", "api": "mocha"}, "npm test"),
        ({"test": "jest", "posttest": "node smoke.js"}, "npm test"),
        ({"test": "vitest --reporter dot --update", "posttest": "eslint ."}, f"{BIN}vitest run"),
        (
            {"test": "npm run lint && npm run u", "lint": "xo", "u": "c8 --100 node --test"},
            f"{BIN}c8 --100 node --test",
        ),
        ({"test": "cross-env TZ=UTC jest --watchAll --coverage"}, f"env TZ=UTC {BIN}jest --ci --coverage"),
        (
            {"test": "node --experimental-vm-modules node_modules/jest/bin/jest.js"},
            f"env NODE_OPTIONS=--experimental-vm-modules {BIN}jest --ci",
        ),
        ({"test": "mocha -R spec --check-leaks test/*.js"}, f"{BIN}mocha --check-leaks 'test/*.js'"),
        ({"test": "node --import tsx --test 'test/*.ts'"}, "node --import tsx --test 'test/*.ts'"),
        ({"pretest": "tsc", "test": "mocha"}, f"sh -c 'npm run pretest && {HANDED} {BIN}mocha"),
        ({"build": "tsc", "test": "npm run build && vitest"}, f"sh -c 'npm run build && {HANDED} {BIN}vitest run"),
    ],
)
def test_a_runner_is_called_directly_where_that_is_all_that_the_script_does(tmp_path, scripts, line):
    (stack,) = stacks_of(tmp_path, package(**scripts))
    assert lines(stack.tests) == [line]


def test_tests_that_may_be_compiled_first_are_run_by_their_script(tmp_path):
    (stack,) = stacks_of(tmp_path, {**package(pretest="tsc", test="jest"), "test/a.test.ts": ""})
    assert lines(stack.tests) == ["npm test"]


@pytest.mark.parametrize(("imported", "is_built"), [("../dist/index.js", True), ("calc", True), ("../src", False)])
def test_a_package_whose_tests_import_its_build_is_built_first(tmp_path, imported, is_built):
    manifest = package(build="tsc", test="vitest", more={"name": "calc", "main": "dist/index.js"})
    (stack,) = stacks_of(tmp_path, {**manifest, "test/a.test.ts": f"import calc from '{imported}'"})
    assert ("npm run build" in lines(stack.tests)[0]) == is_built


def test_javascripts_linters_come_from_the_scripts_and_fix_nothing(tmp_path):
    scripts = {"lint": "eslint --fix --cache -f json src && prettier -w .", "types": "tsc --noEmit", "build": "tsc"}
    (stack,) = stacks_of(tmp_path, package(**scripts))
    assert lines(stack.linters) == [f"{BIN}eslint src", f"{BIN}tsc --noEmit --pretty false"]


OLD_GO = "      - {uses: actions/setup-go@v5, with: {go-version: 1.20}}\n"


@pytest.mark.parametrize(
    ("files", "commands", "set_up"),
    [
        (
            {"go.mod": "", **workflow("go test -race -tags fast ./...", "go vet ./...", more=OLD_GO)},
            ["go test -tags fast ./...", "go vet ./..."],
            "'go-version': '1.20'",
        ),
        (
            {"Cargo.toml": "", **workflow("cargo test -v --features a,b", "cargo clippy -- -D warnings")},
            ["cargo test --workspace --features a,b", "cargo clippy -- -D warnings"],
            "rustup component add clippy",
        ),
        (
            {"pom.xml": "<release>25</release>", **workflow("mvn -Pquick -DskipTests install", "./mvnw -P all verify")},
            ["mvn --batch-mode -P all test"],
            "'java-version': '25'",
        ),
    ],
)
def test_compiled_languages_keep_the_options_that_choose_their_tests(tmp_path, files, commands, set_up):
    (stack,) = stacks_of(tmp_path, files)
    assert lines(stack.tools) == commands
    assert set_up in str(stack.set_up)


def test_a_linter_that_only_ci_installs_is_commented_out_where_it_is_missing(tmp_path):
    repo = ungoverned(tmp_path, {**SMALL_PROJECT, **workflow("flake8 calc.py", "ruff check calc.py")})
    assert any(note.startswith("flake8 is commented out") for note in init(repo, "--profile", "gate.checks")["notes"])
    assert "#   run: [python, -m, flake8, calc.py]" in repo.read(STEPS)
    repo.git("switch", "-qc", "adopt")
    repo.commit().check().passes().row("check:ruff")


@pytest.mark.parametrize(("channel", "is_left_out"), [("stable", True), ("1.85", False)])
def test_clippy_runs_only_at_a_pinned_version(tmp_path, channel, is_left_out):
    files = {"Cargo.toml": "", "rust-toolchain.toml": f'[toolchain]\nchannel = "{channel}"\n'}
    (stack,) = stacks_of(tmp_path, {**files, **workflow("cargo clippy")})
    assert [bool(linter.left_out_because) for linter in stack.linters] == [is_left_out]
