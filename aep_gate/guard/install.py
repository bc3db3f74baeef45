"""Adds the guard to a project's Claude Code settings."""

import json
from pathlib import Path
from typing import Any

from aep_gate.errors import GateError
from aep_gate.guard.runs import write_whole

SETTINGS = ".claude/settings.json"


def hook_entry(command: str = "aep-gate guard") -> dict[str, Any]:
    """Only status 2 blocks a call. A missing program gives 127, so `|| exit 2` turns that into a block."""
    return {"matcher": "*", "hooks": [{"type": "command", "command": f"{command} || exit 2"}]}


def install_guard(root: Path) -> str:
    """Keeps the settings that are there, and is safe to repeat. Gives one line that says what it did."""
    path = (root / SETTINGS).resolve()
    hint = "correct it, then run this again"
    try:
        data = path.read_bytes().strip() if path.exists() else b""
        settings = json.loads(data or b"{}")
        entries = settings.setdefault("hooks", {}).setdefault("PreToolUse", [])
        if any(map(_guards_every_tool, entries)):
            return f"{SETTINGS} already runs the guard"
        entries.append(hook_entry())
        write_whole(str(path), json.dumps(settings, indent=2, ensure_ascii=False) + "\n")
    except json.JSONDecodeError as error:
        raise GateError(f"{SETTINGS}:{error.lineno}: it is not JSON: {error.msg}", hint) from None
    except (OSError, UnicodeError, RecursionError) as error:
        raise GateError(f"cannot update {SETTINGS}: {error}", hint) from None
    except (AttributeError, TypeError):
        raise GateError(f"{SETTINGS} is not an object whose `hooks.PreToolUse` is a list of hooks", hint) from None
    return f"Added the guard to {SETTINGS}"


def _guards_every_tool(entry: Any) -> bool:
    if entry.get("matcher", "") not in ("", "*"):
        return False
    return any("aep-gate guard" in hook.get("command", "") for hook in entry.get("hooks", ()))
