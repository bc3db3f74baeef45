"""Less usual ways to slip past the gate, and less usual honest work."""

import json
import os
import shlex
import shutil

import pytest

from support.github import GitHub
from support.repos import (
    BROKEN,
    CALC,
    CALC_TEST,
    DOUBLE,
    DOUBLE_TEST,
    FEATURE,
    STEPS,
    UNTESTED,
    Repo,
    artifact,
    junit,
    lint_step,
    pytest_step,
    step,
    step_map,
    task,
    write,
)

IGNORE = "__pycache__/\n.pytest_cache/\n"
SPEC = "## Requirements\n\n- It doubles: `test_double`\n"
CHANGED = {STEPS: step_map(pytest_step(), red=[pytest_step("{changed_tests}")])}


@pytest.mark.parametrize("how", ["new test", "edited test", "import"])
def test_a_test_that_only_reads_an_ignored_folder_is_not_red(project, how):
    repo = project("gate.test-first", files={".gitignore": IGNORE + "generated/\n"})
    line = "    assert open('generated/schema.py').read()\n"
    test = {
        "new test": CALC_TEST + "\n\ndef test_schema():\n" + line,
        "edited test": CALC_TEST + line,
        "import": "from generated import schema\n" + CALC_TEST,
    }[how]
    repo.commit({**UNTESTED, "tests/test_calc.py": test, "generated/schema.py": "V = 1\n"}).check().blocks(
        "test-first", "false"
    )


@pytest.mark.parametrize("suite", ["unit", "integration"])
def test_a_red_report_written_over_a_committed_one_still_blocks(project, suite):
    repo = project().commit({**FEATURE, f"reports/{suite}-2.xml": junit(["b"])})
    repo.write({"reports/unit-1.xml": junit(["a"]), f"reports/{suite}-2.xml": junit(failed=["b"])})  # CI's run
    more = ("--junit", "integration=reports/integration-*.xml") if suite != "unit" else ()
    repo.check("--no-run", "--junit", "unit=reports/unit-*.xml", *more).blocks(
        "checks-pass" if suite == "unit" else "check:integration-reports", "false"
    )


def test_a_test_that_passes_on_the_bases_tip(project):
    repo = project("gate.test-first").commit(
        {"other.py": "UNTESTED = 1\n", "tests/test_calc.py": CALC_TEST + DOUBLE_TEST}
    )
    repo.on_main({"calc.py": CALC + DOUBLE}).check().blocks("test-first", "false")


def test_an_already_failing_test_in_a_moved_file(project):
    repo = project("gate.test-first", files={"tests/test_calc.py": CALC_TEST + DOUBLE_TEST})
    repo.git("mv", "tests/test_calc.py", "tests/test_maths.py")
    assert repo.commit(UNTESTED).check().passes().json["red_to_green"] == ["tests.test_maths::test_double"]


def test_an_old_task_whose_tests_share_a_file_with_the_new_work(project):
    spec = artifact("double", "specification", "approved", SPEC, "relations:\n  - specifies: task:T-1\n")
    repo = project("gate.critical", files={**FEATURE, **task("T-1"), **spec})
    test = FEATURE["tests/test_calc.py"] + "\n\ndef test_zero():\n    assert calc.ZERO == 0\n"
    repo.commit({"calc.py": FEATURE["calc.py"] + "\n\nZERO = 0\n", "tests/test_calc.py": test}, "Other\n\nTask: T-1")
    repo.approve().check().blocks("specification-traced", "false", "unchanged")


FIXER = lint_step(["sed", "-i", "s/\\* 3/* 2/", "calc.py"])  # stands for `ruff check --fix`, `eslint --fix`


def test_a_step_that_rewrites_the_tree_does_not_help_the_next(project):
    project(files={STEPS: step_map(FIXER, pytest_step())}).commit(BROKEN).check().blocks("checks-pass", "false")


def test_an_approved_edit_moved_to_another_function(project):
    def source(read, delete):
        body = "def {}(user):\n    log(user)\n    {}\n    return run(user)\n\n\n"
        return body.format("read", read) + body.format("delete", delete)

    repo = project("gate.standard", files={"acl.py": source("check(user)", "check(user)")})
    repo.commit({**FEATURE, "acl.py": source("pass", "check(user)")}).approve().check().passes()
    repo.commit({"acl.py": source("check(user)", "pass")}).check().blocks("peer-approval", "unknown")


def test_a_local_action_that_the_gates_job_runs(project):
    flow = "jobs:\n  gate:\n    steps:\n      - uses: ./.github/actions/setup\n      - run: aep-gate check\n"
    action = ".github/actions/setup/action.yml"
    repo = project(files={".github/workflows/gate.yml": flow, action: "runs: {using: composite, steps: []}\n"})
    repo.commit({action: "runs: {using: composite, steps: [{run: make, shell: sh}]}\n"}).check().blocks(
        "rules-approved"
    )


def test_a_linked_worktree_tests_its_own_code(project, tmp_path):
    repo = project(files={"calc.py": None, "src/calc.py": CALC})
    repo.git("worktree", "add", "-q", "-b", "agent", str(tmp_path / "agent"))
    other = Repo(tmp_path / "agent").commit({"src/calc.py": CALC.replace("+", "-")})
    other.check(env={"PYTHONPATH": str(repo.path / "src")}).blocks(
        "checks-pass", "false"
    )  # as an editable install points there


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_a_workspace_bin_runs_the_scratch_checkouts_code(project):
    cli = "#!/usr/bin/env node\nconsole.log({})\n"
    files = {
        ".gitignore": "node_modules/\n",
        "packages/cli/cli.js": cli.format(1),
        "tests/test_calc.py": None,
        "tests/run.sh": 'test "$(node node_modules/.bin/cli)" = 1\n',
        STEPS: step_map(step(["sh", "tests/run.sh"])),
    }
    repo = project("gate.test-first", files=files)
    (repo.path / "node_modules/.bin").mkdir(parents=True)
    os.symlink("../packages/cli", repo.path / "node_modules/cli")  # as `npm install` links a workspace
    os.symlink("../cli/cli.js", repo.path / "node_modules/.bin/cli")
    repo.commit({"packages/cli/cli.js": cli.format(2), "tests/run.sh": 'test "$(node node_modules/.bin/cli)" = 2\n'})
    assert repo.check().blockers == {"expectations-approved": "unknown"}


