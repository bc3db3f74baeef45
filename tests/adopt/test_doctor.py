import pytest

from support.adoption import HOOKS, WORKFLOW, adopted, init, package, ungoverned
from support.repos import CONFIG, FEATURE, STEPS, lint_step, pytest_step, run, step, step_map, task

PROFILE = "id: ours\ntitle: Ours\nprotocol: adp/1\nextends: gate.docs\nprinciples: ours\n"


def findings(repo, name):
    answer = repo.gate("doctor", "--format", "json")
    assert answer.status == int(not answer.json["healthy"])
    assert all(each["next"] for each in answer.json["findings"] if each["level"] != "ok")
    return [each for each in answer.json["findings"] if each["id"] == name and each["level"] != "ok"]


def demanding(project, requires, *steps, config=""):
    files = {
        ".engineering/principles/ours.yaml": f"id: ours\ntitle: Ours\nrequires:\n  before_completion: {requires}\n",
        ".engineering/profiles/ours.yaml": PROFILE,
        ".engineering/allowed_signers": None,
        STEPS: step_map(pytest_step(), *steps),
    }
    return project("ours", config, files)


def test_a_repository_without_rules_is_sent_to_init(tmp_path):
    answer = ungoverned(tmp_path).gate("doctor")
    assert answer.status == 1
    assert "next: aep-gate init" in answer.out


def test_invalid_rules_are_located(project):
    (found,) = findings(project(config="profil: x\n"), "rules")
    assert f"{CONFIG}:3" in found["detail"]


def test_each_next_step_clears_its_finding(tmp_path):
    clone = adopted(tmp_path / "origin").commit(FEATURE).clone(tmp_path / "clone", "--depth=1")
    clone.write({HOOKS: "default_install_hook_types: [pre-commit]\nrepos: []\n"})
    for name in ("history", "hooks", "hooks"):
        (found,) = findings(clone, name)
        assert run(["sh", "-c", found["next"]], clone.path, {"PRE_COMMIT_HOME": str(tmp_path / "home")}).status == 0
    assert findings(clone, "history") == findings(clone, "hooks") == []
    clone.git("config", "core.hooksPath", "elsewhere")
    assert findings(clone, "hooks")


def test_missing_programs_and_modules_are_named(project):
    absent = (["no-such-linter"], ["python", "-m", "no_such_module"], ["env", "A=1", "./tools/lint"])
    repo = project(files={STEPS: step_map(pytest_step(), *map(lint_step, absent))})
    named = [each["detail"].split("`")[1] for each in findings(repo, "programs")]
    assert named == ["no-such-linter", "python -m no_such_module", "./tools/lint"]


@pytest.mark.parametrize(
    ("owners", "is_protected"),
    [
        ("* @team\n", True),
        ("\ufeff/.github/ @team  # CI\r\n", True),
        ("# /.github/ @team\n", False),
        ("/.github/workflows/ @team\n", False),
        ("/.github/* @team\n", False),
        ("* @team\n*.yml\n", False),
    ],
)
def test_the_workflow_and_codeowners_itself_need_an_owner(project, owners, is_protected):
    repo = project(files={WORKFLOW: "", ".github/CODEOWNERS": owners.encode()})
    assert (not findings(repo, "code-owners")) == is_protected


def test_a_placeholder_in_the_workflow_is_an_error(project):
    (found,) = findings(project(files={WORKFLOW: "uses: _OWNER_/aep-gate@_COMMIT_\n"}), "workflow")
    assert (found["level"], found["next"]) == ("error", "aep-gate init --source OWNER/REPO@REV")


@pytest.mark.parametrize(
    ("requires", "lacking", "cure"),
    [
        ("static_analysis.errors == 0", "kind: static_analysis", lint_step(["true"])),
        ("tests.e2e.failed == 0", "suite: e2e", step(["true"], suite="e2e")),
        ("{evidence: [{kind: test_result, verifier: rig}]}", "verifier: rig", step(["true"], verifier="rig")),
        ("coverage.lines.percent > 80", "`coverage` report", step(["true"], suite="more", coverage="lcov.info")),
        ("{conditional: [{when: change.code, require: tests.e2e.exists}]}", "e2e", step(["true"], suite="e2e")),
    ],
)
def test_a_rule_that_no_check_can_satisfy_is_named(project, requires, lacking, cure):
    repo = demanding(project, requires)
    (found,) = findings(repo, "satisfiable")
    assert (found["level"], "principle ours" in found["detail"], lacking in found["next"]) == ("error", True, True)
    assert repo.commit(FEATURE).check().status == 1
    assert findings(repo.write({STEPS: step_map(pytest_step(), cure)}), "satisfiable") == []


