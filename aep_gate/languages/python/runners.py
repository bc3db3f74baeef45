"""pytest and unittest."""

import glob
import os
import re
import shlex
from collections.abc import Callable, Iterable, Mapping
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from aep_gate import builtin
from aep_gate.languages.test_runner import Focus, Forking, TestRunner, Words, before_separator, read_junit_if_written

if TYPE_CHECKING:
    from aep_gate.formats.results import Result

_SETTINGS = ("pyproject.toml", "pytest.ini", ".pytest.ini", "pytest.toml", "tox.ini", "setup.cfg")
_COLLECTED_BY_DEFAULT = ("test_*.py", "*_test.py")


class Pytest(TestRunner):
    program = re.compile(r"py\.?test")

    def naming_tests(self, options: Words, report: str) -> Words:
        has_a_report = any(option.startswith(("--junitxml", "--junit-xml")) for option in options)
        return options if has_a_report else self.beside_a_report(before_separator(options, [f"--junitxml={report}"]))

    def read(self, printed: Iterable[str], report: str) -> "Result | None":
        result = read_junit_if_written(report)
        return self.corrected(result, printed) if result else None

    def beside_a_report(self, options: Words) -> Words:
        """`-r` lists the passes, and after them the failures and errors that pytest lists by default."""
        return before_separator(options, ["-rpfE"])

    def corrected(self, report: "Result", printed: Iterable[str]) -> "Result":
        from aep_gate.formats.pytest_output import with_listed_passes

        return with_listed_passes(report, printed)

    def narrowed(self, options: Words, focus: Focus, read_file: Callable[[str], str]) -> Words:
        settings = "\n".join(map(read_file, _SETTINGS))
        in_force = " ".join([*options, _setting("addopts", settings)])
        # pytest's own tracebacks parse the source of each frame, which can take longer than the tests.
        more = ["--continue-on-collection-errors", "--tb=native"]
        if re.search(r"--cov\b", in_force):
            # Some of the tests never reach the whole suite's coverage threshold.
            more.append("--no-cov")
        if (focus.files or focus.names) and re.search(r"""(?<![\w-])(-n[\s"'=0-9al]|--numprocesses)""", in_force):
            more.append("--numprocesses=0")
        # A file that is named on the command line would run even if the project's settings leave it out.
        if focus.files and "python_files" not in in_force and _are_collected(focus.files, settings):
            more += ["-o", f"python_files={shlex.join(map(glob.escape, focus.files))}"]
        are_plain = all(re.fullmatch(r"[\w.]+", name) and name not in ("and", "or", "not") for name in focus.names)
        if focus.names and are_plain and not re.search(r"(?<![\w-])-k", in_force):
            more += ["-k", " or ".join(focus.names)]
        more.append("--maxfail=1" if focus.stops_at_a_failure else "--maxfail=0")
        return before_separator(options, more)

    def forking(self, options: Words, variables: Mapping[str, str], root: str) -> Forking | None:
        folder = os.path.join(os.path.dirname(builtin.__file__), "pytest_forks")
        search_path = os.pathsep.join(filter(None, (variables.get("PYTHONPATH"), folder)))
        return Forking(["-p", "aep_gate_forks", *options], {"PYTHONPATH": search_path, "AEP_GATE_FORKS_ROOT": root})


def _setting(name: str, settings: str) -> str:
    """The value of one of pytest's settings, as its files spell it. Empty if none gives it."""
    return " ".join(re.findall(rf"(?ms)^\s*{name}\s*=(.*?)(?=^[^\s\]]|\Z)", settings))


def _are_collected(files: Words, settings: str) -> bool:
    """Whether the project's `python_files` match the names of all of the files."""
    patterns = re.findall(r"""[^\s"',\[\]]+""", _setting("python_files", settings)) or _COLLECTED_BY_DEFAULT
    return all(any(fnmatchcase(os.path.basename(path), pattern) for pattern in patterns) for path in files)


class Unittest(TestRunner):
    program = re.compile("unittest")

    def naming_tests(self, options: Words, report: str) -> Words:
        return _with_options([option for option in options if option not in ("-q", "--quiet")], ["-v"])

    def read(self, printed: Iterable[str], report: str) -> "Result | None":
        from aep_gate.formats.unittest_output import read_unittest

        return read_unittest(printed)

    def narrowed(self, options: Words, focus: Focus, read_file: Callable[[str], str]) -> Words:
        modules = [os.path.basename(path).removesuffix("py") for path in focus.files]
        more = ["-f"] if focus.stops_at_a_failure else []
        # A test runs if it matches any pattern, so more patterns would widen the command's own.
        if not any(option.startswith("-k") for option in options):
            for pattern in focus.names or modules:
                more += ["-k", pattern]
        return _with_options(options, more)


def _with_options(options: Words, more: Words) -> Words:
    """`discover` must stay the first word."""
    start = 1 if list(options[:1]) == ["discover"] else 0
    return [*options[:start], *more, *options[start:]]
