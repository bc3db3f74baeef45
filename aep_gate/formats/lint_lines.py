"""The findings of a linter or a type checker that only prints them."""

import re
from collections.abc import Callable, Iterable

from aep_gate.verdict import Finding

_PATH = r"(?P<path>[^\s:(][^:(]{0,300}\.\w{1,10})"
_ON_ONE_LINE = (
    re.compile(rf"{_PATH}:(?P<line>[0-9]{{1,9}})(?::[0-9]+){{0,3}}(?::| -)? (?P<message>.+)"),
    re.compile(rf"{_PATH}\((?P<line>[0-9]{{1,9}}),[0-9]+\): (?P<message>.+)"),
)
# ESLint prints a file's name once, above its findings. Clippy and ruff print the place below the message.
_UNDER_A_FILE = re.compile(r"\s+(?P<line>[0-9]{1,9}):[0-9]+\s+(?P<message>(?:error|warning)\s.+)")
_UNDER_A_MESSAGE = re.compile(rf"\s*--> {_PATH}:(?P<line>[0-9]{{1,9}}):[0-9]+")
_IS_A_NOTE = re.compile(r"(note|help)\b")
_LONGEST_LINE = 2000
_MOST_WORDS_BESIDE_A_FILE = 3


def read_lint_lines(lines: Iterable[str], is_a_file: Callable[[str], bool]) -> list[Finding]:
    findings, of_whole_files = [], []
    file_above, line_above = "", ""
    for whole_line in lines:
        line = whole_line[:_LONGEST_LINE].rstrip()
        path, number, message = "", "", ""
        if found := _UNDER_A_MESSAGE.fullmatch(line):
            path, number, message = found["path"], found["line"], line_above
        elif found := _UNDER_A_FILE.fullmatch(line):
            path, number, message = file_above, found["line"], found["message"]
        elif found := _ON_ONE_LINE[0].fullmatch(line) or _ON_ONE_LINE[1].fullmatch(line):
            path, number, message = found["path"], found["line"], found["message"]
        elif named := _only_file_named(line, is_a_file):
            file_above = named
            of_whole_files.append(Finding(line.replace(named, "").strip(" :") or "is reported", named))
        if path and is_a_file(path) and not _IS_A_NOTE.match(message):
            findings.append(Finding(" ".join(message.split())[:200], path.removeprefix("./"), int(number)))
        line_above = line
    placed = {finding.path for finding in findings}
    return findings + [finding for finding in of_whole_files if finding.path not in placed]


def _only_file_named(line: str, is_a_file: Callable[[str], bool]) -> str:
    """A formatter names a file and no line, as in `Would reformat: a.py`."""
    words = line.split()
    if not words or line.startswith(" ") or len(words) > _MOST_WORDS_BESIDE_A_FILE + 1:
        return ""
    for name in (line, words[-1], words[0]):
        if "." in name and is_a_file(name):
            return name.removeprefix("./")
    return ""
