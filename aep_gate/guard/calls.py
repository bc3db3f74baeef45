"""Judges one tool call. With a cached policy, this imports only the standard library, and wcmatch for a scope."""

import json
import os
from collections.abc import Callable
from typing import Any, NamedTuple

from aep_gate.errors import GateError
from aep_gate.git.layout import Layout, find_layout
from aep_gate.guard import dialects
from aep_gate.guard import policy as policies
from aep_gate.guard.policy import Policy, Refusal
from aep_gate.guard.runs import Runs, read_whole

_ARGUMENTS = {
    **dict.fromkeys(policies.SHELLS, "command"),
    **dict.fromkeys(("Glob", "Grep"), "path"),
    "NotebookEdit": "notebook_path",
    "WebFetch": "url",
    "WebSearch": "query",
}
"""The key of each tool's main argument, where it is not `file_path`."""
_NEEDS_AN_APPROVAL = ("requires_approval", "approved")
_HINT = "guard reads a Claude Code PreToolUse call: a JSON object with `tool_name` and `tool_input`"
_SHOWN = 200
_SMALL_FILE = 16 * 1024


WorkOutPolicy = Callable[[Layout], tuple[Policy, list[str]]]
"""Gives the policy of the branch, and the files and folders whose change would outdate it."""


class Call(NamedTuple):
    tool: str
    given: dict[str, Any]
    cwd: str
    argument: str
    """Its command or address, or its path with every `..` and link resolved."""

    @property
    def has_path(self) -> bool:
        return self.tool in policies.READERS or self.tool in policies.WRITERS


def read_message(data: bytes) -> dict[str, Any]:
    try:
        message = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise GateError(f"standard input is not JSON: {error}", _HINT) from None
    return message if isinstance(message, dict) else {}


def calls_in(message: dict[str, Any]) -> list[Call]:
    uses, cwd = dialects.uses_in(message), dialects.folder_of(message)
    if not uses or not isinstance(cwd, str | None):
        raise GateError("standard input is not a tool call", _HINT)
    return [_call(tool, given, cwd or os.getcwd()) for tool, given in uses]


def _call(tool: str, given: dict[str, Any], cwd: str) -> Call:
    key = _ARGUMENTS.get(tool, "file_path")
    argument = given.get(key)
    call = Call(tool, given, cwd, argument if isinstance(argument, str) else "")
    if not call.has_path:
        return call
    if "\0" in call.argument or (tool in policies.WRITERS and not call.argument):
        raise GateError(f"the {tool} call has no usable `{key}`", _HINT)
    path = os.path.join(call.cwd, os.path.expanduser(call.argument))
    return call._replace(argument=os.path.realpath(path))


def judge_call(call: Call, work_out: WorkOutPolicy) -> str | None:
    """Why the call is refused, if it is. A write must suit the agent's project and the project that holds the file."""
    home = find_layout(call.cwd) or find_layout(os.environ.get("CLAUDE_PROJECT_DIR") or ".")
    owner = find_layout(call.argument) if call.tool in policies.WRITERS else None
    for layout in dict.fromkeys((home, owner)):
        if layout and (reason := _judge_in(layout, call, work_out)):
            return reason
    return None


def _judge_in(layout: Layout, call: Call, work_out: WorkOutPolicy) -> str | None:
    runs = Runs(layout.git_dir)
    target = call.argument.removeprefix(f"{layout.root}/") if call.has_path else call.argument
    driven = _in_force(runs)
    policy = driven or _of_branch(layout, runs, work_out)
    needed = list(policies.capabilities_of(policy, call.tool, target))
    # Any edit ends an approval, and the cache does not see edits. So whether one stands is worked out anew.
    if not driven and any(policy.decision(name).effect in _NEEDS_AN_APPROVAL for name in needed):
        policy = _of_branch(layout, runs, work_out, anew=True)
    refusal = _refuses_write(layout, policy, call, target) if call.tool in policies.WRITERS else None
    for capability in needed:
        refusal = refusal or policy.refuses(capability)
    asked = {"by": "guard", "action": call.tool, "target": target[:_SHOWN], "state": policy.state}
    if refusal:
        runs.listening().append("refusal", **asked, **refusal._asdict())
        return f"aep-gate refuses {call.tool} {target[:_SHOWN]}: {refusal.detail} [{refusal.rule}]"
    if driven:
        rules = [policy.decision(name).rule for name in needed]
        runs.listening().append("request", **asked, rule="; ".join(rules))
    return None


def _refuses_write(layout: Layout, policy: Policy, call: Call, path: str) -> Refusal | None:
    from aep_gate.guard import edits

    is_in_git_dir = f"{call.argument}/".startswith((f"{layout.git_dir}/", f"{layout.common_dir}/"))
    if is_in_git_dir or ".git" in path.lower().split("/"):
        return Refusal("protected .git", "an agent does not write the git directory, where runs and hooks are kept")
    # Only `partial-only` in a scope and a planning document's front matter depend on the file's content.
    needs_content = (call.tool in edits.EDITORS and policy.scope) or path.startswith(policies.PLANNING)
    before = b""
    if needs_content and os.path.isfile(call.argument):
        before = read_whole(call.argument) or b""
    effect = edits.effect_of(call.tool, call.given, path, before)
    plan = policies.plan_targets(layout.root, policy.task)
    if refusal := policies.refuses_write(policy, path, plan, whole=effect.is_whole):
        return refusal
    return edits.CROSSES if effect.crosses else None


def _in_force(runs: Runs) -> Policy | None:
    """The policy of the llm step that is running. One that a dead driver left behind is not in force."""
    data = read_whole(runs.policy_path)
    if data is None or not runs.holder():
        return None
    policy = Policy(**json.loads(data))
    if policy.format != policies.FORMAT:
        raise GateError(f"{runs.policy_path} was written by another version of aep-gate")
    return policy


def _of_branch(layout: Layout, runs: Runs, work_out: WorkOutPolicy, *, anew: bool = False) -> Policy:
    """The policy outside an llm step. It is cached with the state of the few files that it depends on."""
    from aep_gate.git.cache import Cache

    cache = Cache(layout.common_dir)
    key = (policies.FORMAT, layout.git_dir)
    if not anew and (stored := cache.get(key)):
        fields, watched = json.loads(stored)
        if all(_content(path) == content for path, content in watched.items()):
            return Policy(**fields)
    policy, files = work_out(layout)
    watched = {path: _content(path) for path in (*files, runs.pointer)}
    cache.put(key, json.dumps([policy._asdict(), watched]).encode())
    return policy


def _content(path: str) -> str | None:
    """Text that changes whenever the file or folder does. A large file is not read."""
    try:
        if os.path.isdir(path):
            return "/".join(sorted(os.listdir(path)))
        stat = os.stat(path)
    except OSError:
        return None
    if stat.st_size > _SMALL_FILE:
        return f"{stat.st_ino} {stat.st_size} {stat.st_ctime_ns}"
    return (read_whole(path) or b"").decode("latin-1")
