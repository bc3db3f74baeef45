"""The walk: run a state's steps, ask the engine, and move, or do what the failure policy says."""

import os
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import NoReturn

from aep_gate.documents.catalogue import Settler
from aep_gate.documents.policies import FailurePolicy
from aep_gate.documents.step_map import CommandStep, LlmStep
from aep_gate.documents.topics import TEST_EXISTS, any_settled_by, settler_of
from aep_gate.documents.workflow import Transition
from aep_gate.drive import steps
from aep_gate.drive.branch import Branch, RunOptions
from aep_gate.drive.course import find_course, with_a_red_step
from aep_gate.drive.fitness import refuse_unfit
from aep_gate.drive.harness import plain_row
from aep_gate.drive.position import FINAL, ROLLBACK, Place, Position
from aep_gate.drive.situation import Situation
from aep_gate.drive.steps import Drive, EndOfRun
from aep_gate.engine.execution import Move
from aep_gate.engine.rows import predicate_row
from aep_gate.errors import GateError
from aep_gate.gate.digest import digest_of
from aep_gate.gate.outcomes import goal
from aep_gate.git.repository import Repository
from aep_gate.guard.runs import Event, Runs, Trail
from aep_gate.report.summary import count
from aep_gate.runner.steps import Watcher
from aep_gate.verdict import Actor, Origin, OriginKind, Row, Truth

_RESUME = "aep-gate drive resume  # once the cause is gone"

Clock = Callable[[], datetime]
Listener = Callable[[Event], None]


def start(
    options: RunOptions,
    named_map: str | None,
    inputs: Mapping[str, str],
    clock: Clock,
    tell: Listener,
    watcher: Watcher,
) -> Trail:
    repository = Repository()
    runs = Runs(repository.git_dir)
    with runs.lock():
        if options.task and os.path.isfile(options.task):
            options = options._replace(task=os.path.abspath(options.task))
        branch = Branch(repository.root, options, clock())
        course, binding, trail = find_course(branch, named_map), branch.proposal.binding, runs.new()
        # Later commits and files cannot move the run to another task.
        options = options._replace(task=options.task or (binding.task.id if binding.is_named else None))
        initial = course.workflow.initial
        fresh = Position({}, [initial], [initial])
        topics = Situation(branch, course, fresh, trail).topics
        replays = TEST_EXISTS in topics or any_settled_by(Settler.REPLAY, topics)
        course = with_a_red_step(course) if replays else course
        refuse_unfit(course, branch, inputs, Situation(branch, course, fresh, trail).ahead)
        pinned = {"map": course.map.id, "map_digest": course.digest, "replays": replays, "terms": options._asdict()}
        about = {"task": binding.task.id, "branch": repository.current_branch, "workflow": course.workflow.id}
        tell(trail.append("started", state=initial, inputs=dict(inputs), **about, **pinned))
        _walk(Drive(repository.root, runs, trail, course, Position.of(trail), clock, tell, watcher), was_blocked=False)
    return trail


def resume(name: str | None, clock: Clock, tell: Listener, watcher: Watcher) -> Trail:
    repository = Repository()
    runs = Runs(repository.git_dir)
    with runs.lock():
        trail = runs.find(name)
        position = Position.of(trail)
        started, anew = position.started, "start a new run with `aep-gate drive run`"
        if position.status in FINAL:
            if runs.current() == trail:
                runs.point_at(None)
            return trail
        if started["branch"] != repository.current_branch:
            raise GateError(f"run {trail.id} is on the branch `{started['branch']}`", f"switch to it, or {anew}")
        course = find_course(Branch(repository.root, RunOptions.of(position), clock()), started["map"])
        if course.digest != started["map_digest"]:
            raise GateError(f"step map {course.map.id} or its workflow has changed since run {trail.id} began", anew)
        course = with_a_red_step(course) if started["replays"] else course
        drive = Drive(repository.root, runs, trail, course, position, clock, tell, watcher)
        was_blocked = bool(position.ended and position.ended.get("repeats"))
        drive.log("resumed", state=position.state)
        _walk(drive, was_blocked=was_blocked)
    return trail


