"""The text of the files that `init` writes."""

import sys
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from importlib import resources

import yaml

from aep_gate import builtin
from aep_gate.adopt.origin import Origin
from aep_gate.languages.survey import JobStep, Stack, Tool

INSTRUCTION_FILES = (
    # Where the file system ignores case, an agent that asks for CLAUDE.md gets claude.md.
    *("[Cc][Ll][Aa][Uu][Dd][Ee].md", "[Aa][Gg][Ee][Nn][Tt][Ss].md", "[Gg][Ee][Mm][Ii][Nn][Ii].md"),
    *("CLAUDE.*.md", "AGENTS.*.md", "AGENT.md", "QWEN.md", "WARP.md", "CRUSH.md", "SKILL.md"),
    *("copilot-instructions.md", "*.instructions.md", "*.prompt.md", "*.agent.md", "*.chatmode.md"),
    # Rules, commands and skills lie in hidden folders such as .claude, .cursor and .windsurf.
    "/docs/**/.*/**",
)
"""The files that coding agents take instructions from, at any depth, as patterns."""

_CHECKOUT = "actions/checkout@v5"


def _template(name: str, **values: str) -> str:
    return (resources.files(builtin) / "templates" / f"{name}.tmpl").read_text("utf-8") % values


def _dump(value: object, *, flow: bool = False) -> str:
    text = yaml.safe_dump(value, default_flow_style=flow, sort_keys=False, width=sys.maxsize)
    return text.removesuffix("...\n").rstrip()


def gate_config(settings: Mapping[str, object], prose_profile: str) -> str:
    exclusions = ", ".join(f'"!{pattern}"' for pattern in INSTRUCTION_FILES)
    indent = " " * 12
    lines = textwrap.fill(exclusions, 116, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False)
    text = _dump(dict(settings)) if settings else ""
    return _template("gate.yaml", settings=text, instructions=lines, prose_profile=prose_profile)


def step_map(name: str, stacks: Sequence[Stack]) -> str:
    return _template("checks.yaml", id=_dump(name), states="\n".join(_states(stacks)))


def _states(stacks: Sequence[Stack]) -> Iterator[str]:
    unit = {"kind": "test_result", "suite": "unit", "verifier": "test-runner"}
    analysis = {"kind": "static_analysis", "verifier": "static-analyzer"}
    runners = [tool for stack in stacks for tool in stack.tests]
    # Once there is a step here, the gate replays no other, so every runner is listed.
    if any(runner.narrowed for runner in runners):
        yield "  establish_verifiers:\n    steps:"
        for runner in runners:
            narrowed = runner._replace(run=runner.narrowed, report="") if runner.narrowed else runner
            yield from _step(narrowed, **unit, junit=narrowed.report)
    yield "  verify:\n    steps:"
    for runner in runners:
        yield from _step(runner, **unit, junit=runner.report)
    for stack in stacks:
        for linter in stack.linters:
            for line in _step(linter, **analysis, tool=linter.name, sarif=linter.report):
                yield f"{line[:6]}# {line[6:]}" if linter.left_out_because else line


def _step(step: Tool, /, **evidence: str) -> Iterator[str]:
    given = {key: value for key, value in evidence.items() if value}
    yield "      - kind: command"
    if step.cwd:
        yield f"        cwd: {_dump(step.cwd)}"
    if step.paths:
        yield f"        paths: {_dump(list(step.paths), flow=True)}"
    yield f"        run: {_dump(list(step.run), flow=True)}"
    yield f"        evidence: {_dump(given, flow=True)}"


def workflow(stacks: Sequence[Stack], action: str, *, submodules: bool) -> str:
    checkout_options = {"persist-credentials": False}
    if submodules:
        checkout_options["submodules"] = True
    steps: list[JobStep] = [{"uses": _CHECKOUT, "with": checkout_options}]
    for stack in stacks:
        steps += stack.set_up
    gate: dict[str, object] = {"uses": action}
    if any(map(_pins_python, steps)):
        # The project's own Python comes first on PATH, and may be too old for the gate.
        gate["with"] = {"python": "/usr/bin/python3"}
    steps.append(gate)
    return _template("workflow.yml", action=action, steps=textwrap.indent(_dump(steps), " " * 6))


def _pins_python(step: JobStep) -> bool:
    inputs = step.get("with", {})
    return "python-version-file" in inputs or inputs.get("python-version", "3.x") != "3.x"


def hook_entry(origin: Origin | None) -> str:
    """One item of a pre-commit config's `repos`."""
    if origin is None:
        return _template("hooks-local.yaml")
    return _template("hooks.yaml", url=_dump(origin.url), revision=_dump(origin.revision))
