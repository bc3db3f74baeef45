"""The gate's entries in a pre-commit config. They are added as text, so comments and layout stay."""

import os
import re
import textwrap
from typing import Any

from aep_gate.documents.yaml_errors import YamlError
from aep_gate.documents.yaml_reader import read_yaml
from aep_gate.errors import GateError
from aep_gate.git import setup
from aep_gate.git.repository import Repository

CONFIG = ".pre-commit-config.yaml"
STAGES = ("pre-commit", "pre-push", "pre-merge-commit")

_REPOS = re.compile(r"""(?m)^\ufeff?["']?repos["']?[ \t]*:([ \t]*\[[ \t]*\])?.*\n""")
# The list runs to the next line that starts a key or ends the document.
_NEXT_KEY = re.compile(r"(?m)^(?![ \t\r\n#]|-\s)|\Z")


def read_config(data: bytes) -> dict[str, Any]:
    try:
        config = read_yaml(data) or {}
    except YamlError as error:
        raise GateError(f"{CONFIG}:{error.line}: {error.message}", error.hint) from None
    if not isinstance(config, dict) or not isinstance(config.get("repos") or [], list):
        raise GateError(f"{CONFIG}:1: it must be a mapping with a list under `repos`", "see pre-commit's manual")
    return config


def runs_the_gate(config: dict[str, Any]) -> bool:
    return bool(re.search(r"'(id|entry)': 'aep-gate[- ]", repr(config.get("repos"))))


def with_entry(data: bytes, entry: str) -> bytes | None:
    """The config with `entry` as the last of its `repos`, or None if its layout leaves no safe place for it."""
    before = read_config(data)
    settings = {}
    if "default_install_hook_types" not in before:
        settings["default_install_hook_types"] = list(STAGES)
        if before.get("repos") and "default_stages" not in before:
            # A hook that names no stage would otherwise run again at each stage that is now installed.
            settings["default_stages"] = ["pre-commit", "manual"]
    newline = "\r\n" if b"\r\n" in data else "\n"
    text = data.decode(errors="surrogateescape")
    text += newline * (text[-1:] not in ("", "\n")) + f"repos:{newline}" * ("repos" not in before)
    key = _REPOS.search(text)
    following = key and _NEXT_KEY.search(text, key.end())
    if not key or not following:
        return None
    lines = text[key.end() : following.start()].splitlines(keepends=True)
    while lines and (not lines[-1].strip() or lines[-1].startswith("#")):
        lines.pop()
    items = "".join(lines)
    first = re.search(r"(?m)^( *)-\s", items)
    added = textwrap.indent(entry, first[1] if first else "  ")
    added += "".join(f"{name}: [{', '.join(values)}]\n" for name, values in settings.items())
    heading = key[0].replace(key[1] or "", "", 1)
    pieces = (text[: key.start()], heading, items, added.replace("\n", newline), text[key.end() + len(items) :])
    edited = "".join(pieces).encode(errors="surrogateescape")
    wanted = {**before, **settings, "repos": [*(before.get("repos") or ()), *read_yaml(entry.encode())]}
    try:
        return edited if read_yaml(edited) == wanted else None
    except YamlError:
        return None


def missing_stages(repository: Repository) -> list[str]:
    """The git hooks that do not call pre-commit, prek or the gate."""
    folder = setup.hooks_folder(repository)

    def is_installed(stage: str) -> bool:
        script = folder / stage
        is_program = script.is_file() and os.access(script, os.X_OK)
        return is_program and bool(re.search(rb"hook-impl|pre[-_]commit run|\bprek\b|aep-gate", script.read_bytes()))

    return [stage for stage in STAGES if not is_installed(stage)]


def install_command(config: dict[str, Any]) -> str:
    is_default = all(stage in str(config.get("default_install_hook_types")) for stage in STAGES)
    return "pre-commit install" + ("" if is_default else "".join(f" -t {stage}" for stage in STAGES))