def _walk(drive: Drive, *, was_blocked: bool) -> None:
    position, refreshed = drive.position, list[Place]()
    try:
        while True:
            drive.runs.point_at(drive.trail, position.state)
            if position.done < len(drive.course.states[position.state].steps):
                _step(drive, (position.state, position.done + 1))
            elif outdated := (situation := drive.look()).outdated:
                if outdated[0] in refreshed:
                    reason = "something else keeps changing the work tree, so no check stays current"
                    raise EndOfRun("stopped", reason, "a check holds for one tree", next=_RESUME)
                refreshed.append(outdated[0])
                _step(drive, outdated[0])
                continue
            else:
                _decide(drive, situation, may_repeat=was_blocked)
            was_blocked, refreshed = False, []
    except EndOfRun as end:
        drive.log("ended", state=position.state, **end.fields)
        if position.status in FINAL:
            drive.runs.point_at(None)


def _step(drive: Drive, place: Place) -> None:
    step = drive.course.steps[place]
    if isinstance(step, CommandStep):
        failure = steps.run_command_step(drive, place, step)
    elif isinstance(step, LlmStep):
        failure = steps.run_llm_step(drive, place, step)
    else:
        failure = steps.run_operator_step(drive, place, step)
    if failure:
        _fail(drive, drive.look(), f"step {place[1]} of {place[0]} failed: {failure}")


def _decide(drive: Drive, situation: Situation, *, may_repeat: bool) -> None:
    """`may_repeat` is set when a person resumes a blocked run: if it is blocked still, its steps run again."""
    workflow, state = drive.course.workflow, drive.position.state
    _note(drive, situation.branch)
    if move := next((move for move in situation.moves if move.permitted), None):
        return _move(drive, situation, move)
    onward = workflow.route(state, goal(workflow))[1:2]
    move = min(situation.moves, key=lambda move: move.transition.to not in onward, default=None)
    if not move and state != goal(workflow):
        raise EndOfRun(
            "aborted", f"it ended in `{state}`, and only `{goal(workflow)}` merges", f"workflow {workflow.id}"
        )
    blockers = [row for row in (move.rows if move else situation.completion(state)) if row.blocks]
    if not blockers:
        check = "aep-gate check" if situation.branch.is_committed else "aep-gate check  # after committing the work"
        raise EndOfRun("complete", "every requirement holds", f"workflow {workflow.id}", next=check)
    wanted = f"move to {move.transition.to}" if move else "complete"
    _refuse(drive, wanted, blockers)
    if all(row.truth is Truth.UNKNOWN and _is_a_persons(row) for row in blockers):
        rows = situation.explained(blockers)
        commands = [row.next.command for row in rows if row.next and row.next.actor is Actor.PERSON]
        again = steps.how_to_sign(situation.branch, *commands[:1])
        raise EndOfRun("paused", f"it takes a person to {wanted}", blockers[0].source, rows=_plain(rows), next=again)
    if may_repeat and drive.position.done and not workflow.states[state].irreversible:
        return drive.log("retry", state=state, counts=0, rule="resumed by a person")
    return _fail(drive, situation, f"it cannot {wanted}", blockers, move.transition if move else None)


def _is_a_persons(row: Row) -> bool:
    return bool(row.topics) and all(settler_of(topic) is Settler.PERSON for topic in row.unmet_topics)


def _plain(rows: Sequence[Row]) -> list[Event]:
    return list(map(plain_row, rows))


def _rule(rows: Sequence[Row]) -> str:
    return "; ".join(dict.fromkeys(f"{row.requirement} [{row.source}]" for row in rows))


def _refuse(drive: Drive, action: str, rows: Sequence[Row]) -> None:
    detail = "; ".join(dict.fromkeys(row.detail for row in rows if row.detail))
    drive.log("refusal", by="engine", action=action, state=drive.position.state, rule=_rule(rows), detail=detail)


def _note(drive: Drive, branch: Branch) -> None:
    """The records that no step produces go in the trail too, each once."""
    proposal, figures = branch.proposal, branch.proposal.change.figures
    diff = f"diff: {count(len(proposal.files), 'file')}, +{figures.lines_added} -{figures.lines_removed}"
    found = [("git", digest_of(proposal), diff)] if proposal.files else []
    found += [("signed", record.key, record.words) for record in branch.admitted.counted]
    for origin, key, words in found:
        if key not in drive.position.noted:
            drive.log("record", state=drive.position.state, by=origin, what=words, key=key)


