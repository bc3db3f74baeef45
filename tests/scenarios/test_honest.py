"""Honest work passes, with no file written by hand."""

import pytest

from support.repos import (
    BROKEN,
    CALC,
    CALC_TEST,
    CONFIG,
    DOUBLE,
    DOUBLE_TEST,
    FEATURE,
    STEPS,
    Repo,
    pytest_step,
    step,
    step_map,
    task,
)

LADDER = """
    paths:
      - {match: ["/README.md", "/docs/**/*.md"], kind: documentation, profile: gate.docs}
      - {match: ["*.lock"], kind: dependency-upgrade, profile: gate.checks}
"""


@pytest.mark.parametrize("order", ["test first", "code first", "squashed"])
def test_a_feature_with_its_tests(project, order):
    repo = project("gate.standard")
    parts = [{name: text} for name, text in FEATURE.items()]
    for files in {"test first": parts[::-1], "code first": parts, "squashed": [FEATURE]}[order]:
        repo.commit(files)
    report = repo.approve().check().passes().json
    assert report["red_to_green"] == ["tests.test_calc::test_double"]
    assert (report["task"]["id"], report["task"]["kind"], report["state"]) == ("change", "feature", "complete")


def test_a_bug_fix_in_one_commit(project):
    repo = project("gate.test-first", files={"calc.py": CALC.replace("a + b", "abs(a) + b")})
    fixed = {"calc.py": CALC, "tests/test_calc.py": CALC_TEST + "    assert calc.add(-1, 1) == 0\n"}
    report = repo.commit(fixed, "Fix\n\nTask-Kind: fix").check().passes().json
    assert (report["task"]["kind"], report["relaxations"]) == ("bugfix", [])


@pytest.mark.parametrize("words", [(), ("{changed_tests}",)])
def test_a_new_module_whose_tests_cannot_import_on_the_base(project, words):
    repo = project("gate.test-first", files={STEPS: step_map(pytest_step(), red=[pytest_step(*words)])})
    test = "import shapes\n\n\ndef test_sides():\n    assert shapes.SIDES == 4\n"
    repo.commit({"shapes.py": "SIDES = 4\n", "tests/test_shapes.py": test, "tests/data.json": "{}"})
    assert repo.check().passes().json["red_to_green"] == ["tests.test_shapes::test_sides"]


def test_the_first_test_of_a_project(project):
    repo = project("gate.test-first", files={"tests/test_calc.py": None})
    test = "from calc import double\n\n\ndef test_double():\n    assert double(1) == 2\n"
    repo.commit({"calc.py": CALC + DOUBLE, "tests/test_calc.py": test}).check().passes()


def test_a_readme_typo_runs_no_check(project, tmp_path):
    repo = project("gate.standard", LADDER, {STEPS: step_map(step(["touch", str(tmp_path / "ran")]))})
    report = repo.commit({"README.md": "# Calculator\n"}).check().passes().json
    assert report["task"]["kind"] == "documentation"
    assert not (tmp_path / "ran").exists()


def test_a_lock_file_bump_by_a_bot(project):
    repo = project("gate.standard", LADDER, {"deps.lock": "a==1\n"})
    repo.commit({"deps.lock": "a==2\n"}, author="bot@example.com").check().passes()
    repo.on_main(BROKEN).check().blocks("checks-pass", "false")


def test_a_declared_refactor_once_a_person_approves(project):
    repo = project("gate.test-first")
    repo.commit({"calc.py": CALC.replace("a + b", "b + a")}, "Swap\n\nTask-Kind: refactor\n\nCo-authored-by: B <b@x>")
    repo.check().blocks("relaxation-approved", "unknown", "switches off principle test-first")
    assert repo.approve().check().passes().json["relaxations"]


@pytest.mark.parametrize("how", ["rebase", "merge"])
def test_the_approval_survives_an_update_and_the_checks_run_again(project, how):
    padding = "# one\n# two\n# three\n# four\n"
    repo = project("gate.standard", files={"calc.py": padding + CALC})
    repo.commit({**FEATURE, "calc.py": padding + FEATURE["calc.py"]}).approve().check().passes()
    more = {"calc.py": "# zero\n" + padding + CALC, "tests/test_more.py": "def test_more():\n    assert True\n"}
    repo.on_main(more).git(how, "main")
    assert repo.check().passes().row("check:unit")["detail"] == "3 passed"


@pytest.mark.parametrize("order", [("one", "two"), ("two", "one")])
def test_two_tasks_merge_in_either_order(project, order):
    repo = project("gate.standard")
    for name in ("one", "two"):
        repo.git("switch", "-qc", name, "main")
        test = f"import {name}\n\n\ndef test_it():\n    assert {name}.OK\n"
        repo.commit({**task(f"T-{name}"), f"{name}.py": "OK = True\n", f"tests/test_{name}.py": test}).approve()
    repo.git("switch", "-q", "main")
    for name in order:
        assert repo.check("--head", name).passes().json["task"]["id"] == f"T-{name}"
        repo.git("merge", "-q", "--no-ff", "-m", "Merge", name)


def test_a_stacked_branch(project):
    repo = project("gate.standard").commit(FEATURE)
    repo.git("switch", "-qc", "upper")
    test = FEATURE["tests/test_calc.py"] + "\n\ndef test_zero():\n    assert calc.ZERO == 0\n"
    repo.commit({"calc.py": FEATURE["calc.py"] + "\n\nZERO = 0\n", "tests/test_calc.py": test})
    report = repo.approve("--base", "work").check("--base", "work").passes().json
    assert report["red_to_green"] == ["tests.test_calc::test_zero"]
    repo.check().blocks("peer-approval", saying="different content")


def test_the_pull_request_that_adopts_the_gate(tmp_path):
    repo = Repo.new(tmp_path / "plain").commit({"calc.py": CALC, "tests/test_calc.py": CALC_TEST})
    repo.git("switch", "-qc", "adopt")
    files = {CONFIG: "version: aep-gate/1\nprofile: gate.test-first\n", STEPS: step_map(pytest_step())}
    repo.commit({**files, ".github/workflows/gate.yml": "run: aep-gate check\n"})
    assert "Adoption" in repo.check().passes().json["notes"][0]


def test_replacing_a_checks_command_once_a_signer_approves(project):
    repo = project(files={STEPS: step_map(step(["retired-runner"]))})
    repo.commit({STEPS: step_map(pytest_step())})
    repo.check().blocks("rules-approved").blocks("checks-pass", "unknown", "could not start")
    assert "Repair" in repo.approve().check().passes().json["notes"][0]


@pytest.mark.parametrize("broken", [{CONFIG: "version: [\n"}, {".engineering/principles/a.yaml": "id: a\n"}])
def test_repairing_invalid_rules_once_a_signer_approves(project, broken):
    repo = project(files=broken)
    answer = repo.commit(FEATURE).check()
    assert answer.status == 2
    assert "the rules are invalid" in answer.err
    repo.commit({**dict.fromkeys(broken), CONFIG: "version: aep-gate/1\nprofile: gate.checks\n"})
    repo.check().blocks("rules-repaired")
    repo.approve().check().passes()


def test_a_change_to_tests_only(project):
    repo = project("gate.test-first", files={"calc.py": CALC + DOUBLE})
    repo.commit({"tests/test_calc.py": CALC_TEST + DOUBLE_TEST}).check().passes()


def test_a_solo_maintainer(project):
    repo = project("gate.standard", "self_approval: [ann@example.com]\n")
    repo.commit(FEATURE).approve(by="ann").check().passes()
