"""A step map's checks: what one run of a command shows."""

import glob
import os
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import NamedTuple

from aep_gate.documents.files import read_file
from aep_gate.documents.records import Record, read_records
from aep_gate.documents.step_map import PLACEHOLDER, CommandStep, StepEvidence
from aep_gate.errors import GateError
from aep_gate.formats.reports import read_report
from aep_gate.formats.results import (
    FAILED,
    NO_TEST_RAN,
    PASSED,
    WHOLE_COMMAND,
    Case,
    Doubt,
    DoubtKind,
    Result,
    no_report,
)
from aep_gate.runner.environment import redact
from aep_gate.runner.process import Ending, Exit, Progress, run_command
from aep_gate.verdict import Finding

_CHOOSES_A_FORMAT = re.compile(r"(--[\w-]*(format|reporters?)=)?(jest-)?(junit|sarif)|--junit-?xml")


class Check(NamedTuple):
    """A command step that carries evidence."""

    name: str
    step: CommandStep
    evidence: StepEvidence

    @property
    def suite(self) -> str:
        return self.evidence.suite or "unit"

    @property
    def counts_tests(self) -> bool:
        return self.evidence.kind in ("test_result", "contract_result") and not self.evidence.record

    @property
    def reads_other_steps_files(self) -> bool:
        """Whether its command names something in the run directory besides its own reports."""
        own = self.evidence.files.values()
        in_run_directory = [word for word in self.step.run if "{run_directory}" in word]
        return any(not any(report in word for report in own) for word in in_run_directory)

    def command_for_a_person(self, changed_tests: Sequence[str]) -> str:
        return _for_a_person(self.step, changed_tests)


class Selection(NamedTuple):
    on_head: Sequence[Check] = ()
    """The checks that run on what would land."""
    on_red: Sequence[Check] = ()
    """The test steps that run without the change."""


class Site(NamedTuple):
    """Where a step runs."""

    folder: str
    variables: Mapping[str, str]
    placeholders: Mapping[str, str]
    is_claimed: Callable[[str], bool] = lambda _path: False
    """Whether a report's path leads to a committed file."""


@dataclass(slots=True)
class Run:
    """One run of a command: how it ended, and what each file that it wrote holds."""

    exit: Exit
    reports: dict[str, Result] = field(default_factory=dict)
    """By the step's own `format:path`."""
    records: dict[str, tuple[Record, ...]] = field(default_factory=dict)
    command: str = ""


def expand(words: Sequence[str], values: Mapping[str, str], changed_tests: Sequence[str] = ()) -> list[str]:
    """Fills placeholders. Alone, `{changed_tests}` becomes a word for each file; inside a word, a shell-quoted list."""
    files = [f"./{path}" if path.startswith(("-", "@", "+")) else path for path in changed_tests]
    known = {**values, "changed_tests": shlex.join(files)}
    expanded: list[str] = []
    for word in words:
        filled = PLACEHOLDER.sub(lambda found: known.get(found[1], found[0]), word)
        expanded += files if word == "{changed_tests}" else [filled]
    return expanded


def _for_a_person(step: CommandStep, changed_tests: Sequence[str]) -> str:
    """The command to type, without the options that send its report to a file, where they can be told apart."""
    reports = step.evidence.files.values() if step.evidence else ()
    reporting = []
    for word in step.run:
        is_to_a_file = "{run_directory}" in word or word.partition("=")[2] in reports
        if is_to_a_file or _CHOOSES_A_FORMAT.fullmatch(word):
            reporting.append(word)
    words = list(step.run)
    if all(re.fullmatch(r"--[\w.-]+=\S+", word) for word in reporting):
        words = [word for word in words if word not in reporting]
    return shlex.join(expand(words, {"run_directory": "/tmp", "task": "task.yaml"}, changed_tests))


