"""A package's test step. A runner is called directly only where that does all that the `test` script would."""

import posixpath
import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from aep_gate.languages.javascript.mocha import Mocha
from aep_gate.languages.javascript.packages import NodePackage
from aep_gate.languages.javascript.runners import NodeTest, Vitest
from aep_gate.languages.shell import Command, commands_in, options_in, with_variables, without
from aep_gate.languages.survey import CHANGED_TESTS, RUN_DIRECTORY, Tool
from aep_gate.languages.test_runner import HANDS_OVER

_ONLY_LINTS = re.compile(r"(eslint|standard|xo|prettier|biome|oxlint|tsd|tstyche)\b|(vue-)?tsc\b.*--noEmit")
_PREPARES = re.compile(r"build|compile|bundle|clean|gen|prepare")
_RUNNERS = {"vitest": "vitest", "jest": "jest", "mocha": "mocha", "node": "node --test"}
_METERS = ("c8", "nyc")
_WRITES_JUNIT = {"vitest": Vitest(), "mocha": Mocha(), "node": NodeTest()}
_NODE_VALUED = r"-[rC]|--(import|require|(experimental-)?loader|conditions|env-file|test-(?!only|force|update)[\w-]+)"
# The gate chooses the reporter, and a check neither waits for edits nor rewrites its own snapshots.
_DROPPED_FLAGS = r"--watch\w*|-u|--update(Snapshot)?|--test-update-snapshots"
_DROPPED_VALUED = r"-R|--reporters?|--reporter-options?|--outputFile.*|--test-reporter(-destination)?"
_MOST_CALLS = 10


class _Script(NamedTuple):
    preparing: tuple[str, ...]
    """The scripts that must run first."""
    testing: Command


def only_lints(command: Command) -> bool:
    return command.is_plain and bool(_ONLY_LINTS.match(command.text))


def runner_for(package: NodePackage, to_build: Sequence[NodePackage] = ()) -> Tool | None:
    """`to_build` are the packages whose built output the tests import. None if the package has no tests to run."""
    if "test" in package.scripts:
        script = _script(package)
    elif declared := [name for name in ("vitest", "jest", "mocha") if name in package.declared]:
        script = _Script((), Command.of(declared[0]))
    else:
        return None
    lines = [_in_its_folder(other, package, f"{package.manager} run build") for other in to_build]
    tool = _direct(package, script) if script else None
    preparing = script.preparing if script and tool else ()
    if not preparing and package.tests_its_build and not package.builds_before_testing:
        preparing = ("build",)
    lines += [shlex.join((package.manager, "run", name)) for name in preparing]
    tool = tool or Tool(f"{package.manager} test", (package.manager, "test"))
    return tool._replace(run=_after(lines, tool.run), narrowed=_after(lines, tool.narrowed))


def _in_its_folder(other: NodePackage, package: NodePackage, line: str) -> str:
    folder = posixpath.relpath(other.folder, package.folder or ".")
    return f"(cd {shlex.quote(folder)} && {line})"


def _after(lines: Sequence[str], words: tuple[str, ...]) -> tuple[str, ...]:
    """The build is a part of the step, so that it is made anew for every tree and every planted fault."""
    if not lines or not words:
        return words
    return ("sh", "-c", " && ".join((*lines, HANDS_OVER)), "sh", *words)


def _script(package: NodePackage) -> _Script | None:
    """None unless the script is one command, after other scripts that build. Its linters are steps of their own."""
    name, preparing = "test", []
    for _ in range(_MOST_CALLS):
        if _does_more_than_lint(package, f"post{name}"):
            return None
        if _does_more_than_lint(package, f"pre{name}"):
            preparing.append(f"pre{name}")
        commands = [each for each in commands_in(package.scripts[name]) if not _lints(package, each)]
        earlier = [package.script_called_by(command) for command in commands[:-1]]
        if not commands or not all(map(_PREPARES.search, earlier)):
            return None
        preparing += earlier
        name = package.script_called_by(commands[-1])
        if not name:
            return _Script(tuple(preparing), commands[-1])
    return None


