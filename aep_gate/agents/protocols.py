"""What each coding agent sends to a stop hook, and how it takes the answer."""

import json
import os
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from aep_gate.errors import GateError

CLAUDE_CODE = "claude-code"

Json = dict[str, Any]


class Protocol(NamedTuple):
    name: str
    conversation_key: str
    default_seconds: int
    """How long the agent waits for a hook whose settings give no time limit."""
    send_back: Callable[[str], Json]
    tell_the_user: Callable[[str], Json | None]


def _block(text: str) -> Json:
    return {"decision": "block", "reason": text}


def _nested_block(text: str) -> Json:
    return {**_block(text), "hookSpecificOutput": {"hookEventName": "Stop", **_block(text)}}


def _follow_up(text: str) -> Json:
    return {"followup_message": text}


def _system_message(text: str) -> Json:
    return {"systemMessage": text}


def _progress_line(text: str) -> Json:
    return {"type": "progress", "message": text}


def _only_on_standard_error(_text: str) -> None:
    """The one field that Cursor reads starts another turn. Its Hooks output channel shows standard error."""


CLAUDE = Protocol(CLAUDE_CODE, "session_id", 600, _block, _system_message)
CODEX = Protocol("codex", "session_id", 600, _block, _system_message)
# Cursor does not say what its default is, so it gets the shortest of the others.
CURSOR = Protocol("cursor", "conversation_id", 30, _follow_up, _only_on_standard_error)
GEMINI = Protocol("gemini", "session_id", 60, _block, _system_message)
COPILOT = Protocol("copilot", "sessionId", 30, _block, _progress_line)
VS_CODE = Protocol("vscode", "sessionId", 30, _nested_block, _system_message)
"""VS Code's own agent runs the hooks in Copilot's settings and in Claude Code's."""

AGENTS = {protocol.name: protocol for protocol in (CLAUDE, CODEX, CURSOR, GEMINI, COPILOT)}

_MARKS = (
    (CURSOR, ("cursor_version", "workspace_roots", "conversation_id", "loop_count")),
    (GEMINI, ("prompt_response",)),
    (CODEX, ("turn_id",)),
    (CLAUDE, ("permission_mode", "background_tasks")),
    (COPILOT, ("stopReason", "stop_reason")),
)
"""Keys that tell an agent from those below it."""
_WORK_THAT_WAKES_THE_AGENT = ("subagent", "workflow")
"""A shell or a monitor is not among these: a development server never ends, and the work would never be judged."""


class Stop(NamedTuple):
    """An agent is about to stop."""

    protocol: Protocol
    conversation: str
    workspaces: tuple[str, ...]
    """The folders that it works in."""
    can_go_on: bool
    """False if it was cancelled, may not edit, or is only waiting for helpers that are still at work."""
    is_through_claudes_settings: bool
    """Cursor and Copilot run Claude Code's hooks as well as their own, so one stop can come here twice."""
    id: str
    """The same for every hook that is asked about this stop. Empty if the agent gives nothing of the kind."""


def read_fields(data: bytes) -> Json:
    hint = "a coding agent runs this command, and gives it a JSON object; `aep-gate check --work-tree` is for people"
    try:
        fields = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise GateError(f"standard input is not JSON: {error}", hint) from None
    if not isinstance(fields, dict):
        raise GateError("standard input is not a JSON object", hint)
    return fields


def protocol_of(fields: Mapping[str, Any], named: str) -> Protocol:
    """`named` is the agent whose settings ran the hook, if known. Other agents read Claude Code's and Copilot's."""
    if named in (CODEX.name, CURSOR.name, GEMINI.name):
        return AGENTS[named]
    event = fields.get("hook_event_name") or fields.get("hookEventName")
    if event == "AfterAgent":
        return GEMINI
    for protocol, keys in _MARKS:
        if any(key in fields for key in keys):
            return protocol
    if event and "timestamp" in fields:
        return VS_CODE
    return COPILOT if "sessionId" in fields else AGENTS.get(named, CLAUDE)


def read_stop(fields: Mapping[str, Any], named: str) -> Stop:
    protocol = protocol_of(fields, named)
    # Copilot spells its fields as the event is spelt in the settings, and Claude Code's settings say `Stop`.
    has_claudes_spelling = protocol is COPILOT and "hook_event_name" in fields
    generation = fields.get("generation_id")
    return Stop(
        protocol=protocol,
        conversation=str(fields.get(protocol.conversation_key) or fields.get("session_id") or ""),
        workspaces=_workspaces(fields),
        can_go_on=_can_go_on(fields),
        is_through_claudes_settings=protocol is not CLAUDE and (named == CLAUDE_CODE or has_claudes_spelling),
        id=f"{generation} {fields.get('loop_count')}" if generation else "",
    )


def _workspaces(fields: Mapping[str, Any]) -> tuple[str, ...]:
    named = [fields.get("cwd"), *_list(fields.get("workspace_roots"))]
    return tuple(folder for folder in named if folder and isinstance(folder, str)) or (os.getcwd(),)


def _can_go_on(fields: Mapping[str, Any]) -> bool:
    if fields.get("status", "completed") != "completed" or fields.get("permission_mode") == "plan":
        return False
    tasks = [task for task in _list(fields.get("background_tasks")) if isinstance(task, dict)]
    return not any(task.get("type") in _WORK_THAT_WAKES_THE_AGENT for task in tasks)


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
