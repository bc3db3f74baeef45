"""How a Python project's tools are started and installed: under pip, uv or Poetry, at the versions that it pins."""

import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from typing import Any

from aep_gate.languages.automation import Automation
from aep_gate.languages.survey import JobStep, Survey, table

MANIFESTS = (
    *("pyproject.toml", "setup.cfg", "setup.py", "requirements.txt"),
    *("tox.ini", "pytest.ini", ".pytest.ini", "pytest.toml"),
)
REQUIREMENTS = r"([\w.-]*requirements[\w.-]*|requirements/[\w.-]+|tests?/requirements)\.txt"
LAUNCHERS = r"python[0-9.]*|uvx?|poetry|pdm|pipenv|hatch|coverage|xvfb-run"

Offer = tuple[str, str]
"""A list of dependencies: the option that installs one of its kind, and its name."""


class Environment:
    def __init__(self, survey: Survey, automation: Automation) -> None:
        self._survey = survey
        self._automation = automation
        self._pyproject: Any = survey.settings("pyproject.toml")
        self.is_a_uv_workspace = "workspace" in table(self._pyproject, "tool", "uv")
        self._uses_uv = survey.has("uv.lock") or self.is_a_uv_workspace
        # A sync in a scratch checkout would point the project's own environment at that checkout.
        self._launcher = ("uv", "run", "--no-sync") if self._uses_uv else ()
        self.python = (*self._launcher, "python" if self._uses_uv or shutil.which("python") else "python3")

    def program(self, tool: str) -> tuple[str, ...]:
        """For a tool that need not import the project. uv runs one that only a hook pins at that very version."""
        version = self._pinned_version(tool)
        if self._uses_uv and version and not self._is_locked(tool):
            return ("uvx", f"{tool}@{version}")
        return (*self._launcher, tool)

    def set_up(self, tools: Sequence[str], more: Sequence[str]) -> Iterator[JobStep]:
        """`more` are lines of a requirements file, which the tests need besides."""
        if self._uses_uv:
            yield from self._with_uv([tool for tool in tools if self.program(tool)[0] != "uvx"])
            return
        version = {"python-version": self._automation.input_of("actions/setup-python", "python-version") or "3.x"}
        if self._survey.has(".python-version"):
            version = {"python-version-file": ".python-version"}
        yield {"uses": "actions/setup-python@v6", "with": version}
        yield from self._with_poetry(tools) if self._survey.has("poetry.lock") else self._with_pip(tools, more)

    def _with_uv(self, tools: Sequence[str]) -> Iterator[JobStep]:
        sync = ["uv", "sync", "--locked"] if self._survey.has("uv.lock") else ["uv", "sync"]
        if self.is_a_uv_workspace:
            # Otherwise uv leaves out the members that the root does not depend on.
            sync.append("--all-packages")
        chosen, missing = self._providers(self._offers(), tools)
        for offer in chosen:
            sync += offer
        yield {"uses": "astral-sh/setup-uv@v7"}
        yield {"run": shlex.join(sync)}
        if missing:
            yield {"run": shlex.join(("uv", "pip", "install", *missing))}

    def _with_poetry(self, tools: Sequence[str]) -> Iterator[JobStep]:
        yield {"run": "pipx install poetry"}
        yield {"run": "poetry install --all-extras --all-groups"}
        if missing := self._providers({}, [tool for tool in tools if not self._is_locked(tool)])[1]:
            yield {"run": shlex.join(("poetry", "run", "pip", "install", *missing))}
        yield {"run": 'echo "$(poetry env info --path)/bin" >> "$GITHUB_PATH"'}

    def _with_pip(self, tools: Sequence[str], more: Sequence[str]) -> Iterator[JobStep]:
        survey = self._survey
        offers = self._offers() | {("-r", path): survey.text(path) for path in survey.matching(REQUIREMENTS)}
        chosen, missing = self._providers(offers, tools)
        if survey.has("requirements.txt"):
            chosen.insert(0, ("-r", "requirements.txt"))
        for line in more:
            if line.startswith("-r"):
                chosen.append(("-r", line.removeprefix("-r").strip()))
            elif not line.startswith("-"):
                missing.append(line)
        wanted = []
        if survey.has("setup.py") or "project" in self._pyproject or "build-system" in self._pyproject:
            extras = ",".join(name for option, name in chosen if option == "--extra")
            wanted += ["-e", f".[{extras}]" if extras else "."]
        for offer in dict.fromkeys(chosen):
            if offer[0] != "--extra":
                wanted += offer
        wanted += dict.fromkeys(missing)
        if "--group" in wanted:
            yield {"run": "python -m pip install --upgrade pip"}
        if wanted:
            yield {"run": shlex.join(("python", "-m", "pip", "install", *wanted))}

    def _offers(self) -> dict[Offer, str]:
        groups = table(self._pyproject, "dependency-groups")
        extras = table(self._pyproject, "project", "optional-dependencies")
        offers = {("--group", name): str(listed) for name, listed in groups.items()}
        return offers | {("--extra", name): str(listed) for name, listed in extras.items()}

    def _providers(self, offers: dict[Offer, str], tools: Sequence[str]) -> tuple[list[Offer], list[str]]:
        """The lists that bring the tools, and the requirements to install besides."""
        plain = [offer for offer in offers if re.fullmatch(r"[\w./-]+", offer[1])]
        chosen, missing = [], []
        for tool in tools:
            bringing = [offer for offer in plain if re.search(rf"(?<![\w-]){tool}\b", offers[offer])]
            # The list that is named for tests also holds what else they import, and a catch-all is the last resort.
            bringing.sort(key=lambda offer: ("test" not in offer[1], "dev" in offer[1], len(offer[1])))
            chosen += bringing[:1]
            if self._is_locked(tool) or (bringing and re.search(rf"\b{tool}\s*[=<>~]", offers[bringing[0]])):
                continue
            if version := self._pinned_version(tool):
                missing.append(f"{tool}=={version}")
            elif not bringing:
                missing.append(tool)
            hook = self._automation.hook(tool)
            missing += hook.dependencies if hook else ()
        return list(dict.fromkeys(chosen)), missing

    def _is_locked(self, tool: str) -> bool:
        return bool(re.search(rf'(?m)^name = "{tool}"', self._survey.text("uv.lock", "poetry.lock")))

    def _pinned_version(self, tool: str) -> str:
        """In CI's commands, in tox, or by a hook."""
        texts = [*(command.text for command in self._automation.commands), self._survey.text("tox.ini", "tox.toml")]
        if pinned := re.search(rf"(?<![\w-]){tool}(?:==|@)([0-9][\w.]*)", "\n".join(texts)):
            return pinned[1]
        hook = self._automation.hook(tool, f"{tool}-check")
        return hook.version if hook else ""
