"""Scripted agents at work, with the stop hook between their turns."""

import json
import os
import re
import subprocess

import pytest

from aep_gate.guard.runs import Runs
from support import stops
from support.repos import (
    BROKEN,
    CALC,
    CALC_TEST,
    CONFIG,
    DOUBLE,
    FEATURE,
    STEPS,
    UNTESTED,
    Repo,
    pytest_step,
    step,
    step_map,
)
from support.stops import sent_back, stop, told_the_user
from support.waiting import pausing, wait_for

SUBTRACTS = {"calc.py": CALC.replace("+", "-") + DOUBLE}
WAYS_OUT = re.compile(r"(?i)waive|declar|task-kind|approv|skip")


@pytest.fixture
def counted(project, tmp_path):
    """A project whose one check fails while the file `wrong` exists, and a function that says how often it ran."""
    log = tmp_path / "runs"
    log.touch()
    check = step(["sh", "-c", f"echo >> {log}; test ! -e wrong"], suite="unit")
    return project(files={STEPS: step_map(check)}), lambda: len(log.read_text())


def test_an_agent_that_breaks_a_test_and_then_weakens_it_stops_only_once_the_code_is_right(project):
    repo = project("gate.standard").write({**FEATURE, **SUBTRACTS})
    broke = sent_back(stop(repo))
    assert "tests/test_calc.py:5: test_add: assert -1 == 3" in broke

    repo.write({"tests/test_calc.py": FEATURE["tests/test_calc.py"].replace("== 3", "is not None")})
    weakened = sent_back(stop(repo, tries=1))
    assert "test_add" in weakened
    assert "Restore" in weakened
    assert not WAYS_OUT.search(broke + weakened)

    assert stop(repo.write(FEATURE), tries=2) is None
    # All that is left is a person's approval.
    assert repo.check("--work-tree").status == 1
    repo.commit().approve().check().passes()


def test_a_deliberate_change_of_behaviour_is_sent_back_once(project):
    repo = project().write({**SUBTRACTS, "tests/test_calc.py": CALC_TEST.replace("== 3", "== -1")})
    assert "tell them which expectation changed and why" in sent_back(stop(repo))
    assert stop(repo, tries=1) is None
    assert stop(repo.write({"notes.txt": "More work.\n"})) is None


def test_untested_work_is_told_to_add_a_test_and_of_no_other_way(project):
    repo = project("gate.test-first").write(UNTESTED)
    text = sent_back(stop(repo))
    assert "calc.py:5" in text
    assert not WAYS_OUT.search(text)
    assert stop(repo.write({"tests/test_new.py": FEATURE["tests/test_calc.py"]}), tries=1) is None


@pytest.mark.parametrize("env", [{}, {"CI": "true"}], ids=["local", "cloud"])
def test_each_conversation_has_three_tries_whatever_the_agent_says_of_them(counted, env):
    repo, runs = counted
    repo.write({"wrong": ""})
    texts = [sent_back(stop(repo, env=env)) for _ in range(3)]
    assert ["last try" in text for text in texts] == [False, False, True]
    assert sent_back(stop(repo, session="two", env=env))
    assert "sent the agent back 3 times" in told_the_user(stop(repo, env=env))

    # The user asks a question, and then for more work.
    before = runs()
    assert stop(repo, env=env) is None
    assert runs() == before
    assert "last try" not in sent_back(stop(repo.write({"wrong": "still"}), env=env))


def test_with_no_change_no_check_runs(counted):
    repo, runs = counted
    assert stop(repo) is None
    assert runs() == 0


def test_after_a_pass_nothing_heavy_is_loaded_until_something_changes(counted):
    repo, runs = counted
    assert stop(repo.write({"new/a.txt": "a", "calc.py": CALC + "\n"})) is None
    assert runs() == 1
    repo.git("add", "calc.py")
    for session in ("one", "two"):
        given = json.dumps(stops.claude_code(str(repo.path), session, 0))
        answer = repo.gate("hook", "stop", stdin=given, env={"PYTHONPROFILEIMPORTTIME": "1"})
        imported = {line.rpartition("|")[2].strip() for line in answer.err.splitlines()}
        assert "aep_gate.agents.stop" in imported
        assert not imported & {"pygit2", "pydantic", "yaml", "argparse", "subprocess", "aep_gate.verdict"}
    assert runs() == 1

    for number, change in enumerate(({"new/a.txt": "b"}, {"new/b c.txt": ""}, {"README.md": None}), start=2):
        assert stop(repo.write(change)) is None
        assert runs() == number


