"""Runs one step, and reads what it wrote and what it printed."""

import glob
import os
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import IO, NamedTuple

from aep_gate.documents.files import read_file
from aep_gate.documents.records import Record
from aep_gate.documents.step_map import CommandStep
from aep_gate.errors import GateError
from aep_gate.formats.reports import MAX_REPORT_BYTES, read_report
from aep_gate.formats.results import Result, no_report
from aep_gate.languages.registry import runner_in
from aep_gate.languages.test_runner import Focus
from aep_gate.runner.environment import redact
from aep_gate.runner.process import Ending, Exit, Progress, run_command
from aep_gate.runner.report_paths import relocate
from aep_gate.runner.step_commands import expand, for_a_person, with_runner_options
from aep_gate.sandbox.values import Usage

PRINTED = "printed"
"""The format of the report that the gate makes from a step's own output, where the step names no report."""
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_NOT_INSTALLED = re.compile(r"[^\n]*: No module named (?P<module>[\w.]+)|error: Failed to spawn: `(?P<program>.+)`\n.*")
_LONGEST_LINE = 2**20


class Site(NamedTuple):
    """Where a step runs."""

    root: str
    """The checkout."""
    variables: Mapping[str, str]
    placeholders: Mapping[str, str]
    is_claimed: Callable[[str], bool] = lambda _path: False
    """Whether a report's path leads to a committed file."""
    start: Callable[..., Exit] = run_command
    temporary: str | None = None
    """Where its log and the report that the gate asks for are put, if not in the system's temporary folder."""


class Trial(NamedTuple):
    """How one run of a step differs from the step as it is written."""

    changed_tests: Sequence[str] = ()
    """What `{changed_tests}` stands for."""
    focus: Focus | None = None
    """Set if the gate wants only some tests, or only their results."""
    edits: Mapping[str, bytes] = {}
    """Files that have other content for this run. Only a scratch checkout takes these."""
    without: frozenset[str] = frozenset()
    """The ignored paths that the checkout has no copy of for this run."""
    limits: Usage | None = None
    """For an experiment. The step's own time limit applies too."""
    follows_another: bool = False
    """Whether an earlier step began this experiment, and may have built something for this one."""
    lists_leftovers: bool = False
    again: bool = False
    """Whether to run it even if the same trial has run before."""


AS_WRITTEN = Trial()


@dataclass(slots=True)
class Run:
    """One run of a command: how it ended, and what each file that it wrote holds."""

    exit: Exit
    reports: dict[str, Result] = field(default_factory=dict)
    """By the step's own `format:path`."""
    records: dict[str, tuple[Record, ...]] = field(default_factory=dict)
    command: str = ""
    left_behind: Sequence[str] = ()
    """The untracked paths that it made in the checkout. Known only if its trial asks for them."""


def run_step(
    step: CommandStep,
    outputs: Sequence[tuple[str, str]],
    site: Site,
    timeout: float,
    trial: Trial = AS_WRITTEN,
    progress: Progress | None = None,
) -> Run:
    """`outputs` are each a format and a path. Only files that this run wrote are read."""
    folder = os.path.join(site.root, step.cwd) if step.cwd else site.root
    before = {pattern: _files_at(pattern, folder, site) for _, pattern in outputs}
    seconds = step.timeout or timeout
    needs_names = bool(step.evidence and step.evidence.counts_tests and not step.evidence.junit)
    with tempfile.TemporaryDirectory(prefix="aep-gate-", dir=site.temporary) as own, open(f"{own}/log", "a+b") as log:
        report = f"{own}/tests" if needs_names else None
        words = expand(step.run, site.placeholders, trial.changed_tests)
        if report or trial.focus is not None:
            words = with_runner_options(words, folder, report, trial.focus)
        call = runner_in(words) if any(form == "junit" for form, _ in outputs) else None
        if call:
            words = [*words[: call.first_option], *call.runner.beside_a_report(words[call.first_option :])]
        ending = site.start(words, folder, site.variables, seconds, progress, log=log)
        ending = _unless_it_is_missing(ending, words)
        run = Run(ending, command=for_a_person(step, trial.changed_tests))
        printed = _from_its_output(step, ending, _lines(log), folder, report)
        for form, pattern in outputs:
            now = _files_at(pattern, folder, site)
            written = [path for path, stamp in now.items() if before[pattern].get(path) != stamp]
            _read_output(run, form, pattern, written, site, was_there=bool(before[pattern]))
            if call and form == "junit":
                key = f"{form}:{pattern}"
                run.reports[key] = call.runner.corrected(run.reports[key], _lines(log))
    if printed and step.evidence:
        run.reports[f"{PRINTED}:{step.evidence.kind}"] = printed
    for result in run.reports.values():
        relocate(result, site.root, step.cwd)
    return run


def _unless_it_is_missing(ending: Exit, words: Sequence[str]) -> Exit:
    """A launcher such as `python -m` or `uv run` exits like a failing check when it cannot find the program."""
    missing = _NOT_INSTALLED.fullmatch(ending.output.strip()) if ending.status else None
    name = missing and (missing["module"] or missing["program"])
    if name not in words:
        return ending
    return ending._replace(
        ending=Ending.NOT_STARTED, status=None, cause=f"could not start `{name}`: it is not installed"
    )


def _lines(log: IO[bytes]) -> Iterator[str]:
    """None of an output that is larger than a report may be."""
    if os.fstat(log.fileno()).st_size <= MAX_REPORT_BYTES:
        log.seek(0)
        while line := log.readline(_LONGEST_LINE):
            yield _COLOUR.sub("", line.decode(errors="replace"))


def _from_its_output(
    step: CommandStep, ending: Exit, lines: Iterator[str], folder: str, report: str | None
) -> Result | None:
    """The tests that a known runner names, or the findings that a failing linter prints."""
    evidence = step.evidence
    if report:
        call = runner_in(step.run)
        return call.runner.read(lines, report) if call else None
    if not evidence or evidence.kind != "static_analysis" or evidence.sarif or evidence.record or not ending.status:
        return None
    from aep_gate.formats.lint_lines import read_lint_lines

    return read_lint_lines(lines, lambda path: os.path.isfile(os.path.join(folder, path)))


def _read_output(run: Run, form: str, pattern: str, written: Sequence[str], site: Site, *, was_there: bool) -> None:
    key = f"{form}:{pattern}"
    result = run.reports[key] = Result()
    if not written:
        also = " (the file there is claimed, not observed)" if was_there else ""
        result.doubt = no_report(f"did not write {pattern}{also}")
    for path in written:
        try:
            if site.is_claimed(path):
                result.doubt = no_report(f"{pattern} leads to a committed file: claimed, not observed")
            elif form == "record":
                from aep_gate.documents.record_files import read_records

                run.records[key] = run.records.get(key, ()) + read_records(read_file(path), datetime.now(UTC))
            else:
                result.add(read_report(form, path))
        except GateError as error:
            result.doubt = no_report(f"{pattern} cannot be read", redact(error.message.partition("\n")[0]))


def _files_at(pattern: str, folder: str, site: Site) -> dict[str, tuple[int, int]]:
    """The files that a report's glob matches, each with a stamp that changes when it is written."""
    (filled,) = expand([pattern], {name: glob.escape(value) for name, value in site.placeholders.items()})
    found = {}
    for path in sorted(glob.glob(os.path.join(glob.escape(folder), filled), recursive=True, include_hidden=True)):
        if os.path.isfile(path):
            stat = os.stat(path)
            found[path] = (stat.st_mtime_ns, stat.st_ino)
    return found
