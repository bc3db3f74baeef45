"""The scripts, Makefiles and configuration files that a step runs. They are check settings, whatever their names."""

import json
import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from aep_gate.git.objects import Snapshot

_INTERPRETER = re.compile(
    r"(ba|z|da)?sh|source|\.|python[0-9.]*|\$[({]?PYTHON[)}]?|node|tsx|ts-node|bun|ruby|perl|include"
)
_PREFIX = re.compile(r"env|exec|time|uv|poetry|run|npx|cross-env|then|else|do|if|!|\w+=.*")
_NAMES_A_FILE = ("-c", "-f", "--config", "--config-file", "--rcfile", "--require", "--import", "--file")
_READ_BY = {
    **dict.fromkeys(("make", "gmake", "$(MAKE)"), ("GNUmakefile", "makefile", "Makefile")),
    **dict.fromkeys(("npm", "pnpm", "yarn"), ("package.json",)),
    "just": ("justfile", "Justfile"),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
    "nox": ("noxfile.py",),
    "rake": ("Rakefile",),
    "invoke": ("tasks.py",),
    "pre-commit": (".pre-commit-config.yaml",),
}
_LARGEST_SCRIPT = 2**18
_MOST_FILES = 50


class Command(NamedTuple):
    folder: str
    words: Sequence[str]


def files_that_steps_run(commands: Sequence[Command], trees: Sequence[Snapshot]) -> set[str]:
    """What the base's scripts call is followed too. `trees` are the base and what would land."""
    found: set[str] = set()
    pending = list(commands)
    while pending and len(found) < _MOST_FILES:
        folder, words = pending.pop()
        if len(words) > 2 and words[0].endswith("sh") and words[1].startswith("-") and words[1].endswith("c"):
            pending += [Command(folder, each) for each in _commands_in(words[2])]
            continue
        for name in _files_named_by(words):
            path = posixpath.normpath(posixpath.join(folder, name))
            if path not in found and any(tree.is_file(path) for tree in trees):
                found.add(path)
                pending += [Command(folder, each) for each in _commands_of(path, trees[0])]
    # Only a part of a manifest is settings.
    return {path for path in found if posixpath.basename(path) not in ("package.json", "pyproject.toml", "setup.cfg")}


def _files_named_by(words: Sequence[str]) -> Iterator[str]:
    """The program, an interpreter's script, and configuration. The files that a linter is given are none of these."""
    rest = list(words)
    while rest and _PREFIX.fullmatch(rest[0]):
        rest.pop(0)
    if not rest:
        return
    program, *arguments = rest
    if "/" in program:
        yield program
    yield from _READ_BY.get(posixpath.basename(program), ())
    if _INTERPRETER.fullmatch(posixpath.basename(program)) and "-m" not in arguments and "--check" not in arguments:
        yield from [argument for argument in arguments if not argument.startswith("-")][:1]
    for before, argument in zip(rest, arguments, strict=False):
        option, _, value = argument.partition("=")
        if before in _NAMES_A_FILE:
            yield argument
        elif option in _NAMES_A_FILE:
            yield value


def _commands_of(path: str, base: Snapshot) -> Iterator[list[str]]:
    """The commands in a shell script, or those of the targets and scripts that run checks."""
    text = base.read_if_small(path, _LARGEST_SCRIPT).decode(errors="replace")
    name = posixpath.basename(path)
    if name == "package.json":
        text = "\n".join(line for script, line in _scripts_in(text).items() if _runs_checks(script))
    elif name.lower().endswith(("makefile", ".mk")):
        rules = re.split(r"(?m)^(?=\S)", text)
        text = "\n".join(rule for rule in rules if _runs_checks(rule.partition(":")[0]) or "include " in rule[:9])
    elif not name.endswith((".sh", ".bash")) and not re.match(r"#!.*sh\b", text):
        return
    yield from _commands_in(text)


def _runs_checks(name: str) -> bool:
    return bool(re.search("test|lint|check|verify|^ci", name))


def _scripts_in(package: str) -> dict[str, str]:
    try:
        return {name: str(line) for name, line in json.loads(package)["scripts"].items()}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}


def _commands_in(script: str) -> Iterator[list[str]]:
    for part in re.split(r"&&|\|\||[;|\n]", script.replace("\\\n", " ")):
        try:
            yield shlex.split(part.strip().lstrip("@-+"), comments=True)
        except ValueError:
            yield part.split()
