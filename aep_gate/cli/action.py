"""`aep-gate action`: `check` for a GitHub job. Inputs come as `AEP_GATE_*` variables, never through a shell."""

import os
import shlex
from argparse import ArgumentParser, Namespace
from typing import NoReturn

from aep_gate.cli import check, output
from aep_gate.errors import GateError
from aep_gate.forge.detect import job_forge
from aep_gate.gate.fail_on import FailOn, fails
from aep_gate.gate.job import Job, Settings
from aep_gate.report import escape, machine

_SWITCHES = ("status", "comment", "report-only", "pending-only")


class _ArgsParser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise GateError(f"the input `args` is wrong: {message}", "see `aep-gate check --help`")


def add_arguments(parser: ArgumentParser) -> None:
    """It has none."""


def run(_: Namespace) -> int:
    # A mistyped switch is refused once the job is under way, where the refusal also reaches the status.
    settings = Settings(
        status=_input("status").lower() != "false",
        status_name=_input("status-name") or "aep-gate",
        comment=_input("comment").lower() == "true",
        report_only=_input("report-only").lower() == "true",
        pending_name=_input("pending-name"),
    )
    job = Job(job_forge(), settings)
    try:
        with job.under_way():
            has_failed = _judge(job, settings)
    except GateError as error:
        if not settings.report_only:
            raise
        output.complain(error)
        return 0
    finally:
        _print_failed_writes(job)
    if has_failed and not settings.report_only:
        return 1
    if job.status_error:
        raise job.status_error
    return 0


def _judge(job: Job, settings: Settings) -> bool:
    """Whether the verdict fails the job."""
    _refuse_mistyped_switches()
    arguments = _check_arguments()
    verdict = job.judge(check.request_of(arguments))
    print(check.render(verdict, "text", every_row=arguments.all))
    print("\n".join(machine.annotations(verdict, "warning" if settings.report_only else "error")))
    job.publish(verdict)
    return fails(verdict, FailOn(arguments.fail_on))


def _input(name: str) -> str:
    return os.environ.get(f"AEP_GATE_{name.upper().replace('-', '_')}", "").strip()


def _refuse_mistyped_switches() -> None:
    for name in _SWITCHES:
        word = _input(name).lower()
        if word not in ("", "true", "false"):
            raise GateError(f"the input `{name}` cannot be `{word}`", "write true or false")


def _check_arguments() -> Namespace:
    try:
        words = shlex.split(_input("args"))
    except ValueError as error:
        raise GateError(f"the input `args` cannot be split into words: {error}", "close its quotes") from None
    parser = _ArgsParser("aep-gate check", allow_abbrev=False, add_help=False)
    check.add_arguments(parser)
    return parser.parse_args(words)


def _print_failed_writes(job: Job) -> None:
    for warning in dict.fromkeys(job.warnings):
        print(f"::warning title=aep-gate::{escape.annotation(warning)}")
    if job.status_error:
        print(f"::error title=aep-gate::{escape.annotation(job.status_error.message)}")
