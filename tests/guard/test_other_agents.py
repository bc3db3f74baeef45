"""The guard under the agents that also run Claude Code's hooks, and the settings that no agent may write."""

import json
import os

import pytest

from aep_gate.agents.settings import SETTINGS
from support.driving import PASSING, course, drive, ends, refusal, write_call
from support.repos import CONFIG, FEATURE, artifact, task, write

TOOLS = "tools:\n- {match: ['Bash(echo deploy *)', 'Edit(live/*)'], capability: production.write}\n"


def under_cursor(repo, tool, given):
    message = {
        "hook_event_name": "preToolUse",
        "cursor_version": "3.11.25",
        "conversation_id": "one",
        "workspace_roots": [str(repo.path)],
        "cwd": "",
        "tool_name": tool,
        "tool_input": given,
    }
    output = answer_to(repo, message)
    if not output:
        return ""
    assert output == {"permission": "deny", **dict.fromkeys(("user_message", "agent_message"), output["user_message"])}
    return output["agent_message"]


def under_copilot(repo, tool, given):
    message = {
        "hook_event_name": "PreToolUse",
        "session_id": "one",
        "timestamp": "2030-01-01T09:00:00.000Z",
        "cwd": str(repo.path),
        "tool_name": tool,
        "tool_input": given,
    }
    output = answer_to(repo, message)
    if not output:
        return ""
    assert output["permissionDecision"] == output["hookSpecificOutput"]["permissionDecision"] == "deny"
    return output["permissionDecisionReason"]


def answer_to(repo, message):
    answer = repo.gate("guard", stdin="\ufeff" + json.dumps(message))
    assert (answer.status, answer.err) == (0, ""), answer
    return answer.json if answer.out else None


def patch(*lines):
    return "\n".join(("*** Begin Patch", *lines, "*** End Patch\n"))


def ways_to_write(path):
    edit = {"filePath": path, "oldString": "a", "newString": "b"}
    update = (f"*** Update File: {path}", "@@", " a", "-b", "+c")
    return [
        (under_cursor, "Write", {"file_path": path, "content": "a"}),
        (under_cursor, "Delete", {"file_path": path}),
        (under_copilot, "Write", {"path": path, "file_text": "a"}),
        (under_copilot, "Edit", {"path": path, "old_str": "a", "new_str": "b"}),
        (under_copilot, "Edit", {"command": "insert", "path": path, "insert_line": 1, "new_str": "b"}),
        (under_copilot, "Edit", patch("*** Add File: new.py", "+a = 1", *update)),
        (under_copilot, "Edit", patch(f"*** Add File: {path}", "+a = 1")),
        (under_copilot, "Edit", patch(f"*** Delete File: {path}").replace("\n", "\r\n")),
        (under_copilot, "Edit", patch("*** Update File: new.py", f"*** Move to: {path}")),
        (under_copilot, "apply_patch", {"input": patch(*update)}),
        (under_copilot, "create_file", {"filePath": path, "content": "a"}),
        (under_copilot, "replace_string_in_file", edit),
        (under_copilot, "multi_replace_string_in_file", {"replacements": [{**edit, "filePath": "new.py"}, edit]}),
        (under_copilot, "insert_edit_into_file", {"filePath": path, "code": "a"}),
    ]


def test_every_way_to_write_is_silent_for_source_and_refused_for_the_rules(project):
    repo = project()
    for under, tool, given in ways_to_write("calc.py"):
        assert under(repo, tool, given) == "", (tool, given)
    for under, tool, given in ways_to_write(CONFIG):
        assert "the rules that it works under" in under(repo, tool, given), (tool, given)


def test_reading_and_unknown_tools_get_silence(project):
    repo = project()
    assert under_copilot(repo, "Read", {"path": CONFIG}) == ""
    assert under_copilot(repo, "Edit", {"command": "view", "path": CONFIG}) == ""
    assert under_copilot(repo, "notes-add", "plain text") == ""
    assert under_cursor(repo, "MCP:list", '{"a": 1}') == ""


