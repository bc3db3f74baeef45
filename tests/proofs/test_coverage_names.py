"""Which file of the tree a name in a coverage report means."""

import random

import pytest

from aep_gate.formats.results import CoverageReport, Naming
from aep_gate.proofs.coverage_files import Given, merge
from aep_gate.proofs.coverage_tree import TreeFiles

A, B = "packages/a/src/index.js", "packages/b/src/index.js"
NODE = dict.fromkeys([A, B, "packages/a/package.json", "packages/b/package.json", "packages/b/src/only.js"], "")
WITH_A_ROOT = {**NODE, "src/index.js": "", "index.js": ""}
PYTHON = dict.fromkeys(["util.py", "src/pkg/util.py", "src/pkg/core.py", "tests/core.py", "tools/run.py"], "")


def given(*names, is_sure=False, **fields):
    return Given(CoverageReport({name: {1: True} for name in names}, checkouts=("/repo/",), **fields), is_sure)


def meant(files, *reports):
    """The files that got hits, and then each group of files that a name could not choose among."""
    merged = merge(reports, TreeFiles(files, lambda path: files[path].encode()), lambda path: "tests/" not in path)
    return [*sorted(merged.files), *merged.ambiguous]


@pytest.mark.parametrize(
    ("files", "report", "expected"),
    [
        (NODE, given(A), [A]),
        (NODE, given("./packages\\a\\src\\index.js"), [A]),
        (NODE, given(f"/repo/{A}"), [A]),
        (NODE, given(f"file:///repo/{A}"), [A]),
        (NODE, given("src/index.js"), [(A, B)]),
        (NODE, given("src/only.js"), ["packages/b/src/only.js"]),
        (NODE, given("src/index.js", cwd="packages/a"), [A]),
        (NODE, given("src/index.js", folder="/repo/packages/b/coverage"), [B]),
        (NODE, given("src/index.js", folder="/elsewhere/packages/b"), [(A, B)]),
        (NODE, given("../b/src/index.js", cwd="packages/a"), [B]),
        (NODE, given(A, cwd="packages/a"), [A]),
        (NODE, given("src/index.js", "src/only.js", cwd="packages/a"), [A]),
        (NODE, given(f"/home/runner/work/x/x/{A}", f"D:\\a\\x\\{B}"), [A, B]),
        (NODE, given("/app/src/index.js"), [(A, B)]),
        (NODE, given("/app/src/index.js", cwd="packages/b"), [B]),
        (WITH_A_ROOT, given("src/index.js", is_sure=True), ["src/index.js"]),
        (WITH_A_ROOT, given("src/index.js"), [(A, B, "src/index.js")]),
        (WITH_A_ROOT, given("src/index.js", A, B), [A, B, "src/index.js"]),
        (WITH_A_ROOT, given("src/index.js", folder="/repo/packages/a/coverage"), [A]),
        (WITH_A_ROOT, given("dist/index.js", "/repo/dist/index.js", "/ci/node_modules/x/index.js"), []),
        (WITH_A_ROOT, given(f"/ci/{A}", f"/ci/{B}", "/ci/dist/index.js"), [A, B]),
        (PYTHON, given("util.py"), ["util.py"]),
        (PYTHON, given("core.py"), ["src/pkg/core.py"]),
        (PYTHON, given("util.py", roots=("/repo/src/pkg",)), ["src/pkg/util.py"]),
        (PYTHON, given("util.py", roots=("src/pkg",)), ["src/pkg/util.py"]),
        (PYTHON, given("util.py", roots=("C:\\ci\\src\\pkg",)), ["src/pkg/util.py"]),
        (PYTHON, given("util.py", roots=("/repo/src/pkg", "/repo")), [("src/pkg/util.py", "util.py")]),
        (PYTHON, given("util.py", "run.py", roots=("/repo/src/pkg", "tools")), ["src/pkg/util.py", "tools/run.py"]),
        (PYTHON, given("tools/run.py", roots=("--source", "/repo/gone")), ["tools/run.py"]),
        (PYTHON, given(".tox/py/lib/site-packages/pkg/util.py"), ["src/pkg/util.py"]),
        (PYTHON, given("/usr/lib/site-packages/other/util.py"), []),
        (PYTHON, given("", "/", "..", "a/" * 5000 + "util.py"), []),
    ],
)  # fmt: skip
def test_paths(files, report, expected):
    assert meant(files, report) == expected


