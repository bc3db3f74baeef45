"""The commands that run a Python project's tests, with the project's own choice of which tests."""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from aep_gate.languages.python.environment import LAUNCHERS, MANIFESTS, REQUIREMENTS
from aep_gate.languages.shell import Command, Option, is_named, options_in, with_variables, without
from aep_gate.languages.survey import Survey, Tool

TEST_FILE = r"(.*/)?(test_[^/]*|[^/]*_test)\.py"
_UNITTEST_FILE = rf"{TEST_FILE}|(.*/)?tests?\.py"
_NEEDS_PYTEST = re.compile(r"(?m)^(import pytest|from pytest|(async )?def test|class Test\w*(\((object)?\))?:)")

# Options that only report, measure or speed up are left out, since they need plugins that may not be installed.
_KEPT_FLAGS = r"--doctest-[\w-]+|--strict(-markers|-config)?|-[Wp].+"
_KEPT_VALUED = r"-[mkWpco]|--(ignore|ignore-glob|deselect|import-mode|doctest-glob|override-ini|ds|asyncio-mode)"
_DROPPED_VALUED = r"-[nr]|--(cov|cov-(report|config|fail-under)|junit-?xml|basetemp|rootdir|html|tb|dist)"


class _PytestCall(NamedTuple):
    variables: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    places: tuple[str, ...] = ()

    @property
    def runs_doctests(self) -> bool:
        return any(option.startswith("--doctest") for option in self.options)

    def reaches(self, files: Sequence[str]) -> set[str]:
        folders = tuple(f"{place}/" for place in self.places)
        is_whole = not self.places or "." in self.places
        return {path for path in files if is_whole or f"{path}/".startswith(folders)}


def runners_for(survey: Survey, python: Sequence[str], own: Sequence[Command]) -> list[Tool]:
    """`python` starts the project's interpreter, and `own` are the commands that the project runs in this folder."""
    found = [_pytest_call(survey, command) for command in own]
    calls = [call for call in found if call]
    unittest = None if calls else _unittest(survey, python, own)
    if unittest:
        return [unittest]
    tools = []
    for call in _enough_of(calls, survey.matching(TEST_FILE)):
        words = (*python, "-m", "pytest", *call.options, *call.places)
        tools.append(Tool("pytest", with_variables(call.variables, words)))
    return tools


def _pytest_call(survey: Survey, command: Command) -> _PytestCall | None:
    """None also for a call that picks a few tests out, as `-m slow` does."""
    arguments = command.after("pytest", launchers=LAUNCHERS)
    if arguments is None or {"--pyargs", "--collect-only", "--version"}.intersection(arguments):
        return None
    conftest = survey.text(*survey.matching(r"(tests?/)?conftest\.py"))
    own_flags = re.findall(r"""addoption\(\s*["'](--[\w-]+)["'],\s*action=["']store_true""", conftest)
    kept: list[str] = []
    places = []
    for option in options_in(arguments, f"{_KEPT_VALUED}|{_DROPPED_VALUED}"):
        if _picks_a_few(option):
            return None
        if is_named(option, "|".join((_KEPT_FLAGS, _KEPT_VALUED, *own_flags))):
            kept += option
        elif not option[0].startswith("-") and survey.has_file_or_folder(option[0]):
            places.append(posixpath.normpath(option[0]))
    return _PytestCall(command.variables, tuple(kept), tuple(places))


def _picks_a_few(option: Option) -> bool:
    return is_named(option, "-[mk]") and not option[-1].rpartition("=")[2].startswith("not ")


def _enough_of(calls: Sequence[_PytestCall], files: Sequence[str]) -> list[_PytestCall]:
    """The calls that each add tests to the others. Where they reach few of the test files, pytest is called bare."""
    chosen: list[_PytestCall] = []
    reached: set[str] = set()
    for call in sorted(calls, key=lambda call: (-len(call.reaches(files)), not call.runs_doctests)):
        adds_doctests = call.runs_doctests and not any(other.runs_doctests for other in chosen)
        if not chosen or adds_doctests or call.reaches(files) - reached:
            chosen.append(call)
            reached |= call.reaches(files)
    if chosen and 2 * len(reached) >= len(files):
        return chosen
    return [_PytestCall(), *(call for call in chosen if call.runs_doctests)]


def _unittest(survey: Survey, python: Sequence[str], own: Sequence[Command]) -> Tool | None:
    for command in own:
        arguments = command.after("unittest", launchers=LAUNCHERS)
        if arguments is not None:
            options = without(arguments, flags="-[vqf]|--(verbose|quiet|failfast)")
            return Tool("unittest", with_variables(command.variables, (*python, "-m", "unittest", *options)))
    discovery = unittest_options(survey)
    return None if discovery is None else Tool("unittest", (*python, "-m", "unittest", "discover", *discovery))


def unittest_options(survey: Survey) -> list[str] | None:
    """What makes `unittest discover` find every test. None for a project that needs pytest."""
    files = survey.matching(_UNITTEST_FILE)
    settings = survey.text(*MANIFESTS, *survey.matching(REQUIREMENTS))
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
