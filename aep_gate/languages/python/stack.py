"""Python projects: pytest or unittest, ruff and mypy, under pip, uv or Poetry."""

import posixpath
import re
import shlex
import shutil
from collections.abc import Collection, Iterator
from typing import Any

from aep_gate.languages.survey import CHANGED_TESTS, RUN_DIRECTORY, JobStep, Stack, Survey, Tool, table

_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini", ".pytest.ini", "pytest.toml")
_MANIFESTS = (*_SETTINGS, "setup.py", "requirements.txt")
_OTHER_MANIFESTS = ("package.json", "go.mod", "Cargo.toml", "pom.xml", "build.gradle", "build.gradle.kts")
_TEST = r"(.*/)?(test_[^/]*|[^/]*_test)\.py"
_UNITTEST_FILE = rf"{_TEST}|(.*/)?tests?\.py"
_NEEDS_PYTEST = re.compile(r"(?m)^(import pytest|from pytest|(async )?def test|class Test\w*(\((object)?\))?:)")
_SYNC_THE_MEMBERS = "The checks need every member of the workspace installed: uv sync --all-packages"
_REQUIREMENTS = r"([\w.-]*requirements[\w.-]*|requirements/[\w.-]+|tests?/requirements)\.txt"
_SET_UP_PYTHON = "actions/setup-python@v6"


def detect(survey: Survey) -> Stack | None:
    # A helper script's test does not make a project in another language a Python one.
    unittest_options = _unittest_options(survey)
    signs = (survey.has(*_MANIFESTS), bool(survey.matching(_TEST)) or unittest_options is not None)
    if not (all(signs) if survey.has(*_OTHER_MANIFESTS) else any(signs)):
        return None
    pyproject = survey.settings("pyproject.toml")
    # A sync in a scratch checkout would point the project's own environment at that checkout.
    launcher = ("uv", "run", "--no-sync") if _uses_uv(survey, pyproject) else ()
    python = (*launcher, "python" if launcher or shutil.which("python") else "python3", "-m")
    report = f"{RUN_DIRECTORY}/pytest.xml"
    pytest = (*python, "pytest", f"--junitxml={report}")
    # A few test files never reach the whole suite's coverage threshold.
    uncovered = ("--no-cov",) if re.search(r"addopts\s*=[^=]*--cov\b", survey.text(*_SETTINGS)) else ()
    tests = Tool("pytest", pytest, report, (*pytest, *uncovered, CHANGED_TESTS))
    if unittest_options is not None:
        tests = Tool("unittest", (*python, "unittest", "discover", *unittest_options))
    linters = []
    if "ruff" in table(pyproject, "tool") or survey.has("ruff.toml", ".ruff.toml"):
        sarif = f"{RUN_DIRECTORY}/ruff.sarif"
        # `fix = true` in the project's settings would otherwise edit the work tree.
        words = ("ruff", "check", "--no-fix", "--output-format=sarif", f"--output-file={sarif}")
        linters.append(Tool("ruff", (*launcher, *words), sarif))
    if (targets := _mypy_targets(survey, pyproject)) is not None:
        linters.append(Tool("mypy", (*python, "mypy", *targets)))
    to_install = [tool.name for tool in (tests, *linters) if tool.name != "unittest"]
    note = _SYNC_THE_MEMBERS if _is_uv_workspace(pyproject) else ""
    return Stack(tests, tuple(linters), tuple(_set_up(survey, pyproject, to_install)), note)


def _is_uv_workspace(pyproject: Any) -> bool:
    return "workspace" in table(pyproject, "tool", "uv")


def _uses_uv(survey: Survey, pyproject: Any) -> bool:
    return survey.has("uv.lock") or _is_uv_workspace(pyproject)


def _unittest_options(survey: Survey) -> list[str] | None:
    """What makes `unittest discover` find every test. None for a project that needs pytest."""
    files = survey.matching(_UNITTEST_FILE)
    settings = survey.text(*_MANIFESTS, *survey.matching(_REQUIREMENTS))
    if not files or "pytest" in settings or survey.matching(r"(.*/)?(conftest\.py|\.?pytest\.(ini|toml))"):
        return None
    code = survey.text(*files)
    if "unittest" not in code or "TestCase" not in code or _NEEDS_PYTEST.search(code):
        return None
    # Discovery begins in one folder, goes down only into packages, and takes one pattern of names.
    starts = {_above_the_packages(survey, path) for path in files}
    if len(starts) > 1:
        return None
    options = [] if starts == {""} else ["-s", *starts]
    has_usual_names = all(posixpath.basename(path).startswith("test") for path in files)
    return options if has_usual_names else [*options, "-p", "*test*.py"]


