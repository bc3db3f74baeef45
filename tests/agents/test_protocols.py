"""Each agent's own input goes in, through the command that `init` writes, and its documented output comes out."""

import json

import pytest

from aep_gate.agents.protocols import read_stop
from aep_gate.agents.settings import SETTINGS
from support import stops
from support.repos import BROKEN, FEATURE, STEPS, run, step, step_map
from support.stops import INPUTS, sent_back, stop, told_the_user

NO_RUNNER = {STEPS: step_map(step(["no-such-runner"], suite="unit"))}


def command_of(agent):
    entry = SETTINGS[agent].entry
    hook = entry.get("hooks", [entry])[0]
    return hook.get("command") or hook["bash"]


def as_installed(agent, repo, shape=None, env=None):
    given = (shape or INPUTS[agent])(str(repo.path), "one", 0)
    return run(["/bin/sh", "-c", command_of(agent)], repo.path, env, json.dumps(given))


@pytest.mark.parametrize("agent", INPUTS)
def test_the_agent_is_sent_back_in_its_own_form_and_then_hears_nothing(project, agent):
    repo = project().write(BROKEN)
    answer = as_installed(agent, repo)
    assert (answer.status, answer.err) == (0, "")
    text = answer.json["followup_message" if agent == "cursor" else "reason"]
    assert answer.json == ({"followup_message": text} if agent == "cursor" else {"decision": "block", "reason": text})
    assert "tests/test_calc.py:9: test_double: assert 6 == 4" in text
    assert as_installed(agent, repo.write(FEATURE)) == (0, "", "")


@pytest.mark.parametrize("agent", INPUTS)
def test_the_user_is_told_when_no_check_can_start(project, agent):
    answer = as_installed(agent, project(files=NO_RUNNER).write(FEATURE))
    notice = answer.err.strip()
    assert answer.status == 0
    assert "could not start `no-such-runner`" in notice
    expected = {"cursor": None, "copilot": {"type": "progress", "message": notice}}
    assert json.loads(answer.out or "null") == expected.get(agent, {"systemMessage": notice})


@pytest.mark.parametrize("agent", INPUTS)
def test_a_gate_that_is_missing_or_too_old_sends_nobody_back(project, tmp_path, agent):
    repo = project()
    assert as_installed(agent, repo, env={"PATH": str(tmp_path)}).status == 1
    (tmp_path / "aep-gate").write_text("#!/bin/sh\nexit 2\n")
    (tmp_path / "aep-gate").chmod(0o755)
    assert as_installed(agent, repo, env={"PATH": str(tmp_path)}).status == 1


@pytest.mark.parametrize(
    ("shape", "name"),
    [
        *((shape, name) for name, shape in INPUTS.items()),
        (stops.copilot_through_claudes_settings, "copilot"),
        (stops.vscode, "vscode"),
    ],
)
@pytest.mark.parametrize("named", ["", "claude-code"])
def test_the_agent_is_known_by_the_shape_of_its_input(shape, name, named):
    found = read_stop(shape("/project", "one", 0), named)
    assert (found.protocol.name, found.conversation, found.workspaces) == (name, "one", ("/project",))
    assert found.can_go_on


def test_vs_code_gets_the_nested_form(project):
    output = stop(project().write(BROKEN), "--agent=copilot", shape=stops.vscode)
    assert output["hookSpecificOutput"] == {"hookEventName": "Stop", "decision": "block", "reason": output["reason"]}


def test_an_agent_that_was_cancelled_may_not_edit_or_waits_for_a_helper_is_left_alone(project):
    repo = project().write(BROKEN)
    assert stop(repo, shape=stops.cursor, status="aborted") is None
    assert stop(repo, shape=stops.cursor, status="error") is None
    assert stop(repo, permission_mode="plan") is None
    task = {"id": "1", "status": "running", "description": "Work"}
    assert stop(repo, background_tasks=[{**task, "type": "subagent"}]) is None
    assert sent_back(stop(repo, background_tasks=[{**task, "type": "shell", "command": "npm run dev"}]))


@pytest.mark.parametrize(
    ("words", "given", "cause"),
    [
        ([], "", "not JSON"),
        ([], "[]", "not a JSON object"),
        ([], "[" * 100_000, "not JSON"),
        (["--agent", "clippy"], "{}", "no agent is named `clippy`"),
        (["--agent"], "{}", "options are wrong"),
        (["--fast", "1"], "{}", "options are wrong"),
        (["--time-limit=soon"], "{}", "not a whole number"),
    ],
    ids=range(7),
)
def test_bad_input_lets_the_agent_stop_and_names_the_cause(project, words, given, cause):
    answer = project().write(BROKEN).gate("hook", "stop", *words, stdin=given)
    assert answer.status == 0
    assert cause in told_the_user(answer.json)


def test_odd_fields_are_read_as_far_as_they_go(project):
    repo = project().write(BROKEN)
    given = {"session_id": "../" * 200 + "\0é", "cwd": 3, "workspace": None, "background_tasks": "none"}
    assert sent_back(repo.gate("hook", "stop", stdin="\ufeff" + json.dumps(given)).json)
    assert sent_back(repo.gate("hook", "stop", stdin="{}").json)


def test_help_names_the_options(project):
    assert "--time-limit SECONDS" in project().gate("hook", "stop", "--help").out
