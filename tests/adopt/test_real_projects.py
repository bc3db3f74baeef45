"""Through `init` and `check`, with each language's real tools: a tested change passes, and its twin is blocked."""

import shutil
import sys

import pytest

from support.adoption import adopted, init, link_programs, needs, package, ungoverned
from support.maven import POM, java_test
from support.repos import STEPS, run, step, step_map

IGNORED = {".gitignore": "node_modules\ndist\ntarget\nCargo.lock\n.venv\n__pycache__\n"}


@pytest.fixture(autouse=True)
def _one_build_cache(monkeypatch, tmp_path_factory):
    """Go would otherwise compile its standard library for each test."""
    monkeypatch.setenv("GOCACHE", str(tmp_path_factory.getbasetemp() / "go"))


def filled(files, old, new):
    return {path: text.replace(old, new) for path, text in files.items()}


def with_operator(code, operator):
    """The base adds where it should multiply, which its one test, of 2 by 2, cannot tell."""
    return filled(code, "<op>", operator)


def javascript(runner, test):
    code = {"calc.js": "exports.area = function (a, b) {\n  return a <op> b;\n};\n"}
    head = "const assert = require('node:assert');\nconst { area } = require('../calc.js');\n"
    start = {
        **package(test=runner),
        "test/old.test.js": f"{head}{test}('square', () => assert.equal(area(2, 2), 4));\n",
    }
    new = {"test/new.test.js": f"{head}{test}('a/b (oblong)', () => assert.equal(area(2, 3), 6));\n"}
    return start, code, new, "oblong"


def vitest_test(name, sides, area):
    imports = "import { expect, test } from 'vitest';\nimport { area } from './calc';\n"
    return {f"src/{name}.test.ts": f"{imports}test('{name}', () => expect(area({sides})).toBe({area}));\n"}


def go_test(name, sides, area, folder="."):
    body = f"func Test{name}(t *testing.T) {{\n\tif Area({sides}) != {area} {{\n\t\tt.Fail()\n\t}}\n}}\n"
    return {f"{folder}/{name.lower()}_test.go": f'package calc\n\nimport "testing"\n\n{body}'}


def rust_test(name, call, area):
    return f"#[test]\nfn {name}() {{\n    assert_eq!({call}, {area});\n}}\n"


def python_test(name, sides, area):
    return {f"tests/test_{name}.py": f"import calc\n\n\ndef test_{name}():\n    assert calc.area({sides}) == {area}\n"}


PYTHON_CODE = "def area(a, b):\n    return a <op> b\n"
GO_CODE = "package calc\n\nfunc Area(a, b int) int {\n\treturn a <op> b\n}\n"
RUST_CODE = "pub fn area(a: u8, b: u8) -> u8 {\n    a <op> b\n}\n"
CRATE = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'
NODE_TEST = "require('node:test')"

PROJECTS = {
    "python": (
        (),
        python_test("square", "2, 2", 4),
        {"calc.py": PYTHON_CODE},
        python_test("oblong", "2, 3", 6),
        "oblong",
    ),
    "typescript": (
        ("vitest",),
        {**package("vitest", test="vitest"), **vitest_test("square", "2, 2", 4)},
        {"src/calc.ts": "export function area(a: number, b: number): number {\n  return a <op> b;\n}\n"},
        vitest_test("oblong", "2, 3", 6),
        "oblong",
    ),
    "jest": (("jest",), *javascript("jest", "test")),
    "mocha": (("mocha",), *javascript("mocha -R dot", "it")),
    "node": (("node",), *javascript("node --test test/*.js", NODE_TEST)),
    "go": (
        ("go",),
        {"go.mod": "module calc\n\ngo 1.21\n", **go_test("Square", "2, 2", 4)},
        {"calc.go": GO_CODE},
        go_test("Oblong", "2, 3", 6),
        "TestOblong",
    ),
    "rust": (
        ("cargo", "cc"),
        {"Cargo.toml": CRATE.format("calc"), "tests/square.rs": rust_test("square", "calc::area(2, 2)", 4)},
        {"src/lib.rs": RUST_CODE},
        {"tests/oblong.rs": rust_test("oblong", "calc::area(2, 3)", 6)},
        "oblong",
    ),
    "java": (
        ("mvn", "javac"),
        {"pom.xml": POM, **java_test("Square", "2, 2", 4)},
        {"src/main/java/Calc.java": "class Calc {\n  static int area(int a, int b) {\n    return a <op> b;\n  }\n}\n"},
        java_test("Oblong", "2, 3", 6),
        "oblong",
    ),
}


