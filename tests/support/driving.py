"""Step maps to drive, tool calls to guard, and the trail that they leave."""

import json
import sys
from pathlib import Path

from support.repos import STEPS, step

AGENT = Path(__file__).with_name("agent.py")
HARNESS = f"harnesses: {json.dumps({'scripted': [sys.executable, str(AGENT)]})}\n"
PASSING = step(["true"])
OPERATOR = {"kind": "operator", "prompt": "Look at it."}


def shell(line, **more):
    return {"kind": "command", "run": ["sh", "-c", line], **more}


def llm(*scope, **more):
    rules = [{"paths": [glob], "write": word} for glob, word in scope]
    return {"kind": "llm", "harness": "scripted", "prompt": "Do the work.", "scope": rules, **more}


def course(workflow="gate/pull-request/1", **states):
    entries = {name: each if isinstance(each, dict) else {"steps": each} for name, each in states.items()}
    document = {"format": "aep.driver-steps/1", "id": "checks", "workflow": workflow, "states": entries}
    return {STEPS: json.dumps(document, indent=1)}


def write_call(path, content="x = 1\n"):
    return "Write", {"file_path": str(path), "content": content}


def edit_call(path, old, new):
    return "Edit", {"file_path": str(path), "old_string": old, "new_string": new}


def bash_call(command):
    return "Bash", {"command": command}


def script(repo, calls):
    """The environment in which the scripted harness makes these calls."""
    path = repo.path.parent / "script.json"
    path.write_text(json.dumps(calls))
    return {"AGENT_SCRIPT": str(path)}


def drive(repo, *words, calls=(), env=None):
    answer = repo.gate("drive", *words, "--format", "json", env={**script(repo, calls), **(env or {})})
    if answer.status != 2:
        assert answer.status == (answer.json["status"] not in ("complete", "paused", "running")), answer
    return answer


def ends(answer, status, state=None):
    assert (answer.json["status"], answer.json["state"]) == (status, state or answer.json["state"]), answer.out
    return answer.json


def events(repo, *kinds, run=()):
    found = repo.gate("audit", *run, "--format", "json").json["events"]
    return [event for event in found if not kinds or event["event"] in kinds]


def records(repo):
    return [record for event in events(repo, "step") for record in event.get("records", ())]


def call_text(call, cwd):
    return json.dumps({"hook_event_name": "PreToolUse", "cwd": str(cwd), "tool_name": call[0], "tool_input": call[1]})


def refusal(repo, call, cwd=None):
    """The guard's reason, or nothing if it stays silent."""
    answer = repo.gate("guard", stdin=call_text(call, cwd or repo.path))
    assert (answer.status, answer.err) == (0, ""), answer
    if not answer.out:
        return ""
    said = answer.json["hookSpecificOutput"]
    assert (said["hookEventName"], said["permissionDecision"]) == ("PreToolUse", "deny")
    return said["permissionDecisionReason"]