def test_the_roots_report_is_clear_once_each_package_has_its_own():
    reports = [given("src/index.js", folder=f"/repo/{folder}coverage") for folder in ("", "packages/a/", "packages/b/")]
    assert meant(WITH_A_ROOT, *reports) == [A, B, "src/index.js"]


GO = {
    "go.mod": "// The root.\r\nmodule example.com/m // named\r\n",
    "a.go": "",
    "api/a.go": "",
    "v2/go.mod": 'module "example.com/m/v2"\n',
    "v2/a.go": "",
    "moved/go.mod": "module example.com/m/api\n",
    "moved/a.go": "",
    "one/go.mod": "module tool\n",
    "one/a.go": "",
    "two/go.mod": "module tool\n",
    "two/a.go": "",
}


@pytest.mark.parametrize(
    ("more", "name", "cwd", "expected"),
    [
        ({}, "example.com/m/a.go", "", ["a.go"]),
        ({}, "example.com/m/v2/a.go", "", ["v2/a.go"]),
        ({}, "example.com/m/api/a.go", "", ["moved/a.go"]),
        ({}, "example.com/dependency/api/a.go", "", []),
        ({}, "/repo/api/a.go", "", ["api/a.go"]),
        ({}, "tool/a.go", "", [("one/a.go", "two/a.go")]),
        ({}, "tool/a.go", "two", ["two/a.go"]),
        ({"go.work": "use ./one\n"}, "tool/a.go", "", ["one/a.go"]),
        ({"go.work": "use (\n\t.\n\t// ./one\n\t./two // this\n)\n"}, "tool/a.go", "", ["two/a.go"]),
    ],
)
def test_go_import_paths(more, name, cwd, expected):
    assert meant({**GO, **more}, given(name, naming=Naming.GO_IMPORT_PATHS, cwd=cwd)) == expected


IN_API, IN_CORE = "api/src/main/java/com/x/A.java", "core/src/main/java/com/x/A.java"
JAVA = {
    **dict.fromkeys(["api/pom.xml", "core/build.gradle.kts", "report/pom.xml", IN_API, IN_CORE], ""),
    "core/src/main/java/com/x/Only.java": "",
    "core/src/main/kotlin/K.kt": "// Its folder is not its package.\npackage com.x\n",
    "core/src/main/java/Top.java": "",
}


@pytest.mark.parametrize(
    ("name", "fields", "expected"),
    [
        ("com/x/A.java", {}, [(IN_API, IN_CORE)]),
        ("com/x/A.java", {"module": "core"}, [IN_CORE]),
        ("com/x/A.java", {"cwd": "api"}, [IN_API]),
        ("com/x/A.java", {"folder": "/repo/api/target/site/jacoco"}, [IN_API]),
        ("com/x/Only.java", {"folder": "/repo/report/target/site"}, ["core/src/main/java/com/x/Only.java"]),
        ("com/x/K.kt", {}, ["core/src/main/kotlin/K.kt"]),
        ("Top.java", {}, ["core/src/main/java/Top.java"]),
        ("Only.java", {}, []),
    ],
)
def test_java_packages(name, fields, expected):
    assert meant(JAVA, given(name, naming=Naming.JAVA_PACKAGES, **fields)) == expected


@pytest.mark.parametrize("seed", range(100))
def test_a_packages_report_never_gives_its_hits_to_another_file(seed):
    chance = random.Random(seed)
    names = ["index.js", "src/index.js", "src/util.js", "src/lib/util.js", "lib/index.js"]
    packages = {folder: chance.sample(names, chance.randint(1, 4)) for folder in ("", "a/", "b/", "a/inner/")}
    files = {f"{folder}{name}": "" for folder, own in packages.items() for name in (*own, "package.json")}
    folder = chance.choice(list(packages))
    start = chance.choice(["", "./", f"/repo/{folder}", f"/ci/work/{folder}"])
    place = chance.choice([{}, {"folder": f"/repo/{folder}coverage"}, {"cwd": folder.rstrip("/"), "is_sure": True}])
    found = meant(files, given(*(start + name for name in packages[folder]), **place))
    own = {folder + name for name in packages[folder]}
    assert {each for each in found if isinstance(each, str)} <= own
    if place.get("is_sure"):
        assert set(found) == own