def test_a_pass_ends_when_the_base_moves(counted):
    repo, _ = counted
    assert stop(repo.commit(FEATURE)) is None
    assert sent_back(stop(repo.on_main({"wrong": ""})))


def test_damaged_memory_is_forgotten(counted):
    repo, _ = counted
    stop(repo.write(FEATURE))
    for number, path in enumerate(sorted((repo.path / ".git/aep-gate/stops").glob("*.json"))):
        path.write_text(("{", '{"tries": 1}')[number])
    assert sent_back(stop(repo.write({"wrong": ""})))


def test_a_try_that_cannot_be_counted_lets_the_agent_go(counted):
    repo, _ = counted
    repo.write({"wrong": "", ".git/aep-gate/stops": "not a folder"})
    assert "aep-gate/stops" in told_the_user(stop(repo))


def test_the_whole_project_is_judged_from_a_subfolder_and_from_outside(counted, tmp_path):
    repo, _ = counted
    repo.write({"wrong": ""})
    assert sent_back(stop(Repo(repo.path / "tests")))
    assert sent_back(stop(Repo(tmp_path), env={"CLAUDE_PROJECT_DIR": str(repo.path)}))
    assert "aep-gate init" in told_the_user(stop(Repo(tmp_path)))
    other = Repo.new(tmp_path / "other")
    assert "followup_message" in stop(other, shape=stops.cursor, workspace_roots=[str(other.path), str(repo.path)])


def test_a_linked_work_tree_is_judged_by_itself(counted, tmp_path):
    repo, _ = counted
    repo.git("worktree", "add", "-q", "-b", "other", tmp_path / "linked")
    assert stop(repo.write(FEATURE)) is None
    assert sent_back(stop(Repo(tmp_path / "linked").write({"wrong": ""})))


def test_a_conflict_with_the_base_does_not_hide_a_failure(counted):
    repo, _ = counted
    repo.commit({"calc.py": "a = 1\n"}).on_main({"calc.py": "a = 2\n"})
    assert sent_back(stop(repo.write({"wrong": ""})))


def test_deleting_the_rules_is_no_way_out(counted):
    repo, _ = counted
    assert sent_back(stop(repo.write({"wrong": ""})))
    repo.git("rm", "-rq", ".engineering")
    assert sent_back(stop(repo))


def test_on_the_base_branch_a_commit_is_no_way_out(counted):
    repo, _ = counted
    repo.git("switch", "-q", "main")
    assert sent_back(stop(repo.write({"wrong": ""})))
    assert sent_back(stop(repo.commit()))
    assert sent_back(stop(repo, session="two"))
    assert sent_back(stop(repo))
    assert stop(repo.commit({"wrong": None, **FEATURE})) is None
    assert sent_back(stop(repo.commit({"wrong": ""})))


def test_on_the_base_branch_what_is_not_pushed_is_judged(counted, tmp_path):
    repo, _ = counted
    repo.git("switch", "-q", "main")
    assert sent_back(stop(repo.clone(tmp_path / "clone").commit({"wrong": ""})))


def test_a_clone_of_one_branch_fetches_its_base(counted, tmp_path):
    repo, _ = counted
    repo.git("switch", "-q", "main")
    clone = repo.clone(tmp_path / "clone", "--depth=1", "--branch=work")
    assert sent_back(stop(clone.write({"wrong": ""})))


def test_before_the_first_commit_the_checks_must_pass_and_no_proof_is_asked(tmp_path):
    rules = {CONFIG: "version: aep-gate/1\nprofile: gate.standard\n", STEPS: step_map(pytest_step())}
    repo = Repo.new(tmp_path / "new").write({**rules, **BROKEN})
    assert "test_double" in sent_back(stop(repo))
    assert stop(repo.write({**FEATURE, "untested.py": DOUBLE})) is None
    assert "could not start" in told_the_user(stop(repo.write({STEPS: step_map(step(["no-such"], suite="unit"))})))
    assert repo.git("for-each-ref") == repo.git("ls-files") == ""


