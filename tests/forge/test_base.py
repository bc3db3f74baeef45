"""A pull request is judged against its base as it is now, whatever the job's clone holds."""

import pytest

from support.pulls import Pull
from support.repos import CONFIG, FEATURE, STEPS, UNTESTED, step, step_map

NO_CLASH = {STEPS: step_map(step(["sh", "-c", "! { test -e clash.txt && grep -q double calc.py; }"]))}
SHAPES = {"depth 1": ("--depth=1",), "whole, with stale branches": ()}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_base_moved_after_the_test_merge(project, github, tmp_path, shape):
    pull = Pull(project(files=NO_CLASH).commit(FEATURE), github, tmp_path)
    clone = pull.checkout("main", *SHAPES[shape])
    assert pull.action(repo=clone).status == 0
    pull.repo.on_main({"clash.txt": ""})
    assert (pull.action(repo=clone).status, github.states()) == (1, {"aep-gate": "failure"})


def test_a_base_given_by_name_is_fetched_too(project, github, tmp_path):
    pull = Pull(project(files=NO_CLASH).commit(FEATURE), github, tmp_path)
    clone = pull.checkout()
    pull.repo.on_main({"clash.txt": ""})
    pull.check("--base", "origin/main", repo=clone).blocks("checks-pass", "false")


def test_the_rules_moved_after_the_clone_was_made(project, github, tmp_path):
    pull = Pull(project("gate.docs").commit(FEATURE), github, tmp_path)
    pull.repo.git("branch", "other", "main")
    github.base = "other"
    clone = pull.checkout("other")
    pull.repo.on_main({CONFIG: "version: aep-gate/1\nprofile: gate.standard\n"})
    pull.check("--no-run", repo=clone).blocks("peer-approval")


def test_retargeted_from_an_unreviewed_branch(project, github, tmp_path):
    repo = project("gate.test-first", "paths: [{match: '*.md', profile: gate.docs}]\n").commit(UNTESTED)
    repo.git("branch", "unreviewed")
    pull = Pull(repo.commit({"README.md": "Harmless\n"}), github, tmp_path)
    clone = pull.checkout("unreviewed", "--depth=1")
    github.retarget("main")
    assert (pull.action(repo=clone).status, github.states()) == (1, {"aep-gate": "failure"})


@pytest.mark.parametrize("shape", SHAPES)
def test_a_base_that_cannot_be_fetched_is_an_error(pull, github, tmp_path, shape):
    github.review("rae")
    clone = pull.checkout("main", *SHAPES[shape])
    clone.git("remote", "set-url", "origin", str(tmp_path / "nowhere"))
    answer = pull.action(repo=clone)
    assert (answer.status, github.states()) == (2, {"aep-gate": "error"})
    assert "fetch" in answer.err
