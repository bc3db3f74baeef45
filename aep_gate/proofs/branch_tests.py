"""Step 5, before the change: the red tree, the control run, and the tests that the branch loses."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from aep_gate.documents.project import Project
from aep_gate.documents.step_map import CommandStep
from aep_gate.formats.results import FAILED, NO_TEST_RAN, PASSED, WHOLE_COMMAND, Case, Result, combined, no_report
from aep_gate.git.change import Change, Side
from aep_gate.git.repository import Repository
from aep_gate.proofs import paths
from aep_gate.proofs.replay import ChangedTests, Replay, confirmed, judge_replay
from aep_gate.runner.check_runner import CheckRunner
from aep_gate.runner.checks import Check, interpret
from aep_gate.verdict import Truth

_DEFINES_A_TEST = re.compile(rb"(def|fn|func|void|fun) +test|\b(it|test)\(|[@\[]Test|#\[test", re.IGNORECASE)
_SKIPS_A_TEST = re.compile(rb"skip|#\[ignore|@Disabled|@Ignore|xfail|\bxit\(|\.todo\(", re.IGNORECASE)
_MAX_TEST_TEXT = 4 * 2**20


class BranchTests:
    """The test files that merging a branch would change."""

    def __init__(self, repository: Repository, base: str, landed: str, change: Change, rules: Project) -> None:
        self._repository, self._landed, self._rules, self._config = repository, landed, rules, rules.config
        self.base, self.landed, self.change = base, repository.snapshot(landed), change
        self.landed_commit = landed
        self.files = [file for file in change.files if any(map(self._is_test, file))]

    def is_source(self, path: str) -> bool:
        return paths.is_source(path, self._rules)

    def _is_test(self, side: Side | None) -> bool:
        return side is not None and paths.is_test(side.path, self._config)

    @cached_property
    def text(self) -> ChangedTests:
        def read(side: Side | None) -> str:
            return self.change.content(side)[:_MAX_TEST_TEXT].decode(errors="replace")

        kept = [(file.old, file.new) for file in self.files if file.new and self._is_test(file.new)]
        return ChangedTests({new.path: read(new) for _, new in kept}, {new.path: read(old) for old, new in kept})

    def runnable(self, command: Sequence[str] = ()) -> list[str]:
        return paths.runnable(self.text.after, command)

    def for_step(self, step: CommandStep) -> list[str]:
        """What `{changed_tests}` stands for in a step. Nothing is read for one that does not use it."""
        return self.runnable(step.run) if "changed_tests" in step.placeholders() else []

    def red_commit(self) -> str:
        """The base's tip, with the test files as they would land: all of the merge but the change itself."""
        repository, base = self._repository, self.base
        edits: dict[str, tuple[str, int] | None] = {
            old.path: None for old, _ in self.files if old and self._is_test(old)
        }
        edits.update({new.path: (new.id, new.mode) for _, new in self.files if new and self._is_test(new)})
        return repository.commit(repository.edited_tree(base, edits), base)

    def may_lose_tests(self) -> bool:
        """Whether the diff hints at a test removed or skipped, which is worth a run on the base to name."""
        change = self.change
        hints = (("-", _DEFINES_A_TEST), ("+", _SKIPS_A_TEST))
        edited = (file for file in self.files if file.old)
        return any(
            hint.search(line) for file in edited for sign, hint in hints for line in change.lines(file, sign).values()
        )

    def replay(self, bench: CheckRunner, checks: Sequence[Check], on_head: Result) -> Replay:
        """One red check is enough. If none is, an unknown one outweighs those that passed."""
        red = self.red_commit()
        replays = []
        for check in checks:
            replays.append(self._replay(bench, check, red, on_head))
            if replays[-1].red is Truth.TRUE:
                return replays[-1]
        return next((each for each in replays if each.red is Truth.UNKNOWN), replays[0])

    def _replay(self, bench: CheckRunner, check: Check, red: str, known: Result) -> Replay:
        own = self.for_step(check.step)

        def run(commit: str, label: str, tests: Sequence[str]) -> Result:
            return _as_tests(check, bench, commit, label, tests)

        def on_head(names: Iterable[str]) -> Result:
            # Without names to match, only the same command can say whether the head passes.
            if {case.id for case in known.cases} >= set(names) - {WHOLE_COMMAND} != set():
                return known
            return on_a_copy()

        def on_base() -> Result:
            base = self._repository.snapshot(self.base)
            old = [file.old.path for file in self.files if file.old and file.new and file.new.path in own]
            had_tests = old if own else any(paths.is_test(path, self._config) for path, _ in base.files())
            # With no earlier test that could have been failing, only the environment is in doubt.
            result = run(self.base, "the base", old) if had_tests else on_a_copy()
            return Result() if had_tests and result.doubt == NO_TEST_RAN else result

        def on_a_copy() -> Result:
            return run(self._landed, "a copy of the head", own)

        on_red = run(red, "the base with the branch's tests", own)
        replay = judge_replay(on_red, self.text, on_head, on_base, on_a_copy)
        if replay.red is Truth.TRUE:
            return confirmed(replay, on_a_copy())
        return replay


def _as_tests(check: Check, bench: CheckRunner, commit: str, label: str, tests: Sequence[str]) -> Result:
    """A step that writes its own record names no tests, so it counts as one."""
    run = bench.in_scratch(check, commit, label, tests)
    without_coverage = check._replace(evidence=check.evidence.model_copy(update={"coverage": None}))
    result = interpret(without_coverage, run, as_expected=False)
    if check.evidence.record and not result.doubt:
        failed = result.errors or any(getattr(each, "failed", 0) for group in run.records.values() for each in group)
        return Result([Case("", WHOLE_COMMAND, FAILED if failed else PASSED)])
    return result


def on_the_base(bench: CheckRunner, checks: Sequence[Check], commit: str) -> Result:
    """The tests that the base has. It takes reports to know their names."""
    suites = [
        check
        for check in checks
        if check.evidence.kind == "test_result" and "changed_tests" not in check.step.placeholders()
    ]
    named = [check for check in suites if check.evidence.junit]
    if not named or any(check.suite == "unit" for check in suites if check not in named):
        return Result(doubt=no_report("the unit step has no `junit` report, so its tests have no names"))
    results = [_as_tests(check, bench, commit, "the base", ()) for check in named]
    whole = combined(result for result in results if result.doubt != NO_TEST_RAN)
    if whole.count(FAILED) and not whole.count(PASSED):
        whole.doubt = no_report("no test passes on the base, so its tests cannot be listed")
    return whole
