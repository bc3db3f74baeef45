"""Runs one step of each kind. A step ends in one event, which holds all its records or none."""

import json
import os
import shlex
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from aep_gate.documents.step_map import PLACEHOLDER, CommandStep, LlmStep, OperatorStep, StepEvidence
from aep_gate.drive.branch import Branch, Terms
from aep_gate.drive.course import Course
from aep_gate.drive.harness import request_for, run_harness
from aep_gate.drive.position import Place, Position
from aep_gate.drive.standing import Standing, bench_for, dump_records, keep_seen
from aep_gate.drive.violations import violations
from aep_gate.gate import paths, red
from aep_gate.gate.observations import seen_in_run
from aep_gate.git.change import Change
from aep_gate.git.work_tree import work_tree
from aep_gate.guard.policy import Policy
from aep_gate.guard.runs import Event, Runs, Trail, read_whole, write_whole
from aep_gate.proofs.replay import listed
from aep_gate.runner.check_runner import Watcher
from aep_gate.runner.checks import Check, Run, expand, run_step
from aep_gate.runner.checks import Place as RunPlace
from aep_gate.runner.environment import step_environment
from aep_gate.runner.process import Exit
from aep_gate.verdict import Truth

_CONTEXT_KEPT = 64 * 1024


class EndOfRun(Exception):
    """The run goes no further for now."""

    def __init__(self, status: str, reason: str, rule: str, **more: Any) -> None:
        self.fields = {"status": status, "reason": reason, "rule": rule, **more}


@dataclass
class Drive:
    """A run in the hands of the driver that holds the lock."""

    root: str
    runs: Runs
    trail: Trail
    course: Course
    position: Position
    clock: Callable[[], datetime]
    tell: Callable[[Event], None]
    watcher: Watcher

    def log(self, event: str, **fields: Any) -> None:
        entry = self.trail.append(event, **fields)
        self.position.apply(entry)
        self.tell(entry)

    def branch(self) -> Branch:
        return Branch(self.root, Terms.of(self.position), self.clock())

    def look(self) -> Standing:
        return Standing(self.branch(), self.course, self.position, self.trail)

    def begin(self, place: Place, what: str, **more: Any) -> str:
        """Gives the name of a folder for what this launch leaves."""
        self.log("step-started", state=place[0], step=place[1], what=what, **more)
        return f"steps/{self.position.launches}"

    def finish(self, place: Place, failure: str = "", **more: Any) -> str:
        self.log("step", state=place[0], step=place[1], failure=failure, **more)
        return failure

    def values(self, branch: Branch) -> dict[str, str]:
        """What the placeholders stand for."""
        folder, binding, task = f"{self.trail.folder}/files", branch.proposal.binding, branch.lead.task
        os.makedirs(folder, exist_ok=True)
        document = os.path.join(self.root, binding.source.path)
        if binding.is_implicit:
            document = f"{self.trail.folder}/task.json"
            fields = task.model_dump(include={"id", "kind", "objective", "protocol", "profile"}, exclude_none=True)
            write_whole(document, json.dumps(fields))
        inputs = {f"input.{name}": value for name, value in self.position.started["inputs"].items()}
        transcript = f"{self.trail.folder}/{self.position.transcript}"
        return {"run_directory": folder, "task": document, "transcript": transcript, **inputs}


def _how_it_ended(ending: Exit) -> str:
    last = next((line.strip()[:200] for line in reversed(ending.output.splitlines()) if line.strip()), "")
    return ending.cause + (f"; it printed: {last}" if last else "")


def run_command_step(drive: Drive, place: Place, step: CommandStep) -> str:
    """Gives the failure, if there is one. A check that fails is no failure of the step: it is evidence."""
    failure = ""
    for _ in range(step.retries + 1):
        branch = drive.branch()
        what = step.description or shlex.join(step.run)
        folder = drive.begin(place, what)
        role = drive.course.role(place[0], step.evidence) if step.evidence else ""
        run = _run(drive, branch, step, what, is_red=role == "red")
        write_whole(f"{drive.trail.folder}/{folder}/output.txt", run.exit.output)
        if step.output:
            write_whole(f"{drive.trail.folder}/files/{step.output}", run.exit.output)
        if run.exit.status is None:
            failure = drive.finish(place, _how_it_ended(run.exit))
        elif not step.evidence or step.evidence.kind == "diff":
            # Only git says what changed, so a `diff` step has no verdict to give.
            is_expected = step.evidence or bool(run.exit.status) == (step.expect == "failure")
            return drive.finish(place, "" if is_expected else f"expected {step.expect}: {_how_it_ended(run.exit)}")
        elif not (failure := _submit(drive, branch, place, step, step.evidence, run, f"{folder}/result.json")):
            break
    return failure


def _run(drive: Drive, branch: Branch, step: CommandStep, what: str, *, is_red: bool) -> Run:
    values, config = drive.values(branch), branch.rules.config
    tests = red.BranchTests(branch.proposal, config)
    changed = tests.for_step(step)
    if step.evidence and is_red and any(paths.is_source(path, branch.rules) for path in branch.proposal.paths):
        # The work is already there, so its tests are replayed on the base. The bench has a run directory of its own.
        known = {name: value for name, value in values.items() if name != "run_directory"}
        check = Check("red", step.model_copy(update={"run": _filled(step.run, known)}), step.evidence)
        with bench_for(branch, [check]) as bench:
            return bench.in_scratch(check, tests.red_commit(), "the base with the branch's tests", changed)
    outputs = list(step.evidence.files.items()) if step.evidence else []
    progress = drive.watcher(what)
    return run_step(step, outputs, RunPlace(drive.root, step_environment(), values), config.timeout, changed, progress)


