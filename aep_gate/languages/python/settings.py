"""The check settings in `pyproject.toml` and `setup.cfg`."""

import re

from aep_gate.languages.language import Restored
from aep_gate.languages.manifests import put_back, read_toml, write_toml

_FOR_TESTS = ("pytest", "pytest_env", "coverage", "tox", "hatch.envs", "poe", "pdm.scripts", "taskipy")
_FOR_LINTERS = ("ruff", "mypy", "pyright", "basedpyright", "ty", "pylint", "flake8", "black", "isort", "importlinter")
_TEST_SECTION = re.compile(rb"\[(tool:pytest|coverage:|tox:|testenv|aliases)")
_LINT_SECTION = re.compile(rb"\[(flake8|mypy|pylint|isort|pycodestyle|pydocstyle)")


def with_settings_of(name: str, new: bytes, old: bytes) -> Restored | None:
    if name == "setup.cfg":
        return _with_sections_of(new, old)
    table, old_table = read_toml(new), read_toml(old)
    for_tests = put_back(table, old_table, [f"tool.{tool}" for tool in _FOR_TESTS])
    for_linters = put_back(table, old_table, [f"tool.{tool}" for tool in _FOR_LINTERS])
    return Restored(write_toml(table), bool(for_tests)) if for_tests or for_linters else None


def _with_sections_of(new: bytes, old: bytes) -> Restored | None:
    new_sections, old_sections = (re.split(rb"(?m)^(?=\[)", content) for content in (new, old))
    new_tests, old_tests = (_matching(_TEST_SECTION, each) for each in (new_sections, old_sections))
    new_linters, old_linters = (_matching(_LINT_SECTION, each) for each in (new_sections, old_sections))
    if (new_tests, new_linters) == (old_tests, old_linters):
        return None
    others = [section for section in new_sections if section.strip() not in (*new_tests, *new_linters)]
    return Restored(b"\n".join([*others, *old_tests, *old_linters, b""]), new_tests != old_tests)


def _matching(heading: re.Pattern[bytes], sections: list[bytes]) -> list[bytes]:
    return [section.strip() for section in sections if heading.match(section)]
