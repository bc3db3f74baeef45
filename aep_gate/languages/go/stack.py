"""Go modules, alone or in a `go.work`."""

import posixpath
import re

from aep_gate.languages.automation import Automation
from aep_gate.languages.shell import only
from aep_gate.languages.survey import JobStep, Stack, Survey, Tool
from aep_gate.languages.workspaces import Package, Workspace, found_in_code


def detect(survey: Survey) -> Stack | None:
    if not survey.has("go.mod", "go.work"):
        return None
    automation = Automation.of(survey)
    # `-race` is left out: it needs a C compiler, and slows every planted fault.
    own = next(iter(automation.calls("go", "test")), ())
    options = only(own, flags="-short", valued="-(tags|skip|timeout|p|mod)")
    tests = [Tool("go test", ("go", "test", *options, "./..."))]
    linters = _linters(automation)
    if modules := _modules(survey):
        workspace = Workspace.of(survey, modules, ("go.work", "go.work.sum"), (".go",))
        tests = [workspace.placed(tests[0], module) for module in modules]
        for_each_module: list[Tool] = []
        for module in modules:
            for_each_module += [workspace.placed(linter, module) for linter in linters]
        linters = for_each_module
    return Stack(tuple(tests), tuple(linters), (_set_up(survey, automation),))


def _modules(survey: Survey) -> list[Package]:
    """Those that go.work uses."""
    text = re.sub("//.*", "", survey.text("go.work"))
    listed = " ".join(re.findall(r"(?m)^\s*use\s*(\([^)]*\)|\S+)", text))
    modules = []
    for path in re.findall(r'[^\s()"]+', listed):
        folder = posixpath.normpath(path).removesuffix(".")
        files = survey.within(folder)
        if name := re.search(r'(?m)^module\s+"?([^\s"]+)', files.text("go.mod")):
            packages = {posixpath.dirname(f"{name[1]}/{file}") for file in files.matching(r".*\.go")}
            needs = found_in_code(files, (".go",), r'(?m)^\s*(?:import\s+)?(?:[\w.]+\s+)?"([\w.~/-]+)"')
            needs.update(files.text("go.mod").split())
            modules.append(Package(folder, frozenset({name[1], *packages}), frozenset(needs)))
    return modules


def _linters(automation: Automation) -> list[Tool]:
    """golangci-lint is left to the project's own job: no manifest installs it, and its versions disagree too much."""
    vetted = automation.calls("go", "vet")
    return [Tool("go-vet", ("go", "vet", *only(vetted[0], valued="-tags"), "./..."))] if vetted else []


def _set_up(survey: Survey, automation: Automation) -> JobStep:
    version = {"go-version-file": "go.work" if survey.has("go.work") else "go.mod"}
    if used := automation.input_of("actions/setup-go", "go-version"):
        version = {"go-version": used}
    return {"uses": "actions/setup-go@v6", "with": version}
