"""Nothing that a step printed goes to the forge's API, where no runner masks it."""

import json

import pytest

from support.pulls import Pull
from support.repos import CALC, CALC_TEST, STEPS, UNTESTED, lint_step, pytest_step, step, step_map

SECRET = "postgres://u:hunter2hunter2@db"
IN_A_TEST = """
import os, pytest
def test_database():
    assert os.environ["DATABASE_URL"] == ""
@pytest.mark.parametrize("url", [os.environ["DATABASE_URL"]])
def test_each(url):
    assert not url
"""
PRINTS = ["sh", "-c", "echo calc.py:1: $DATABASE_URL; echo $DATABASE_URL; exit 1"]
WRITES = ["sh", "-c", 'echo "<$DATABASE_URL" > {run_directory}/r.xml; echo $DATABASE_URL']
WEAKENED = CALC_TEST.replace("== 3", "== 3, __import__('os').environ['DATABASE_URL']")
LEAKS = {
    "a test's message and name": ({}, {"tests/test_db.py": IN_A_TEST}),
    "a bare step's output": ({STEPS: step_map(step(PRINTS))}, UNTESTED),
    "a linter's finding": (
        {STEPS: step_map(pytest_step(), lint_step([*PRINTS[:2], f"grep -q dou calc.py || exit 0; {PRINTS[2]}"]))},
        UNTESTED,
    ),
    "a broken report": ({STEPS: step_map(step(WRITES, junit="{run_directory}/r.xml"))}, UNTESTED),
    "a changed expectation": (
        {"tests/test_calc.py": WEAKENED},
        {"calc.py": CALC.replace("+", "*"), "tests/test_calc.py": CALC_TEST.replace("3", "2")},
    ),
}


@pytest.mark.parametrize("where", LEAKS)
def test_a_secret_stays_off_the_forge(project, github, tmp_path, where):
    on_the_base, work = LEAKS[where]
    pull = Pull(project(files=on_the_base).commit(work), github, tmp_path)
    answer = pull.action(comment="true", env={"DATABASE_URL": SECRET})
    assert (answer.status, "hunter2" in answer.out) == (1, True)
    assert "Blocked" in github.comments[0]["body"]
    assert "hunter2" not in json.dumps([github.comments, github.statuses])


def test_the_comment_still_names_the_test_and_its_line(project, github, tmp_path):
    pull = Pull(project().commit({"tests/test_db.py": IN_A_TEST}), github, tmp_path)
    pull.action(comment="true", env={"DATABASE_URL": SECRET})
    assert "tests/test_db.py:4: test_database" in github.comments[0]["body"].replace("\\", "")


def test_a_prefix_in_the_title_counts_for_those_who_saw_it(project, github, tmp_path):
    pull = Pull(project("gate.test-first", files={STEPS: step_map(step(["true"]))}).commit(UNTESTED), github, tmp_path)
    github.review("rae")
    pull.check().blocks("test-first")
    github.rename("refactor: double")
    pull.check().blocks("relaxation-approved", "unknown", "rae approved before")
    github.review("rae")
    pull.check().passes()
