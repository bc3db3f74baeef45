"""`aep-gate action`: `check` for a GitHub job. Inputs come as `AEP_GATE_*` variables, never through a shell."""

import os
import shlex
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from aep_gate.cli import check, output
from aep_gate.errors import GateError
from aep_gate.forge.github import publish
from aep_gate.forge.github.event import Event, connect, current_event
from aep_gate.gate.judge import judge, propose
from aep_gate.gate.proposal import Proposal
from aep_gate.git.repository import Repository
from aep_gate.report import escape, machine, markdown, summary


def add_arguments(parser: ArgumentParser) -> None:
    """It has none."""


def _input(name: str, default: str = "") -> str:
    return os.environ.get(f"AEP_GATE_{name.upper().replace('-', '_')}", "").strip() or default


def _switch(name: str, default: bool) -> bool:
    word = _input(name, str(default)).lower()
    if word not in ("true", "false"):
        raise GateError(f"the input `{name}` cannot be `{word}`", "write true or false")
    return word == "true"


def _check_arguments() -> Namespace:
    parser = ArgumentParser("aep-gate check", allow_abbrev=False)
    check.add_arguments(parser)
    try:
        return parser.parse_args(shlex.split(_input("args")))
    except ValueError as error:
        raise GateError(f"the input `args` cannot be split into words: {error}", "close its quotes") from None


def _context(event: Event, proposal: Proposal | None) -> str:
    """A status belongs to a commit, so one earned against another base must not carry the required name."""
    name = _input("status-name", "aep-gate")
    if event.kind == "push":
        return f"{name} (push)"
    usual = (event.default_branch or event.base_branch, proposal and proposal.trusted.config.base)
    return name if event.base_branch in usual else f"{name} ({event.base_branch})"


def run(_: Namespace) -> int:
    report_only, event, arguments = _switch("report-only", False), current_event(), _check_arguments()
    client = connect() if event else None
    request, proposal = check.request_of(arguments), None

    def set_status(state: str, description: str) -> None:
        if client and event and _switch("status", True) and not report_only:
            _attempt(
                "set the commit status",
                lambda: publish.set_status(client, event.head, _context(event, proposal), state, description),
            )

    try:
        proposal = propose(Repository(), request, event)
        # An earlier green must not stand while a newer review or base is being judged.
        set_status("pending", "Judging the change")
        verdict = judge(proposal, request, event)
    except GateError as error:
        set_status("error", error.message)
        publish.write_summary(
            f"### ✗ Cannot judge\n\n{escape.markdown(error.message[:5000])}\n\n{escape.markdown(error.hint)}"
        )
        publish.write_outputs({"complete": "false", "state": "", "task": "", "report": ""})
        if not report_only:
            raise
        output.complain(error)
        return 0

    print(check.render(verdict, "text", every_row=arguments.all))
    print("\n".join(machine.annotations(verdict, "warning" if report_only else "error")))
    publish.write_summary(markdown.render_markdown(verdict))
    folder = tempfile.mkdtemp(prefix="aep-gate-report-", dir=os.environ.get("RUNNER_TEMP"))
    with open(os.path.join(folder, "report.json"), "w") as report:
        report.write(machine.render_json(verdict))
    complete = str(verdict.complete).lower()
    publish.write_outputs(
        {"complete": complete, "state": verdict.state, "task": verdict.task_id, "report": report.name}
    )
    set_status("success" if verdict.complete else "failure", summary.headline(verdict)[1])
    if client and event and event.kind == "pull_request" and (number := event.number) and _switch("comment", False):
        text = markdown.render_markdown(verdict, markdown.COMMENT_LIMIT)
        _attempt("write the comment", lambda: publish.keep_comment(client, number, text))
    return int(not report_only and check.fails(verdict, arguments.fail_on))


def _attempt(what: str, action: Callable[[], None]) -> None:
    """A fork's token cannot write. The job's own result and summary still tell the verdict."""
    try:
        action()
    except GateError as error:
        print(f"::warning title=aep-gate::{escape.annotation(f'could not {what}: {error.message}')}")
