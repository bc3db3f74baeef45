"""Python projects: pytest, ruff and mypy, under pip, uv or Poetry."""

import re
import shlex
import shutil
from collections.abc import Collection, Iterator
from typing import Any

from aep_gate.adopt.survey import CHANGED_TESTS, RUN_DIRECTORY, JobStep, Stack, Survey, Tool, table

_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini", ".pytest.ini", "pytest.toml")
_MANIFESTS = (*_SETTINGS, "setup.py", "requirements.txt")
_OTHER_MANIFESTS = ("package.json", "go.mod", "Cargo.toml", "pom.xml", "build.gradle", "build.gradle.kts")
_TEST = r"(.*/)?(test_[^/]*|[^/]*_test)\.py"
_REQUIREMENTS = r"([\w.-]*requirements[\w.-]*|requirements/[\w.-]+|tests?/requirements)\.txt"
_SET_UP_PYTHON = "actions/setup-python@v6"


def detect(survey: Survey) -> Stack | None:
    # A helper script's test does not make a project in another language a Python one.
    signs = (survey.has(*_MANIFESTS), bool(survey.matching(_TEST)))
    if not (all(signs) if survey.has(*_OTHER_MANIFESTS) else any(signs)):
        return None
    pyproject = survey.settings("pyproject.toml")
    # A sync in a scratch checkout would point the project's own environment at that checkout.
    launcher = ("uv", "run", "--no-sync") if survey.has("uv.lock") else ()
    python = (*launcher, "python" if launcher or shutil.which("python") else "python3", "-m")
    report = f"{RUN_DIRECTORY}/pytest.xml"
    pytest = (*python, "pytest", f"--junitxml={report}")
    # A few test files never reach the whole suite's coverage threshold.
    uncovered = ("--no-cov",) if re.search(r"addopts\s*=[^=]*--cov\b", survey.text(*_SETTINGS)) else ()
    tests = Tool("pytest", pytest, report, (*pytest, *uncovered, CHANGED_TESTS))
    linters = []
    if "ruff" in table(pyproject, "tool") or survey.has("ruff.toml", ".ruff.toml"):
        sarif = f"{RUN_DIRECTORY}/ruff.sarif"
        # `fix = true` in the project's settings would otherwise edit the work tree.
        words = ("ruff", "check", "--no-fix", "--output-format=sarif", f"--output-file={sarif}")
        linters.append(Tool("ruff", (*launcher, *words), sarif))
    if (targets := _mypy_targets(survey, pyproject)) is not None:
        linters.append(Tool("mypy", (*python, "mypy", *targets)))
    return Stack(tests, tuple(linters), tuple(_set_up(survey, pyproject, [tool.name for tool in (tests, *linters)])))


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
    if survey.has("uv.lock"):
        chosen, missing = _providers(offers, tools)
        yield {"uses": "astral-sh/setup-uv@v7"}
        yield {"run": shlex.join(("uv", "sync", "--locked", *(word for pair in chosen for word in pair)))}
        if missing:
            yield {"run": shlex.join(("uv", "pip", "install", *missing))}
        return
    version = {"python-version-file": ".python-version"} if survey.has(".python-version") else {"python-version": "3.x"}
    yield {"uses": _SET_UP_PYTHON, "with": version}
    if survey.has("poetry.lock"):
        yield {"run": "pipx install poetry"}
        yield {"run": "poetry install --all-extras --all-groups"}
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
    yield {"run": shlex.join(("python", "-m", "pip", "install", *own, *others, *missing))}


def _providers(offers: dict[tuple[str, str], str], tools: Collection[str]) -> tuple[list[tuple[str, str]], list[str]]:
    """The group, extra or requirements file that brings each tool, and the tools that none brings."""
    # The list that is named for tests also holds what else they import, and a catch-all is the last resort.
    plain = (key for key in offers if re.fullmatch(r"[\w./-]+", key[1]))
    ranked = sorted(plain, key=lambda key: ("test" not in key[1], "dev" in key[1]))
    found = {tool: next((key for key in ranked if re.search(rf"\b{tool}\b", offers[key])), None) for tool in tools}
    return list(dict.fromkeys(filter(None, found.values()))), [tool for tool, key in found.items() if not key]
