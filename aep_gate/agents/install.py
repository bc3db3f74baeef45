"""Adds the gate's hooks to a project's settings for an agent. All that the file holds stays as it is written."""

import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from aep_gate.agents.json_edits import Place, with_member, without_comments
from aep_gate.agents.protocols import CLAUDE_CODE, Json
from aep_gate.agents.settings import GUARD, GUARD_FAILS_CLOSED, SETTINGS, STOP, Settings, guard_entry
from aep_gate.errors import GateError

MAX_BYTES = 8 * 2**20
_BYTE_ORDER_MARK = "\ufeff"
_HINT = "correct it, then run this again"


def install_hooks(root: Path, agent: str) -> str:
    """It is safe to repeat. Gives a line that says what it did."""
    settings = SETTINGS[agent]
    path = Path(os.path.realpath(root / settings.path))
    try:
        saved = _read(path, settings)
        mark = _BYTE_ORDER_MARK if saved.startswith(_BYTE_ORDER_MARK) else ""
        text = mark + _with_hooks(saved.removeprefix(mark), agent)
        if text != saved:
            _write(path, text)
    except OSError as error:
        raise GateError(f"cannot update {settings.path}: {error.strerror}", _HINT) from None

    what = "the stop hook and the guard" if agent == CLAUDE_CODE else "the stop hook"
    said = [f"{settings.path} already runs {what}."]
    if text != saved:
        said = [f"Added {what} to {settings.path}.", settings.then]
    if _parsed(text.removeprefix(mark), settings).get("disableAllHooks") is True:
        said.append("No hook runs until you remove `disableAllHooks` from it.")
    return " ".join(filter(None, said))


def _read(path: Path, settings: Settings) -> str:
    if not path.exists():
        return ""
    if path.stat().st_size > MAX_BYTES:
        raise GateError(f"{settings.path} is larger than {MAX_BYTES // 2**20} MiB", _HINT)
    data = path.read_bytes()
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise GateError(f"{settings.path}:{line}: it is not UTF-8", "save it as UTF-8, then run this again") from None


def _write(path: Path, text: str) -> None:
    """The agent may be running, and must never read half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    new = path.with_name(f"{path.name}.{os.getpid()}")
    try:
        new.write_bytes(text.encode())
        if path.exists():
            shutil.copymode(path, new)
        new.replace(path)
    finally:
        new.unlink(missing_ok=True)


def _parsed(text: str, settings: Settings) -> Json:
    try:
        document = json.loads(without_comments(text) if settings.may_have_comments else text)
    except json.JSONDecodeError as error:
        raise GateError(f"{settings.path}:{error.lineno}: it is not JSON: {_cause(error)}", _HINT) from None
    except (ValueError, RecursionError):
        raise GateError(f"{settings.path} holds a number too long or a value too deep to read", _HINT) from None
    if not isinstance(document, dict):
        raise GateError(f"{settings.path} does not hold a JSON object", _HINT)
    return document


def _cause(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if after.startswith(("//", "/*")):
        return "JSON has no comments"
    if before.endswith(",") and after.startswith(("]", "}")):
        return f"a comma stands before the closing `{after[0]}`"
    return error.msg


def _with_hooks(text: str, agent: str) -> str:
    settings = SETTINGS[agent]
    text = text if text.strip() else "{}\n"
    if settings.has_a_version and "version" not in _parsed(text, settings):
        text = with_member(text, (), "version", 1)
    if agent == CLAUDE_CODE:
        text = _with_the_guard(text, settings)
    hooks = _hooks(_entries(text, settings, settings.event), settings.event)
    if any(_runs(hook, STOP) for _, _, hook in hooks):
        return text
    return _with_entry(text, settings, settings.event, settings.entry)


def _with_the_guard(text: str, settings: Settings) -> str:
    event = "PreToolUse"
    for place, entry, hook in _hooks(_entries(text, settings, event), event):
        if _runs(hook, GUARD) and entry.get("matcher", "") in ("", "*"):
            # An entry that an earlier version wrote lacks these.
            for key, value in GUARD_FAILS_CLOSED.items():
                if key not in hook:
                    text = with_member(text, place, key, value)
            return text
    return _with_entry(text, settings, event, guard_entry())


def _entries(text: str, settings: Settings, event: str) -> list[Any]:
    hooks = _parsed(text, settings).get("hooks", {})
    if not isinstance(hooks, dict):
        raise GateError(f"{settings.path}: `hooks` is not an object", _HINT)
    entries = hooks.get(event, [])
    if not isinstance(entries, list):
        raise GateError(f"{settings.path}: `hooks.{event}` is not a list", _HINT)
    return entries


def _hooks(entries: list[Any], event: str) -> Iterator[tuple[Place, Json, Json]]:
    """Each hook, after its place and its entry. An entry is a hook itself, or holds a list of them."""
    for index, entry in enumerate(entries):
        if not isinstance(entry, dict):
            continue
        yield ("hooks", event, index), entry, entry
        inner = entry.get("hooks")
        for number, hook in enumerate(inner if isinstance(inner, list) else ()):
            if isinstance(hook, dict):
                yield ("hooks", event, index, "hooks", number), entry, hook


def _runs(hook: Json, command: str) -> bool:
    return any(command in str(hook.get(key)) for key in ("command", "bash"))


def _with_entry(text: str, settings: Settings, event: str, entry: Json) -> str:
    hooks = _parsed(text, settings).get("hooks")
    if hooks is None:
        return with_member(text, (), "hooks", {event: [entry]})
    if event not in hooks:
        return with_member(text, ("hooks",), event, [entry])
    return with_member(text, ("hooks", event), None, entry)
