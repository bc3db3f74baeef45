"""Judges the work of an agent that is about to stop, within the time that the agent allows."""

import signal
import time
from dataclasses import replace
from typing import NamedTuple

from aep_gate.agents.answers import CHECK, SILENCE, Answer, not_judged
from aep_gate.agents.decision import decide, is_broken
from aep_gate.agents.ignored_files import note_ignored
from aep_gate.agents.landmarks import find_landmark, own_base
from aep_gate.agents.memory import Conversation, Pass
from aep_gate.errors import GateError
from aep_gate.gate.judge import judge
from aep_gate.gate.request import Request
from aep_gate.git.layout import Layout
from aep_gate.git.repository import Repository
from aep_gate.git.work_state import stamps, work_state
from aep_gate.git.work_tree import work_commit
from aep_gate.runner.deadline import OutOfTime, time_limit
from aep_gate.verdict import Actor, Row, Verdict


class Judged(NamedTuple):
    answer: Answer
    conversation: Conversation
    passed: Pass | None = None
    let_through: str = ""
    """The commit of a base branch with no remote at which the agent may stop."""


def judge_stop(
    layout: Layout, work: str, before: Conversation, let_through: str, seconds: float, reserve: float
) -> Judged:
    # Ending by exception lets scratch checkouts and running steps be cleaned up.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        with time_limit(seconds, reserve / 2):
            return _judged(layout, work, before, let_through)
    except OutOfTime:
        hint = f"run `{CHECK}`, or raise the hook's time limit and its --time-limit"
        answer = not_judged(GateError(f"the checks had not finished after {max(seconds, 0):.0f} s", hint))
    except Exception as error:
        answer = not_judged(error)
    return Judged(answer, before._replace(tries=0, was_let_go=True))


def _judged(layout: Layout, work: str, before: Conversation, let_through: str) -> Judged:
    repository = Repository(layout.root)
    landmark = find_landmark(repository, before.landmark, let_through)
    verdict = _verdict(repository, landmark) if repository.head else _before_the_first_commit(repository)
    answer, after = decide(verdict, before)
    if answer.to_the_agent:
        return Judged(answer, after._replace(landmark=landmark))

    landmark = own_base(repository)
    passed = _pass(layout, repository, verdict, work, landmark) if answer == SILENCE else None
    return Judged(answer, after._replace(landmark=landmark), passed, let_through=landmark)


def _pass(layout: Layout, repository: Repository, verdict: Verdict, work: str, landmark: str) -> Pass | None:
    # Checks write ignored files of their own, so these are noted once all of them have run.
    ignored = note_ignored(layout.root, work_state(layout.root).ignored)
    if ignored is None:
        return None
    default = repository.default_branch()
    ref_files = layout.ref_files({verdict.base, default.name if default else ""}, repository.remote)
    return Pass(work, ref_files, stamps(ref_files), ignored, landmark, time.time())


def _verdict(repository: Repository, landmark: str) -> Verdict:
    # Given as `head`, and not as `work_tree`, so that a cloud agent's clone of one branch may fetch its base.
    request = Request(
        base=landmark or None,
        rules=landmark or None,
        head=work_commit(repository),
        branch=repository.current_branch,
        allows_a_conflict=True,
    )
    return judge(repository, request)


def _before_the_first_commit(repository: Repository) -> Verdict:
    """No gate will ask a proof of a first commit, which may hold years of work. Only what is broken counts."""
    tree = repository.snapshot(work_commit(repository)).id
    nothing = repository.commit(repository.git.run("mktree"))
    head = repository.commit(tree, nothing)
    request = Request(base=nothing, rules=nothing, head=head, branch=repository.current_branch, runs_proofs=False)
    verdict = judge(repository, request)
    rows = [row for row in verdict.blockers if is_broken(verdict, row) or _could_not_start(row)]
    return replace(verdict, rows=tuple(rows))


def _could_not_start(row: Row) -> bool:
    return row.next is not None and row.next.actor is Actor.GATE and not row.next.only_checks_again
