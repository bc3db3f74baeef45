"""`aep-gate audit`"""

from argparse import ArgumentParser, Namespace

from aep_gate.cli import options, output
from aep_gate.drive.telling import describe
from aep_gate.git.repository import Repository
from aep_gate.guard.runs import FORMAT, UNDRIVEN, Runs
from aep_gate.report.escape import line, plain


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="RUN", help=f"a run's number, or `{UNDRIVEN}` (default: the latest)")
    options.add_format(parser)


def run(arguments: Namespace) -> int:
    trail = Runs(Repository().git_dir).find(arguments.name, undriven=True)
    events = [{"seq": number, **event} for number, event in enumerate(trail.events(), start=1)]
    if arguments.format == "json":
        output.print_json({"format": FORMAT, "run": trail.id, "events": events})
        return 0
    print("Asked outside any run" if trail.id == UNDRIVEN else f"Run {trail.id}")
    width = max((len(event.get("state", "")) for event in events), default=0)
    for event in events:
        for kind, text in describe(event):
            start = f"{event['seq']:>4}  {event.get('at')}  {event.get('state', ''):<{width}}  {kind:<12}"
            print(line(plain(f"{start}  {text}".rstrip())))
    return 0
