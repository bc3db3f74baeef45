"""The console script: finds the command, and turns exceptions into exit codes."""

import atexit
import gc
import os
import sys

from aep_gate import __version__
from aep_gate.cli import output
from aep_gate.errors import GateError

COMMANDS = {
    "check": "judge the branch",
    "validate": "report every problem in rules, tasks and artifacts",
    "init": "adopt the gate: write its settings, checks, hooks and workflow",
    "backtest": "judge the last changes that were merged, to try the rules out",
    "start": "write a task, with a specification or a plan to fill in",
    "doctor": "find what is wrong with the set-up",
    "approve": "sign an approval of the change or of an artifact",
    "waive": "sign a waiver of one principle or gate row",
    "attest": "sign records that were made elsewhere",
    "resolve": "show the principles, obligations and capabilities in force for a task",
    "evaluate": "run the engine on the files given",
    "explain": "say why an action is refused, or why a task is incomplete",
    "drive": "walk a task through its step map",
    "guard": "answer a coding agent's tool call on standard input",
    "audit": "print a run's trail",
    "contract": "list, show and check the file formats that the gate reads",
    "workflow": "draw a workflow",
    "evidence": "list records and their age",
    "red-tree": "print a commit that holds the base with the branch's tests",
    "old-tree": "print a commit that holds the branch with the base's tests and check settings",
    "hook": "what the pre-commit hooks and a coding agent's stop hook run",
    "action": "what the GitHub Action runs",
}


def main() -> None:
    # A command is short and makes few cycles: looking for them, and taking the interpreter apart, is time lost.
    gc.set_threshold(500_000)
    status = _exit_status()
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        # `os._exit` skips these, and a private object store is removed by one.
        atexit._run_exitfuncs()
        os._exit(status)


def _exit_status() -> int:
    if sys.argv[1:] == ["guard"]:
        # It runs on every tool call of an agent, and has its own exit codes.
        from aep_gate.cli import guard

        return guard.run()
    output.prepare()
    if sys.argv[1:3] == ["hook", "stop"] and {"-h", "--help"}.isdisjoint(sys.argv):
        # It runs after every turn of an agent, and has its own exit codes too.
        from aep_gate.cli import stop

        return stop.run(sys.argv[3:])
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
        return status
    except GateError as error:
        output.complain(error)
        return 2
    except KeyboardInterrupt:
        print("aep-gate: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:
        return 2
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        output.complain(GateError(f"{place}{error.strerror or error}"))
        return 2
    except Exception as error:
        if os.environ.get("AEP_GATE_DEBUG"):
            raise
        print(f"aep-gate: internal error: {error!r:.300}; set AEP_GATE_DEBUG=1 for the traceback", file=sys.stderr)
        return 3


def run(words: list[str]) -> int:
    if words and words[0] in ("check", "validate", "hook"):
        from aep_gate.cli import memo

        if (remembered := memo.recall(words)) is not None:
            return remembered
    import argparse
    import signal
    from importlib import import_module

    # Ending by exception lets scratch checkouts and running steps be cleaned up.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    parser = argparse.ArgumentParser("aep-gate", description="A git-native merge gate for AEP engineering rules.")
    parser.add_argument("--version", action="version", version=f"aep-gate {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    # Making a parser for every command takes milliseconds, and only help and errors show the others.
    named = [name for name in COMMANDS if words[:1] == [name]]
    for name in named or COMMANDS:
        purpose = COMMANDS[name]
        command = commands.add_parser(
            name, help=purpose, description=purpose[0].upper() + purpose[1:] + ".", allow_abbrev=False
        )
        if named:
            module = import_module(f"aep_gate.cli.{name.replace('-', '_')}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    arguments = parser.parse_args(words)
    return int(arguments.run(arguments))


if __name__ == "__main__":
    main()
