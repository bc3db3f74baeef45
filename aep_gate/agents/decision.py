"""Whether a verdict sends the agent back. This does no I/O."""

from dataclasses import replace

from aep_gate.agents import messages
from aep_gate.agents.answers import SILENCE, Answer
from aep_gate.agents.memory import Conversation
from aep_gate.gate.fail_on import FailOn, fails
from aep_gate.verdict import Actor, Finding, Row, Truth, Verdict

MOST_TRIES = 3


def decide(verdict: Verdict, before: Conversation) -> tuple[Answer, Conversation]:
    if any(row.id == "change-exists" for row in verdict.blockers):
        return SILENCE, Conversation()
    to_fix = [row for row in verdict.blockers if _actor(row) is Actor.AUTHOR]
    to_fix.sort(key=lambda row: not is_broken(verdict, row))
    not_run = [row for row in verdict.blockers if _actor(row) is Actor.GATE]
    if not_run:
        # What is merely unobserved may be so because of the check that could not run.
        to_fix = [row for row in to_fix if row.truth is Truth.FALSE]
    changed = _unapproved_expectations(verdict)
    untold = [item for item in changed if _identity(item) not in before.told]

    # A test that is weakened on the last try gets one more, or that would be the way out.
    most_tries = MOST_TRIES + 1 if untold else MOST_TRIES
    if (to_fix or untold) and before.tries < most_tries:
        tries = before.tries + 1
        text = messages.to_the_agent(to_fix, untold, is_last=tries >= MOST_TRIES)
        return Answer(to_the_agent=text), Conversation(tries, (*before.told, *map(_identity, untold)))
    # An expectation that was restored is forgotten, so that changing it again is asked about again.
    stopped = Conversation(told=tuple(map(_identity, changed)))
    let_go = stopped._replace(was_let_go=True)
    if to_fix or untold:
        return messages.out_of_tries(to_fix or verdict.blockers, before.tries), let_go
    if not_run:
        return messages.could_not_run(not_run), let_go
    return SILENCE, stopped


def is_broken(verdict: Verdict, row: Row) -> bool:
    """Whether the row is about a failing check or an invalid document, and not about unfinished work."""
    return fails(replace(verdict, rows=(row,)), FailOn.FALSE)


def _actor(row: Row) -> Actor:
    # Only a change to the step map covers more files, and an agent does not write the rules.
    if row.id == "source-covered":
        return Actor.GATE
    return row.next.actor if row.next else Actor.AUTHOR


def _unapproved_expectations(verdict: Verdict) -> tuple[Finding, ...]:
    is_unapproved = any(row.id == "expectations-approved" for row in verdict.blockers)
    return verdict.changed_expectations if is_unapproved else ()


def _identity(expectation: Finding) -> str:
    """A test is the same one when its line moves, or when it fails with another value."""
    return f"{expectation.path} {expectation.name or expectation.message}"
