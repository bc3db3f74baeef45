"""Python projects, alone or in a uv workspace."""

import re
from collections.abc import Sequence

from aep_gate.languages.automation import Automation
from aep_gate.languages.python.environment import MANIFESTS, Environment
from aep_gate.languages.python.linters import linters_for
from aep_gate.languages.python.suite import TEST_FILE, runners_for, unittest_options
from aep_gate.languages.python.tox import Tox
from aep_gate.languages.shell import Command
from aep_gate.languages.survey import Stack, Survey, Tool, strings, table
from aep_gate.languages.workspaces import Package, Workspace, found_in_code, member_folders

_OTHER_MANIFESTS = ("package.json", "go.mod", "Cargo.toml", "pom.xml", "build.gradle", "build.gradle.kts")
_SHARED = (*MANIFESTS, "uv.lock", "uv.toml", ".python-version")
_SYNC_THE_MEMBERS = "The checks need every member of the workspace installed: uv sync --all-packages"


def detect(survey: Survey) -> Stack | None:
    # A helper script's test does not make a project in another language a Python one.
    signs = (survey.has(*MANIFESTS), _has_tests(survey))
    if not (all(signs) if survey.has(*_OTHER_MANIFESTS) else any(signs)):
        return None
    tox = Tox.of(survey)
    automation = Automation.of(survey)
    automation = automation._replace(commands=automation.commands + tox.commands)
    environment = Environment(survey, automation)
    tests = _for_each_member(survey, environment.python, automation.commands)
    tests = tests or runners_for(survey, environment.python, automation.commands)
    linters = tuple(linters_for(survey, automation, environment))
    to_install = dict.fromkeys(tool.name for tool in (*tests, *linters) if tool.name != "unittest")
    set_up = tuple(environment.set_up(list(to_install), tox.requirements))
    return Stack(tuple(tests), linters, set_up, _SYNC_THE_MEMBERS if environment.is_a_uv_workspace else "")


def _has_tests(survey: Survey) -> bool:
    return bool(survey.matching(TEST_FILE)) or unittest_options(survey) is not None


def _for_each_member(survey: Survey, python: Sequence[str], own: Sequence[Command]) -> list[Tool]:
    """Nothing where there is no workspace, or all of its tests lie outside its members."""
    settings = table(survey.settings("pyproject.toml"), "tool", "uv", "workspace")
    globs, excluded = strings(settings.get("members")), strings(settings.get("exclude"))
    folders = member_folders(survey, "pyproject.toml", globs, excluded)
    tested = [folder for folder in folders if _has_tests(survey.within(folder))]
    if not tested:
        return []
    members = {folder: _member(survey.within(folder)) for folder in folders}
    workspace = Workspace.of(survey, list(members.values()), _SHARED, (".py",))
    # The members share one environment, so the root's pytest, with its settings and options, is theirs too.
    has_pytest = "pytest" in survey.text(*MANIFESTS) or survey.has("conftest.py", "pytest.ini")
    for_members = [*filter(_holds_no_path, own), *([Command.of("pytest")] if has_pytest else [])]
    tools = []
    for folder in tested:
        runners = runners_for(survey.within(folder), python, for_members)
        tools += [workspace.placed(runner, members[folder]) for runner in runners]
    # A project that the workspace excludes has an environment of its own.
    nested = [folder for folder in member_folders(survey, "pyproject.toml", globs) if _has_tests(survey.within(folder))]
    inside = tuple(f"{folder}/" for folder in nested)
    if any(not path.startswith(inside) for path in survey.matching(TEST_FILE)):
        # The root's own tests may import any member, so they run for every change.
        for runner in runners_for(survey, python, own):
            ignoring = [f"--ignore={folder}" for folder in nested if runner.name == "pytest"]
            tools.append(runner._replace(run=(*runner.run, *ignoring)))
    return tools


def _holds_no_path(command: Command) -> bool:
    """Whether it is a call of pytest that means the same in any folder."""
    is_placed = any(re.search(r"[/.]|PYTHONPATH|^-c$", word) for word in command.words)
    return "pytest" in command.words and not is_placed


def _member(files: Survey) -> Package:
    pyproject = files.settings("pyproject.toml")
    project = table(pyproject, "project")
    lists = [project.get("dependencies"), table(pyproject, "tool", "uv").get("dev-dependencies")]
    lists += [*table(project, "optional-dependencies").values(), *table(pyproject, "dependency-groups").values()]
    needs = found_in_code(files, (".py",), r"(?m)^\s*(?:from|import)\s+(\w+)")
    for requirements in lists:
        needs.update(map(_name_in, strings(requirements)))
    names = {_name_in(str(project.get("name", "")))}
    for path in files.matching(r"(src/)?(?!tests?/)\w+/__init__\.py"):
        names.add(path.split("/")[-2])
    return Package(files.folder, frozenset(names), frozenset(needs))


def _name_in(requirement: str) -> str:
    """`My.Lib[extra]>=1` and `my-lib` are one package, whose module is usually `my_lib`."""
    name = re.split(r"[^\w.-]", requirement.strip())[0]
    return re.sub(r"[._-]+", "_", name).lower()
