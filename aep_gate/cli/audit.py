"""`aep-gate audit`"""

from argparse import ArgumentParser, Namespace

from aep_gate.cli import options, output
from aep_gate.drive.telling import describe
from aep_gate.git.repository import Repository
from aep_gate.guard.runs import FORMAT, UNDRIVEN, Event, Runs
from aep_gate.report.escape import line, plain


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="RUN", help=f"a run's number, or `{UNDRIVEN}` (default: the latest)")
    options.add_format(parser)


def run(arguments: Namespace) -> int:
    trail = Runs(Repository().git_dir).find(arguments.name, undriven=True)
    events = [{"seq": number, **event} for number, event in enumerate(trail.events(), start=1)]
    if arguments.format == "json":
        output.print_json({"format": FORMAT, "run": trail.id, "events": events})
    else:
        print("Asked outside any run" if trail.id == UNDRIVEN else f"Run {trail.id}")
        _print_events(events)
    return 0


def _print_events(events: list[Event]) -> None:
    state_width = max((len(event.get("state", "")) for event in events), default=0)
    for event in events:
        state = event.get("state", "")
        when_and_where = f"{event['seq']:>4}  {event.get('at')}  {state:<{state_width}}"
        for kind, text in describe(event):
            entry = f"{when_and_where}  {kind:<12}  {text}".rstrip()
            print(line(plain(entry)))
