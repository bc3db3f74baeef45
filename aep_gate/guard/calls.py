"""Judges one tool call. With the policy at hand, this imports nothing outside the standard library."""

import json
import os
from typing import Any, NamedTuple

from aep_gate.errors import GateError
from aep_gate.git.layout import Layout, find_layout
from aep_gate.guard import policy as policies
from aep_gate.guard.policy import Policy, Refusal
from aep_gate.guard.runs import Runs, read_whole

_ARGUMENTS = {"NotebookEdit": "notebook_path", "Glob": "path", "Grep": "path", "WebFetch": "url", "WebSearch": "query"}
_SHOWN = 200
_SMALL_FILE = 16 * 1024


class Call(NamedTuple):
    tool: str
    given: dict[str, Any]
    cwd: str
    argument: str
    """Its command or address, or its path with every `..` and link resolved."""

    @property
    def has_path(self) -> bool:
        return self.tool in policies.READERS or self.tool in policies.WRITERS


def read_call(data: bytes) -> Call:
    hint = "guard reads a Claude Code PreToolUse call: a JSON object with `tool_name` and `tool_input`"
    try:
        message = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise GateError(f"standard input is not JSON: {error}", hint) from None
    tool, given, cwd = (
        message.get(key) if isinstance(message, dict) else None for key in ("tool_name", "tool_input", "cwd")
    )
    if not (isinstance(tool, str) and isinstance(given, dict) and isinstance(cwd, str | None)):
        raise GateError("standard input is not a tool call", hint)
    key = _ARGUMENTS.get(tool, "command" if tool in policies.SHELLS else "file_path")
    argument = given.get(key) or ""
    call = Call(tool, given, cwd or os.getcwd(), argument if isinstance(argument, str) else "")
    if (tool in policies.WRITERS and not call.argument) or (call.has_path and "\0" in call.argument):
        raise GateError(f"the {tool} call has no usable `{key}`", hint)
    if call.has_path:
        return call._replace(argument=os.path.realpath(os.path.join(call.cwd, os.path.expanduser(call.argument))))
    return call


def judge_call(call: Call) -> str | None:
    """Why the call is refused, if it is. The project that the agent works in decides, and so does the file's own."""
    places = (call.cwd, os.environ.get("CLAUDE_PROJECT_DIR") or ".")
    home = next(filter(None, map(find_layout, places)), None)
    owner = find_layout(call.argument) if call.tool in policies.WRITERS else None
    return next(filter(None, (_judge_in(layout, call) for layout in dict.fromkeys((home, owner)) if layout)), None)


def _judge_in(layout: Layout, call: Call) -> str | None:
    runs = Runs(layout.git_dir)
    target = call.argument.removeprefix(f"{layout.root}/") if call.has_path else call.argument
    driven = _in_force(runs)
    policy = driven or _of_branch(layout, runs)
    needed = list(policies.capabilities_of(policy, call.tool, target))
    # An approval covers content, so whether one stands is never taken from the cache.
    if not driven and any(policy.capabilities[name][0] in ("requires_approval", "approved") for name in needed):
        policy = _of_branch(layout, runs, anew=True)
    refusal = _refuses_write(layout, policy, call, target) if call.tool in policies.WRITERS else None
    refusal = refusal or next(filter(None, map(policy.refuses, needed)), None)
    asked = {"by": "guard", "action": call.tool, "target": target[:_SHOWN], "state": policy.state}
    if refusal:
        runs.listening().append("refusal", **asked, **refusal._asdict())
        return f"aep-gate refuses {call.tool} {target[:_SHOWN]}: {refusal.detail} [{refusal.rule}]"
    if driven:
        runs.listening().append("request", **asked, rule="; ".join(policy.capabilities[name][1] for name in needed))
    return None


def _refuses_write(layout: Layout, policy: Policy, call: Call, path: str) -> Refusal | None:
    from aep_gate.guard import edits

    if f"{call.argument}/".startswith((f"{layout.git_dir}/", f"{layout.common_dir}/")) or ".git" in path.lower().split(
        "/"
    ):
        return Refusal("protected .git", "an agent does not write the git directory, where runs and hooks are kept")
    is_edit = call.tool in ("Edit", "MultiEdit")
    is_read = (is_edit and policy.scope) or path.startswith(policies.PLANNING)
    before = (read_whole(call.argument) or b"") if is_read and os.path.isfile(call.argument) else b""
    after = before = before.replace(b"\r\n", b"\n")
    crosses, whole = False, not is_edit
    for edit in call.given.get("edits", [call.given]) if is_edit else ():
        old, new = (_text(edit, key) for key in ("old_string", "new_string"))
        # An edit of no text makes a file.
        whole = whole or not old
        crosses = crosses or edits.crosses(path, after, old, new)
        after = after.replace(old, new, -1 if old and edit.get("replace_all") else 1)
    if call.tool == "Write" and edits.closing_fence(path, before):
        crosses = not edits.closing_fence(path, _text(call.given, "content"))
    plan = policies.plan_targets(layout.root, policy.task)
    refusal = policies.refuses_write(policy, path, plan, whole=whole or edits.replaces(before, after))
    return refusal or (edits.CROSSES if crosses else None)


def _text(given: dict[str, Any], key: str) -> bytes:
    return str(given.get(key, "")).replace("\r\n", "\n").encode(errors="replace")


def _in_force(runs: Runs) -> Policy | None:
    """The policy of the llm step that is running. One that a dead driver left behind is not in force."""
    data = read_whole(runs.policy_path)
    if data is None or not runs.holder():
        return None
    policy = Policy(**json.loads(data))
    if policy.format != policies.FORMAT:
        raise GateError(f"{runs.policy_path} was written by another version of aep-gate")
    return policy


def _of_branch(layout: Layout, runs: Runs, *, anew: bool = False) -> Policy:
    """Resolved once, and kept with the content of the few files that it follows from."""
    from aep_gate.git.cache import Cache

    cache, key = Cache(layout.common_dir), (policies.FORMAT, layout.git_dir)
    if not anew and (stored := cache.get(key)):
        fields, watched = json.loads(stored)
        if all(_content(path) == content for path, content in watched.items()):
            return Policy(**fields)
    from aep_gate.drive.branch import standing_policy

    policy, files = standing_policy(layout)
    watched = {path: _content(path) for path in (*files, runs.pointer)}
    cache.put(key, json.dumps([policy._asdict(), watched]).encode())
    return policy


def _content(path: str) -> str | None:
    try:
        if os.path.isdir(path):
            return "/".join(sorted(os.listdir(path)))
        stat = os.stat(path)
    except OSError:
        return None
    if stat.st_size > _SMALL_FILE:
        return f"{stat.st_ino} {stat.st_size} {stat.st_ctime_ns}"
    return (read_whole(path) or b"").decode("latin-1")
