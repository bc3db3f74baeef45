"""`go test`"""

import posixpath
import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from aep_gate.languages.shell import is_named, options_in
from aep_gate.languages.test_runner import Focus, TestRunner, Words, operands_in

if TYPE_CHECKING:
    from aep_gate.formats.results import Result

_TAKES_A_VALUE = r"--?(C|coverpkg)"
"""The options whose value could be taken for the subcommand or for packages."""


class _Command(NamedTuple):
    """The words after `go`."""

    start: Words
    """`test` and `-C`, which Go takes only before any other option."""
    folder: str
    """What `-C` names."""
    rest: Words

    @staticmethod
    def of(options: Words) -> "_Command":
        start: list[str] = []
        folder = ""
        for option in options_in(options, _TAKES_A_VALUE)[:2]:
            if is_named(option, "--?C"):
                folder = option[1] if len(option) > 1 else option[0].partition("=")[2]
            elif option != ("test",):
                break
            start += option
        return _Command(start, folder or ".", options[len(start) :])


class GoTest(TestRunner):
    program = re.compile("go")

    def runs_tests(self, options: Words) -> bool:
        return "test" in operands_in(_Command.of(options).start, _TAKES_A_VALUE)

    def naming_tests(self, options: Words, report: str) -> Words:
        """`-count=1` keeps Go from answering out of its own cache of results. The command's own count comes later."""
        command = _Command.of(options)
        return [*command.start, "-json", "-count=1", *command.rest]

    def read(self, printed: Iterable[str], report: str) -> "Result | None":
        from aep_gate.formats.go_test import read_go_test

        return read_go_test(printed)

    def narrowed(self, options: Words, focus: Focus, read_file: Callable[[str], str]) -> Words:
        more = ["-vet=off"]
        if focus.stops_at_a_failure:
            more.append("-failfast")
        if focus.names and not _names_a_method(focus, read_file):
            tests = dict.fromkeys(re.escape(name.partition("/")[0]) for name in focus.names)
            more.append(f"-run=^({'|'.join(tests)})$")
        command = _Command.of(options)
        packages = _packages(focus.files, command.folder)
        rest: list[str] = []
        for option in options_in(command.rest, _TAKES_A_VALUE):
            rest += packages if option == ("./...",) and packages else option
        return [*command.start, *more, *rest]


def _names_a_method(focus: Focus, read_file: Callable[[str], str]) -> bool:
    """Whether a test in the focus is a suite's method, which `-run` cannot choose by its own name."""
    methods = re.findall(r"(?m)^func\s*\([^)]*\)\s*(\w+)", "\n".join(map(read_file, focus.files)))
    return not set(methods).isdisjoint(focus.names)


def _packages(files: Words, folder: str) -> list[str]:
    """The packages below a folder that hold some files, as paths from that folder."""
    if posixpath.isabs(folder) or folder.startswith(".."):
        return []
    paths = dict.fromkeys(posixpath.relpath(posixpath.dirname(path) or ".", folder) for path in files)
    return [f"./{path}" for path in paths if path.partition("/")[0] != ".."]
