"""The text of the files that `init` writes."""

import sys
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from importlib import resources

import yaml

from aep_gate import builtin
from aep_gate.adopt.origin import Origin
from aep_gate.adopt.survey import JobStep, Stack

INSTRUCTION_FILES = (
    # Where the file system ignores case, an agent that asks for CLAUDE.md gets claude.md.
    *("[Cc][Ll][Aa][Uu][Dd][Ee].md", "[Aa][Gg][Ee][Nn][Tt][Ss].md", "[Gg][Ee][Mm][Ii][Nn][Ii].md"),
    *("CLAUDE.*.md", "AGENTS.*.md", "AGENT.md", "QWEN.md", "WARP.md", "CRUSH.md", "SKILL.md"),
    *("copilot-instructions.md", "*.instructions.md", "*.prompt.md", "*.agent.md", "*.chatmode.md"),
    # Rules, commands and skills lie in hidden folders such as .claude, .cursor and .windsurf.
    "/docs/**/.*/**",
)
"""The files that coding agents take instructions from, at any depth, as patterns."""

_CHECKOUT = {"uses": "actions/checkout@v5", "with": {"persist-credentials": False}}


def _template(name: str, **values: str) -> str:
    return (resources.files(builtin) / "templates" / f"{name}.tmpl").read_text("utf-8") % values


def _dump(value: object, *, flow: bool = False) -> str:
    text = yaml.safe_dump(value, default_flow_style=flow, sort_keys=False, width=sys.maxsize)
    return text.removesuffix("...\n").rstrip()


def gate_config(settings: Mapping[str, str], prose_profile: str) -> str:
    exclusions = ", ".join(f'"!{pattern}"' for pattern in INSTRUCTION_FILES)
    indent = " " * 12
    lines = textwrap.fill(exclusions, 116, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False)
    text = _dump(dict(settings)) if settings else ""
    return _template("gate.yaml", settings=text, instructions=lines, prose_profile=prose_profile)


def step_map(name: str, stacks: Sequence[Stack]) -> str:
    return _template("checks.yaml", id=_dump(name), states="\n".join(_states(stacks)))


def _states(stacks: Sequence[Stack]) -> Iterator[str]:
    def step(run: Sequence[str], **evidence: str) -> Iterator[str]:
        yield "      - kind: command"
        yield f"        run: {_dump(list(run), flow=True)}"
        yield f"        evidence: {_dump({key: value for key, value in evidence.items() if value}, flow=True)}"

    unit = {"kind": "test_result", "suite": "unit", "verifier": "test-runner"}
    runners = [stack.tests for stack in stacks if stack.tests]
    # With several runners, each would be handed the other languages' files too.
    if len(runners) == 1 and runners[0].narrowed:
        yield "  establish_verifiers:\n    steps:"
        yield from step(runners[0].narrowed, **unit, junit=runners[0].report)
    yield "  verify:\n    steps:"
    for tool in runners:
        yield from step(tool.run, **unit, junit=tool.report)
    for tool in (linter for stack in stacks for linter in stack.linters):
        yield from step(tool.run, kind="static_analysis", verifier="static-analyzer", tool=tool.name, sarif=tool.report)


def workflow(stacks: Sequence[Stack], action: str, *, submodules: bool) -> str:
    checkout = {**_CHECKOUT, "with": {"persist-credentials": False, "submodules": True}} if submodules else _CHECKOUT
    steps: list[JobStep] = [checkout, *(step for stack in stacks for step in stack.set_up)]
    # The project's own Python comes first on PATH, and may be too old for the gate.
    is_pinned = any("python-version-file" in step.get("with", ()) for step in steps)
    steps.append({"uses": action, "with": {"python": "/usr/bin/python3"}} if is_pinned else {"uses": action})
    return _template("workflow.yml", action=action, steps=textwrap.indent(_dump(steps), " " * 6))


def hook_entry(origin: Origin | None) -> str:
    """One item of a pre-commit config's `repos`."""
    if origin is None:
        return _template("hooks-local.yaml")
    return _template("hooks.yaml", url=_dump(origin.url), revision=_dump(origin.revision))
