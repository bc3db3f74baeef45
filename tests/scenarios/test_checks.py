"""An author cannot hide a failure, run nothing, fake test-first, or break the base by merging."""

import pytest

from support.repos import (
    BROKEN,
    CALC,
    CALC_TEST,
    FEATURE,
    STEPS,
    UNTESTED,
    junit,
    lint_step,
    pytest_step,
    step,
    step_map,
)

SCRIPTED = {STEPS: step_map(pytest_step(), lint_step(["sh", "lint.sh"]), lint_step(["true"])), "lint.sh": "true\n"}


def test_shards(project):
    repo = project(config="shards: {unit: 2}\n").commit(FEATURE)

    def check(*shards):
        repo.write({f"../shard-{number}.xml": text for number, text in enumerate(shards)})
        return repo.check("--no-run", "--junit", "unit=../shard-*.xml")

    check().blocks("checks-pass", "unknown", "no file matches")
    check(junit(["test_a"])).blocks("checks-pass", "unknown", "1 of 2 shards")
    check(junit(["test_a"]), junit(["test_a"])).blocks("checks-pass", "unknown", "1 of 2 shards")
    check(junit(["test_a"]), junit()).blocks("checks-pass", "unknown", "no test ran")
    check(junit(failed=["test_a"]), junit(["test_b"])).blocks("checks-pass", "false", "test_a")
    check(junit(["test_a"]), junit(["test_b"])).passes()


@pytest.mark.parametrize(("profile", "row"), [("gate.checks", "check:sh"), ("house", "static-analysis")])
def test_a_red_linter_before_a_clean_one(project, profile, row):
    house = "id: house\ntitle: H\nprotocol: adp/1\nextends: gate.checks\nprinciples: [static-analysis]\n"
    repo = project(profile, files={**SCRIPTED, ".engineering/profiles/house.yaml": house})
    repo.commit({**FEATURE, "lint.sh": "echo unused import; exit 1\n"}).check().blocks(row, "false", "unused import")
    repo.commit({"lint.sh": "true\n"}).check().passes()


def test_a_red_suite_that_no_rule_names(project):
    repo = project(files={STEPS: step_map(pytest_step("tests"), pytest_step("e2e", suite="e2e"))})
    repo.commit({**FEATURE, "e2e/test_all.py": "def test_all():\n    assert 0\n"})
    repo.check().blocks("check:e2e", "false", "e2e/test_all.py:2: test_all")
    repo.commit({"e2e/test_all.py": "def test_all():\n    assert 1\n"}).check().passes()


def test_a_non_zero_exit_beside_a_clean_report(project):
    repo = project()
    hook = "def pytest_sessionfinish(session):\n    session.exitstatus = {}\n"
    repo.commit({**FEATURE, "conftest.py": hook.format(3)}).check().blocks("checks-pass", "false")
    repo.commit({"conftest.py": hook.format(0)}).check().passes()


def test_a_zero_exit_beside_a_red_report(project):
    hook = "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n"
    repo = project().commit({**BROKEN, "conftest.py": hook})
    repo.check().blocks("checks-pass", "false", "tests/test_calc.py:9: test_double: assert 6 == 4")
    repo.commit(FEATURE).check().passes()


@pytest.mark.parametrize(
    ("files", "truth", "saying"),
    [
        ({"tests/test_calc.py": "import calc\n"}, "unknown", "no test ran"),
        (
            {"tests/test_calc.py": CALC_TEST + "import pytest\npytestmark = pytest.mark.skip\n"},
            "unknown",
            "no test ran",
        ),
        ({"conftest.py": "import os\nos.kill(os.getpid(), 9)\n"}, "unknown", "signal 9"),
        ({"conftest.py": "import os\nos._exit(0)\n"}, "unknown", "did not write"),
        ({"conftest.py": "raise SystemError('crash')\n"}, "false", "crash"),
    ],
)
def test_running_nothing(project, files, truth, saying):
    repo = project()
    repo.commit({**FEATURE, **files}).check().blocks("checks-pass", truth, saying)
    repo.restart().commit(FEATURE).check().passes()


def test_a_check_that_hangs(project):
    repo = project(config="timeout: 1\n", files={STEPS: step_map(step(["python", "calc.py"]))})
    repo.commit({"calc.py": "import time\ntime.sleep(600)\n"}).check().blocks(
        "checks-pass", "unknown", "time limit of 1 s"
    )
    repo.commit({"calc.py": "import time\n"}).check().passes()


@pytest.mark.parametrize("profile", ["gate.docs", "gate.checks"])
def test_an_empty_change(project, profile):
    repo = project(profile)
    repo.check().blocks("change-exists", "false")
    repo.commit(FEATURE).check().passes()
    repo.git("revert", "--no-edit", "HEAD")
    repo.check().blocks("change-exists", "false")


def test_a_test_that_already_passes_on_the_base(project):
    repo = project("gate.test-first")
    repo.commit(
        {**UNTESTED, "tests/test_calc.py": CALC_TEST + "\n\ndef test_more():\n    assert calc.add(0, 0) == 0\n"}
    )
    repo.check().blocks("test-first", "false", "also pass without the change")
    repo.commit(FEATURE).check().passes()


def test_a_throwaway_failing_test(project):
    repo = project("gate.test-first").commit({"tests/test_red.py": "def test_red():\n    assert False\n"})
    repo.commit({**UNTESTED, "tests/test_red.py": None}).check().blocks("test-first", "false", "no test")
    repo.commit({"tests/test_red.py": "def test_red():\n    pass\n"}).check().blocks("test-first", "false")
    repo.commit(FEATURE).check().passes()


@pytest.mark.parametrize("runner", [pytest_step(), step(["sh", "-c", "python -m pytest"])], ids=["names", "no names"])
def test_an_old_failure_proves_only_the_change_that_repairs_it(project, runner):
    repo = project("gate.test-first", files={**BROKEN, STEPS: step_map(runner, red=[runner])})
    repo.commit({"other.py": "def other(a):\n    return a\n"}).check().blocks("test-first")
    repo.restart().commit(FEATURE).check().passes()


def test_a_file_that_only_fails_to_import_proves_nothing(project):
    repo = project("gate.test-first").commit({**UNTESTED, "tests/test_new.py": "from calc import double\n"})
    repo.check().blocks("test-first", "false", "no test that the branch adds passes")
    repo.commit({"tests/test_new.py": "from calc import double\n\n\ndef test_it():\n    assert double(1) == 2\n"})
    repo.check().passes()


def test_green_alone_and_red_when_merged(project):
    test = "import calc\n\n\ndef test_twice():\n    assert calc.add(2, 2) == 4\n"
    repo = project().commit({"tests/test_twice.py": test})
    repo.check().passes()
    repo.on_main({"calc.py": CALC.replace("add", "plus"), "tests/test_calc.py": CALC_TEST.replace("add", "plus")})
    repo.check().blocks("checks-pass", "false", "test_twice")
    repo.commit({"tests/test_twice.py": test.replace("add", "plus")}).check().passes()
