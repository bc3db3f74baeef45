"""`backtest`: judges the last changes that were merged, each against its parent, by today's rules."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from aep_gate.errors import GateError
from aep_gate.gate.commit_range import default_branch
from aep_gate.gate.judge import judge
from aep_gate.gate.request import Request
from aep_gate.gate.rules_source import project_at
from aep_gate.git.branches import Ref
from aep_gate.git.errors import NoBaseError
from aep_gate.git.repository import Repository
from aep_gate.git.work_tree import work_commit
from aep_gate.verdict import InvalidError, Row, Truth, Verdict, errors

NO_VERDICT = "no-verdict"
"""Stands among the blockers of a change that the gate could not judge."""


class Merged(NamedTuple):
    commit: str
    parent: str
    subject: str


class Tried(NamedTuple):
    change: Merged
    blockers: Sequence[Row]
    seconds: float
    error: str = ""

    @property
    def complete(self) -> bool:
        return not self.blockers and not self.error

    @property
    def waits_for_a_person(self) -> bool:
        return bool(self.blockers) and all(row.waits_for_a_person for row in self.blockers)

    @property
    def blocker_ids(self) -> list[str]:
        if self.error:
            return [NO_VERDICT]
        return list(dict.fromkeys(row.id or row.requirement for row in self.blockers))


class Backtest(NamedTuple):
    rules: str
    """A commit that holds them."""
    changes: Sequence[Merged]
    """Newest first."""


def plan_backtest(repository: Repository, most: int, rules: str | None, base: str | None) -> Backtest:
    rules_commit = repository.resolve(rules).commit if rules else work_commit(repository)
    project = project_at(repository, rules_commit)
    if errors(project.problems):
        raise InvalidError(project.problems, "`aep-gate validate` lists the problems")
    tip: Ref | None
    if base:
        tip = repository.resolve(base)
    elif project.config.base:
        tip = repository.branch(project.config.base)
    else:
        tip = default_branch(repository)
    if tip is None:
        raise NoBaseError("there is no base branch whose changes could be judged", "name one with --base")
    changes = [Merged(*each) for each in repository.last_merged(tip.commit, most)]
    if not changes:
        hint = "run `git fetch --unshallow`" if repository.is_shallow else "try again once a change has been merged"
        raise GateError(f"{tip.name} has no commit with a parent to compare it with", hint)
    return Backtest(rules_commit, changes)


def judge_merged(repository: Repository, change: Merged, rules: str, request: Request) -> Verdict:
    request = replace(request, base=change.parent, head=change.commit, rules=rules, may_run_in_place=False)
    return judge(repository, request)


def try_each(repository: Repository, backtest: Backtest, request: Request) -> Iterator[Tried]:
    """`request` gives the options that all the changes share."""
    for change in backtest.changes:
        started = time.monotonic()
        try:
            blockers, error = judge_merged(repository, change, backtest.rules, request).blockers, ""
        except GateError as refusal:
            # One change that cannot be judged says nothing of the others.
            blockers, error = [], refusal.message
        yield Tried(change, blockers, time.monotonic() - started, error)


def commonest_blockers(tried: Sequence[Tried]) -> list[tuple[str, int]]:
    """Among the changes that are blocked by more than a person's approval."""
    counts: Counter[str] = Counter()
    for each in tried:
        if not each.waits_for_a_person:
            of_people = {row.id for row in each.blockers if row.waits_for_a_person}
            counts.update(name for name in each.blocker_ids if name not in of_people)
    return counts.most_common()


def commonest_unknown(tried: Sequence[Tried]) -> tuple[str, int] | None:
    """Why a check showed nothing, such as that its program is not installed, and for how many changes."""
    counts: Counter[str] = Counter()
    for each in tried:
        unknown = [row for row in each.blockers if row.truth is Truth.UNKNOWN and not row.waits_for_a_person]
        counts.update(dict.fromkeys([row.detail for row in unknown if row.detail], 1))
    return counts.most_common(1)[0] if counts else None
