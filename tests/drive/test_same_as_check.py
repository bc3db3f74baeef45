"""`drive` completes exactly the branches that `check` passes."""

import pytest

from support.driving import OPERATOR, PASSING, course, drive, ends
from support.repos import BROKEN, CALC, CALC_TEST, CONFIG, FEATURE, UNTESTED, pytest_step, step, task

BRANCHES = {
    "tested": (FEATURE, "Work", True),
    "a refactor": ({"calc.py": CALC.replace("a + b", "b + a")}, "Work", True),
    "a comment": ({"calc.py": f"# Sums.\n{CALC}"}, "Work", True),
    "untested": (UNTESTED, "Work", False),
    "broken": (BROKEN, "Work", False),
    "a declared kind": (UNTESTED, "Work\n\nTask-Kind: refactor", False),
    "a declaring prefix": (UNTESTED, "chore: work", False),
    "a changed rule": (
        {**FEATURE, CONFIG: "version: aep-gate/1\nprofile: gate.test-first\nfaults: 9\n"},
        "Work",
        False,
    ),
    "an invalid task": ({**FEATURE, ".engineering/tasks/A.yaml": "id: [\n", **task("B")}, "Work\n\nTask: B", False),
    "a changed expectation": (
        {"calc.py": CALC.replace("+", "*"), "tests/test_calc.py": CALC_TEST.replace("3", "2")},
        "Work",
        False,
    ),
}
APPROVAL_HELPS = ("a declared kind", "a declaring prefix", "a changed expectation")


@pytest.mark.parametrize("branch", BRANCHES)
def test_the_same_verdict(project, branch):
    files, message, passes = BRANCHES[branch]
    repo = project("gate.test-first").commit(files, message)
    assert (repo.check().json["complete"], drive(repo, "run").json["status"] == "complete") == (passes, passes)
    if branch in APPROVAL_HELPS:
        ends(drive(repo.approve(), "resume"), "complete")
        repo.check().passes()


def test_only_a_person_releases_an_operator_step(project, tmp_path):
    repo = project(files=course(verify=[PASSING, OPERATOR])).commit(FEATURE)
    ends(drive(repo, "run"), "paused", "verify")
    record = "kind: test_result, suite: rig, passed: 1, observed_at: 2020-01-01"
    (tmp_path / "rig.yaml").write_text(f"- {{{record}, producer: {{producer: verifier, verifier: rig}}}}\n")
    ends(drive(repo.sign("attest", tmp_path / "rig.yaml"), "resume"), "paused", "verify")
    ends(drive(repo.approve(), "resume"), "complete")


def test_the_task_file_is_there_in_every_run(project):
    needs_the_task = step(["sh", "-c", "grep -q change {task} && python -m pytest -q"])
    repo = project("gate.test-first", files=course(establish_verifiers=[needs_the_task], verify=[pytest_step()]))
    ends(drive(repo.commit(FEATURE), "run"), "complete")
    repo.check().passes()


def test_resolve_shows_the_floor_beside_the_tasks_own_profile(project):
    repo = project("gate.standard").commit({**FEATURE, **task(profile="gate.checks")})
    for words in ((), ("--task=T-1",), ("--task=.engineering/tasks/T-1.yaml",)):
        resolved = repo.gate("resolve", "--format=json", *words).json
        assert resolved["principles"] == ["checks-pass", "test-first", "peer-approval"]
        assert (resolved["profile"], resolved["floors"]) == ("gate.checks", ["gate.standard"])
