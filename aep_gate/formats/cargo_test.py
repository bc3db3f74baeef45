"""What stable `cargo test` prints. It has no other format.

A test's own printing is mixed with it, so a binary's results count only if they add up to its summary.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from aep_gate.formats.printed import LONGEST_MESSAGE, plain
from aep_gate.formats.results import FAILED, PASSED, SKIPPED, WHOLE_FILE, Case, Result

# With `--verbose`, cargo prints the binary's whole command and not its source file.
_BINARY = re.compile(r" {5}Running (?:(?:unittests )?(?P<source>[^`(]+) \(|`)(?P<program>.+?)-[0-9a-f]{16}\b")
_DOC_TESTS = re.compile(r" {3}Doc-tests (\S+)")
_ANNOUNCED = re.compile(r"running ([0-9]{1,9}) tests?")
_TEST = re.compile(r"test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\.(?: (.*))?")
_SUMMARY = re.compile(r"test result: \w+\. ([0-9]{1,9}) passed; ([0-9]{1,9}) failed; ([0-9]{1,9}) ignored")
_BINARY_FAILED = re.compile(r"error: (doc)?test failed")
_NOT_COMPILED = re.compile(r"error: could not compile `([^`]+)`")
_OUTPUT_OF = re.compile(r"---- (.+) stdout ----")
_PANIC = re.compile(r"thread '[^']*' (?:\([0-9]+\) )?panicked at ([^:]+:[0-9]+):[0-9]+:")
_PLACE = re.compile(r"([^:]+):([0-9]{1,9}):")
_RUST_PATH = re.compile(r"[\w:#]+")
_MESSAGE_LINES = 4


def read_cargo_test(lines: Iterable[str]) -> Result | None:
    """None if the lines show neither a test run nor a build failure, or if a test's printing hides the results."""
    reader = _Reader()
    for line in map(plain, lines):
        reader.read(line)
    reader.end_binary()
    if reader.has_run:
        return Result(reader.cases, files=1) if reader.adds_up else None
    # Cargo builds every binary before it runs one, so no test can have printed these.
    cases = [Case(crate, WHOLE_FILE, FAILED, message=error) for crate, error in reader.not_compiled.items()]
    return Result(cases, files=1, unbuilt=[case.id for case in cases]) if cases else None


class _Run:
    """One `running N tests`, up to its summary."""

    def __init__(self, announced: int) -> None:
        self._announced = announced
        self.results: dict[str, str] = {}
        """What follows each name. With one thread, that may be what the test printed."""
        self.is_reporting = False
        """Whether its tests have ended, and what they printed is being shown."""
        self.messages: dict[str, list[str]] = {}
        self._message: list[str] | None = None
        self._shows_a_failure = False
        self._failing = ""
        self._listed: set[str] = set()
        """The names in the list of failures, if that is what was printed last."""

    def read(self, line: str) -> None:
        if line in ("failures:", "successes:") and len(self.results) >= self._announced:
            self.is_reporting = True
            self._listed = set()
            self._message = None
        elif self.is_reporting:
            self._read_the_report(line)
        elif test := _TEST.fullmatch(line):
            self.results[test[1].rstrip()] = test[2] or ""
            self._shows_a_failure |= test[2] == "FAILED"

    def _read_the_report(self, line: str) -> None:
        if line.startswith("    ") and line[4:] in self.results:
            self._listed.add(line[4:])
        elif line:
            self._listed = set()
        if heading := _OUTPUT_OF.fullmatch(line):
            self._failing = heading[1]
            self._message = self.messages[self._failing] = []
        elif panic := _PANIC.match(line):
            # A doc test's panic names a line of the program that was made from it.
            self._message = self.messages[self._failing] = [] if " " in self._failing else [f"{panic[1]}:"]
        elif line.startswith(("stack backtrace:", "note: run with")):
            self._message = None
        elif line and self._message is not None and len(self._message) < _MESSAGE_LINES:
            self._message.append(line.strip())

    def ends_with(self, passed: int, failed: int, ignored: int) -> bool:
        """Whether a summary is this run's own, which follows the list of its failures."""
        follows_the_list = len(self._listed) == failed if failed else not self._shows_a_failure
        return follows_the_list and passed + failed + ignored == self._announced

    def statuses(self, passed: int, failed: int, ignored: int) -> dict[str, str] | None:
        """None if they do not add up to the summary."""
        listed = self._listed if failed else set()
        names = list(self.results)
        if len(names) > self._announced:
            # trybuild and its like print a line of the same form for each file that they compile.
            names = list(filter(_RUST_PATH.fullmatch, names))
        statuses = {name: self._status(name, listed) for name in names}
        expected = Counter({PASSED: passed, FAILED: failed, SKIPPED: ignored})
        return statuses if Counter(statuses.values()) == expected else None

    def _status(self, name: str, listed: set[str]) -> str:
        if name in listed or self.results[name] == "FAILED":
            return FAILED
        return SKIPPED if self.results[name].startswith("ignored") else PASSED


