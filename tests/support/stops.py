"""What each coding agent sends when it is about to stop, with the fields of its published protocol."""

import json
from itertools import count

_generations = count()


def claude_code(cwd, session, tries):
    return {
        "session_id": session,
        "transcript_path": "/home/ann/transcript.jsonl",
        "cwd": cwd,
        "permission_mode": "default",
        "hook_event_name": "Stop",
        "stop_hook_active": tries > 0,
        "last_assistant_message": "Done.",
        "background_tasks": [],
        "session_crons": [],
    }


def codex(cwd, session, tries):
    return {
        "session_id": session,
        "turn_id": "turn-1",
        "transcript_path": None,
        "cwd": cwd,
        "hook_event_name": "Stop",
        "model": "a-model",
        "permission_mode": "default",
        "stop_hook_active": tries > 0,
        "last_assistant_message": None,
    }


def cursor(cwd, session, tries):
    return {
        "conversation_id": session,
        "generation_id": f"generation-{next(_generations)}",
        "model": "a-model",
        "hook_event_name": "stop",
        "cursor_version": "3.7.21",
        "workspace_roots": [cwd],
        "user_email": None,
        "transcript_path": None,
        "status": "completed",
        "loop_count": tries,
    }


def gemini(cwd, session, tries):
    return {
        "session_id": session,
        "transcript_path": "/home/ann/transcript.json",
        "cwd": cwd,
        "hook_event_name": "AfterAgent",
        "timestamp": "2030-01-01T09:00:00.000Z",
        "prompt": "Double numbers.",
        "prompt_response": "Done.",
        "stop_hook_active": tries > 0,
    }


def copilot(cwd, session, tries):
    return {
        "sessionId": session,
        "timestamp": 1893488400000,
        "cwd": cwd,
        "transcriptPath": "/home/ann/events.jsonl",
        "stopReason": "end_turn",
        "stop_hook_active": tries > 0,
    }


def vscode(cwd, session, tries):
    return {
        "hook_event_name": "Stop",
        "session_id": session,
        "timestamp": "2030-01-01T09:00:00.000Z",
        "cwd": cwd,
        "transcript_path": "/home/ann/events.jsonl",
        "stop_hook_active": tries > 0,
    }


def copilot_through_claudes_settings(cwd, session, tries):
    return {**vscode(cwd, session, tries), "stop_reason": "end_turn"}


INPUTS = {"claude-code": claude_code, "codex": codex, "cursor": cursor, "gemini": gemini, "copilot": copilot}


def stop(repo, *options, shape=claude_code, session="one", tries=0, env=None, **fields):
    """What the hook prints, as JSON. None if it prints nothing."""
    given = {**shape(str(repo.path), session, tries), **fields}
    answer = repo.gate("hook", "stop", *options, stdin=json.dumps(given), env=env)
    assert answer.status == 0, answer
    assert "internal error" not in answer.err, answer.err
    return answer.json if answer.out else None


def sent_back(output):
    """The message for the agent."""
    assert output is not None
    assert set(output) == {"decision", "reason"}, output
    assert output["decision"] == "block"
    return output["reason"]


def told_the_user(output):
    assert output is not None
    assert set(output) == {"systemMessage"}, output
    return output["systemMessage"]