def _above_the_packages(survey: Survey, path: str) -> str:
    folder = posixpath.dirname(path)
    while folder and survey.has(f"{folder}/__init__.py"):
        folder = posixpath.dirname(folder)
    return folder


def _mypy_targets(survey: Survey, pyproject: Any) -> list[str] | None:
    """None if mypy is not configured, and no paths if its settings name them."""
    section = re.search(r"(?ms)^\[mypy\](.*?)(?=^\[|\Z)", survey.text("mypy.ini", ".mypy.ini", "setup.cfg"))
    if not section and "mypy" not in table(pyproject, "tool"):
        return None
    keys = {*table(pyproject, "tool", "mypy"), *re.findall(r"(?m)^(\w+)\s*[=:]", section[1] if section else "")}
    if keys & {"files", "packages", "modules"}:
        return []
    packages = [path.partition("/")[0] for path in survey.matching(r"(?!tests?/)\w+/__init__\.py")]
    return ["src"] if survey.matching(r"src/.*\.py") else packages or ["."]


def _set_up(survey: Survey, pyproject: Any, tools: list[str]) -> Iterator[JobStep]:
    offers = {
        **{("--group", name): str(each) for name, each in table(pyproject, "dependency-groups").items()},
        **{("--extra", name): str(each) for name, each in table(pyproject, "project", "optional-dependencies").items()},
    }
    if _uses_uv(survey, pyproject):
        sync = ["uv", "sync", "--locked"] if survey.has("uv.lock") else ["uv", "sync"]
        if _is_uv_workspace(pyproject):
            # Otherwise uv leaves out the members that the root does not depend on.
            sync.append("--all-packages")
        chosen, missing = _providers(offers, tools)
        yield {"uses": "astral-sh/setup-uv@v7"}
        yield {"run": shlex.join((*sync, *(word for pair in chosen for word in pair)))}
        if missing:
            yield {"run": shlex.join(("uv", "pip", "install", *missing))}
        return
    version = {"python-version-file": ".python-version"} if survey.has(".python-version") else {"python-version": "3.x"}
    yield {"uses": _SET_UP_PYTHON, "with": version}
    if survey.has("poetry.lock"):
        yield {"run": "pipx install poetry"}
        yield {"run": "poetry install --all-extras --all-groups"}
        if tools:
            yield {"run": shlex.join(("poetry", "run", "pip", "install", *tools))}
        yield {"run": 'echo "$(poetry env info --path)/bin" >> "$GITHUB_PATH"'}
        return
    offers |= {("-r", path): survey.text(path) for path in survey.matching(_REQUIREMENTS)}
    chosen, missing = _providers(offers, tools)
    if survey.has("requirements.txt"):
        chosen = list(dict.fromkeys([("-r", "requirements.txt"), *chosen]))
    extras = ",".join(name for option, name in chosen if option == "--extra")
    is_package = survey.has("setup.py") or "project" in pyproject or "build-system" in pyproject
    own = ("-e", f".[{extras}]" if extras else ".") if is_package else ()
    if any(option == "--group" for option, _ in chosen):
        yield {"run": "python -m pip install --upgrade pip"}
    others = (word for pair in chosen if pair[0] != "--extra" for word in pair)
    if wanted := (*own, *others, *missing):
        yield {"run": shlex.join(("python", "-m", "pip", "install", *wanted))}


def _providers(offers: dict[tuple[str, str], str], tools: Collection[str]) -> tuple[list[tuple[str, str]], list[str]]:
    """The group, extra or requirements file that brings each tool, and the tools that none brings."""
    # The list that is named for tests also holds what else they import, and a catch-all is the last resort.
    plain = (key for key in offers if re.fullmatch(r"[\w./-]+", key[1]))
    ranked = sorted(plain, key=lambda key: ("test" not in key[1], "dev" in key[1]))
    found = {tool: next((key for key in ranked if re.search(rf"\b{tool}\b", offers[key])), None) for tool in tools}
    return list(dict.fromkeys(filter(None, found.values()))), [tool for tool, key in found.items() if not key]
