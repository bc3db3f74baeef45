"""Options that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from datetime import UTC, datetime
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from aep_gate.gate.request import Request


def add_format(parser: ArgumentParser, *more: str) -> None:
    parser.add_argument("--format", choices=("text", "json", *more), default="text", help="how to print the result")


def moment(text: str) -> datetime:
    from aep_gate.documents.times import parse_instant

    try:
        return parse_instant(text).time
    except ValueError:
        raise ArgumentTypeError("write a date (2026-08-30) or an ISO time (2026-08-30T09:00:00Z)") from None


def add_clock(parser: ArgumentParser) -> None:
    parser.add_argument("--at", type=moment, default=datetime.now(UTC), metavar="TIME", help="the time to take as now")


def add_root(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--root", metavar="DIR", help="load this tree of rules alone, without the project's or the built-in ones"
    )


def add_change(parser: ArgumentParser, *, work_tree: bool = False) -> None:
    """Which change is meant."""
    parser.add_argument("--base", metavar="REF", help="what the change would merge into")
    head = parser.add_mutually_exclusive_group()
    head.add_argument("--head", metavar="REF", help="the change's tip (default: HEAD)")
    head.add_argument("--staged", action="store_true", help="take the index as the tip")
    if work_tree:
        head.add_argument("--work-tree", action="store_true", help="take the files as they are, committed or not")
    parser.add_argument("--rules", metavar="REF", help="where the rules come from (default: the default branch)")
    parser.add_argument("--task", metavar="ID|FILE", help="the task (default: the one that the branch names)")


def change_of(arguments: Namespace) -> "Request":
    """What the options of `add_change` ask for."""
    from aep_gate.gate.request import Request

    return Request(arguments.base, arguments.head, arguments.staged, arguments.rules, arguments.task)
