"""`aep-gate hook status|push|merge`: `check`, with the range that each git hook is about."""

import os
from argparse import ArgumentParser, Namespace
from dataclasses import replace

from aep_gate.agents.protocols import AGENTS
from aep_gate.cli import check, output, progress
from aep_gate.errors import GateError
from aep_gate.gate import hooks
from aep_gate.gate.fail_on import FailOn, fails
from aep_gate.gate.judge import judge
from aep_gate.git.repository import Repository


def add_arguments(parser: ArgumentParser) -> None:
    names = parser.add_subparsers(dest="hook", required=True, metavar="HOOK")
    names.add_parser("status", help="on a commit: say where the branch stands")
    names.add_parser("push", help="on a push: refuse what is broken")
    names.add_parser("merge", help="on a merge into the base: refuse what is incomplete")
    # This one is here for --help. `main` hands it to `cli/stop.py` before any parser is made.
    stop = names.add_parser("stop", help="when a coding agent is about to stop: send it back with what it can fix")
    stop.add_argument("--agent", choices=list(AGENTS), help="whose settings run it (default: told from the input)")
    stop.add_argument(
        "--time-limit", metavar="SECONDS", help="how long the agent waits for it (default: that agent's own default)"
    )


def run(arguments: Namespace) -> int:
    repository = Repository()
    if arguments.hook == "status":
        plan = hooks.on_commit(repository)
    elif arguments.hook == "merge":
        plan = hooks.on_merge(repository)
    else:
        plan = hooks.on_push(repository, os.environ)
    if plan.note:
        print(output.safe(f"aep-gate: {plan.note}"))
    for hook_check in plan.checks:
        if _refuses(repository, hook_check):
            return 1
    return 0


def _refuses(repository: Repository, hook_check: hooks.HookCheck) -> bool:
    request, fail_on = hook_check
    try:
        with progress.cleared():
            verdict = judge(repository, replace(request, watcher=progress.watch))
    except GateError as error:
        if fail_on is not FailOn.NEVER:
            raise
        output.complain(error)
        return False
    return bool(check.answer(verdict, int(fails(verdict, fail_on)), "brief" if fail_on is FailOn.NEVER else "text"))