def _filled(words: tuple[str, ...], known: dict[str, str]) -> tuple[str, ...]:
    return tuple(PLACEHOLDER.sub(lambda found: known.get(found[1], found[0]), word) for word in words)


def _submit(
    drive: Drive, branch: Branch, place: Place, step: CommandStep, evidence: StepEvidence, run: Run, kept_as: str
) -> str:
    role = drive.course.role(place[0], evidence)
    if role == "red":
        # What counts here is whether the tests fail, whatever the step expects.
        step, evidence = step.model_copy(update={"expect": "success"}), evidence.model_copy(update={"coverage": None})
    name = evidence.suite or evidence.tool or ("unit" if evidence.kind == "test_result" else evidence.kind)
    seen = seen_in_run(Check(name, step, evidence), run, drive.clock())
    if seen.truth is Truth.UNKNOWN or not seen.records:
        if role == "red" and not drive.position.started["replays"]:
            # No rule asks for a first result, so the lack of one holds nothing up.
            return drive.finish(place)
        return drive.finish(
            place, f"{seen.result.fault or 'it gave no record that counts'} ({_how_it_ended(run.exit)})"
        )
    keep_seen(drive.trail, kept_as, seen)
    trees = {"before": branch.tree, "after": drive.branch().tree}
    failed = seen.truth is Truth.FALSE
    return drive.finish(place, role=role, failed=failed, records=dump_records(seen.records), result=kept_as, **trees)


def run_llm_step(drive: Drive, place: Place, step: LlmStep) -> str:
    standing, index = drive.look(), f"{drive.trail.folder}/index"
    branch, position = standing.branch, drive.position
    policy = _policy(drive, branch, step)
    # A step that was cut short, or stopped for what it wrote, still answers for that.
    with suppress(FileNotFoundError):
        os.unlink(f"{index}.lock" if position.baseline else index)
    baseline = position.baseline or work_tree(branch.repository, index)
    if position.baseline:
        _written(drive, branch, policy, baseline, index)
    files = {path: read_whole(os.path.join(drive.root, path)) for path in expand(step.context, drive.values(branch))}
    if missing := [path for path, data in files.items() if data is None]:
        return drive.finish(place, f"the context file {listed(missing)} is missing")
    context = {path: (data or b"")[-_CONTEXT_KEPT:].decode(errors="replace") for path, data in files.items()}
    request = request_for(step, branch.lead.task, policy, standing.explained(standing.ahead), context)
    write_whole(f"{drive.trail.folder}/policy.json", json.dumps(policy._asdict()))
    what = step.description or f"harness {step.harness}"
    transcript = drive.begin(place, what, baseline=baseline, tools=request["tools"]) + "/transcript"
    write_whole(drive.runs.policy_path, json.dumps(policy._asdict()))
    try:
        kept = f"{drive.trail.folder}/{transcript}"
        ending = run_harness(step, request, policy, branch.rules.config, drive.root, kept, drive.watcher(what))
    finally:
        with suppress(FileNotFoundError):
            os.unlink(drive.runs.policy_path)
    changed = _written(drive, branch, policy, baseline, index)
    failure = "" if ending.status == 0 else f"harness {step.harness}: {_how_it_ended(ending)}"
    return drive.finish(place, failure, transcript=transcript, changed=changed)


def _policy(drive: Drive, branch: Branch, step: LlmStep) -> Policy:
    """A step that begins again does so under the policy that it first had, which its own writes cannot have moved."""
    if drive.position.baseline and (kept := read_whole(f"{drive.trail.folder}/policy.json")):
        return Policy(**json.loads(kept))
    return branch.policy(drive.position.states, step.scope, is_driven=True)


def _written(drive: Drive, branch: Branch, policy: Policy, baseline: str, index: str) -> list[str]:
    """The paths that have changed since `baseline`. If one should not have, the run stops and the file stays."""
    change = Change(branch.repository, baseline, work_tree(branch.repository, index))
    if found := list(violations(change, policy, drive.root)):
        for path, refusal in found[:100]:
            drive.log("violation", state=policy.state, target=path, **refusal._asdict())
        reason = f"the step wrote {listed(path for path, _ in found)}: {found[0][1].detail}"
        again = (
            f"aep-gate drive resume  # after undoing that; nothing was deleted, and tree {baseline[:12]} is from before"
        )
        raise EndOfRun("stopped", reason, found[0][1].rule, next=again)
    return list(change.paths)


def run_operator_step(drive: Drive, place: Place, step: OperatorStep) -> str:
    """One signed record answers one step, so two pauses take two records."""
    branch = drive.branch()
    for key, words in branch.said().items():
        if drive.position.answers.get(key, place) == place:
            return drive.finish(place, answer=key, what=words)
    reason = "; ".join((step.prompt.strip(), *(f"not counted: {text}" for text in branch.people.ignored)))
    raise EndOfRun("paused", reason, f"operator step {place[1]} of {place[0]}", next=how_to_sign(branch))


def how_to_sign(branch: Branch, command: str = "aep-gate approve") -> str:
    first = "" if branch.commit == branch.repository.head else ", once the work is committed"
    return f"{command}  # by a person other than the author{first}; then `aep-gate drive resume`"
