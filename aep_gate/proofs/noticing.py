"""Gives each fault to the nearest tests first, and to the whole suite last."""

from collections.abc import Iterator, Sequence

from aep_gate.changes.mentions import Mentions
from aep_gate.languages.test_runner import Focus
from aep_gate.proofs.fault_bench import Attempt, FaultBench, Outcome
from aep_gate.proofs.plantings import Planting
from aep_gate.proofs.suites import focus_on, focus_on_cases

_WHOLE_SUITE = Focus(stops_at_a_failure=True)


class Noticing:
    def __init__(self, bench: FaultBench, mentions: Mentions, own_tests: Sequence[tuple[str, str]] = ()) -> None:
        """`own_tests` are the files and names of the tests that the branch adds or changes."""
        self._bench = bench
        self._mentions = mentions
        self._own_tests = own_tests
        self._near: dict[object, Focus | None] = {}
        self._found: dict[object, Focus] = {}
        """For a function, the distant tests that noticed a fault in it."""

    def near_focus(self, planting: Planting) -> Focus | None:
        """The branch's own tests and those that name the faulty code, or else those named after its file."""
        key = (planting.path, *planting.names)
        if key not in self._near:
            naming = [(test.path, test.name) for test in self._mentions.tests_using(planting.names, [planting.path])]
            after_its_file = [] if naming else self._mentions.test_files_named_after(planting.path)
            tests = [*self._own_tests, *naming, *((path, "") for path in after_its_file)]
            self._near[key] = focus_on(tests) if tests else None
        return self._near[key]

    def by_these(self, planting: Planting, focus: Focus) -> Attempt:
        return self._bench.attempt([planting], focus._replace(stops_at_a_failure=True))

    def by_near_tests(self, planting: Planting, tried: Focus | None = None) -> Attempt:
        attempt = Attempt(Outcome.UNNOTICED)
        for focus in (self._found.get(planting.place), self.near_focus(planting)):
            if focus and not (tried and _is_within(focus, tried)):
                attempt = self.by_these(planting, focus)
            if attempt.outcome is not Outcome.UNNOTICED:
                break
        return attempt

    def by_any_test(self, planting: Planting) -> Attempt:
        attempt = self.by_near_tests(planting)
        return self._by_the_whole_suite([planting]) if attempt.outcome is Outcome.UNNOTICED else attempt

    def by_the_whole_suite(self, plantings: Sequence[Planting]) -> Iterator[tuple[Planting, Attempt]]:
        """Many emptied functions are tried at once. If no test notices that, none would notice one of them."""
        if not plantings:
            return
        attempt = self._by_the_whole_suite(plantings)
        if attempt.outcome is Outcome.UNNOTICED or len(plantings) == 1:
            yield from ((planting, attempt) for planting in plantings)
        else:
            middle = len(plantings) // 2
            yield from self.by_the_whole_suite(plantings[:middle])
            yield from self.by_the_whole_suite(plantings[middle:])

    def _by_the_whole_suite(self, plantings: Sequence[Planting]) -> Attempt:
        attempt = self._bench.attempt(plantings, _WHOLE_SUITE)
        focus = focus_on_cases(attempt.failing, Focus())
        if focus.names and len(plantings) == 1:
            self._found[plantings[0].place] = focus
        return attempt


def _is_within(focus: Focus, other: Focus) -> bool:
    in_its_files = not other.files or (bool(focus.files) and set(focus.files) <= set(other.files))
    return in_its_files and (not other.names or (bool(focus.names) and set(focus.names) <= set(other.names)))