EACH_PROJECT = [pytest.param(name, marks=needs(*each[0])) for name, each in PROJECTS.items()]


def project_named(name, folder):
    programs, start, code, _, _ = PROJECTS[name]
    repo = adopted(folder, {**IGNORED, **start, **with_operator(code, "+")})
    return link_programs(repo, *{"vitest", "jest", "mocha"}.intersection(programs))


@pytest.mark.parametrize("name", EACH_PROJECT)
def test_an_untested_change_is_blocked(tmp_path, name):
    code = with_operator(PROJECTS[name][2], "+ a % 2 * 5 +")
    project_named(name, tmp_path).commit(code).check().blocks("test-first", "false")


@pytest.mark.parametrize("name", EACH_PROJECT)
def test_a_tested_fix_passes_under_each_sandbox(tmp_path, name, sandbox):
    _, _, code, test, proving = PROJECTS[name]
    repo = project_named(name, tmp_path)
    answer = repo.commit({**with_operator(code, "*"), **test}).check().passes()
    assert [proving in each for each in answer.json["red_to_green"]] == [True]
    assert any(fault["noticed"] for fault in answer.json["faults"])


@needs("uv")
@pytest.mark.parametrize("has_an_environment", [True, False])
def test_a_project_that_uv_builds_and_installs(tmp_path, sandbox, monkeypatch, has_an_environment):
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))
    monkeypatch.setenv("UV_PYTHON", sys.executable)
    project = '[project]\nname = "calc"\nversion = "1"\ndependencies = ["pytest"]\n'
    backend = '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n'
    code = {"src/calc/__init__.py": PYTHON_CODE}
    start = {**IGNORED, "pyproject.toml": project + backend, **python_test("square", "2, 2", 4)}
    repo = ungoverned(tmp_path / "calc", {**start, **with_operator(code, "+")})
    assert run(["uv", "sync"], repo.path).status == 0
    init(repo.commit(), "--profile", "gate.test-first")
    repo.commit({STEPS: step_map(step(["uv", "run", "pytest"]))}).git("switch", "-qc", "work")
    repo.commit({**with_operator(code, "*"), **python_test("oblong", "2, 3", 6)})
    if not has_an_environment:
        shutil.rmtree(repo.path / ".venv")
        repo.write({"notes.txt": "With this file here, the check runs in the scratch checkout."})
    repo.check().passes()


# In each workspace `room` depends on `calc`, and the test of `other` fails: a passing change did not run it.
def node_workspace(root, version):
    def test(name, module, check):
        return f"{NODE_TEST}('{name}', () => require('node:assert').equal(require('{module}').{check}));\n"

    built = {"name": "calc", "version": "1.0.0", "main": "dist/calc.js"}
    files = {
        **root,
        **package(folder="libs/calc", more=built, test="node --test", build="mkdir -p dist && cp calc.js dist"),
        **package(folder="libs/room", more={"name": "room", "dependencies": {"calc": version}}, test="node --test"),
        **package(folder="libs/other", more={"name": "other"}, test="node --test"),
        "libs/calc/square.test.js": test("square", "./calc.js", "area(2, 2), 4"),
        "libs/room/room.test.js": test("floor", "calc", "area(0, 0), 0"),
        "libs/other/other.test.js": "throw new Error();\n",
    }
    code = {"libs/calc/calc.js": "exports.area = function (a, b) {\n  return a <op> b;\n};\n"}
    return files, code, {"libs/calc/oblong.test.js": test("oblong", "./calc.js", "area(2, 3), 6")}


