"""`aep-gate check`"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from aep_gate.cli import memo, options, output, progress
from aep_gate.gate.fail_on import FailOn, fails
from aep_gate.gate.judge import judge
from aep_gate.gate.request import Request
from aep_gate.git.repository import Repository
from aep_gate.verdict import Verdict


def _suite_and_glob(text: str) -> tuple[str, str]:
    suite, equals, pattern = text.partition("=")
    if not (equals and pattern and suite.replace("-", "").isalnum() and suite.islower()):
        raise ArgumentTypeError(f"write SUITE=GLOB, such as unit={text or 'reports/*.xml'}")
    return suite, pattern


def add_arguments(parser: ArgumentParser) -> None:
    options.add_change(parser, work_tree=True)
    parser.add_argument("--no-run", action="store_true", help="run none of the checks")
    parser.add_argument("--no-cache", action="store_true", help="run the checks even if their results are known")
    parser.add_argument(
        "--junit", type=_suite_and_glob, metavar="SUITE=GLOB", action="append", default=[], help="test reports"
    )
    for name, what in (
        ("red-junit", "test reports from the red tree"),
        ("base-junit", "test reports from the untouched base"),
        ("old-junit", "test reports from the old-tests tree"),
        ("base-sarif", "static analysis reports from the untouched base"),
        ("sarif", "static analysis reports"),
        ("coverage", "Cobertura, LCOV, JaCoCo or Go coverage reports"),
    ):
        parser.add_argument(f"--{name}", metavar="GLOB", action="append", default=[], help=what)
    parser.add_argument(
        "--evidence", metavar="FILE", action="append", default=[], help="records that another job observed"
    )
    parser.add_argument(
        "--fail-on", choices=("incomplete", "false", "invalid"), default="incomplete", help="when to exit 1"
    )
    parser.add_argument("--all", action="store_true", help="also show the rows that hold")
    options.add_format(parser, "markdown", "junit")
    options.add_clock(parser)


def request_of(arguments: Namespace) -> Request:
    lists: dict[str, Any] = {
        name: tuple(getattr(arguments, name))
        for name in ("junit", "red_junit", "base_junit", "old_junit", "sarif", "base_sarif", "coverage", "evidence")
    }
    return replace(
        options.change_of(arguments),
        work_tree=arguments.work_tree,
        run=not arguments.no_run,
        cache=not arguments.no_cache,
        now=arguments.at,
        watcher=progress.watch,
        **lists,
    )


def run(arguments: Namespace) -> int:
    # Imported here because the hooks use this module, and never look for a forge.
    from aep_gate.forge.detect import job_forge

    request, forge = request_of(arguments), job_forge()
    with progress.cleared():
        verdict = judge(Repository(), request, forge)
    return answer(verdict, int(fails(verdict, FailOn(arguments.fail_on))), arguments.format, every_row=arguments.all)


def answer(verdict: Verdict, status: int, form: str = "text", *, every_row: bool = False) -> int:
    text = render(verdict, form, every_row=every_row) + "\n"
    print(text, end="")
    if verdict.is_cacheable:
        memo.remember(text, status, passes=verdict.remembered)
    return status


def render(verdict: Verdict, form: str, *, every_row: bool = False) -> str:
    if form == "brief":
        from aep_gate.report.brief import render_brief

        columns, _ = output.screen()
        return render_brief(verdict, columns)
    if form == "text":
        from aep_gate.report.text import Screen, render_text

        return render_text(verdict, Screen(*output.screen()), every_row=every_row)
    from aep_gate.report import machine, markdown

    renderers: dict[str, Callable[[Verdict], str]] = {
        "json": machine.render_json,
        "junit": machine.render_junit,
        "markdown": markdown.render_markdown,
    }
    return renderers[form](verdict)
