"""`go test`"""

import posixpath
import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from aep_gate.languages.test_runner import Focus, TestRunner, Words

if TYPE_CHECKING:
    from aep_gate.formats.results import Result


class GoTest(TestRunner):
    program = re.compile("go")

    def runs_tests(self, options: Words) -> bool:
        return list(options[:1]) == ["test"]

    def naming_tests(self, options: Words, report: str) -> Words:
        """`-count=1` keeps Go from answering out of its own cache of results. The command's own count comes later."""
        return ["test", "-json", "-count=1", *options[1:]]

    def read(self, printed: Iterable[str], report: str) -> "Result | None":
        from aep_gate.formats.go_test import read_go_test

        return read_go_test(printed)

    def narrowed(self, options: Words, focus: Focus, read_file: Callable[[str], str]) -> Words:
        more = ["-vet=off"]
        if focus.stops_at_a_failure:
            more.append("-failfast")
        if focus.names:
            tests = dict.fromkeys(re.escape(name.partition("/")[0]) for name in focus.names)
            more.append(f"-run=^({'|'.join(tests)})$")
        packages = dict.fromkeys(f"./{posixpath.dirname(path)}" for path in focus.files)
        rest: list[str] = []
        for option in options[1:]:
            rest += packages if option == "./..." and packages else [option]
        return ["test", *more, *rest]
