"""`aep-gate drive`"""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from datetime import UTC, datetime

from aep_gate.cli import options, output, progress
from aep_gate.drive import telling
from aep_gate.git.repository import Repository
from aep_gate.guard.runs import Event, Runs, Trail
from aep_gate.report.escape import line, plain


def _name_and_value(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise ArgumentTypeError("write NAME=VALUE")
    return name, value


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    start = actions.add_parser("run", help="start a run", allow_abbrev=False)
    start.add_argument("--task", metavar="ID|FILE", help="the task (default: the branch's)")
    start.add_argument("--map", metavar="ID", help="the step map (default: the project's)")
    start.add_argument(
        "--input", type=_name_and_value, metavar="NAME=VALUE", action="append", default=[], help="fills {input.NAME}"
    )
    start.add_argument("--base", metavar="REF", help="what the change would merge into")
    start.add_argument("--rules", metavar="REF", help="where the rules come from (default: the default branch)")
    resume = actions.add_parser("resume", help="go on with a paused, stopped or interrupted run", allow_abbrev=False)
    status = actions.add_parser("status", help="say where a run stands", allow_abbrev=False)
    for action in (resume, status):
        action.add_argument("name", nargs="?", metavar="RUN", help="the run (default: the latest)")
    for action in (start, resume):
        options.add_clock(action)
        # A run can take hours, so without --at the clock is read anew each time.
        action.set_defaults(at=None)
    for action in (start, resume, status):
        options.add_format(action)


def run(arguments: Namespace) -> int:
    runs = Runs(Repository().git_dir)
    shown = telling.summary(runs, runs.find(arguments.name) if arguments.action == "status" else _drive(arguments))
    if arguments.format == "json":
        output.print_json(shown)
    else:
        print("\n".join(line(plain(text)) for text in telling.summary_lines(shown)))
    return int(shown["status"] not in ("complete", "paused", "running"))


def _drive(arguments: Namespace) -> Trail:
    from aep_gate.drive import driver
    from aep_gate.drive.branch import RunOptions

    def clock() -> datetime:
        return arguments.at or datetime.now(UTC)

    def tell(event: Event) -> None:
        if arguments.format == "text" and event["event"] != "ended":
            with progress.cleared():
                lines = [f"{event['state']}: {kind} {text}" for kind, text in telling.describe(event)]
            print("\n".join(line(plain(text)) for text in lines), file=sys.stderr, flush=True)

    with progress.cleared():
        if arguments.action == "resume":
            return driver.resume(arguments.name, clock, tell, progress.watch)
        terms = RunOptions(arguments.task, arguments.base, arguments.rules)
        return driver.start(terms, arguments.map, dict(arguments.input), clock, tell, progress.watch)