def _does_more_than_lint(package: NodePackage, script: str) -> bool:
    return not all(map(only_lints, package.commands_of(script)))


def _lints(package: NodePackage, command: Command) -> bool:
    called = package.script_called_by(command)
    return not _does_more_than_lint(package, called) if called else only_lints(command)


def _direct(package: NodePackage, script: _Script) -> Tool | None:
    command = script.testing
    words = [word for word in command.words if word not in ("npx", "cross-env", "env", *command.variables)]
    names = [posixpath.basename(word).removeprefix("_") for word in words]
    position = next((place for place, name in enumerate(names) if name in _RUNNERS), None)
    if position is None or not command.is_plain or (position and words[0] not in _METERS):
        return None
    name, meter = names[position], words[:position]
    options = _without_dropped_options(words[position + 1 :])
    if name == "node" and "--test" not in options:
        return _jest_under_node(package, command, options) if not meter else None
    # The gate narrows these two to the branch's test files, and they may run compiled copies of those.
    may_run_copies = script.preparing and any(path.endswith(("ts", "tsx")) for path in package.test_files)
    if name in ("jest", "node") and may_run_copies:
        return None
    program = ("node",) if name == "node" else package.program(name)
    start = with_variables(command.variables, (*package.program(meter[0]), *meter[1:], *program) if meter else program)
    options = _unattended(name, options)
    # mocha expands a glob as the shell would, except that `**` goes deeper.
    globs = [glob for glob in command.globs if name != "mocha" or "**" in glob]
    tool = _in_a_shell(name, start, options, globs) if globs else Tool(_RUNNERS[name], (*start, *options))
    if name == "node" and _without_files(options) != options:
        narrowed = (*program, *_without_files(options), CHANGED_TESTS)
        return tool._replace(narrowed=with_variables(command.variables, narrowed))
    return tool


def _without_dropped_options(words: Sequence[str]) -> list[str]:
    """Drops each option with all of its values. jest's `--reporters` takes a list, and a flag may take `false`."""
    kept: list[str] = []
    dropped = ""
    for word in words:
        is_a_value = word in ("true", "false") or (dropped == "--reporters" and not word.startswith("-"))
        if dropped and is_a_value:
            continue
        dropped = word if word == "--reporters" or re.fullmatch(_DROPPED_FLAGS, word) else ""
        if not dropped:
            kept.append(word)
    return without(kept, flags=_DROPPED_FLAGS, valued=_DROPPED_VALUED)


def _jest_under_node(package: NodePackage, command: Command, options: list[str]) -> Tool | None:
    """jest's manual has `node --experimental-vm-modules node_modules/jest/bin/jest.js` for ES modules."""
    flag = "--experimental-vm-modules"
    if options[:1] != [flag] or not re.search(r"node_modules/.*/jest(\.js)?$", "".join(options[1:2])) or command.globs:
        return None
    variables = (*command.variables, f"NODE_OPTIONS={flag}")
    return Tool("jest", with_variables(variables, (*package.program("jest"), *_unattended("jest", options[2:]))))


def _unattended(name: str, options: list[str]) -> list[str]:
    if name == "vitest":
        return ["run", *(word for word in options if word not in ("run", "--run", "watch", "dev"))]
    if name == "jest" and "--ci" not in options:
        return ["--ci", *options]
    return options


def _in_a_shell(name: str, start: Sequence[str], options: Sequence[str], globs: Sequence[str]) -> Tool:
    """The gate cannot add its options to a line of shell, so the step names its own report."""
    report = ""
    if name in _WRITES_JUNIT:
        report = f"{RUN_DIRECTORY}/{name}.xml"
        options = _WRITES_JUNIT[name].naming_tests(options, report)
    line = " ".join(word if word in globs else shlex.quote(word) for word in (*start, *options))
    return Tool(_RUNNERS[name], ("sh", "-c", line), report)


def _without_files(options: Sequence[str]) -> list[str]:
    kept: list[str] = []
    for option in options_in(options, _NODE_VALUED):
        if option[0].startswith("-"):
            kept += option
    return kept