def uv_workspace():
    def project(name, more):
        return {f"libs/{name}/pyproject.toml": f'[project]\nname = "{name}"\nversion = "1"\n{more}'}

    def test(name, check):
        head = "import unittest\n\nimport calc\n\n\nclass Test(unittest.TestCase):\n"
        return f"{head}    def test_{name}(self):\n        self.assertEqual(calc.{check})\n"

    files = {
        "pyproject.toml": '[tool.uv.workspace]\nmembers = ["libs/*"]\n[tool.uv.sources]\ncalc = {workspace = true}\n',
        **project("calc", '[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n'),
        **project("room", 'dependencies = ["calc"]\n'),
        **project("other", ""),
        "libs/calc/tests/test_square.py": test("square", "area(2, 2), 4"),
        "libs/room/tests/test_room.py": test("floor", "area(0, 0), 0"),
        "libs/other/tests/test_other.py": "import unittest\nraise unittest.TestCase.failureException\n",
    }
    code = {"libs/calc/src/calc/__init__.py": PYTHON_CODE}
    return files, code, {"libs/calc/tests/test_oblong.py": test("oblong", "area(2, 3), 6")}


def cargo_workspace():
    files = {
        "Cargo.toml": '[workspace]\nmembers = ["libs/*"]\nresolver = "2"\n',
        "libs/calc/Cargo.toml": CRATE.format("calc"),
        "libs/room/Cargo.toml": CRATE.format("room") + '[dependencies]\ncalc.path = "../calc"\n',
        "libs/other/Cargo.toml": CRATE.format("other"),
        "libs/calc/tests/square.rs": rust_test("square", "calc::area(2, 2)", 4),
        "libs/room/src/lib.rs": rust_test("floor", "calc::area(0, 0)", 0),
        "libs/other/src/lib.rs": rust_test("other", 1, 2),
    }
    test = {"libs/calc/tests/oblong.rs": rust_test("oblong", "calc::area(2, 3)", 6)}
    return files, {"libs/calc/src/lib.rs": RUST_CODE}, test


def go_workspace():
    room = go_test("Floor", "0, 0", 0, "libs/room")
    files = {
        "go.work": "go 1.21\n\nuse (\n\t./libs/calc\n\t./libs/room\n\t./libs/other\n)\n",
        **{f"libs/{name}/go.mod": f"module example.com/{name}\n\ngo 1.21\n" for name in ("calc", "room", "other")},
        **go_test("Square", "2, 2", 4, "libs/calc"),
        **filled(room, 'import "testing"', 'import "testing"\nimport . "example.com/calc"'),
        **go_test("Other", "0, 0", 1, "libs/other"),
    }
    return files, {"libs/calc/calc.go": GO_CODE}, go_test("Oblong", "2, 3", 6, "libs/calc")


NPM_ROOT = package(more={"workspaces": ["libs/*"]}, test="npm test --workspaces")
PNPM_ROOT = {**package(pretest="pnpm -r build", test="pnpm -r test"), "pnpm-workspace.yaml": "packages: [libs/*]\n"}
WORKSPACES = {
    "npm": ("npm install --offline --no-audit --no-package-lock", *node_workspace(NPM_ROOT, "*")),
    "pnpm": ("pnpm install --offline --no-lockfile", *node_workspace(PNPM_ROOT, "workspace:*")),
    "uv": ("uv sync --offline --all-packages", *uv_workspace()),
    "cargo": ("cargo fetch --offline", *cargo_workspace()),
    "go": ("go list -m", *go_workspace()),
}


@pytest.mark.parametrize("name", [pytest.param(name, marks=needs(name)) for name in WORKSPACES])
def test_a_workspace_runs_the_changed_package_and_its_dependants(tmp_path, name):
    install, start, code, test = WORKSPACES[name]
    repo = adopted(tmp_path, {".gitignore": f"{IGNORED['.gitignore']}uv.lock\n", **start, **with_operator(code, "+")})
    installed = run(install.split(), repo.path)
    assert installed.status == 0, installed
    answer = repo.commit({**with_operator(code, "*"), **test}).check().passes()
    assert ["oblong" in each.lower() for each in answer.json["red_to_green"]] == [True]
    # This passes the package's own tests, and breaks its dependant's. The build of the run above must not hide that.
    broken = repo.commit(filled(code, "a <op> b", "2 + b + b - a")).check().blocks("checks-pass", "false")
    assert "floor" in broken.out.lower()