@pytest.mark.parametrize(
    ("requires", "config"),
    [
        ("tests.e2e.failed == 0 or tests.unit.failed == 0", ""),
        ("{conditional: [{when: task.kind == incident, require: tests.e2e.exists}]}", ""),
        ("{advisory: [{owner: qa, exit_criterion: later, require: tests.e2e.exists}]}", ""),
        ("tests.e2e.failed == 0", "shards: {e2e: 2}\n"),
        ("{approvals: [security]}", "approvers: {security: [rae]}\n"),
    ],
)
def test_a_rule_with_another_way_to_hold_is_not(project, requires, config):
    repo = demanding(project, requires, config=config)
    assert findings(repo, "rules") == findings(repo, "satisfiable") == []


def test_an_approval_that_nobody_may_grant_is_named(project):
    (found,) = findings(demanding(project, "{approvals: [security]}"), "satisfiable")
    assert "approvers" in found["next"]


def test_path_floors_and_tasks_are_examined_too(project):
    files = {STEPS: step_map(step(["true"])), **task(profile="development.standard")}
    found = findings(project(config="paths: [{match: /auth/, profile: gate.critical}]", files=files), "satisfiable")
    assert [each["level"] for each in found if "tests-kept" in each["detail"]] == ["error"]
    assert [each["level"] for each in found if "static_analysis" in each["next"]] == ["warning"]


def test_a_sparse_checkout_has_the_same_rules(tmp_path):
    repo = adopted(tmp_path)
    whole = repo.gate("doctor")
    repo.git("sparse-checkout", "set", "--sparse-index", "tests")
    assert not (repo.path / CONFIG).exists()
    assert repo.gate("doctor") == whole
    assert {each["action"] for each in init(repo)["files"]} == {"kept"}
    assert repo.gate("start", "T-1").status == 0
    assert "gate.test-first" in repo.read(".engineering/tasks/T-1.yaml")


@pytest.mark.parametrize(
    ("files", "level", "saying"),
    [
        ({".engineering/allowed_signers": "rae@example.com\n"}, "error", "allowed_signers:1: the line holds no"),
        ({STEPS: step_map({"kind": "command", "run": ["true"]}, pytest_step())}, "warning", "never runs it"),
        ({".engineering/allowed-signers": ""}, "warning", "does not read .engineering/allowed-signers"),
        ({".engineering/principles/a.yaml": "{id: a, title: A, evidence: diff}"}, "warning", "never in force"),
    ],
)
def test_rules_that_do_nothing_are_named(project, files, level, saying):
    (found,) = findings(project(files=files), "rules")
    assert (found["level"], saying in found["detail"]) == (level, True)


def test_a_path_rule_that_matches_no_file_is_named(project):
    (found,) = findings(project(config="paths: [{match: /tests/}, {match: /Tests/}]"), "paths")
    assert "rule 2 under `paths`" in found["detail"]


@pytest.mark.parametrize(
    ("place", "level", "saying"),
    [
        ({"cwd": "test"}, "error", "runs in test, and there is no such folder"),
        ({"cwd": "tests", "paths": ["*.py", "/test_calc.py", "!/gone/"]}, "warning", "no file matches /test_calc.py"),
        ({"paths": ["/tests/"]}, "warning", "no test step runs for calc.py"),
    ],
)
def test_a_step_in_the_wrong_place_is_named(project, place, level, saying):
    (found,) = findings(project(files={STEPS: step_map({**pytest_step(), **place})}), "steps")
    assert (found["level"], saying in found["detail"]) == (level, True)


def test_a_program_is_looked_for_from_its_steps_folder(project):
    steps = [{**lint_step(words), "cwd": "tests"} for words in (["./lint"], ["./gone"], ["python", "-m", "test_calc"])]
    repo = project(files={STEPS: step_map(pytest_step(), *steps), "tests/lint": "#!/bin/sh\n"})
    (repo.path / "tests/lint").chmod(0o755)
    assert [each["detail"] for each in findings(repo, "programs")] == ["`tests/gone` cannot be found"]


def test_a_dependency_that_is_newer_than_the_step_map_is_named(tmp_path):
    files = package(more={"workspaces": ["a", "b"]})
    for name in "ab":
        files |= {**package(folder=name, more={"name": name}, test="node --test"), f"{name}/test.js": ""}
    repo = adopted(tmp_path, files)
    assert findings(repo, "steps") == []
    (found,) = findings(repo.write(package("a", folder="b", more={"name": "b"}, test="node --test")), "steps")
    assert ("unit:b" in found["detail"], found["next"]) == (True, "add /a/** to its `paths`")
