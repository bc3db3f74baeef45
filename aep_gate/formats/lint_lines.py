"""The findings of a linter or a type checker that only prints them.

Findings that the base has too do not block, so nothing else that the tool says may be lost among them. Each line is a
finding, a part of one, a known remark, or else a finding with no place, which is compared with the base like the rest.
"""

import re
from collections.abc import Callable, Iterable

from aep_gate.formats.printed import plain
from aep_gate.formats.results import Result
from aep_gate.verdict import Finding

_PATH = r"(?P<path>[^\s:][^:]{0,300}?)"
_LINE = r"(?P<line>[0-9]{1,9})"
_ON_ONE_LINE = (
    re.compile(rf"(?:vet: )?{_PATH}:{_LINE}(?::[0-9]+){{0,3}}(?::| -)? (?P<message>.+)"),
    re.compile(rf"{_PATH}\({_LINE},[0-9]+\): (?P<message>.+)"),
    re.compile(rf"(?P<message>Diff) in {_PATH}(?::| at line ){_LINE}:"),
)
# A formatter names a file and no line.
_OF_A_WHOLE_FILE = (
    re.compile(rf"(?P<message>[Ww]ould reformat):? {_PATH}"),
    re.compile(rf"(?P<message>\[warn\]) {_PATH}"),
    re.compile(rf"\+\+\+ {_PATH}(?:\t.*)?(?P<message>)"),
    re.compile(rf"(?:\[error\] )?{_PATH}: (?P<message>.+)"),
    re.compile(rf"{_PATH}(?P<message>)"),
)
# ESLint prints a file's name once, above its findings. Clippy and ruff print the place below the message.
_UNDER_A_FILE = re.compile(rf" +{_LINE}:[0-9]+ +(?P<message>(?:error|warning) .+)")
_UNDER_A_MESSAGE = re.compile(rf" *--> {_PATH}:{_LINE}:[0-9]+")
_IS_A_NOTE = re.compile(r"(note|help)\b")
# What is indented, a numbered line of source, and advice.
_PART_OF_A_FINDING = re.compile(r"\s|[0-9]+ +[|+~-]( |$)|(note|help)\b|\.\.\.( |$)|\[error\] [ >]")
_BEGINS_A_DIFF = ("Diff in ", "+++ ")
_PART_OF_A_DIFF = re.compile(r"[-+\\ ]|@@ |$")
_POINTS_AT_THE_LINE_ABOVE = re.compile(r"\s*[~^]+")
_SAYS_NOTHING_OF_ITS_OWN = re.compile(
    "|".join(
        (
            # Totals, and advice on fixing.
            r"(Found |✖ )?[0-9]+ (error|warning|problem|issue)s?\b|\s*[0-9]+ errors? and .* fixable",
            r"\[\*\] [0-9]+ fixable|No fixes available|Your code has been rated|Errors +Files$| +[0-9]+  \S+:[0-9]+$",
            r"(error: could not compile|warning:) `[^`]+` .*(previous errors?|generated [0-9]+ warning)",
            r"(For more information about|Some errors have detailed|warning: build failed, waiting)",
            r"[0-9]+ files? (would be (reformatted|left unchanged)|already formatted)(?!.*fail)",
            r"\[warn\] Code style issues found|All checks passed!|All matched files use|Success: no issues",
            r"Oh no! |All done! |\* [\w-]+: [0-9]+$",
            # Headings and progress.
            r"\*+ Module |-+$|# \S+$|Checking formatting\.\.\.|diff |--- ",
            r" +(Compiling|Checking|Finished|Download(ing|ed)|Updating|Locking|Adding|Blocking) |go: downloading ",
            # What launches the tool.
            r"> |\$ |yarn run v|make(\[[0-9]+\])?: (Entering|Leaving)|npm notice",
            r"npm (error|ERR!) (Lifecycle|code|path|workspace|location|command|A complete log)",
            r"\s*ELIFECYCLE|error Command failed with exit code|info Visit |.*\.\.(Passed|Skipped)$",
            r"(Resolved|Prepared|Installed|Uninstalled|Audited) [0-9]+ packages? in ",
        )
    )
)
# The tool did not look at everything, so the same findings as the base's do not mean that there are no new ones.
_CRASH = re.compile(
    r"^(error\b|fatal\b|panic: |Traceback \(most|Oops! Something|thread '[^']*' (\S+ )?panicked|Killed$)"
    r"|^\w+(Error|Exception): |: (command )?not found$|INTERNAL ERROR|Segmentation fault"
)
# The same holds after these findings of pylint, Go and mypy, and after tsc's errors of syntax or configuration.
_STOPS_THE_TOOL = re.compile(r"F[0-9]{4}: |too many errors|error: INTERNAL|error TS(100[0-9]|1109|1128|5[0-9]{3}):")
_MYPY_STOPPED = "(errors prevented further checking)"
_VARIES_BY_ITSELF = re.compile(r" (in )?[0-9.]+ ?(ms|s|seconds)\b|(?<=akefile):[0-9]+")
_ENDS_WITH_A_CODE = re.compile(r" \[[a-z-]+\]$")
_LONGEST_WRAPPED = 2000
_MOST_UNEXPLAINED = 1000


