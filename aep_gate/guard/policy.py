"""What an agent may do, resolved to plain data so that a tool call is judged without loading the rules."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from aep_gate.guard.runs import read_whole
from aep_gate.workplans import targets

FORMAT = "aep-gate.policy/1"
READERS = ("Read", "Glob", "Grep")
WRITERS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
FETCHERS = ("WebFetch", "WebSearch")
SHELLS = ("Bash", "PowerShell", "Monitor")
PLANNING = ".engineering/planning/"
SECONDS_FOR_A_CALL = 120
"""The time limit of the guard's hook, in the agent's settings."""

_WORK_FOLDERS = (".engineering/", f"{targets.WORKSPACE}/")
_SECRET = r"(?s)(.*/)?(\.env(\.(?!example$|sample$|template$)[^/]*)?|\.netrc|id_(rsa|ecdsa|ed25519))"
_PLACEHOLDER = r"\{(?:run_directory|task|transcript|changed_tests|input\.[\w.-]+)\}"
_COMMAND_COMPARED = 16 * 1024
"""How much of a command is split into words. Splitting is slow, and only the beginning is compared."""
_SHELL_SYNTAX = r"[;&|\n()`<>$]+"


class Refusal(NamedTuple):
    rule: str
    detail: str


class Decision(NamedTuple):
    """What the rules say of one capability."""

    effect: str
    """`allowed`, `approved`, `requires_approval`, `denied` or `not_granted`."""
    rule: str
    missing: str
    """What would unlock it."""


class Policy(NamedTuple):
    format: str
    task: str
    state: str
    capabilities: dict[str, list[str]]
    """For each capability, the fields of a `Decision`. The policy is stored as JSON, so it holds plain lists."""
    protected: list[list[str]]
    """Each a file or folder that no agent writes, and what it holds."""
    tools: list[list[str]]
    """Each a pattern of tool calls, and the capability that they take."""
    test_commands: list[str]
    scope: list[tuple[list[str], str]]
    """Each rule's globs, and `allowed`, `partial-only` or `denied`."""

    def decision(self, capability: str) -> Decision:
        return Decision(*self.capabilities[capability])

    def allows(self, capability: str) -> bool:
        return self.decision(capability).effect in ("allowed", "approved")

    def refuses(self, capability: str) -> Refusal | None:
        if self.allows(capability):
            return None
        effect, rule, missing = self.decision(capability)
        return Refusal(rule, f"{capability} is denied" if effect == "denied" else f"missing: {missing}")


def matches(glob: str, path: str) -> bool:
    """A glob from the work tree's root. `*` stays within a name, `**` crosses folders, and `docs/` is `docs/**`."""
    # Imported here, since only a write during an llm step has a scope to meet.
    from wcmatch.glob import BRACE, DOTGLOB, GLOBSTAR, globmatch

    pattern = glob.removeprefix("./").lstrip("/")
    if pattern.endswith("/"):
        pattern += "**"
    return globmatch(path, pattern, flags=GLOBSTAR | DOTGLOB | BRACE)


def _covers(glob: str, path: str) -> bool:
    """A folder's name, with no wildcard at its end, stands for what is in the folder."""
    names_a_folder = not glob.endswith("/") and "*" not in glob.rpartition("/")[2]
    return matches(glob, path) or (names_a_folder and matches(f"{glob}/", path))


def capabilities_of(policy: Policy, tool: str, argument: str) -> Iterator[str]:
    """What a call takes. `argument` is its command, its address, or its path from the root."""
    parts = [argument]
    if tool in SHELLS:
        # A line such as `cd app && kubectl apply` holds several commands, and a pattern may match any of them.
        parts = [" ".join(part.split()) for part in re.split(_SHELL_SYNTAX, argument)]
        is_a_test = len(parts) == 1 and _begins_as_one_of(parts[0], policy.test_commands)
        yield "tests.execute" if is_a_test else "command.execute"
    elif tool in READERS:
        yield "repository.read"
        # Rules that say nothing of secrets leave them to the agent's own settings.
        if policy.decision("secret.read").effect != "not_granted" and re.fullmatch(_SECRET, argument):
            yield "secret.read"
    elif tool in WRITERS:
        yield write_capability(argument)
    elif tool in FETCHERS:
        yield "network.read:private" if tool == "WebFetch" and _is_private(argument) else "network.read:public"
    for pattern, capability in policy.tools:
        if _is_call(pattern, tool, (argument, *parts)):
            yield capability


