"""What a project runs on its own changes: in its CI, its Makefile and its pre-commit hooks.

These files only give hints, so one that cannot be read is passed over.
"""

import re
import shlex
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from aep_gate.documents.yaml_errors import YamlError
from aep_gate.documents.yaml_reader import read_yaml
from aep_gate.languages.shell import Command, commands_in
from aep_gate.languages.survey import Survey, items, strings, table

IS_FOR_SOMETHING_ELSE = re.compile(r"(?i)bench|nightly|release|publish|deploy|\bdocs?\b|e2e|fuzz|stress|update|fix")
"""A name of a workflow, a job or an environment that does not judge an ordinary change."""
_HOOK_CONFIGS = (".pre-commit-config.yaml", ".pre-commit-config.yml")
_CHECKING_TARGETS = ("test", "tests", "check", "lint", "typecheck")
_MAKE_RULE = re.compile(r"(?m)^([\w.-]+) *:(?!=)([^#\n]*).*\n((?:\t.*\n|\n|#.*\n)*)")
_MAKE_SETTING = re.compile(r"(?m)^(\w+) *[:?]?= *(.*)")
_MAKE_VARIABLE = re.compile(r"\$[({](\w+)[)}]")
_VERSION = re.compile(r"v?([0-9]+(?:\.[0-9]+)+)")


class Hook(NamedTuple):
    id: str
    version: str
    """Of its repository. It is empty for a bare commit."""
    arguments: tuple[str, ...] | None
    dependencies: tuple[str, ...]


class Automation(NamedTuple):
    commands: tuple[Command, ...]
    """The plain commands that start in the root: those of CI, then the Makefile's, then those of local hooks."""
    actions: tuple[tuple[str, dict[str, Any]], ...]
    """Each action that CI uses, without its version, and its inputs."""
    hooks: tuple[Hook, ...]

    @staticmethod
    def of(survey: Survey) -> "Automation":
        steps = list(_github_steps(survey))
        scripts = [str(step["run"]) for step in steps if "run" in step and "working-directory" not in step]
        scripts += _gitlab_scripts(survey)
        scripts.append(shlex.join(("make", *_CHECKING_TARGETS)))
        commands = list(_through_make(survey, plain_commands(scripts)))
        hooks = []
        for repo, entry in _hook_entries(survey):
            arguments = tuple(strings(entry["args"])) if "args" in entry else None
            if "entry" in entry:
                commands += plain_commands([f"{entry['entry']} {shlex.join(arguments or ())}"])
            else:
                dependencies = tuple(strings(entry.get("additional_dependencies")))
                hooks.append(Hook(str(entry.get("id")), _version_of(survey, repo), arguments, dependencies))
        actions = [(str(step["uses"]).partition("@")[0], table(step, "with")) for step in steps if "uses" in step]
        return Automation(tuple(commands), tuple(actions), tuple(hooks))

    def calls(self, *program: str, launchers: str = "") -> list[tuple[str, ...]]:
        """The arguments of each command that starts a program."""
        found = (command.after(*program, launchers=launchers) for command in self.commands)
        return [arguments for arguments in found if arguments is not None]

    def hook(self, *ids: str) -> Hook | None:
        return next((hook for hook in self.hooks if hook.id in ids), None)

    def uses(self, action: str) -> bool:
        return any(name == action for name, _ in self.actions)

    def input_of(self, action: str, name: str) -> str:
        """The first value that CI gives an action's input, unless a matrix or another expression fills it in."""
        for used, inputs in self.actions:
            value = inputs.get(name)
            if used == action and isinstance(value, str) and re.fullmatch(r"[\w.*/-]+", value):
                return str(value)
        return ""


def plain_commands(scripts: Iterable[str]) -> Iterator[Command]:
    """A script is followed until it leaves its folder."""
    for script in scripts:
        commands = []
        for line in script.replace("\\\n", " ").splitlines():
            commands += commands_in(line)
        for command in commands:
            if command.words[0].lstrip("(") in ("cd", "pushd"):
                break
            if command.is_plain and not command.globs:
                yield command


def yaml_in(survey: Survey, path: str) -> dict[str, Any]:
    try:
        return table(read_yaml(survey.text(path).encode()))
    except YamlError:
        return {}


def _github_steps(survey: Survey) -> Iterator[dict[str, Any]]:
    for path in survey.matching(r"\.github/workflows/[^/]+\.ya?ml"):
        workflow = yaml_in(survey, path)
        is_for_changes = re.search("pull_request|push|merge_group|workflow_call", str(workflow.get("on")))
        if not is_for_changes or IS_FOR_SOMETHING_ELSE.search(path) or _starts_elsewhere(workflow):
            continue
        for name, job in table(workflow, "jobs").items():
            if _can_run_anywhere(name, table(job)):
                steps = map(table, items(table(job).get("steps")))
                yield from (step for step in steps if not step.get("continue-on-error"))


def _starts_elsewhere(settings: dict[str, Any]) -> bool:
    return str(table(settings, "defaults", "run").get("working-directory", ".")) != "."


def _can_run_anywhere(name: str, job: dict[str, Any]) -> bool:
    """Whether a job must pass, and needs no database, other system or unstable compiler."""
    if IS_FOR_SOMETHING_ELSE.search(name) or _starts_elsewhere(job):
        return False
    if job.get("services") or job.get("continue-on-error") is True or job.get("allow_failure"):
        return False
    return not re.match("windows|macos", str(job.get("runs-on"))) and "nightly" not in str(job.get("steps"))


def _gitlab_scripts(survey: Survey) -> Iterator[str]:
    for name, job in yaml_in(survey, ".gitlab-ci.yml").items():
        script = table(job).get("script")
        if script and _can_run_anywhere(name, job):
            yield "\n".join(strings(script)) or str(script)


def _through_make(survey: Survey, commands: Iterable[Command]) -> Iterator[Command]:
    """Each call of make is replaced by the commands of its targets, once."""
    text = survey.text("GNUmakefile", "makefile", "Makefile").replace("\r\n", "\n").replace("\\\n", " ") + "\n"
    settings = {"MAKE": "make", **dict(_MAKE_SETTING.findall(text))}
    rules = {}
    for target, prerequisites, recipe in _MAKE_RULE.findall(text):
        lines = [f"make {prerequisites}", *(line.strip().lstrip("@") for line in recipe.splitlines())]
        filled = [_MAKE_VARIABLE.sub(lambda found: settings.get(found[1], ""), line) for line in lines]
        rules[target] = list(plain_commands(filled))
    waiting = list(commands)
    while waiting:
        command = waiting.pop(0)
        targets = command.after("make")
        if targets is None:
            yield command
        elif "-C" not in targets:
            for target in reversed(targets):
                waiting[:0] = rules.pop(target, [])


def _hook_entries(survey: Survey) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    for path in _HOOK_CONFIGS:
        for repo in map(table, items(yaml_in(survey, path).get("repos"))):
            for entry in map(table, items(repo.get("hooks"))):
                if strings(entry.get("stages")) != ["manual"]:
                    yield repo, entry


def _version_of(survey: Survey, repo: dict[str, Any]) -> str:
    """`pre-commit autoupdate --freeze` writes a commit, and its tag in a comment."""
    revision = str(repo.get("rev"))
    frozen = re.search(rf"{re.escape(revision)}\W*# frozen: (\S+)", survey.text(*_HOOK_CONFIGS))
    version = _VERSION.fullmatch(frozen[1] if frozen else revision)
    return version[1] if version else ""