def _move(drive: Drive, situation: Situation, move: Move) -> None:
    state, to = drive.position.state, move.transition.to
    for other in situation.moves[: situation.moves.index(move)]:
        _refuse(drive, f"move to {other.transition.to}", [row for row in other.rows if row.blocks])
    budget = drive.course.states[to].visit_budget
    if drive.position.states.count(to) >= budget:
        reason = f"`{to}` has been entered {budget} times, which is its visit budget"
        unmet = situation.explained(row for other in situation.moves for row in other.rows)
        raise EndOfRun("stopped", reason, f"visit_budget of {to}", rows=_plain(unmet), next=_RESUME, repeats=True)
    met = [row for row in move.rows if row.truth is Truth.TRUE]
    drive.log("transition", state=state, to=to, rule=_rule(met) or "no guard")


def _policy_for(situation: Situation, rows: Sequence[Row], transition: Transition | None) -> tuple[str, FailurePolicy]:
    """The nearest policy decides: the transition's, the state's, that of a principle that blocks, the protocol's."""
    state, blocking = situation.position.state, {row.id for row in rows}
    policies = [(f"transition {state} -> {transition.to}", transition.on_failure)] if transition else []
    policies.append((f"state {state}", situation.course.workflow.states[state].on_failure))
    for plan in situation.plans:
        policies += [(f"principle {each.id}", each.on_failure) for each in plan.principles if each.id in blocking]
    policies += [(f"protocol {plan.protocol.key}", plan.protocol.default_failure_policy) for plan in situation.plans]
    for name, policy in policies:
        if policy:
            return name, policy
    return "default", FailurePolicy(action="block")


def _fail(
    drive: Drive, situation: Situation, reason: str, blockers: Sequence[Row] = (), transition: Transition | None = None
) -> None:
    source, first = _policy_for(situation, blockers, transition)
    spent, state = drive.position.retries, drive.position.state
    may_repeat = not drive.course.workflow.states[state].irreversible
    for policy in first.chain:
        if policy.action == "retry" and spent < policy.max_attempts and may_repeat:
            return drive.log("retry", state=state, counts=1, rule=f"{source} on_failure retry", detail=reason)
        spent -= policy.max_attempts
    action = "block" if policy.action == "retry" else policy.action
    rule, rows = f"{source} on_failure {action}", _plain(situation.explained(blockers))
    if action == "rollback":
        _roll_back(drive, situation, policy, reason, rule, rows)
    if action == "abort":
        raise EndOfRun("aborted", reason, rule, rows=rows)
    if action == "escalate":
        reason = f"escalated to {policy.to or 'a person'}: {reason}"
    status = "paused" if action == "escalate" else "stopped"
    raise EndOfRun(status, reason, rule, rows=rows, next=_RESUME, repeats=bool(blockers))


def _roll_back(
    drive: Drive, situation: Situation, policy: FailurePolicy, reason: str, rule: str, rows: list[Event]
) -> NoReturn:
    execution, state = situation.executions[0], drive.position.state
    origin = Origin(OriginKind.FAILURE_POLICY, rule)
    precondition = predicate_row(policy.precondition, origin, execution.ledger, execution.facts)
    command = drive.course.states[state].rollback
    if precondition.blocks:
        _refuse(drive, "roll back", [precondition])
        obstacle, rows = "its precondition does not hold", [*rows, plain_row(precondition)]
    elif execution.current.irreversible:
        obstacle = f"`{state}` is irreversible"
    elif not command:
        obstacle = f"it is due, and the step map has no `rollback` command for `{state}`"
    elif drive.position.rolled_back:
        obstacle = ""
    else:
        obstacle = steps.run_command_step(drive, (state, ROLLBACK), command)
    if not obstacle:
        raise EndOfRun("rolled-back", reason, f"{rule}, as {precondition.requirement} holds", rows=rows)
    raise EndOfRun("stopped", f"{reason}; not rolled back: {obstacle}", rule, rows=rows, next=_RESUME)
