"""Where each agent keeps its hooks, and the entries that run the gate."""

import os
from typing import NamedTuple

from aep_gate.agents.protocols import CLAUDE_CODE, Json
from aep_gate.guard.policy import SECONDS_FOR_A_CALL

STOP = "aep-gate hook stop"
GUARD = "aep-gate guard"
CLAUDE_SETTINGS = ".claude/settings.json"
GUARD_FAILS_CLOSED: Json = {"timeout": SECONDS_FOR_A_CALL, "onFailure": "block"}
"""Without `onFailure`, Claude Code lets a call through when its hook is stopped at the time limit."""

_SECONDS = 600
_CURSOR_LOOP_LIMIT = 20
"""Cursor's default of 5 is for a whole conversation. The hook's own count ends each series of tries."""


class Settings(NamedTuple):
    path: str
    event: str
    entry: Json
    has_a_version: bool = False
    may_have_comments: bool = False
    then: str = ""
    """What the user has yet to do."""


def _command(agent: str) -> str:
    """Gemini CLI sends the agent back when the program is missing (127), and most do when it is too old (2)."""
    return f"{STOP} --agent {agent} --time-limit {_SECONDS} || exit 1"


def _grouped(agent: str, timeout: int) -> Json:
    return {"hooks": [{"type": "command", "command": _command(agent), "timeout": timeout}]}


SETTINGS = {
    CLAUDE_CODE: Settings(CLAUDE_SETTINGS, "Stop", _grouped(CLAUDE_CODE, _SECONDS)),
    "codex": Settings(
        ".codex/hooks.json", "Stop", _grouped("codex", _SECONDS), then="Codex skips a new hook until you trust it."
    ),
    "cursor": Settings(
        ".cursor/hooks.json",
        "stop",
        {"command": _command("cursor"), "timeout": _SECONDS, "loop_limit": _CURSOR_LOOP_LIMIT},
        has_a_version=True,
    ),
    "gemini": Settings(
        ".gemini/settings.json", "AfterAgent", _grouped("gemini", _SECONDS * 1000), may_have_comments=True
    ),
    "copilot": Settings(
        ".github/hooks/aep-gate.json",
        "agentStop",
        {"type": "command", "bash": _command("copilot"), "timeoutSec": _SECONDS},
        has_a_version=True,
        then="Copilot's cloud agent needs aep-gate installed in its set-up steps.",
    ),
}

_SWITCHES_IN_THE_PROJECT = (
    ".claude/settings.local.json",
    ".codex/config.toml",
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
)
_SWITCHES_OF_THE_USER = (
    ("CLAUDE_CONFIG_DIR", "~/.claude", "settings.json"),
    ("COPILOT_HOME", "~/.copilot", "settings.json"),
)
"""For the agents that run the guard: the variable that moves the user's folder, its usual place, and the file."""


def guard_entry(command: str = GUARD) -> Json:
    """Only status 2 blocks a call. A missing program gives 127, so `|| exit 2` turns that into a block."""
    return {"matcher": "*", "hooks": [{"type": "command", "command": f"{command} || exit 2", **GUARD_FAILS_CLOSED}]}


def files_that_control_the_hooks(root: str) -> list[str]:
    """Those that hold the gate's hooks or can switch them off, and the files that links among them lead to.

    Each is from `root`, or absolute if it lies outside it.
    """
    in_the_project = [*(settings.path for settings in SETTINGS.values()), *_SWITCHES_IN_THE_PROJECT]
    paths = [os.path.join(root, path) for path in in_the_project]
    for variable, usual, name in _SWITCHES_OF_THE_USER:
        paths.append(os.path.join(os.environ.get(variable) or os.path.expanduser(usual), name))
    resolved = [os.path.realpath(path).removeprefix(f"{os.path.realpath(root)}/") for path in paths]
    return list(dict.fromkeys((*in_the_project, *resolved)))
