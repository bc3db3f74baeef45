"""The linters that a Python project uses, with its own arguments."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from aep_gate.languages.automation import Automation
from aep_gate.languages.python.environment import LAUNCHERS, Environment
from aep_gate.languages.shell import without
from aep_gate.languages.survey import RUN_DIRECTORY, Survey, Tool, table

_PROGRAMS = {"ruff": ("ruff", "check"), "flake8": ("flake8",), "mypy": ("mypy",)}
_RUFF_ACTIONS = ("astral-sh/ruff-action", "chartboost/ruff-action")
_RUFF_FLAGS = r"--(no-)?(fix|fix-only|unsafe-fixes|show-fixes)|--(exit-non-zero-on-fix|diff|watch|statistics)"
_DEFAULT_HOOK_ARGUMENTS = {"mypy": ("--ignore-missing-imports", "--scripts-are-modules")}


class _Use(NamedTuple):
    arguments: Sequence[str] = ()
    names_its_files: bool = False
    """A hook is handed its files by pre-commit."""


def linters_for(survey: Survey, automation: Automation, environment: Environment) -> Iterator[Tool]:
    configured = set(_configured(survey, survey.settings("pyproject.toml")))
    for linter in _linters_in_use(survey, automation, environment):
        yield linter._replace(is_optional=linter.name not in configured)


def _linters_in_use(survey: Survey, automation: Automation, environment: Environment) -> Iterator[Tool]:
    """A linter that is only configured counts where the project shows no linter running anywhere."""
    pyproject = survey.settings("pyproject.toml")
    mypy_targets = _mypy_targets(survey, pyproject)
    uses = _uses(automation) or {name: _Use() for name in _configured(survey, pyproject)}
    if ruff := uses.get("ruff"):
        yield _ruff(survey, ruff, environment)
    if flake8 := uses.get("flake8"):
        own = without(flake8.arguments, flags="--count|--statistics|--show-source", valued="--format|--output-file")
        # Unlike ruff, it does not read .gitignore, and would go through the installed packages.
        targets = () if flake8.names_its_files else _top_level_code(survey)
        yield Tool("flake8", (*environment.python, "-m", "flake8", *own, *targets))
    if mypy := uses.get("mypy"):
        own = without(mypy.arguments, flags="--pretty|--install-types|--non-interactive", valued="--junit-xml")
        # `pretty` wraps a message at a place that depends on its line number, so an old one would look new.
        words = (*environment.python, "-m", "mypy", "--no-pretty", *own)
        yield Tool("mypy", words if mypy.names_its_files else (*words, *mypy_targets))


def _uses(automation: Automation) -> dict[str, _Use]:
    uses = {}
    for name, program in _PROGRAMS.items():
        calls = automation.calls(*program, launchers=LAUNCHERS)
        judging = [call for call in calls if not {"--exit-zero", "--version"}.intersection(call)]
        hook = automation.hook(name, f"{name}-check")
        if judging:
            uses[name] = _Use(judging[0], names_its_files=any(not word.startswith("-") for word in judging[0]))
        elif hook and "--exit-zero" not in (hook.arguments or ()):
            default = _DEFAULT_HOOK_ARGUMENTS.get(name, ())
            uses[name] = _Use(default if hook.arguments is None else hook.arguments)
    if any(map(automation.uses, _RUFF_ACTIONS)):
        uses.setdefault("ruff", _Use())
    return uses


def _configured(survey: Survey, pyproject: Any) -> Iterator[str]:
    if "ruff" in table(pyproject, "tool") or survey.has("ruff.toml", ".ruff.toml"):
        yield "ruff"
    if "mypy" in table(pyproject, "tool") or _mypy_section(survey) is not None:
        yield "mypy"


def _ruff(survey: Survey, use: _Use, environment: Environment) -> Tool:
    sarif = f"{RUN_DIRECTORY}/ruff.sarif"
    # `fix = true` in the project's settings would otherwise edit the work tree.
    harmless = ["--no-fix"]
    if "fix-only" in survey.text("pyproject.toml", "ruff.toml", ".ruff.toml"):
        harmless.append("--no-fix-only")
    own = without(use.arguments, flags=_RUFF_FLAGS, valued="--output-format|--output-file|-o")
    words = (*environment.program("ruff"), "check", *harmless, "--output-format=sarif", f"--output-file={sarif}", *own)
    return Tool("ruff", words, sarif)


def _top_level_code(survey: Survey) -> list[str]:
    return sorted({path.partition("/")[0] for path in survey.matching(r"\w.*\.py")})


def _mypy_section(survey: Survey) -> str | None:
    section = re.search(r"(?ms)^\[mypy\](.*?)(?=^\[|\Z)", survey.text("mypy.ini", ".mypy.ini", "setup.cfg"))
    return section[1] if section else None


def _mypy_targets(survey: Survey, pyproject: Any) -> list[str]:
    """No paths if its settings name them."""
    keys = {*table(pyproject, "tool", "mypy"), *re.findall(r"(?m)^(\w+)\s*[=:]", _mypy_section(survey) or "")}
    if keys & {"files", "packages", "modules"}:
        return []
    # The members of a workspace may each have a `tests` or a `conftest`, which mypy refuses to check together.
    sources = survey.matching(r"(?!(examples?|docs?|tests?)/)([\w-]+/){0,2}src/.*\.py")
    packages = [path.partition("/")[0] for path in survey.matching(r"(?!tests?/)\w+/__init__\.py")]
    return sorted({f"{path.partition('src/')[0]}src" for path in sources}) or packages or ["."]
