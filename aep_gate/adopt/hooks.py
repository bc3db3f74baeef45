"""The configs of pre-commit and prek, and which of them each git hook reads."""

import os
import posixpath
import re
import tomllib
from typing import Any, NamedTuple

from aep_gate.documents.yaml_errors import YamlError
from aep_gate.documents.yaml_reader import read_yaml
from aep_gate.errors import GateError
from aep_gate.git import setup
from aep_gate.git.repository import Repository
from aep_gate.languages.survey import Survey, table

CONFIG = ".pre-commit-config.yaml"
"""The only one that pre-commit reads, unless it is told otherwise."""
STAGES = ("pre-commit", "pre-push", "pre-merge-commit")

_PREK_ORDER = ("prek.toml", CONFIG, ".pre-commit-config.yml", "pyproject.toml", "Cargo.toml")
"""prek reads the first of these that holds a config, and no other."""
_TABLES = {
    "pyproject.toml": (("tool", "prek"),),
    "Cargo.toml": (("package", "metadata", "prek"), ("workspace", "metadata", "prek")),
}
_NAMED_CONFIG = re.compile(r"""--config[= ]["']?([^\s"')]+)""")


class HookConfig(NamedTuple):
    path: str
    data: bytes
    settings: dict[str, Any]
    table: tuple[str, ...] = ()
    """Where the settings lie, in a manifest that also holds other things."""

    @staticmethod
    def read(path: str, data: bytes) -> "HookConfig":
        content = _content(path, data)
        keys = next((keys for keys in _TABLES.get(path, ()) if keys[-1] in table(content, *keys[:-1])), ())
        settings = table(content, *keys) if keys else content
        if not isinstance(settings, dict) or not isinstance(settings.get("repos") or [], list):
            raise GateError(f"{path}:1: it must be a mapping with a list under `repos`", "see pre-commit's manual")
        return HookConfig(path, data, settings, keys)

    @property
    def is_toml(self) -> bool:
        return self.path.endswith(".toml")

    @property
    def repos(self) -> list[Any]:
        return self.settings.get("repos") or []

    @property
    def runs_the_gate(self) -> bool:
        for repo in self.repos:
            hooks = table(repo).get("hooks")
            for hook in map(table, hooks if isinstance(hooks, list) else ()):
                if any(str(hook.get(key)).startswith(("aep-gate-", "aep-gate ")) for key in ("id", "entry")):
                    return True
        return False

    @property
    def install_command(self) -> str:
        command = "prek install" if self.is_toml else "pre-commit install"
        if not self.is_toml and self.path != CONFIG:
            command += f" -c {self.path}"
        installed_by_default = str(self.settings.get("default_install_hook_types"))
        if all(stage in installed_by_default for stage in STAGES):
            return command
        return command + "".join(f" -t {stage}" for stage in STAGES)


def _content(path: str, data: bytes) -> Any:
    try:
        return tomllib.loads(data.decode("utf-8-sig")) if path.endswith(".toml") else read_yaml(data) or {}
    except YamlError as error:
        raise GateError(f"{path}:{error.line}: {error.message}", error.hint) from None
    except (ValueError, RecursionError) as error:
        raise GateError(f"cannot read {path}: {error}", "repair it, then run this again") from None


def configs(survey: Survey) -> list[HookConfig]:
    """Those that exist, beginning with the one that prek reads."""
    found = []
    for path in _PREK_ORDER:
        data = survey.tree.read(path)
        if data is None or (path in _TABLES and b"prek" not in data):
            continue
        config = HookConfig.read(path, data)
        if config.table or path not in _TABLES:
            found.append(config)
    return found


def installed(repository: Repository) -> dict[str, str]:
    """The script of each git hook that calls pre-commit, prek or the gate."""
    folder = setup.hooks_folder(repository)
    scripts = {}
    for stage in STAGES:
        path = folder / stage
        if path.is_file() and os.access(path, os.X_OK):
            script = path.read_text(errors="replace")
            if re.search(r"hook-impl|pre[-_]commit run|\bprek\b|aep-gate", script):
                scripts[stage] = script
    return scripts


def config_read_by(script: str, first: str) -> str | None:
    """The config that a hook's script reads, where prek would choose `first`. None if it calls the gate itself."""
    if named := _NAMED_CONFIG.search(script):
        return posixpath.normpath(named[1])
    if re.search(r"\bprek\b", script):
        return first
    return CONFIG if re.search(r"hook-impl|pre[-_]commit run", script) else None
