"""How much an experiment may use, from what the same tests used in a control run."""

from aep_gate.languages.test_runner import Focus
from aep_gate.sandbox.values import Usage, most_of

_MEBIBYTE = 2**20
_FACTOR = 3
_MARGIN = Usage(seconds=1, memory=256 * _MEBIBYTE, processes=16, output=16 * _MEBIBYTE, disk=256 * _MEBIBYTE)
_BEFORE_ANY_RUN = Usage(memory=128 * _MEBIBYTE, processes=8)
_LONGEST_GUESS_FOR_A_FEW_TESTS = 3
# A first run in a new checkout builds everything.
_SECONDS_FOR_A_FIRST_BUILD = 600
_ENDLESS = float("inf")


class Limits:
    def __init__(self, suite_seconds: float) -> None:
        """`suite_seconds` is how long the checks' own tests took, or 0 if that is not known."""
        self._suite_seconds = suite_seconds
        self._most: dict[Focus, Usage] = {}
        self._controlled: set[Focus] = set()

    def note(self, focus: Focus, usage: Usage, *, is_control: bool) -> None:
        """Notes a run that finished. Every run counts, since a control may have found its build in a cache."""
        self._most[focus] = most_of([usage, self._most.get(focus, Usage())])
        if is_control:
            self._controlled.add(focus)

    def for_a_control(self) -> Usage:
        """For the code that would land, which has passed the checks. It hangs only if the sandbox is in its way."""
        seconds = _SECONDS_FOR_A_FIRST_BUILD + 10 * self._suite_seconds if self._suite_seconds else _ENDLESS
        return Usage(seconds, _ENDLESS, _ENDLESS, _ENDLESS, _ENDLESS)

    def for_a_first_try(self, focus: Focus) -> Usage:
        usual = self._most[focus] if focus in self._controlled else self._guess(focus)
        return Usage(*(amount * _FACTOR + margin for amount, margin in zip(usual, _MARGIN, strict=True)))

    def for_a_second_try(self, focus: Focus) -> Usage:
        """Allows three times as long, in case the machine was busy."""
        first = self.for_a_first_try(focus)
        return first._replace(seconds=_FACTOR * first.seconds)

    def _guess(self, focus: Focus) -> Usage:
        """A guess that is too low costs a control run and a second try, and changes no result."""
        seconds = self._suite_seconds
        if focus.files or focus.names:
            seconds = min(seconds, _LONGEST_GUESS_FOR_A_FEW_TESTS)
        return most_of([_BEFORE_ANY_RUN._replace(seconds=seconds), *self._most.values()])
