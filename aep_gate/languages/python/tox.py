"""What tox runs and installs, from tox.ini, tox.toml or pyproject.toml."""

import configparser
import re
import shlex
from collections.abc import Iterator
from typing import Any, NamedTuple

from aep_gate.languages.automation import IS_FOR_SOMETHING_ELSE, plain_commands
from aep_gate.languages.shell import Command
from aep_gate.languages.survey import Survey, items, strings, table

_CHECKING_ENVIRONMENT = re.compile(r"lint|style|typ|check|mypy|ruff|flake8")
_PYTHON = re.compile(r"\{env_?python\}")
_OWN_ARGUMENTS = re.compile(r"\{posargs(?::([^{}]*))?\}")
_PLACEHOLDER = re.compile(r"\{[\w:]+\}")
_FOR_SOME_ENVIRONMENTS = re.compile(r"[\w!,{}.-]+: ")


class Tox(NamedTuple):
    commands: tuple[Command, ...]
    """Those of the tests, then those of the linters."""
    requirements: tuple[str, ...]
    """What it installs for the tests, a line of a requirements file each."""

    @staticmethod
    def of(survey: Survey) -> "Tox":
        settings = survey.settings("tox.toml") or table(survey.settings("pyproject.toml"), "tool", "tox")
        environments = {"": table(settings, "env_run_base"), **table(settings, "env")}
        environments.update(_from_ini(survey.text("tox.ini") or str(settings.get("legacy_tox_ini", ""))))
        lines: list[str] = []
        for name, environment in environments.items():
            if not name or (_CHECKING_ENVIRONMENT.search(name) and not IS_FOR_SOMETHING_ELSE.search(name)):
                lines += map(_line_of, items(table(environment).get("commands")))
        requirements = [line for line in strings(table(environments[""]).get("deps")) if "{" not in line]
        return Tox(tuple(plain_commands(lines)), tuple(requirements))


def _from_ini(text: str) -> Iterator[tuple[str, dict[str, list[str]]]]:
    parser = configparser.ConfigParser(interpolation=None, strict=False, inline_comment_prefixes=("#",))
    try:
        parser.read_string(text)
    except configparser.Error:
        return
    for section in parser.sections():
        kind, _, name = section.partition(":")
        if kind == "testenv":
            yield name, {key: _lines(value) for key, value in parser[section].items()}


def _lines(value: str) -> list[str]:
    lines = value.replace("\\\n", " ").splitlines()
    return [line for line in lines if line and not _FOR_SOME_ENVIRONMENTS.match(line)]


def _line_of(command: Any) -> str:
    """A command as tox runs it with no arguments, less the words that name its own folders."""
    line = shlex.join(strings(command)) if isinstance(command, list) else str(command)
    line = _OWN_ARGUMENTS.sub(lambda found: found[1] or "", _PYTHON.sub("python", line))
    line = re.sub(r"\{tox_?(inidir|root)\}/?", "./", line)
    return " ".join(word for word in line.split(" ") if not _PLACEHOLDER.search(word))
