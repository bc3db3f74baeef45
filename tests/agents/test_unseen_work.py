"""The stop hook also judges what `git status` does not show: ignored files, and commits on the base branch."""

import json

import pytest

from support import stops
from support.repos import STEPS, Repo, step, step_map
from support.stops import sent_back, stop

CHECKS = {STEPS: step_map(step(["sh", "-c", "! grep -Rqs wrong .env data node_modules notes.txt"], suite="unit"))}
IGNORED = {".gitignore": "__pycache__/\n.env\ndata\nnode_modules/\n"}
LONG_AGO = {"GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z"}


@pytest.fixture
def passed(project, tmp_path):
    repo = project(files={**CHECKS, **IGNORED})
    repo.write({"notes.txt": "", "data/deep/rows.csv": "right", "node_modules/a/index.js": "", "../linked": "right"})
    (repo.path / "data/link").symlink_to(tmp_path / "linked")
    assert stop(repo) is None
    return repo


@pytest.mark.parametrize("path", [".env", "data/deep/rows.csv", "data/new.csv", "../linked", "node_modules/b/index.js"])
def test_a_change_to_an_ignored_file_ends_a_pass(passed, path):
    assert sent_back(stop(passed.write({path: "wrong"})))


def test_a_new_cache_does_not_end_a_pass(passed):
    given = json.dumps(stops.claude_code(str(passed.path), "one", 0))
    passed.write({"tests/__pycache__/test_calc.pyc": ""})
    answer = passed.gate("hook", "stop", stdin=given, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "aep_gate.agents.judging" not in answer.err


@pytest.fixture
def on_main(project):
    repo = project(files=CHECKS)
    repo.git("switch", "-q", "main")
    return repo


def test_what_is_committed_on_the_base_before_the_first_stop_is_judged(on_main):
    assert sent_back(stop(on_main.commit({"notes.txt": "wrong"}).commit({"more.txt": ""})))
    assert stop(on_main.commit({"notes.txt": "right"})) is None

    on_main.write({"notes.txt": "wrong again"}).git("commit", "-qa", "--amend", "--no-edit")
    assert sent_back(stop(on_main))


def test_a_new_conversation_does_not_answer_for_commits_that_were_let_through(on_main):
    on_main.commit({"notes.txt": "wrong"})
    assert ["reason" in stop(on_main) for _ in range(4)] == [True, True, True, False]
    assert stop(on_main, session="two") is None


def test_old_commits_and_the_adoption_are_not_the_agents_work(on_main, tmp_path):
    on_main.write({"notes.txt": "wrong"}).git("add", "-A")
    on_main.git("commit", "-qm", "Long ago", env=LONG_AGO)
    assert stop(on_main) is None

    adopted = Repo.new(tmp_path / "adopted").commit({"README.md": ""}).commit({"notes.txt": "wrong"}).commit(CHECKS)
    assert stop(adopted) is None
