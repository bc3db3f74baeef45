"""`aep-gate backtest`"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator, Sequence
from typing import Any

from aep_gate.adopt.backtest import Tried, commonest_blockers, commonest_unknown, judge_merged, plan_backtest, try_each
from aep_gate.cli import check, options, output, progress
from aep_gate.gate.request import Request
from aep_gate.git.repository import Repository
from aep_gate.report.escape import plain
from aep_gate.report.summary import count
from aep_gate.runner.process import Progress

_SUBJECT_WIDTH = 50
_BLOCKERS_SHOWN = 5


def _positive(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 10**6:
        raise ArgumentTypeError("write a number of changes, such as 20")
    return int(text)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-n", type=_positive, default=20, metavar="COUNT", help="how many changes (default: 20)")
    parser.add_argument("--base", metavar="REF", help="whose last changes to judge (default: the base branch)")
    parser.add_argument("--rules", metavar="REF", help="where the rules come from (default: the files on disk)")
    parser.add_argument("--no-run", action="store_true", help="run none of the checks")
    parser.add_argument("--show", metavar="COMMIT", help="judge only this change, and print its whole report")
    options.add_format(parser)


def run(arguments: Namespace) -> int:
    repository = Repository()
    if arguments.show:
        return _show(repository, arguments)
    backtest = plan_backtest(repository, arguments.n, arguments.rules, arguments.base)
    tried: list[Tried] = []

    def watch(label: str) -> Progress | None:
        return progress.watch(f"{len(tried) + 1} of {len(backtest.changes)}: {label}")

    with progress.cleared():
        for each in try_each(repository, backtest, Request(run=not arguments.no_run, watcher=watch)):
            tried.append(each)
            if arguments.format == "text":
                progress.clear()
                print(_line(each), flush=True)
    if arguments.format == "json":
        output.print_json({"changes": list(map(_json, tried))})
    else:
        print("\n" + output.safe(list(_summary(tried, was_run=not arguments.no_run))))
    return 0


def _show(repository: Repository, arguments: Namespace) -> int:
    backtest = plan_backtest(repository, 1, arguments.rules, arguments.show)
    request = Request(run=not arguments.no_run, watcher=progress.watch)
    with progress.cleared():
        verdict = judge_merged(repository, backtest.changes[0], backtest.rules, request)
    print(check.render(verdict, arguments.format))
    return 0


def _json(tried: Tried) -> dict[str, Any]:
    return {
        "commit": tried.change.commit,
        "subject": tried.change.subject,
        "complete": tried.complete,
        "waits_for_a_person": tried.waits_for_a_person,
        "blockers": tried.blocker_ids,
        "seconds": round(tried.seconds, 2),
    }


def _line(tried: Tried) -> str:
    from wcwidth import clip, ljust

    if tried.complete:
        mark, outcome = "✓", ""
    elif tried.waits_for_a_person:
        mark, outcome = "?", f"waits for a person: {', '.join(tried.blocker_ids)}"
    else:
        mark, outcome = "✗", tried.error.partition("\n")[0] or ", ".join(tried.blocker_ids)
    subject = ljust(clip(plain(tried.change.subject), 0, _SUBJECT_WIDTH), _SUBJECT_WIDTH)
    return output.safe([f"{mark} {tried.change.commit[:8]}  {subject}  {outcome}".rstrip()])


def _summary(tried: Sequence[Tried], *, was_run: bool) -> Iterator[str]:
    passed = sum(each.complete for each in tried)
    waiting = sum(each.waits_for_a_person for each in tried)
    yield f"{passed} of {count(len(tried), 'change')} would have passed ({100 * passed // len(tried)}%)."
    if waiting:
        yield f"{waiting} more would only have waited for a person. Reviews are not read here."
    if blockers := commonest_blockers(tried)[:_BLOCKERS_SHOWN]:
        yield "The commonest blockers: " + ", ".join(f"{name} ({number})" for name, number in blockers) + "."
        if was_run and (unknown := commonest_unknown(tried)):
            cause, changes = unknown
            yield f"The set-up may be at fault in {count(changes, 'change')}: {cause}"
        change = next(each.change for each in tried if not each.complete and not each.waits_for_a_person)
        yield f"next: aep-gate backtest --show {change.commit[:8]}  # prints that change's report"
    if not was_run:
        yield "No check was run, so each change that needs one counts as blocked."