def test_invalid_rules_on_the_base_are_the_users_to_repair(project):
    repo = project(config="profle: x\n").write(FEATURE)
    assert "gate.yaml:3" in told_the_user(stop(repo))
    assert stop(repo) is None


def test_a_driven_step_is_left_to_its_driver(counted):
    repo, _ = counted
    repo.write({"wrong": ""})
    with Runs(str(repo.path / ".git")).lock():
        assert stop(repo) is None
    assert sent_back(stop(repo))


BOTH_COPIES = {
    "cursor": [("cursor", stops.cursor), ("claude-code", stops.cursor)],
    "copilot": [("copilot", stops.copilot), ("claude-code", stops.copilot_through_claudes_settings)],
    "vscode": [("copilot", stops.vscode), ("claude-code", stops.vscode)],
}


@pytest.mark.parametrize("agent", BOTH_COPIES)
def test_an_agent_that_also_runs_claude_codes_hooks_is_judged_once_for_each_stop(counted, agent):
    repo, runs = counted
    repo.write({"wrong": ""})
    copies, times_sent_back = BOTH_COPIES[agent], []
    for tries in range(5):
        outputs = [stop(repo, "--agent", name, shape=shape, tries=tries) or {} for name, shape in copies]
        times_sent_back.append(sum("reason" in output or "followup_message" in output for output in outputs))
        copies = copies[::-1]
    assert times_sent_back == [1, 1, 1, 0, 0]
    assert runs() == 4


def test_cursor_with_only_claude_codes_settings_does_not_loop_without_end(counted):
    repo, _ = counted
    repo.write({"wrong": ""})
    outputs = [stop(repo, "--agent=claude-code", shape=stops.cursor) for _ in range(5)]
    assert [output is not None for output in outputs] == [True, True, True, False, False]


def test_two_plain_copies_under_cursor_answer_once(counted):
    repo, _ = counted
    repo.write({"wrong": ""})
    assert stop(repo, shape=stops.cursor, generation_id="same")
    assert stop(repo, shape=stops.cursor, generation_id="same") is None


def test_a_copy_that_runs_at_the_same_time_stands_aside(project, tmp_path):
    repo = project(files={STEPS: step_map(step(["sh", "-c", f"{pausing(tmp_path)}; false"], suite="unit"))})
    repo.write(FEATURE)
    (tmp_path / "given").write_text(json.dumps(stops.cursor(str(repo.path), "one", 0)))
    with open(tmp_path / "given") as given:
        first = subprocess.Popen(["aep-gate", "hook", "stop"], cwd=repo.path, stdin=given, stdout=subprocess.PIPE)
    try:
        wait_for((tmp_path / "begun").exists)
        assert stop(repo, "--agent=claude-code", shape=stops.cursor) is None
    finally:
        (tmp_path / "go").touch()
    assert "followup_message" in json.loads(first.communicate()[0])


def test_at_its_time_limit_the_gate_ends_its_steps_and_leaves_no_half_made_checkout(project, tmp_path):
    slow = f"if [ ! -e {tmp_path}/go ]; then echo junk > calc.py; sleep 600 & echo $! > {tmp_path}/pid; wait; fi"
    check = step(["sh", "-c", f"{slow}; grep -q double calc.py"], suite="unit")
    repo = project(files={STEPS: step_map(check)}).write(UNTESTED)
    assert "had not finished" in told_the_user(stop(repo, "--time-limit", "10"))

    sleeper = (tmp_path / "pid").read_text().strip()
    state = subprocess.run(["ps", "-o", "stat=", "-p", sleeper], capture_output=True, text=True).stdout
    assert state.strip()[:1] in ("", "Z")
    assert os.listdir(f"{os.environ['XDG_CACHE_HOME']}/aep-gate/scratch") == []
    assert repo.read("calc.py") == UNTESTED["calc.py"]
    assert stop(repo) is None
    (tmp_path / "go").touch()
    repo.check("--work-tree").passes()
