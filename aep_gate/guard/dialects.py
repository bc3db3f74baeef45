"""Gives a call in Claude Code's terms. Cursor, Copilot and VS Code run its hooks, with tools of their own."""

from collections.abc import Mapping
from typing import Any

from aep_gate.guard.policy import FETCHERS, READERS, SHELLS, WRITERS

Use = tuple[str, dict[str, Any]]
"""One of Claude Code's tools, and its input."""

_TOOLS = {
    # Cursor
    "Shell": "Bash",
    "Delete": "Write",
    "StrReplace": "Edit",
    "ApplyPatch": "Edit",
    # VS Code
    "run_in_terminal": "Bash",
    "read_file": "Read",
    "create_file": "Write",
    "replace_string_in_file": "Edit",
    "multi_replace_string_in_file": "Edit",
    "insert_edit_into_file": "Edit",
    "apply_patch": "Edit",
    "edit_notebook_file": "NotebookEdit",
}
_KEYS = {
    "file_path": ("path", "filePath"),
    "notebook_path": ("filePath",),
    "content": ("file_text", "contents"),
    "old_string": ("old_str", "oldString"),
    "new_string": ("new_str", "newString"),
}
_EDITOR_COMMANDS = {"view": "Read", "create": "Write"}
"""Copilot reports its `str_replace_editor` as `Edit`, whatever the command in the input is."""


def _is_cursors(message: Mapping[str, Any]) -> bool:
    return "cursor_version" in message or "workspace_roots" in message


def folder_of(message: Mapping[str, Any]) -> Any:
    """Cursor leaves `cwd` out, or empty."""
    roots = message.get("workspace_roots")
    first_root = roots[0] if isinstance(roots, list) and roots else None
    return message.get("cwd") or first_root


def uses_in(message: Mapping[str, Any]) -> list[Use]:
    """One call may write several files. Empty if the message is not a tool call."""
    name, given = message.get("tool_name"), message.get("tool_input")
    if not isinstance(name, str):
        return []
    tool = _TOOLS.get(name, name)
    if tool not in (*SHELLS, *READERS, *WRITERS, *FETCHERS):
        # Only its name is judged, and its input may be any text.
        return [(tool, {})]
    if tool == "Edit" and (patch := _patch_in(given)):
        from aep_gate.guard.patches import uses_in_patch

        return uses_in_patch(patch)
    if not isinstance(given, dict):
        return []
    if tool == "Edit" and "replacements" in given:
        return [(tool, _with_claudes_keys(each)) for each in given["replacements"]]
    if tool == "Monitor" and isinstance(given.get("ws"), dict):
        return [("WebFetch", given["ws"])]

    given = _with_claudes_keys(given)
    if tool == "Edit":
        tool = _EDITOR_COMMANDS.get(str(given.get("command")), tool)
    if tool == "Write" and _is_cursors(message):
        # Cursor reports its edits as writes, and a rule about `Edit(...)` must still see them.
        return [(tool, given), ("Edit", {"file_path": given.get("file_path"), "edits": []})]
    return [(tool, given)]


def _patch_in(given: Any) -> str:
    texts = [given]
    if isinstance(given, dict):
        texts = [given.get(key) for key in ("input", "patch")]
    patches = [text for text in texts if isinstance(text, str) and "*** Begin Patch" in text]
    return patches[0] if patches else ""


def _with_claudes_keys(given: dict[str, Any]) -> dict[str, Any]:
    renamed = {}
    for key, spellings in _KEYS.items():
        for spelling in spellings:
            if spelling in given:
                renamed[key] = given[spelling]
    return {**renamed, **given}


def denial(message: Mapping[str, Any], reason: str) -> dict[str, Any]:
    if _is_cursors(message):
        # Cursor reads Claude Code's form too, but then shows the reason to the user alone.
        return {"permission": "deny", "user_message": reason, "agent_message": reason}
    decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    nested = {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}
    # Copilot documents the flat form and VS Code the nested one. Both send a time, which Claude Code does not.
    return {**decision, **nested} if "timestamp" in message else nested
