"""Adds the gate's entry to a hook config, and keeps the file's comments and layout."""

import re
import textwrap
from typing import Any

import tomlkit
import yaml
from tomlkit.items import Array

from aep_gate.adopt.hooks import STAGES, HookConfig
from aep_gate.documents.yaml_errors import YamlError
from aep_gate.documents.yaml_reader import read_yaml

_REPOS = re.compile(r"""(?m)^\ufeff?["']?repos["']?[ \t]*:([ \t]*\[[ \t]*\])?.*\n""")
# The list runs to the next line that starts a key or ends the document.
_NEXT_KEY = re.compile(r"(?m)^(?![ \t\r\n#]|-\s)|\Z")


def with_entry(config: HookConfig, entry: str) -> bytes | None:
    """The file with `entry`, which is YAML, as the last of its `repos`. None if there is no safe place for it."""
    settings = _missing_settings(config.settings)
    wanted = {**config.settings, **settings, "repos": [*config.repos, *yaml.safe_load(entry)]}
    if config.is_toml:
        edited = _toml_with_entry(config, entry, settings)
        return edited if HookConfig.read(config.path, edited).settings == wanted else None
    text = _yaml_with_entry(config, entry, settings)
    if text is None:
        return None
    edited = text.encode(errors="surrogateescape")
    # The gate's reader keeps numbers as text, so the entry is compared as that reader gives it.
    wanted["repos"] = [*config.repos, *read_yaml(entry.encode())]
    try:
        return edited if read_yaml(edited) == wanted else None
    except YamlError:
        return None


def _missing_settings(before: dict[str, Any]) -> dict[str, list[str]]:
    settings = {}
    if "default_install_hook_types" not in before:
        settings["default_install_hook_types"] = list(STAGES)
        if before.get("repos") and "default_stages" not in before:
            # A hook that names no stage would otherwise run again at each stage that is now installed.
            settings["default_stages"] = ["pre-commit", "manual"]
    return settings


def _toml_with_entry(config: HookConfig, entry: str, settings: dict[str, list[str]]) -> bytes:
    document = tomlkit.parse(config.data.decode("utf-8-sig"))
    section: Any = document
    for key in config.table:
        section = section[key]
    (repo,) = yaml.safe_load(entry)
    repos = section.get("repos")
    if repos is None:
        section["repos"] = [repo]
    elif isinstance(repos, Array):
        inline = tomlkit.inline_table()
        inline.update(repo)
        repos.append(inline)
    else:
        repos.append(repo)
    section.update(settings)
    return tomlkit.dumps(document).encode()


def _yaml_with_entry(config: HookConfig, entry: str, settings: dict[str, list[str]]) -> str | None:
    """Edited as text, since a YAML library would indent the whole file its own way."""
    newline = "\r\n" if b"\r\n" in config.data else "\n"
    text = config.data.decode(errors="surrogateescape")
    if text and not text.endswith("\n"):
        text += newline
    if "repos" not in config.settings:
        text += f"repos:{newline}"
    key = _REPOS.search(text)
    next_key = _NEXT_KEY.search(text, key.end()) if key else None
    if not key or not next_key:
        return None
    items = _without_trailing_comments(text[key.end() : next_key.start()])
    first_item = re.search(r"(?m)^( *)-\s", items)
    added = textwrap.indent(entry, first_item[1] if first_item else "  ")
    for name, values in settings.items():
        added += f"{name}: [{', '.join(values)}]\n"
    # `repos: []` loses its brackets.
    heading = key[0].replace(key[1] or "", "", 1)
    rest = text[key.end() + len(items) :]
    return text[: key.start()] + heading + items + added.replace("\n", newline) + rest


def _without_trailing_comments(items: str) -> str:
    """A comment after the last item is about the next key."""
    lines = items.splitlines(keepends=True)
    while lines and (not lines[-1].strip() or lines[-1].startswith("#")):
        lines.pop()
    return "".join(lines)