def run_step(
    step: CommandStep,
    outputs: Sequence[tuple[str, str]],
    site: Site,
    timeout: float,
    changed_tests: Sequence[str] = (),
    progress: Progress | None = None,
) -> Run:
    """Runs a step and reads its `outputs`, each a format and a path. Only files that this run wrote are read."""
    before = {pattern: _files_at(pattern, site) for _, pattern in outputs}
    words = expand(step.run, site.placeholders, changed_tests)
    ending = run_command(words, site.folder, site.variables, step.timeout or timeout, progress)
    run = Run(ending, command=_for_a_person(step, changed_tests))
    for form, pattern in outputs:
        key = f"{form}:{pattern}"
        result = run.reports[key] = Result()
        written = [path for path, stamp in _files_at(pattern, site).items() if before[pattern].get(path) != stamp]
        if not written:
            also = " (the file there is claimed, not observed)" if before[pattern] else ""
            result.doubt = no_report(f"did not write {pattern}{also}")
        for path in written:
            try:
                if site.is_claimed(path):
                    result.doubt = no_report(f"{pattern} leads to a committed file: claimed, not observed")
                elif form == "record":
                    run.records[key] = run.records.get(key, ()) + read_records(read_file(path), datetime.now(UTC))
                else:
                    result.add(read_report(form, path))
            except GateError as error:
                result.doubt = no_report(f"{pattern} cannot be read", redact(error.message.partition("\n")[0]))
        relocate(result, site.folder)
    return run


def _files_at(pattern: str, site: Site) -> dict[str, tuple[int, int]]:
    """The files that a report's glob matches, each with a stamp that changes when it is written."""
    (filled,) = expand([pattern], {name: glob.escape(value) for name, value in site.placeholders.items()})
    found = {}
    for path in sorted(glob.glob(os.path.join(glob.escape(site.folder), filled), recursive=True, include_hidden=True)):
        if os.path.isfile(path):
            stat = os.stat(path)
            found[path] = (stat.st_mtime_ns, stat.st_ino)
    return found


def relocate(result: Result, directory: str) -> None:
    """Makes a report's paths relative to the tree that it was made in, and takes tokens out of its text."""
    prefixes = {directory + "/", os.path.realpath(directory) + "/"}

    def moved(text: str) -> str:
        for prefix in prefixes:
            text = text.replace(prefix, "")
        return redact(text)

    for index, case in enumerate(result.cases):
        if case.message or "/" in case.name or "/" in (case.file[:1], case.owner[:1]):
            texts = {key: moved(getattr(case, key)) for key in ("owner", "name", "file", "message")}
            result.cases[index] = case._replace(**texts)  # type: ignore[arg-type]
    result.findings = [
        Finding(moved(each.message), moved(each.path), each.line, is_from_a_step=True) for each in result.findings
    ]
    result.covered = {moved(path).removeprefix("./"): lines for path, lines in result.covered.items()}


def interpret(check: Check, run: Run, *, as_expected: bool = True) -> Result:
    """What a run shows for a check, pessimistically. A non-zero exit beside a clean report is a failure."""
    evidence, status = check.evidence, run.exit.status
    if status is None:
        kind = DoubtKind.NOT_STARTED if run.exit.ending is Ending.NOT_STARTED else DoubtKind.CUT_SHORT
        return Result(doubt=Doubt(kind, run.exit.cause))
    inverted = as_expected and check.step.expect == "failure"
    succeeded = bool(status) == inverted
    result = Result()
    for form, path in evidence.files.items():
        if form != "coverage" and not (inverted and form != "record"):
            result.add(run.reports[f"{form}:{path}"])
    is_bare = inverted or not evidence.junit
    if not succeeded and result.doubt:
        result, is_bare = Result(), True
    if evidence.coverage and succeeded:
        result.add(replace(run.reports[f"coverage:{evidence.coverage}"], files=0))
    if not check.counts_tests:
        result.errors = result.errors or int(not succeeded)
    elif not is_bare and not result.count(PASSED) + result.count(FAILED):
        result.doubt = result.doubt or NO_TEST_RAN
    elif is_bare or not (succeeded or result.count(FAILED)):
        result.cases.append(Case("", WHOLE_COMMAND, PASSED if succeeded else FAILED, message=run.exit.cause))
    return result