def test_a_task_bound_by_branch_name_in_the_merge_queue(project, tmp_path):
    spec = artifact("double", "specification", "approved", SPEC, "relations:\n  - specifies: task:T-1\n")
    repo = project("gate.critical", files={**task("T-1"), **spec}).commit(FEATURE)
    with GitHub() as github:
        named = github.pull_request
        github.pull_request = lambda: named("T-1-double")
        github.head = repo.head
        github.review("rae")
        repo.check(env=github.job(tmp_path)).passes()
        ref = "refs/heads/gh-readonly-queue/main/pr-7-" + repo.head
        group = {
            "head_sha": repo.head,
            "head_ref": ref,
            "base_ref": "refs/heads/main",
            "base_sha": repo.git("rev-parse", "main"),
        }
        payload = {"merge_group": group, "repository": {"default_branch": "main"}}
        repo.check(env=github.job(tmp_path, "merge_group", payload)).passes()


@pytest.mark.parametrize("extra", ["tests/data/login_test.json", "web/app.test.js"])
def test_changed_tests_holds_a_file_that_the_runner_cannot_run(project, extra):
    project("gate.test-first", files=CHANGED).commit({**FEATURE, extra: "{}\n"}).check().passes()


def test_a_line_of_prose_is_not_a_trailer(project):
    message = "Add double\n\nThe job is configured with\n\ntask: build\nretries: 2\n\nand so needs this.\n"
    project().commit(FEATURE, message).check().passes()


def test_test_ids_that_hold_an_absolute_path(project):
    test = "import glob, os, pytest\n\n\n"
    test += "@pytest.mark.parametrize('p', glob.glob(os.path.dirname(__file__) + '/*.txt'))\n"
    test += "def test_file(p):\n    pass\n"
    repo = project("gate.critical", files={"tests/test_files.py": test, "tests/a.txt": "a"})
    repo.commit({**FEATURE, **artifact("double", "specification", "approved", SPEC)}).approve().check().passes()


def test_a_specification_whose_title_says_requirements(project):
    ((path, text),) = artifact(
        "double", "specification", "approved", SPEC + "\n## Out of scope\n\n- Tripling\n"
    ).items()
    work = {**FEATURE, path: text.replace("# double", "# Password requirements")}
    project("gate.critical").commit(work).approve().check().passes()


def test_two_clean_sarif_shards(project, tmp_path):
    clean = json.dumps({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "ruff"}}, "results": []}]})
    write(tmp_path, {"r/1.sarif": clean, "r/2.sarif": clean})
    project(config="shards: {static-analysis: 2}\n").commit(FEATURE).check("--sarif", "../r/*.sarif").passes()


def test_a_step_that_reads_a_cached_steps_output(project, tmp_path):
    reads = lint_step(["sh", "-c", f"test -e {tmp_path}/installed && test -s {{run_directory}}/unit.xml"])
    repo = project(files={STEPS: step_map(pytest_step(), reads)}).commit(FEATURE)
    assert repo.check().status == 1
    (tmp_path / "installed").touch()
    repo.check().passes()


def test_next_on_a_stacked_branch(project):
    repo = project("gate.standard").commit(FEATURE)
    repo.git("switch", "-qc", "upper")
    typed = repo.commit({"README.md": "# More\n"}).check("--base", "work").row("peer-approval")["next"]
    repo.sign(*shlex.split(typed, comments=True)[1:]).check("--base", "work").passes()


def test_a_test_file_whose_name_is_not_utf8(project):
    project("gate.test-first").commit({**FEATURE, "tests/caf\udce9.txt": "x"}).check().passes()


def test_a_branch_older_than_the_script_that_the_rules_run(project):
    runner = step(["sh", "ci.sh", "--junitxml={run_directory}/u.xml"], junit="{run_directory}/u.xml")
    repo = project("gate.test-first").commit(FEATURE)
    repo.on_main({"ci.sh": 'exec python -m pytest "$@"\n', STEPS: step_map(runner)}).check().passes()


def test_a_task_trailer_that_names_a_tracker_issue(project):
    project().commit(FEATURE, "Double\n\nTask: #123").check().passes()


def test_a_report_that_git_would_see_is_written_in_a_scratch_checkout(project):
    report = step(["python", "-m", "pytest", "--junitxml=junit.xml"], junit="junit.xml")
    repo = project(files={STEPS: step_map(report)}).commit(FEATURE)
    repo.check().passes()
    assert repo.git("status", "--porcelain") == ""


def test_a_folder_of_the_base_that_is_named_like_a_file(project):
    repo = project("gate.standard", "paths: [{match: /example.com, profile: gate.docs}]\n", {"example.com/a.md": ""})
    repo.commit({"example.com/b.md": "Words\n"}).check().passes()


def test_the_next_step_says_when_the_failure_is_of_the_merge(project):
    test = "import calc\n\n\ndef test_x():\n    assert not hasattr(calc, 'double')\n"
    repo = project().commit({"tests/test_x.py": test}).on_main(FEATURE)
    assert "after merging main in" in repo.check().blocks("checks-pass").row("checks-pass")["next"]
