"""Test-first, proved by replay: the branch's tests run on the base, and one of them must fail there."""

import posixpath
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from aep_gate.formats.results import FAILED, PASSED, SKIPPED, WHOLE_COMMAND, Case, Result
from aep_gate.report.summary import listed
from aep_gate.verdict import Truth

# Runners for these languages say which file a test is in. For the others, its name is looked up in the text.
_PLACED_BY_REPORT = (".py", ".java", ".kt", ".scala")


class Replay(NamedTuple):
    red: Truth
    detail: str
    red_to_green: tuple[str, ...] = ()


class ChangedTests(NamedTuple):
    """The text of the test files that a branch adds or changes, after and before."""

    after: Mapping[str, str]
    before: Mapping[str, str]

    def home_of(self, case: Case) -> str | None:
        """The changed file that holds a test, if one does."""
        placed = next((path for path in self.after if case.is_in(path)), None)
        if placed or case.file or posixpath.splitext(case.owner)[1] in (".js", ".ts", ".jsx", ".tsx", ".mjs"):
            return placed
        spelt = (path for path, text in self.after.items() if _spells(text, case))
        return next((path for path in spelt if not path.endswith(_PLACED_BY_REPORT)), None)

    def is_new(self, case: Case) -> bool:
        """Whether a test cannot have run on the base: the report puts it in a file that did not name it before."""
        return any(
            case.is_in(path) and case.bare_name in text and case.bare_name not in self.before.get(path, "")
            for path, text in self.after.items()
        )


def _spells(text: str, case: Case) -> bool:
    # jest joins a test's groups and its name with spaces, and Go joins subtests with slashes.
    words = case.bare_name.split(" ")
    names = [" ".join(words[start:]) for start in range(max(1, len(words) - 1))]
    return any(name in text for name in (*names, case.bare_name.partition("/")[0]) if name)


def judge_replay(
    red: Result,
    tests: ChangedTests,
    on_head: Callable[[Iterable[str]], Result],
    on_base: Callable[[], Result | None],
    on_a_copy: Callable[[], Result],
) -> Replay:
    """Whether the red tree's result proves the change.

    `on_head` gives a result on the head that can speak for the named tests. The two control runs are asked for only
    when the failure could be older than the branch (`on_base`, None if there is none) or the fault of the scratch
    checkout (`on_a_copy`, the head in such a checkout).
    """
    if red.doubt:
        return Replay(Truth.UNKNOWN, f"on the base with the branch's tests: {red.doubt}")
    failing = {case.id: case for case in red.cases if case.status == FAILED}
    if not failing:
        return Replay(Truth.FALSE, "the branch's tests also pass without the change")
    head = on_head(failing)
    if head.doubt:
        return Replay(Truth.UNKNOWN, f"on the head: {head.doubt}")
    green = {case.id: case for case in head.cases if case.status == PASSED}
    for name in head.named(FAILED):
        green.pop(name, None)
    flipped = [name for name in failing if name in green]
    if any(tests.is_new(green[name]) for name in flipped):
        proof = _proved([name for name in flipped if tests.home_of(green[name])])
        return proof if red.count(PASSED) else confirmed(proof, on_a_copy())
    on_the_head = {case.id for case in head.cases} - {WHOLE_COMMAND}
    unloaded = [name for name in failing if name not in on_the_head]
    if not flipped and (not unloaded or head.count(FAILED)):
        return Replay(Truth.UNKNOWN, f"what fails without the change does not pass with it: {listed(failing)}")
    base = on_base()
    if base is None:
        trusted = [name for name in flipped if not _is_placed(green[name]) or tests.home_of(green[name])]
        return _proved(trusted) if trusted else Replay(Truth.UNKNOWN, "a run on the untouched base is needed to tell")
    if base.doubt:
        return Replay(Truth.UNKNOWN, f"the control run gave no result: {base.doubt}")
    # A base where nothing passes may not even load its tests, and says nothing of which of them failed before.
    old = base.named(FAILED)
    base_loads = not old or bool(base.count(PASSED))
    moved = {case.name for case in base.cases if case.id in old - on_the_head}
    if base_loads and (fresh := [name for name in flipped if name not in old and green[name].name not in moved]):
        return _proved(fresh)
    if WHOLE_COMMAND not in old and base_loads and set(unloaded) - old:
        ran_on_red, ran_on_base = red.named(PASSED), base.named(PASSED)
        own = [name for name, case in green.items() if name not in ran_on_red and tests.home_of(case)]
        if own:
            return _proved([name for name in own if name not in ran_on_base] or own, "cannot load or build")
        return Replay(
            Truth.UNKNOWN, "the tests cannot load without the change, but none of the branch's passes with it"
        )
    return Replay(Truth.UNKNOWN, f"already failing on the base, or the environment is broken: {listed(old or failing)}")


def confirmed(proof: Replay, on_a_copy: Result) -> Replay:
    """A test that also fails with the change, once in a scratch checkout, was red for want of something else."""
    passing = on_a_copy.named(PASSED)
    if kept := [name for name in proof.red_to_green or (WHOLE_COMMAND,) if name in passing]:
        return proof if len(kept) >= len(proof.red_to_green) else _proved(kept)
    cause = "the environment is broken in a scratch checkout"
    return Replay(
        Truth.UNKNOWN, f"{cause}: {listed(proof.red_to_green) or 'the tests'} fail there even with the change"
    )


def _is_placed(case: Case) -> bool:
    return bool(case.file) or "." in case.owner


def _proved(names: list[str], how: str = "fail") -> Replay:
    named = tuple(name for name in names if name != WHOLE_COMMAND)
    return Replay(Truth.TRUE, f"{listed(named) or 'the tests'}: {how} without the change, pass with it", named)


def lost_tests(base: Result, head: Result) -> tuple[list[str], list[str]]:
    """The tests of the base that the head no longer has, and those that it has and skips."""
    ran = head.named(PASSED) | head.named(FAILED)
    skipped = head.named(SKIPPED) - ran
    before = base.named(PASSED) | base.named(FAILED)
    return sorted(before - ran - skipped - {WHOLE_COMMAND}), sorted(before & skipped)
