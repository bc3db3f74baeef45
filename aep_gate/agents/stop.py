"""Answers a stop. The gate itself is loaded only if the work has changed since it was last answered for."""

import os
import time
from typing import NamedTuple

from aep_gate.agents.answers import SILENCE, Answer
from aep_gate.agents.memory import Conversation, Memory, folder_in
from aep_gate.agents.protocols import Stop
from aep_gate.errors import GateError
from aep_gate.git.layout import Layout, find_layout
from aep_gate.git.work_state import work_state
from aep_gate.guard.runs import Runs

_LONGEST_RESERVE = 30


class Clock(NamedTuple):
    started: float
    limit: float
    """The seconds after which the agent kills the hook."""

    @property
    def reserve(self) -> float:
        """The seconds kept for ending the steps, removing the scratch checkout and answering."""
        return min(self.limit / 5, _LONGEST_RESERVE)

    @property
    def seconds_left(self) -> float:
        return self.started + self.limit - self.reserve - time.monotonic()


def answer_stop(stop: Stop, clock: Clock) -> Answer:
    if not stop.can_go_on:
        return SILENCE
    answers = [_answer_in(layout, stop, clock) for layout in _projects(stop)]
    to_the_agent = "\n\n".join(answer.to_the_agent for answer in answers if answer.to_the_agent)
    to_the_user = "\n".join(answer.to_the_user for answer in answers if answer.to_the_user)
    return Answer(to_the_agent, to_the_user)


def _projects(stop: Stop) -> list[Layout]:
    found = [layout for layout in map(_project_at, stop.workspaces) if layout]
    if found:
        return list(dict.fromkeys(found))
    # An agent that has changed its folder may have left the project whose settings run this hook.
    if home := _project_at(os.environ.get("CLAUDE_PROJECT_DIR") or "."):
        return [home]
    message = f"{stop.workspaces[0]} is not in a git work tree that has an .engineering folder"
    raise GateError(message, "`aep-gate init` makes one")


def _project_at(folder: str) -> Layout | None:
    if layout := find_layout(folder):
        return layout
    # The rules come from the base, so they still hold for an agent that has deleted its copy of them.
    nearest = find_layout(folder, holding=".")
    return nearest if nearest and os.path.isdir(folder_in(nearest.git_dir)) else None


def _answer_in(layout: Layout, stop: Stop, clock: Clock) -> Answer:
    # A driven step may have to end with a failing test, and the driver runs the checks after it.
    if Runs(layout.git_dir).holder():
        return SILENCE
    memory = Memory(layout.git_dir, stop.protocol.name, stop.conversation)
    lock = memory.lock()
    if lock is None:
        return SILENCE
    with lock:
        work, before, passed = work_state(layout.root), memory.conversation(), memory.last_pass()
        if passed and passed.holds_for(work) and before.landmark in ("", passed.landmark):
            if before.tries or before.landmark != passed.landmark:
                memory.keep_conversation(Conversation(told=before.told, landmark=passed.landmark))
            return SILENCE
        if before.work == work.text and (before.was_let_go or _was_answered(stop, before)):
            return SILENCE

        from aep_gate.agents.judging import judge_stop

        judged = judge_stop(layout, work.text, before, memory.let_through(), clock.seconds_left, clock.reserve)
        # The checks may have left files of their own, which are not the agent's next change.
        after = judged.conversation._replace(
            work=work_state(layout.root).text,
            stop_id=stop.id,
            was_through_claudes_settings=stop.is_through_claudes_settings,
        )
        # If this fails, the agent is let go: it is never sent back for a try that was not counted.
        memory.keep_conversation(after)
        if judged.passed:
            memory.keep_pass(judged.passed)
        if judged.let_through:
            memory.keep_let_through(judged.let_through)
        memory.forget_old_conversations()
        return judged.answer


def _was_answered(stop: Stop, before: Conversation) -> bool:
    """Whether a second copy of the hook is being asked about the same stop."""
    if stop.id and stop.id == before.stop_id:
        return True
    return stop.is_through_claudes_settings != before.was_through_claudes_settings