def read_lint_lines(lines: Iterable[str], is_a_file: Callable[[str], bool]) -> Result | None:
    """None if the tool names no file or did not finish. Its failure then stands, whatever it finds on the base."""
    reader = _Reader(is_a_file)
    for line in map(plain, lines):
        reader.read(line)
        if reader.did_not_finish or len(reader.unexplained) > _MOST_UNEXPLAINED:
            return None
    reader.end()
    if reader.did_not_finish or not reader.findings:
        return None
    return Result(errors=len(reader.findings), findings=[*reader.findings, *reader.unexplained])


class _Reader:
    def __init__(self, is_a_file: Callable[[str], bool]) -> None:
        self.findings: list[Finding] = []
        self.unexplained: list[Finding] = []
        self.did_not_finish = False
        self._is_a_file = is_a_file
        self._held = ""
        """The line above, while this one may still explain it."""
        self._line_above = ""
        self._file_above = ""
        self._is_in_a_finding = False
        self._is_in_a_diff = False

    def read(self, line: str) -> None:
        if self._is_in_a_diff and _PART_OF_A_DIFF.match(line) and not line.startswith(_BEGINS_A_DIFF):
            return
        self._is_in_a_diff = line.startswith(_BEGINS_A_DIFF)
        held, self._held = self._held, ""
        if (found := _UNDER_A_MESSAGE.fullmatch(line)) and self._is_a_file(found["path"]):
            # Below a line of source, the place is one more of the same finding.
            if not self._line_above.startswith(" "):
                self._add(found["path"], found["line"], self._line_above)
        elif (found := _UNDER_A_FILE.fullmatch(line)) and self._is_a_file(held or self._file_above):
            self._file_above = held or self._file_above
            self._add(self._file_above, found["line"], found["message"])
        elif not _POINTS_AT_THE_LINE_ABOVE.fullmatch(line):
            self._settle(held)
            self._read_alone(line)
        self._line_above = line

    def end(self) -> None:
        self._settle(self._held)

    def _read_alone(self, line: str) -> None:
        if found := self._naming_a_file(_ON_ONE_LINE, line):
            self.did_not_finish |= bool(_STOPS_THE_TOOL.match(found["message"]))
            self._add(found["path"], found["line"], found["message"])
        elif line.startswith("+++ "):
            self._settle(line)
        elif not line or _SAYS_NOTHING_OF_ITS_OWN.match(line):
            self.did_not_finish |= line.endswith(_MYPY_STOPPED)
            # ruff draws a rule between the parts of one fix.
            self._is_in_a_finding &= line.startswith("----")
        elif self._is_wrapped(line):
            last = self.findings[-1]
            self.findings[-1] = last._replace(message=" ".join([last.message, *line.split()]))
        elif not (self._is_in_a_finding and _PART_OF_A_FINDING.match(line)):
            self._held = line

    def _is_wrapped(self, line: str) -> bool:
        """With `pretty`, mypy breaks an error's message at a place that depends on the width of its line number."""
        if not (self._is_in_a_finding and self.findings) or line.startswith(" ") or self._line_above.startswith(" "):
            return False
        path, message = self.findings[-1].path, self.findings[-1].message
        is_mypys = path.endswith((".py", ".pyi")) and message.startswith("error:")
        is_whole = len(message) > _LONGEST_WRAPPED or _ENDS_WITH_A_CODE.search(message)
        return is_mypys and not is_whole and not _CRASH.search(line)

    def _settle(self, line: str) -> None:
        if not line:
            return
        self._file_above = ""
        if found := self._naming_a_file(_OF_A_WHOLE_FILE, line):
            self._add(found["path"], "0", found["message"] or "is reported")
        else:
            self._is_in_a_finding = False
            self.did_not_finish |= bool(_CRASH.search(line))
            self.unexplained.append(Finding(_VARIES_BY_ITSELF.sub("", " ".join(line.split()))))

    def _naming_a_file(self, forms: Iterable[re.Pattern[str]], line: str) -> re.Match[str] | None:
        for form in forms:
            found = form.fullmatch(line)
            if found and self._is_a_file(found["path"]):
                return found
        return None

    def _add(self, path: str, line: str, message: str) -> None:
        self._is_in_a_finding = True
        if not _IS_A_NOTE.match(message):
            self.findings.append(Finding(" ".join(message.split()), path.removeprefix("./"), int(line)))
