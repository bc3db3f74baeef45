"""Rules about coverage, judged by `check`."""

import pytest

from support.adoption import needs
from support.coverage import RULE, cobertura, copying, covered_project, jacoco, jacoco_package, judged_by, lcov
from support.repos import CALC, FEATURE, step

INDEX = "exports.f = (a) => {\n  return a + 1\n}\n"
EDITED = INDEX.replace("+ 1", "+ 2")
PACKAGES = {
    "packages/a/package.json": "{}",
    "packages/a/src/index.js": INDEX,
    "packages/b/package.json": "{}",
    "packages/b/src/index.js": INDEX,
}
RAN, NOT_RUN = lcov("src/index.js", {1: 1, 2: 1}), lcov("src/index.js", {1: 1, 2: 0})
IN_A = {"packages/a/src/index.js": EDITED}


def test_one_packages_hits_do_not_cover_anothers_lines(project):
    repo = covered_project(project, PACKAGES).commit(IN_A)
    of_a, of_b = "packages/a/coverage/lcov.info", "packages/b/coverage/lcov.info"
    judged_by(repo, {of_a: NOT_RUN, of_b: RAN}).blocks(RULE, "false", "packages/a/src/index.js:2")
    judged_by(repo, {of_a: RAN, of_b: NOT_RUN}).passes()


@pytest.mark.parametrize(
    "reports",
    [{"../a.info": NOT_RUN, "../b.info": RAN}, {"../joined.info": NOT_RUN + RAN}, {"../b.info": RAN}],
    ids=["two files", "joined", "one file"],
)
def test_a_path_that_fits_several_files_is_named(project, reports):
    answer = judged_by(covered_project(project, PACKAGES).commit(IN_A), reports)
    answer.blocks(RULE, "unknown", "`src/index.js` in a coverage report is ambiguous: it fits packages/a/src/index.js")
    assert "its package's folder" in answer.row(RULE)["next"]


def test_an_ambiguous_path_matters_only_where_it_changes_the_figure(project):
    reports = {"../a.info": NOT_RUN, "../b.info": RAN, "../calc.info": lcov("calc.py", {5: 1, 6: 1})}
    judged_by(covered_project(project, PACKAGES).commit(FEATURE), reports).passes()
    of_all = "coverage.lines.percent >= 50"
    repo = covered_project(lambda *words: project(*words, name="other"), PACKAGES, rule=of_all).commit(FEATURE)
    judged_by(repo, reports).blocks(of_all, "unknown", "`src/index.js`")


def test_a_file_that_two_source_roots_hold_is_ambiguous(project):
    repo = covered_project(project, {"api/util.py": CALC, "web/util.py": CALC})
    repo.commit({"api/util.py": CALC.replace("a + b", "b + a")})
    report = cobertura("util.py", {1: 1, 2: 1}, repo.path / "api", repo.path / "web")
    judged_by(repo, {"../c.xml": report}).blocks(RULE, "unknown", "`util.py`")


def package_steps(tmp_path, **reports):
    for name, report in reports.items():
        (tmp_path / f"{name}.info").write_text(report)
        yield copying(tmp_path / f"{name}.info", cwd=f"packages/{name}", paths=[f"/packages/{name}/"])


def test_a_steps_report_is_read_from_its_folder_and_a_step_that_is_not_affected_is_no_gap(project, tmp_path):
    repo = covered_project(project, PACKAGES, *package_steps(tmp_path, a=RAN, b=NOT_RUN))
    repo.commit(IN_A).check().passes()
    # The remembered run still knows its folder.
    repo.commit(message="Again").check().passes()
    repo.check("--no-run").blocks(RULE, "unknown")
    repo.commit({"packages/b/src/index.js": EDITED}).check().blocks(RULE, "false", "packages/b/src/index.js:2")


@pytest.mark.parametrize("rule", [RULE, "coverage.lines.percent >= 80"])
def test_a_change_that_affects_no_step_passes(project, tmp_path, rule):
    repo = covered_project(project, PACKAGES, *package_steps(tmp_path, a=NOT_RUN, b=NOT_RUN), rule=rule)
    repo.commit({"data.json": "{}"}).check().passes()


def test_a_package_with_no_report_is_not_run_even_if_no_report_is_made(project, tmp_path):
    unmeasured = {**step(["true"]), "cwd": "packages/a", "paths": ["/packages/a/"]}
    repo = covered_project(project, PACKAGES, unmeasured, *package_steps(tmp_path, b=RAN)).commit(IN_A)
    repo.check().blocks(RULE, "false", "no coverage report mentions this file")