def _is_call(pattern: str, tool: str, arguments: Sequence[str]) -> bool:
    """Whether `Tool` or `Tool(argument)` matches the tool with one of these arguments."""
    name, bracket, wanted = pattern.removesuffix(")").partition("(")
    # A rule about a command is written for Bash, and must hold for every other tool that runs commands.
    if not fnmatchcase(tool, name) and not (name == "Bash" and tool in SHELLS):
        return False
    return not bracket or any(fnmatchcase(argument, wanted) for argument in arguments)


def _begins_as_one_of(command: str, beginnings: Sequence[str]) -> bool:
    import shlex

    try:
        words = shlex.split(command[:_COMMAND_COMPARED])
    except ValueError:
        words = command[:_COMMAND_COMPARED].split()
    for beginning in map(shlex.split, beginnings):
        if len(beginning) <= len(words) and all(map(_is_word, beginning, words)):
            return True
    return False


def _is_word(wanted: str, given: str) -> bool:
    """From a placeholder on, the word may be anything."""
    wanted = " ".join(wanted.split())
    placeholder = re.search(_PLACEHOLDER, wanted)
    return given.startswith(wanted[: placeholder.start()]) if placeholder else given == wanted


def _is_private(url: str) -> bool:
    """By its spelling alone: no name is looked up."""
    from ipaddress import ip_address
    from urllib.parse import urlsplit

    host = (urlsplit(url if "//" in url else f"//{url}").hostname or "").rstrip(".")
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".localhost", ".local", ".internal"))


def write_capability(path: str) -> str:
    return "artifact.write" if path.startswith(PLANNING) else "repository.write"


def plan_targets(root: str, task: str) -> tuple[str, list[str]] | None:
    """The task's plan and the files that it lets the task write, if there is a plan."""
    for path in targets.work_plan_paths(task):
        if (data := read_whole(f"{root}/{path}")) is not None:
            return path, targets.target_files(data)
    return None


def refuses_write(policy: Policy, path: str, plan: tuple[str, Sequence[str]] | None, *, whole: bool) -> Refusal | None:
    """Judges a write. The guard asks before a tool call, and the driver asks again after the step.

    `path` is from the root, or absolute if it lies outside the work tree.
    """
    for place, what in policy.protected:
        if _overlap(path, place):
            return Refusal(f"protected {place}", f"an agent does not write {what}")
    if refusal := policy.refuses(write_capability(path)) or _outside_scope(policy, path, whole):
        return refusal
    if plan is None or path.startswith(("/", *_WORK_FOLDERS)):
        return None
    plan_path, files = plan
    if targets.is_target(path, files):
        return None
    return Refusal(f"plan {plan_path}", f"it is not among the target files: {', '.join(files[:20]) or 'none'}")


def _overlap(path: str, place: str) -> bool:
    """Whether one is the other, or lies in it. Some file systems take `GATE.yaml` for `gate.yaml`."""
    one, other = f"{path.casefold()}/", f"{place.casefold()}/"
    return one.startswith(other) or other.startswith(one)


def _outside_scope(policy: Policy, path: str, whole: bool) -> Refusal | None:
    if not policy.scope:
        return None
    writable: list[str] = []
    for globs, word in policy.scope:
        if word != "denied":
            writable += globs
    advice = f"this step may write: {', '.join(writable) or 'nothing'}"
    if path.startswith("/"):
        return Refusal("scope", f"it is outside the work tree; {advice}")
    number, glob, word = _deciding_rule(policy, path)
    if word == "allowed" or (word == "partial-only" and not whole):
        return None
    said = "part of the file may change, never the whole of it" if word == "partial-only" else "nothing may write here"
    return Refusal(f"scope rule {number} ({glob}: {word})", f"{said}; {advice}")


def _deciding_rule(policy: Policy, path: str) -> tuple[int, str, str]:
    """The first rule that matches: its number, its glob and its word."""
    for number, (globs, word) in enumerate(policy.scope, start=1):
        for glob in globs:
            if _covers(glob, path):
                return number, glob, word
    raise ValueError(f"no rule of the scope matches {path}, though a valid scope ends with `**`")