class _Reader:
    def __init__(self) -> None:
        self.cases: list[Case] = []
        self.has_run = False
        self.adds_up = True
        self.not_compiled: dict[str, str] = {}
        """The crates that did not build, each with the compiler's first error."""
        self._first_error = ""
        # What is printed before the first binary belongs to one with no name.
        self._owners = Counter([""])
        # What is known of the binary that is running.
        self._owner = ""
        self._source = ""
        self._run: _Run | None = None
        self._runs_left = 0
        self._statuses: dict[str, str] = {}
        self._messages: dict[str, list[str]] = {}
        self._has_failed = False

    def read(self, line: str) -> None:
        run = self._run
        if summary := _SUMMARY.match(line):
            self._read_summary(*map(int, summary.groups()))
        elif run and run.is_reporting:
            run.read(line)
        elif binary := _BINARY.match(line):
            name = binary["program"].rpartition("/")[2]
            self._start_binary(f"{name} ({binary['source']})" if binary["source"] else name, runs=1)
            self._source = binary["source"] or ""
        elif crate := _DOC_TESTS.fullmatch(line):
            # Since the 2024 edition, rustdoc runs the tests that it can merge, and then the others.
            self._start_binary(f"{crate[1]} (doc tests)", runs=3)
        elif announced := _ANNOUNCED.fullmatch(line):
            self.adds_up &= run is None and self._runs_left > 0
            self.has_run = True
            self._runs_left -= 1
            self._run = _Run(int(announced[1]))
        elif _BINARY_FAILED.match(line):
            self._has_failed = True
        elif run:
            run.read(line)
        elif crate := _NOT_COMPILED.match(line):
            self.not_compiled.setdefault(crate[1], self._first_error[:LONGEST_MESSAGE])
            self._first_error = ""
        elif line.startswith("error"):
            self._first_error = self._first_error or line

    def _read_summary(self, passed: int, failed: int, ignored: int) -> None:
        run = self._run
        if run and run.ends_with(passed, failed, ignored):
            statuses = run.statuses(passed, failed, ignored)
            self.adds_up &= statuses is not None
            self._statuses.update(statuses or {})
            self._messages.update(run.messages)
            self._run = None
        elif run and run.is_reporting:
            run.read("a summary that a test printed")
        else:
            self.adds_up = False

    def _start_binary(self, owner: str, runs: int) -> None:
        """Two packages of a workspace may each have a `tests/api.rs`."""
        self.end_binary()
        self._owners[owner] += 1
        self._owner = _numbered(owner, self._owners[owner])
        self._runs_left = runs

    def end_binary(self) -> None:
        if self._run:
            # A crash, or a call of `exit`, leaves no summary by which to check the passes.
            self.adds_up &= not self._run.is_reporting
            self._statuses.update({name: FAILED for name, result in self._run.results.items() if result == "FAILED"})
        self.cases += self._named_cases()
        if self._run or (self._has_failed and FAILED not in self._statuses.values()):
            message = "it ended before its tests did" if self._run else "it exited with an error"
            self.cases.append(Case(self._owner, WHOLE_FILE, FAILED, message=message))
        self._run, self._statuses, self._messages, self._has_failed = None, {}, {}, False

    def _named_cases(self) -> Iterator[Case]:
        """A doc test's name holds its line, which any edit above it changes. Its place among its item's is kept."""
        seen: Counter[str] = Counter()
        for name, _, printed_name in sorted(map(_without_its_line, self._statuses)):
            seen[name] += 1
            case = Case(self._owner, _numbered(name, seen[name]), self._statuses[printed_name])
            if case.status == FAILED:
                case = _explained(case, self._messages.get(printed_name, []), self._source)
            yield case


def _explained(case: Case, lines: list[str], binary_source: str) -> Case:
    """A panic gives the test its place only if it lies in the test's own file, and not in the code under test."""
    module = "/".join(part for part in case.name.split("::")[:-1] if part not in ("test", "tests"))
    own_files = (f"/{module}.rs", f"/{module}/mod.rs") if module else (f"/{binary_source}",)
    place = _PLACE.fullmatch(lines[0]) if lines else None
    if place and f"/{place[1]}".endswith(own_files):
        case, lines = case._replace(file=place[1], line=int(place[2])), lines[1:]
    return case._replace(message=" ".join(lines)[:LONGEST_MESSAGE])


def _without_its_line(name: str) -> tuple[str, int, str]:
    head, _, line = name.removesuffix(")").rpartition(" (line ")
    return (head, int(line), name) if head and re.fullmatch("[0-9]{1,9}", line) else (name, 0, name)


def _numbered(name: str, number: int) -> str:
    return f"{name}[{number}]" if number > 1 else name
