"""Adds the guard to a project's Claude Code settings."""

import json
from pathlib import Path
from typing import Any

from aep_gate.errors import GateError
from aep_gate.guard.runs import write_whole

SETTINGS = ".claude/settings.json"


def hook_entry(command: str = "aep-gate guard") -> dict[str, Any]:
    """Only status 2 blocks a call, and a shell that cannot find the program gives 127."""
    return {"matcher": "*", "hooks": [{"type": "command", "command": f"{command} || exit 2"}]}


def install_guard(root: Path) -> str:
    """Keeps the settings that are there, and is safe to repeat. Gives one line that says what it did."""
    path, hint = (root / SETTINGS).resolve(), "correct it, then run this again"
    try:
        settings = json.loads((path.read_bytes().strip() if path.exists() else b"") or b"{}")
        entries = settings.setdefault("hooks", {}).setdefault("PreToolUse", [])
        everywhere = (entry for entry in entries if entry.get("matcher", "") in ("", "*"))
        if any("aep-gate guard" in hook.get("command", "") for entry in everywhere for hook in entry.get("hooks", ())):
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