def test_the_second_line_of_a_statement_that_never_ran_is_not_covered(project):
    code = "def larger(a, b):\n    return max(a,\n               b)\n"
    repo = covered_project(project, {"calc.py": code}).commit({"calc.py": code.replace("  b)", "  -b)")})
    judged_by(repo, {"../c.xml": cobertura("calc.py", {1: 1, 2: 0})}).blocks(RULE, "false", "calc.py:3")
    judged_by(repo, {"../c.xml": cobertura("calc.py", {1: 1, 2: 1})}).passes()


@pytest.mark.parametrize("config", ["", "source: [src/]"])
def test_what_cannot_be_measured_does_not_count(project, config):
    repo = covered_project(project, {"src/a.ts": INDEX, "src/old.ts": INDEX}, config=config)
    change = {
        "src/a.d.ts": "export const a: number\n",
        "src/a.pyi": "def f(a: int) -> int: ...\n",
        "src/types.ts": "import type {B} from './b'\nexport interface A {\n  b: B\n}\nexport {}\n",
        "src/old.ts": f"// Adds one.\n{INDEX}",
        "src/a.ts": INDEX.replace("return a", "return <number>a"),
    }
    judged_by(repo.commit(change), {"../c.info": lcov("src/a.ts", {1: 1, 2: 0})}).passes()


def test_the_lines_that_were_not_run_are_named(project):
    change = {"src/a.ts": "f()\ng()\nh()\ni()\n", "src/new.tsx": "// New.\nf()\n", "deploy.sh": "make\n"}
    repo = covered_project(project, {}).commit(change)
    answer = judged_by(repo, {"../c.info": lcov("src/a.ts", {1: 0, 2: 0, 3: 1, 4: 0})}).blocks(RULE, "false", "= 20")
    assert [(each["path"], each["line"], each["message"]) for each in answer.row(RULE)["findings"]] == [
        ("src/a.ts", 1, "no test runs the changed lines 1-2"),
        ("src/a.ts", 4, "no test runs this changed line"),
        ("src/new.tsx", 2, "no test runs this changed line, and no coverage report mentions this file"),
    ]
    assert "tests that run these lines" in answer.row(RULE)["next"]
    assert "src/a.ts:4" in repo.gate("check", "--no-run", "--coverage=../c.info").out


def test_jacoco_reports_of_two_modules_with_one_class_name(project):
    code = "package com.x;\n\nclass A {\n    int f() {\n        return 1;\n    }\n}\n"
    files = {"api/pom.xml": "", "core/build.gradle": ""}
    files.update({f"{module}/src/main/java/com/x/A.java": code for module in ("api", "core")})
    repo = covered_project(project, files).commit({"api/src/main/java/com/x/A.java": code.replace("1", "2")})
    ran, not_run = (jacoco(jacoco_package("com/x/A.java", {5: hits})) for hits in (1, 0))
    of_api, of_core = "api/target/site/jacoco/jacoco.xml", "core/build/reports/jacoco/test/jacocoTestReport.xml"
    judged_by(repo, {of_api: not_run, of_core: ran}).blocks(RULE, "false", "api/src/main/java/com/x/A.java:5")
    judged_by(repo, {of_api: ran, of_core: not_run}).passes()


@needs("go")
def test_a_real_go_profile_of_a_workspace(project, monkeypatch, tmp_path_factory):
    monkeypatch.setenv("GOCACHE", str(tmp_path_factory.getbasetemp() / "go-cache"))
    code = "package lib\n\nfunc F(a int) int {\n\tif a > 5 {\n\t\treturn a +\n\t\t\t1\n\t}\n\treturn a * 2\n}\n"
    files = {"go.work": "go 1.20\n\nuse (\n\t./one\n\t./two\n)\n"}
    for folder, argument in (("one", 0), ("two", 9)):
        files[f"{folder}/go.mod"] = f"module example.com/of-{folder}/v2\n\ngo 1.20\n"
        files[f"{folder}/lib.go"] = code
        files[f"{folder}/lib_test.go"] = (
            f'package lib\nimport "testing"\nfunc TestF(t *testing.T) {{ F({argument}) }}\n'
        )
    report = "{run_directory}/cover.out"
    go = step(["go", "test", f"-coverprofile={report}", "./one", "./two"], coverage=report)
    repo = covered_project(project, files, go)
    edited = code.replace("\t1", "\t2")
    repo.commit({"two/lib.go": edited, "two/types.go": "package lib\n\ntype T struct {\n\tA int\n}\n"}).check().passes()
    repo.commit({"one/lib.go": edited}).check().blocks(RULE, "false", "one/lib.go:6")
