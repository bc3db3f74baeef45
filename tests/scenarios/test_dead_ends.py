"""Set-ups in which the gate must say the real cause, and leave a way forward."""

import yaml

from support.install import ROOT
from support.repos import CALC, CALC_TEST, CONFIG, FEATURE, STEPS, pytest_step, step, step_map


def test_a_push_says_so_when_no_check_could_start(project):
    repo = project(files={STEPS: step_map(step(["not-installed-here"]))}).commit(FEATURE)
    answer = repo.gate("hook", "push")
    assert (answer.status, "Nothing was checked" in answer.out) == (0, True)
    # pre-commit hides what a passing hook prints, unless the hook is verbose.
    hooks = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert [hook.get("verbose") for hook in hooks if hook["id"] == "aep-gate-push"] == [True]


def test_pushing_a_branch_that_conflicts_with_the_base(project):
    repo = project().commit(FEATURE).on_main({"calc.py": CALC + "\n\nOTHER = 1\n"})
    answer = repo.gate("hook", "push")
    assert (answer.status, "conflicts with its base" in " ".join(answer.out.split())) == (0, True)
    assert repo.check().status == 2


def test_a_push_to_a_feature_branch_plants_no_fault(project, tmp_path):
    counting = step(["sh", "-c", f"echo >> {tmp_path}/runs; python -m pytest -q"])
    repo = project("gate.test-first", files={STEPS: step_map(counting)}).commit(FEATURE)
    assert (repo.gate("hook", "push").status, (tmp_path / "runs").read_text()) == (0, "\n")


def test_choosing_between_two_step_maps_is_a_repair(project):
    second = {".engineering/drivers/more.yaml": step_map(step(["true"])).replace('"checks"', '"more"')}
    repo = project(files=second)
    assert "several step maps" in repo.commit(FEATURE).check().err
    repo.restart().commit({CONFIG: repo.read(CONFIG) + "checks: checks\n"})
    repo.check().blocks("rules-repaired", "unknown", "this branch is a repair")
    repo.approve().check().passes()


def test_an_option_is_not_dropped_for_a_word_inside_it(project):
    repo = project(files={STEPS: step_map(pytest_step("--ignore=tests/test_sarif.py"))})
    answer = repo.commit({"tests/test_calc.py": CALC_TEST.replace("3", "4")}).check()
    assert answer.row("checks-pass")["next"] == "python -m pytest -q --ignore=tests/test_sarif.py"


def test_a_folder_named_like_a_runner_does_not_empty_changed_tests(project, tmp_path):
    noting = step(["sh", "-c", f"echo go test ./node/... {{changed_tests}} > {tmp_path}/words"])
    repo = project(files={STEPS: step_map(noting)}).commit({"node/a_test.go": "package node\n"})
    repo.check().passes()
    assert "node/a_test.go" in (tmp_path / "words").read_text()
