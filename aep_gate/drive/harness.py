"""Hands an llm step to a harness: Claude Code, or a command that gate.yaml names."""

import json
import os
import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from aep_gate.agents.protocols import CLAUDE_CODE
from aep_gate.agents.settings import guard_entry
from aep_gate.documents.config import GateConfig
from aep_gate.documents.step_map import LlmStep
from aep_gate.documents.task import Task
from aep_gate.guard.policy import FETCHERS, READERS, Policy
from aep_gate.guard.runs import write_whole
from aep_gate.runner.environment import harness_environment
from aep_gate.runner.process import Exit, Progress, run_command
from aep_gate.verdict import Row

FORMAT = "aep-gate.harness-request/1"

_FINDINGS_TOLD = 20
_TOOLS = (
    (("repository.read",), READERS),
    (("repository.write", "artifact.write"), ("Write", "Edit", "NotebookEdit")),
    (("command.execute", "tests.execute"), ("Bash",)),
    (("network.read:public",), FETCHERS),
)


def program_of(step: LlmStep, config: GateConfig) -> str | None:
    if words := config.harnesses.get(step.harness):
        return words[0]
    return "claude" if step.harness == CLAUDE_CODE else None


def plain_row(row: Row) -> dict[str, Any]:
    shown = {"requirement": row.requirement, "truth": row.truth.value, "source": row.source, "detail": row.seen}
    return {**shown, "next": str(row.next or ""), "findings": list(map(str, row.findings[:_FINDINGS_TOLD]))}


def request_for(
    step: LlmStep, task: Task, policy: Policy, unmet: Sequence[Row], context: Mapping[str, str]
) -> dict[str, Any]:
    tools: list[str] = []
    for needs, names in _TOOLS:
        if any(map(policy.allows, needs)):
            tools += names
    return {
        "format": FORMAT,
        "task": task.id,
        "state": policy.state,
        "prompt": "\n\n".join(_prompt(step, task, policy, unmet, context)),
        "unmet": list(map(plain_row, unmet)),
        "capabilities": [name for name in policy.capabilities if policy.allows(name)],
        "tools": [*tools, "Skill"] if step.skills else tools,
        "skills": list(step.skills),
        "scope": [{"paths": globs, "write": word} for globs, word in policy.scope],
        # This very install, whatever the harness finds on its PATH.
        "guard": [sys.executable, "-P", "-m", "aep_gate.cli.guard"],
    }


def _prompt(
    step: LlmStep, task: Task, policy: Policy, unmet: Sequence[Row], context: Mapping[str, str]
) -> Iterator[str]:
    yield step.prompt.strip()
    told = (f"Task {task.id}: {task.objective.summary}", task.objective.details, *task.constraints.notes)
    yield "\n".join((*filter(None, told), f"The work is in state `{policy.state}`."))
    if step.judgement:
        yield f"What is yours to judge: {step.judgement}"
    if step.skills:
        yield f"Use these skills: {', '.join(step.skills)}."
    if unmet:
        lines = [
            "Not met yet (✗ is wrong, ? has not been observed). The driver runs the checks; your word is not evidence."
        ]
        for row in unmet:
            lines.append(f"{row.truth.mark} {row.requirement} [{row.source}]")
            lines += (f"    {text}" for text in (row.seen, *row.findings[:_FINDINGS_TOLD]) if text)
        yield "\n".join(lines)
    if policy.scope:
        rules = (f"- {', '.join(globs)}: {word}" for globs, word in policy.scope)
        yield "\n".join(("Where you may write, by tool or by shell. The first rule that matches decides.", *rules))
    yield from (f"Content of {path}:\n{text}" for path, text in context.items())


def _claude_code(request: Mapping[str, Any], policy: Policy, folder: str) -> list[str]:
    settings = f"{folder}/settings.json"
    hooks = {"PreToolUse": [guard_entry(shlex.join(request["guard"]))]}
    # This file outranks the user's and the project's settings, either of which could switch the guard off.
    write_whole(settings, json.dumps({"disableAllHooks": False, "hooks": hooks}))
    unasked = [tool for tool in request["tools"] if tool != "Bash" or policy.allows("command.execute")]
    if "Bash" in request["tools"] and "Bash" not in unasked:
        unasked += [f"Bash({command}:*)" for command in policy.test_commands]
    # Nobody is there to answer a prompt, so what is not listed is refused. MCP servers would add tools of their own.
    return [
        *("claude", "--print", "--output-format", "stream-json", "--verbose", "--settings", settings),
        *("--permission-mode", "dontAsk", "--strict-mcp-config", "--tools", ",".join(request["tools"])),
        *(["--allowedTools", *unasked] if unasked else []),
    ]


def run_harness(
    step: LlmStep,
    request: Mapping[str, Any],
    policy: Policy,
    config: GateConfig,
    root: str,
    transcript: str,
    progress: Progress | None,
) -> Exit:
    """What the harness prints on standard output is the transcript. What it was given is kept beside it."""
    folder, own = os.path.dirname(transcript), config.harnesses.get(step.harness)
    write_whole(f"{folder}/request.json", json.dumps(request, indent=2))
    write_whole(f"{folder}/prompt.txt", request["prompt"])
    words = own or _claude_code(request, policy, folder)
    environment = harness_environment()
    # Claude Code sets this for the commands that it runs, and some versions refuse to start where it is set.
    environment.pop("CLAUDECODE", None)
    with open(f"{folder}/{'request.json' if own else 'prompt.txt'}", "rb") as given, open(transcript, "wb") as kept:
        return run_command(words, root, environment, config.timeout, progress, stdin=given, stdout=kept)
