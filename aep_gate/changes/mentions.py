"""Finds tests and functions by the names in their text. This only says where to look first."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from aep_gate.changes.file_classes import FileClass, FileClasses, holds_tests
from aep_gate.changes.test_edits import SpeltTest, example_test, reader_of, spelt_test
from aep_gate.git.repository import Repository
from aep_gate.languages.registry import LARGEST_PARSED, language_of, parse

if TYPE_CHECKING:
    from aep_gate.languages.syntax.source import Source

_MOST_FILES_READ = 40
_MAY_HOLD_TESTS = (":(top,icase)*test*", ":(top)*spec*", ":(top)*IT.java", ":(top)*.rs")
_DEFINITIONS = (
    r"\b(?:def|fn|func|function\*?|class|struct|enum|trait|type|const|let|var|static) +(?:\([^()\n]*\) +)?(\w+)",
    # A constant, or an exported function.
    r"^(?:\t|(?:module\.)?exports\.)?(\w+) *(?::[^=\n]{1,200})?= ",
    r"^[ \t]+(?:public|private|static|final) [^=(\n]{0,200} (\w+) = ",
    # A method in Java or JavaScript, which no keyword begins.
    r"^[ \t]+(?:[\w<>\[\],.?]{1,100} ){0,8}(\w+)(?:<.{1,100}>)?(?:\(|: (?:function|async|\()).{0,300}[{,(]$",
)
_DEFINES = re.compile("|".join(_DEFINITIONS), re.MULTILINE)
_SAYS_NOTHING_OF_USE = re.compile(
    r"(?i)\.(md|markdown|rst|adoc|lock|sum|svg)$|[.-]lock\.\w+$|(^|/)(changelog|changes|history|news|readme)[^/]*$"
)


class Mentions:
    """In one tree."""

    def __init__(self, repository: Repository, commit: str, classes: FileClasses) -> None:
        self._repository = repository
        self._commit = commit
        self._snapshot = repository.snapshot(commit)
        self._classes = classes
        self._found: dict[object, dict[str, set[str]]] = {}

    def _search(self, words: Collection[str], within: tuple[str, ...] = ()) -> dict[str, set[str]]:
        """The words that each file holds."""
        key = (frozenset(words), within)
        if key not in self._found:
            self._found[key] = self._repository.search(self._commit, words, within)
        return self._found[key]

    def still_mentioned(self, words: Collection[str]) -> set[str]:
        """Prose and lock files do not use anything."""
        found = self._search(words)
        in_use = [held for path, held in found.items() if not _SAYS_NOTHING_OF_USE.search(path)]
        return {word for held in in_use for word in held}

    def source(self, path: str) -> "Source | None":
        return parse(path, self._snapshot.read_if_small(path, LARGEST_PARSED)) if self._snapshot.is_file(path) else None

    def source_files_defining(self, words: Collection[str]) -> list[str]:
        """The source files that seem to define the most of the words. Parsing all that hold one would take long."""
        defined = {}
        for path, held in self._search(words).items():
            if language_of(path) and self._classes.of(path) is FileClass.SOURCE:
                text = self._snapshot.read_if_small(path, LARGEST_PARSED).decode(errors="replace").replace("\r", "")
                defined[path] = held.intersection(name for names in _DEFINES.findall(text) for name in names)
        paths = [path for path in defined if defined[path]]
        return sorted(paths, key=lambda path: (-len(defined[path]), path))[:_MOST_FILES_READ]

    def tests_using(self, words: Collection[str], sources: Collection[str] = ()) -> list[SpeltTest]:
        """The tests that name one of the words, themselves or through a helper of their file.

        `sources` are the files that define the words. Given those, other source files are not searched for doctests.
        """
        wanted = set(words)
        within = (*_MAY_HOLD_TESTS, *(f":(top,literal){path}" for path in sources))
        is_narrow = 0 < len(sources) <= _MOST_FILES_READ and self._classes.knows_tests_by_their_paths
        paths = [path for path in self._search(wanted, within if is_narrow else ()) if language_of(path)]
        tests: list[SpeltTest] = []
        for path in sorted(filter(self._may_hold_tests, paths))[:_MOST_FILES_READ]:
            tests += [test for test in self.tests_in(path) if test.name in wanted or not wanted.isdisjoint(test.uses)]
        return [*tests, *self._in_heirs(tests)]

    def test_files_that_use(self, paths: Collection[str]) -> set[str]:
        """Finds the test code that names one of some files, as an import does, and the test code that names that."""
        found, pending = set[str](), set(paths)
        while pending:
            stems = {posixpath.splitext(posixpath.basename(path))[0] for path in pending}
            within = _MAY_HOLD_TESTS if self._classes.knows_tests_by_their_paths else ()
            users = {path for path in self._search(stems, within) if self._classes.of(path) is FileClass.TESTS}
            pending = set(filter(language_of, users)) - found - set(paths)
            found |= pending
        return found

    def _in_heirs(self, tests: Sequence[SpeltTest]) -> Iterator[SpeltTest]:
        """Places each inherited test in the other files of tests that name its class."""
        classes = {test.inherited_from for test in tests} - {""}
        for path, held in sorted(self._search(classes, _MAY_HOLD_TESTS).items()):
            if language_of(path) and self._may_hold_tests(path):
                inherited = [test for test in tests if test.inherited_from in held and test.path != path]
                yield from (test._replace(path=path, line=1) for test in inherited)

    def _may_hold_tests(self, path: str) -> bool:
        file_class = self._classes.of(path)
        if file_class is FileClass.SOURCE:
            return bool(re.search(rb">>>|cfg\(test|```", self._snapshot.read_if_small(path, LARGEST_PARSED)))
        return file_class is FileClass.TESTS and holds_tests(path)

    def tests_in(self, path: str) -> Iterator[SpeltTest]:
        source = self.source(path)
        if source is None:
            return
        is_inline = self._classes.of(path) is FileClass.SOURCE
        code = source.test_code() if is_inline else source.as_tests()
        reader = reader_of(path, code) if code else None
        if reader:
            yield from (spelt_test(path, reader, unit) for unit in (*reader.tests, *reader.possible_tests))
        if is_inline:
            yield from (example_test(path, owner, examples) for owner, examples in source.examples().items())

    @cached_property
    def test_files(self) -> list[str]:
        paths = self._repository.git.paths("ls-tree", "-r", "-z", "--name-only", self._commit)
        likely = [path for path in paths if "test" in path or "spec" in path or "Test" in path]
        return [path for path in likely if holds_tests(path) and self._classes.of(path) is FileClass.TESTS]

    def test_files_named_after(self, path: str) -> list[str]:
        """`tests/test_number.py` for `src/number.py`."""
        stem = posixpath.basename(path).partition(".")[0].strip("_").lower()
        named = re.compile(rf"(test_)?{re.escape(stem)}([._-]?(test|spec)s?)?\.\w+")
        return [each for each in self.test_files if named.fullmatch(posixpath.basename(each).lower())]