def test_a_rule_for_one_of_claude_codes_tools_holds_for_every_tool_of_its_kind(project):
    repo, deploy = project(config=TOOLS), {"command": "echo deploy now"}
    assert "production.write" in under_cursor(repo, "Shell", deploy)
    assert "production.write" in under_copilot(repo, "run_in_terminal", deploy)
    assert "production.write" in refusal(repo, ("Monitor", deploy))
    assert "production.write" in under_cursor(repo, "Write", {"file_path": "live/a", "content": ""})
    assert under_cursor(repo, "Shell", {"command": "ls"}) == ""


def test_capabilities_hold_under_other_names_and_keys(project):
    repo = project().write(task(more="constraints:\n  capabilities: {deny: [network.read, secret.read]}\n"))
    assert "secret.read is denied" in under_copilot(repo, "Read", {"path": ".env"})
    assert "network.read" in refusal(repo, ("Monitor", {"ws": {"url": "wss://example.com/events"}}))


def test_a_patch_cannot_cross_the_front_matter_and_may_remove_the_document(project):
    ((path, text),) = artifact("one", "story", "draft").items()
    repo, update = project().write({path: text}), f"*** Update File: {path}"
    assert "closing `---`" in under_copilot(repo, "Edit", patch(update, " status: draft", "----", " # one"))
    assert under_copilot(repo, "Edit", patch(update, "-status: draft", "+status: proposed", " ---")) == ""
    assert under_cursor(repo, "Delete", {"file_path": path}) == ""


@pytest.mark.parametrize("given", ["text", patch("nothing"), {"replacements": 3}, {"file_name": "a"}])
def test_an_edit_whose_files_are_unknown_is_blocked(project, given):
    answer = project().gate("guard", stdin=json.dumps({"tool_name": "Edit", "tool_input": given}))
    assert (answer.status, answer.out) == (2, "")


def test_no_agent_writes_the_settings_that_run_or_switch_off_its_hooks(project, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("COPILOT_HOME", str(tmp_path / "copilot"))
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    repo = project().write({"config/cursor/hooks.json": "{}"})
    (repo.path / ".cursor").symlink_to("config/cursor")
    paths = [settings.path for settings in SETTINGS.values()]
    paths += [".claude/settings.local.json", ".github/copilot/settings.json", "config/cursor/hooks.json"]
    paths += ["~/.claude/settings.json", tmp_path / "copilot/settings.json"]
    for path in paths:
        assert "the settings that run its hooks" in refusal(repo, write_call(path)), path
    assert under_cursor(repo, "Delete", {"file_path": ".cursor"})
    assert refusal(repo, write_call(".git/aep-gate/stops/pass.json"))
    for path in (".cursor/rules/a.mdc", ".github/hooks/mine.json", "~/.claude/plans/a.md"):
        assert refusal(repo, write_call(path)) == "", path


def test_drive_starts_claude_code_unnested_and_with_a_guard_that_stays_on(project, tmp_path):
    seen = tmp_path / "seen"
    copy_settings = f'while [ "$1" != --settings ]; do shift; done; cp "$2" {seen}.json'
    write(tmp_path, {"bin/claude": f'#!/bin/sh\necho "${{CLAUDECODE-unset}}" > {seen}\n{copy_settings}\n'})
    (tmp_path / "bin/claude").chmod(0o755)
    repo = project(files=course(implement=[{"kind": "llm", "prompt": "Work."}], verify=[PASSING])).commit(FEATURE)
    ends(drive(repo, "run", env={"PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "CLAUDECODE": "1"}), "complete")
    settings = json.loads(seen.with_suffix(".json").read_text())
    assert seen.read_text() == "unset\n"
    assert settings["disableAllHooks"] is False
    assert settings["hooks"]["PreToolUse"][0]["hooks"][0]["onFailure"] == "block"
