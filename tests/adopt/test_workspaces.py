"""One test step for each package of a workspace, which runs for a change to it or to what it depends on."""

import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aep_gate.documents.patterns import matcher
from support.adoption import package, stacks_of, ungoverned


def member(name, *needs, **more):
    manifest = package(*needs, folder=f"packages/{name}", more={"name": name, **more}, test="vitest", build="tsc")
    return {**manifest, f"packages/{name}/a.test.js": ""}


def npm_root(**scripts):
    return package(more={"workspaces": ["packages/*"]}, **scripts)


def crate(folder, name, more=""):
    return {f"{folder}/Cargo.toml": f'[package]\nname = "{name}"\n{more}'}


def python(name, more="", code=""):
    files = {"pyproject.toml": f'[project]\nname = "{name}"\n{more}', "tests/test_it.py": code}
    return {f"libs/{name}/{path}": text for path, text in files.items()}


def steps(path, files):
    return {tool.cwd: tool for stack in stacks_of(path, files) for tool in stack.tests}


def run_for(found, path):
    return sorted(folder for folder, tool in found.items() if not tool.paths or matcher(tool.paths)(path))


CHAIN = {**member("a"), **member("b", "a"), **member("c", "b"), **member("d")}
CARGO = '[workspace]\nmembers = ["crates/*"]\ndependencies.x = {package = "a", path = "inner/a"}\n'
UV = {"pyproject.toml": '[tool.uv.workspace]\nmembers = ["libs/*"]\nexclude = ["libs/old"]\n'}


@pytest.mark.parametrize(
    ("files", "changed", "folders"),
    [
        ({**npm_root(), **CHAIN}, "packages/a/x.js", ["packages/a", "packages/b", "packages/c"]),
        ({**npm_root(), **member("a"), **member("b")}, "package.json", ["packages/a", "packages/b"]),
        ({**npm_root(), **CHAIN}, "README.md", []),
        (
            {**npm_root(), **CHAIN, "packages/a/x.js": "import { y } from 'd/y'"},
            "packages/d/y.js",
            ["packages/a", "packages/b", "packages/c", "packages/d"],
        ),
        (
            {**package(test="pnpm -r test"), **CHAIN, "pnpm-workspace.yaml": "packages: [packages/**, '!**/c']"},
            "packages/b/x.js",
            ["packages/b"],
        ),
        ({**npm_root(test="turbo run test --filter=!c"), **CHAIN}, "packages/b/x.js", ["packages/b"]),
        (
            {
                "Cargo.toml": CARGO,
                **crate("inner/a", "a"),
                **crate("crates/b", "b", "[target.'cfg(unix)'.dependencies]\nx.workspace = true\n"),
                **crate("crates/c", "c"),
            },
            "inner/a/src/lib.rs",
            ["crates/b", "inner/a"],
        ),
        (
            {"Cargo.toml": '[package]\nname = "top"\n[workspace]\nmembers = ["a"]\n', **crate("a", "a")},
            "src/lib.rs",
            [""],
        ),
        (
            {**UV, **python("My.Lib"), **python("b", 'dependencies = ["my-lib>=1"]'), **python("c"), **python("old")},
            "libs/My.Lib/x.py",
            ["libs/My.Lib", "libs/b"],
        ),
        ({**UV, **python("a"), **python("b"), "tests/test_all.py": ""}, "libs/a/x.py", ["", "libs/a"]),
        (
            {
                "go.work": "use (\n  ./a // First.\n  ./b\n)\nuse ./c\n",
                **{f"{name}/go.mod": f"module example.com/{name}\n" for name in "abc"},
                "a/sub/a.go": "",
                "c/c.go": 'import (\n\tx "example.com/a/sub"\n)\n',
            },
            "a/sub/a.go",
            ["a", "c"],
        ),
    ],
)
def test_a_change_runs_its_packages_tests_and_its_dependants(tmp_path, files, changed, folders):
    assert run_for(steps(tmp_path, files), changed) == folders


@pytest.mark.parametrize("script", ["vitest run", "node scripts/test.js", "jest && npm test --workspaces"])
def test_a_workspace_with_a_test_command_of_its_own_has_one_step(tmp_path, script):
    ((folder, tool),) = steps(tmp_path, {**npm_root(test=script), **CHAIN}).items()
    assert (folder, tool.paths) == ("", ())


def test_what_is_imported_from_built_output_is_built_first_in_order(tmp_path):
    built = {**member("a", main="dist/a.js"), **member("b", "a", exports={".": {"import": "./lib/b.js"}})}
    from_source = {**member("d", main="src/d.js"), "packages/d/src/d.js": ""}
    files = {**built, **from_source, **member("c", "d", "b")}
    found = steps(tmp_path, {**npm_root(), **files})
    assert found["packages/c"].run[2] == '(cd ../a && npm run build) && (cd ../b && npm run build) && exec "$@"'
    assert shlex.join(found["packages/a"].run) == "../../node_modules/.bin/vitest run"
    assert steps(tmp_path, {**npm_root(test="vitest"), **files})[""].run[2].startswith("(cd packages/a && npm run")


FOLDERS = st.sampled_from(["", "tools/", "packages/", "packages/a/", "packages/untested/", "a b/[id]/", "x,y/{z}/"])


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(paths=st.sets(st.builds(str.__add__, FOLDERS, st.sampled_from(["x.js", "x.sh", "x.rb", "run"])), max_size=5))
def test_no_program_is_left_without_a_test_step(tmp_path_factory, paths):
    files = {**npm_root(), **member("a"), **member("b"), **package(folder="packages/untested")}
    found = steps(tmp_path_factory.mktemp("workspace"), {**files, **dict.fromkeys(paths, "#!/bin/sh\n")})
    assert all(run_for(found, path) for path in paths)
    assert run_for(found, "packages/b/x.js") == ["packages/b"]


def test_odd_folder_names_give_valid_rules(tmp_path):
    odd = dict.fromkeys(["a b/x.js", "[id].js", "{a,b}/x.js", "#x.js"], "")
    repo = ungoverned(tmp_path, {**npm_root(), **member("a"), **member("no: 1"), **odd})
    assert repo.gate("init").status == repo.gate("validate").status == 0


def test_a_members_broken_manifest_is_named(tmp_path):
    answer = ungoverned(tmp_path, {**npm_root(), "packages/a/package.json": "{"}).gate("init")
    assert (answer.status, "cannot read packages/a/package.json" in answer.err) == (2, True)
