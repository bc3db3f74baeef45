"""`backtest` judges merged changes by the rules on disk."""

import pytest

from support.adoption import PYTHON, init, ungoverned
from support.repos import CALC, CALC_TEST, CONFIG, FEATURE, STEPS, lint_step, step, step_map


@pytest.fixture
def repo(tmp_path):
    """It has a history, and rules that are not committed yet."""
    repo = ungoverned(tmp_path, PYTHON).commit({"README.md": "# More\n"}, "Reword \x1b[2J")
    repo.git("switch", "-qc", "double")
    repo.commit({"calc.py": FEATURE["calc.py"]}).commit(FEATURE).git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "-m", "Merge double", "double")
    repo.commit({"more.py": "def more():\n    return 1\n"}, "Add untested code")
    repo.commit({"calc.py": FEATURE["calc.py"].replace(CALC, CALC.replace("+", "*"))}, "x")
    repo.git("reset", "-q", "--soft", "HEAD~1")
    repo.commit(
        {"tests/test_calc.py": FEATURE["tests/test_calc.py"].replace(CALC_TEST, CALC_TEST.replace("3", "2"))},
        "Multiply",
    )
    init(repo, "--profile", "gate.test-first")
    return repo


def test_each_change_is_judged_against_its_parent_and_the_work_tree_is_untouched(repo):
    before = repo.git("status", "--porcelain", "--ignored"), repo.git("for-each-ref")
    answer = repo.gate("backtest", "--format=json")
    outcomes = [(c["subject"], c["complete"], c["waits_for_a_person"], c["blockers"]) for c in answer.json["changes"]]
    assert outcomes == [
        ("Multiply", False, True, ["expectations-approved"]),
        ("Add untested code", False, False, ["test-first"]),
        ("Merge double", True, False, []),
        ("Reword \x1b[2J", True, False, []),
    ]
    assert answer.status == 0
    assert (repo.git("status", "--porcelain", "--ignored"), repo.git("for-each-ref")) == before


def test_the_text_gives_the_share_and_the_commonest_blockers(repo):
    text = repo.gate("backtest").out
    assert "2 of 4 changes would have passed (50%).\n1 more would only have waited" in text
    assert "The commonest blockers: test-first (1)." in text
    assert "\x1b" not in text
    assert "changes `more`" in repo.gate(*text.partition("next: aep-gate ")[2].split()[:3]).out


def test_other_rules_and_no_run(repo):
    repo.git("switch", "-qc", "lax")
    repo.commit({CONFIG: "version: aep-gate/1\nprofile: gate.docs\n"}).git("switch", "-q", "main")
    changes = repo.gate("backtest", "-n2", "--rules=lax", "--no-run", "--format=json").json["changes"]
    assert [each["complete"] for each in changes] == [True, True]


def test_what_cannot_be_tried_is_refused(tmp_path):
    repo = ungoverned(tmp_path)
    assert "no commit with a parent" in repo.gate("backtest").err
    assert "a number of changes" in repo.gate("backtest", "-n0").err
    assert "gate.yaml:1" in repo.commit().write({CONFIG: "version: 2\n"}).gate("backtest").err


def test_a_program_that_is_not_installed_is_named(repo):
    repo.write({STEPS: step_map(step(["true"]), lint_step(["absent-linter"]))})
    printed = repo.gate("backtest", "-n", "2").out
    assert "The set-up may be at fault in 2 changes: " in printed
    assert "could not start `absent-linter`" in printed
