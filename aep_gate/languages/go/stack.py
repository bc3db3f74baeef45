"""Go modules, alone or in a `go.work`."""

import posixpath
import re
from collections.abc import Iterator

from aep_gate.languages.automation import Automation
from aep_gate.languages.shell import only, without
from aep_gate.languages.survey import JobStep, Stack, Survey, Tool
from aep_gate.languages.workspaces import Package, Workspace, found_in_code

_LINTER = "golangci-lint"
_LINTER_ACTION = "golangci/golangci-lint-action"
_LINTER_SETTINGS = r"\.golangci\.(ya?ml|toml|json)"
# By default it stops at three findings of a kind, and a new one could hide behind old ones.
_EVERY_FINDING = ("--fix=false", "--max-same-issues=0", "--max-issues-per-linter=0", "--allow-parallel-runners")


def detect(survey: Survey) -> Stack | None:
    if not survey.has("go.mod", "go.work"):
        return None
    automation = Automation.of(survey)
    # `-race` is left out: it needs a C compiler, and slows every planted fault.
    own = next(iter(automation.calls("go", "test")), ())
    options = only(own, flags="-short", valued="-(tags|skip|timeout|p|mod)")
    tests = [Tool("go test", ("go", "test", *options, "./..."))]
    linters = list(_linters(survey, automation))
    set_up = tuple(_set_up(survey, automation, linters))
    if modules := _modules(survey):
        workspace = Workspace.of(survey, modules, ("go.work", "go.work.sum"), (".go",))
        tests = [workspace.placed(tests[0], module) for module in modules]
        for_each_module: list[Tool] = []
        for module in modules:
            for_each_module += [workspace.placed(linter, module) for linter in linters]
        linters = for_each_module
    return Stack(tuple(tests), tuple(linters), set_up)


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


def _linters(survey: Survey, automation: Automation) -> Iterator[Tool]:
    calls = automation.calls(_LINTER, "run")
    if calls or automation.uses(_LINTER_ACTION) or automation.hook(_LINTER, f"{_LINTER}-full"):
        own = without(calls[0] if calls else (), flags="--fix|--out.*", valued="--out-format|--max-.*")
        yield Tool(_LINTER, (_LINTER, "run", *_EVERY_FINDING, *own))
    elif vetted := automation.calls("go", "vet"):
        yield Tool("go-vet", ("go", "vet", *only(vetted[0], valued="-tags"), "./..."))


def _set_up(survey: Survey, automation: Automation, linters: list[Tool]) -> Iterator[JobStep]:
    version = {"go-version-file": "go.work" if survey.has("go.work") else "go.mod"}
    if used := automation.input_of("actions/setup-go", "go-version"):
        version = {"go-version": used}
    yield {"uses": "actions/setup-go@v6", "with": version}
    if not any(linter.name == _LINTER for linter in linters):
        return
    hook = automation.hook(_LINTER, f"{_LINTER}-full")
    pinned = automation.input_of(_LINTER_ACTION, "version") or (f"v{hook.version}" if hook and hook.version else "")
    settings = survey.text(*survey.matching(_LINTER_SETTINGS))
    has_old_settings = bool(settings) and not re.search(r"""(?m)^\s{0,2}"?version"?\s*[:=]\s*["']?2""", settings)
    if pinned.startswith("v1") or has_old_settings:
        # The action no longer installs version 1.
        old = pinned if pinned.startswith("v1") else "v1"
        yield {"run": f"go install github.com/golangci/golangci-lint/cmd/golangci-lint@{old}"}
    else:
        yield {"uses": f"{_LINTER_ACTION}@v9", "with": {"version": pinned or "latest", "install-only": True}}
