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
from aep_gate.drive.baseline import Baseline
from aep_gate.drive.branch import Branch, RunOptions
from aep_gate.drive.course import Course
from aep_gate.drive.harness import request_for, run_harness
from aep_gate.drive.kept_results import dump_records, keep_observation
from aep_gate.drive.permissions import policy_for
from aep_gate.drive.position import Place, Position, Role
from aep_gate.drive.situation import Situation
from aep_gate.drive.violations import violations
from aep_gate.gate.check_results import observed_in_run
from aep_gate.gate.observations import runner_terms
from aep_gate.gate.selection import name_of
from aep_gate.gate.task_binding import task_document
from aep_gate.guard.policy import Policy
from aep_gate.guard.runs import Event, Runs, Trail, read_whole, write_whole
from aep_gate.proofs.suites import changed_test_files, runnable, trial_as_written
from aep_gate.report.summary import listed
from aep_gate.runner.check_runner import open_runner
from aep_gate.runner.checks import Check, Selection
from aep_gate.runner.environment import step_environment
from aep_gate.runner.process import Exit
from aep_gate.runner.step_commands import expand
from aep_gate.runner.step_runs import Run, Site, Trial, run_step
from aep_gate.runner.steps import Watcher
from aep_gate.verdict import Truth

_CONTEXT_KEPT = 64 * 1024
_LINE_SHOWN = 200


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
        return Branch(self.root, RunOptions.of(self.position), self.clock())

    def look(self) -> Situation:
        return Situation(self.branch(), self.course, self.position, self.trail)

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
            write_whole(document, task_document(binding, task).decode())
        inputs = {f"input.{name}": value for name, value in self.position.started["inputs"].items()}
        transcript = f"{self.trail.folder}/{self.position.transcript}"
        return {"run_directory": folder, "task": document, "transcript": transcript, **inputs}


def _how_it_ended(ending: Exit) -> str:
    lines = ending.output.strip().splitlines()
    return f"{ending.cause}; it printed: {lines[-1].strip()[:_LINE_SHOWN]}" if lines else ending.cause


def run_command_step(drive: Drive, place: Place, step: CommandStep) -> str:
    """Gives the failure, if there is one. A check that fails is no failure of the step: it is evidence."""
    failure = ""
    for _ in range(step.retries + 1):
        branch = drive.branch()
        what = step.description or shlex.join(step.run)
        folder = drive.begin(place, what)
        role = drive.course.role(place[0], step.evidence) if step.evidence else None
        run = _run(drive, branch, step, what, is_red=role is Role.RED)
        write_whole(f"{drive.trail.folder}/{folder}/output.txt", run.exit.output)
        if step.output:
            write_whole(f"{drive.trail.folder}/files/{step.output}", run.exit.output)
        if run.exit.status is None:
            failure = drive.finish(place, _how_it_ended(run.exit))
        elif not step.evidence:
            is_expected = bool(run.exit.status) == (step.expect == "failure")
            return drive.finish(place, "" if is_expected else f"expected {step.expect}: {_how_it_ended(run.exit)}")
        elif step.evidence.kind == "diff":
            # Only git says what changed, so such a step has no verdict to give.
            return drive.finish(place)
        else:
            failure = _submit(drive, branch, place, step, step.evidence, run, f"{folder}/result.json")
        if not failure:
            break
    return failure


def _run(drive: Drive, branch: Branch, step: CommandStep, what: str, *, is_red: bool) -> Run:
    values = drive.values(branch)
    demands = branch.demands
    check = Check("red", step, step.evidence) if step.evidence else None
    trial = (
        trial_as_written(check, demands.contents) if check else Trial(runnable(changed_test_files(demands.contents)))
    )
    if check and is_red and demands.contents.acting_edits:
        # The work is already there, so its tests are replayed on the base, with a run directory of their own.
        known = {name: value for name, value in values.items() if name != "run_directory"}
        check = check._replace(step=step.model_copy(update={"run": _filled(step.run, known)}))
        terms = runner_terms(branch.proposal, demands, Selection([check]), branch.request(None))
        with open_runner(branch.repository, terms) as runner:
            return runner.experiments.run(check, demands.trees.red, "the base with the branch's tests", trial)
    outputs = list(step.evidence.files.items()) if step.evidence else []
    site = Site(drive.root, step_environment(), values)
    return run_step(step, outputs, site, branch.rules.config.timeout, trial, drive.watcher(what))


def _filled(words: tuple[str, ...], known: dict[str, str]) -> tuple[str, ...]:
    return tuple(PLACEHOLDER.sub(lambda found: known.get(found[1], found[0]), word) for word in words)


def _submit(
    drive: Drive, branch: Branch, place: Place, step: CommandStep, evidence: StepEvidence, run: Run, kept_as: str
) -> str:
    role = drive.course.role(place[0], evidence)
    if role is Role.RED:
        # What counts here is whether the tests fail, whatever the step expects.
        step = step.model_copy(update={"expect": "success"})
        evidence = evidence.model_copy(update={"coverage": None})
    observation = observed_in_run(Check(name_of(step, evidence), step, evidence), run, drive.clock())
    if observation.truth is Truth.UNKNOWN or not observation.records:
        if role is Role.RED and not drive.position.started["replays"]:
            # No rule asks for a first result, so the lack of one holds nothing up.
            return drive.finish(place)
        cause = observation.result.doubt or "it gave no record that counts"
        return drive.finish(place, f"{cause} ({_how_it_ended(run.exit)})")
    keep_observation(drive.trail, kept_as, observation)
    return drive.finish(
        place,
        role=role,
        failed=observation.truth is Truth.FALSE,
        records=dump_records(observation.records),
        result=kept_as,
        before=branch.tree,
        after=drive.branch().tree,
    )


def run_llm_step(drive: Drive, place: Place, step: LlmStep) -> str:
    situation = drive.look()
    branch, position = situation.branch, drive.position
    policy = _policy(drive, branch, step)
    # A step that was cut short, or stopped for what it wrote, still answers for that.
    baseline = Baseline(drive.root, drive.trail, position.baseline)
    if position.baseline:
        _written(drive, policy, baseline)
    failure = _launch(drive, place, step, situation, policy, baseline)
    baseline.store.remove()
    return failure


def _launch(drive: Drive, place: Place, step: LlmStep, situation: Situation, policy: Policy, baseline: Baseline) -> str:
    branch = situation.branch
    files = {path: read_whole(os.path.join(drive.root, path)) for path in expand(step.context, drive.values(branch))}
    if missing := [path for path, data in files.items() if data is None]:
        return drive.finish(place, f"the context file {listed(missing)} is missing")
    context = {path: (data or b"")[-_CONTEXT_KEPT:].decode(errors="replace") for path, data in files.items()}
    request = request_for(step, branch.lead.task, policy, situation.explained(situation.ahead), context)
    write_whole(f"{drive.trail.folder}/policy.json", json.dumps(policy._asdict()))
    what = step.description or f"harness {step.harness}"
    transcript = drive.begin(place, what, baseline=baseline.tree, tools=request["tools"]) + "/transcript"
    write_whole(drive.runs.policy_path, json.dumps(policy._asdict()))
    try:
        kept = f"{drive.trail.folder}/{transcript}"
        ending = run_harness(step, request, policy, branch.rules.config, drive.root, kept, drive.watcher(what))
    finally:
        with suppress(FileNotFoundError):
            os.unlink(drive.runs.policy_path)
    changed = _written(drive, policy, baseline)
    failure = "" if ending.status == 0 else f"harness {step.harness}: {_how_it_ended(ending)}"
    return drive.finish(place, failure, transcript=transcript, changed=changed)


def _policy(drive: Drive, branch: Branch, step: LlmStep) -> Policy:
    """A step that begins again does so under the policy that it first had, which its own writes cannot have moved."""
    if drive.position.baseline and (kept := read_whole(f"{drive.trail.folder}/policy.json")):
        return Policy(**json.loads(kept))
    return policy_for(branch, drive.position.states, step.scope, is_driven=True)


def _written(drive: Drive, policy: Policy, baseline: Baseline) -> list[str]:
    """The paths that have changed since `baseline`. If one should not have, the run stops and the file stays."""
    change = baseline.change_since()
    if found := list(violations(change, policy, drive.root)):
        for path, refusal in found[:100]:
            drive.log("violation", state=policy.state, target=path, **refusal._asdict())
        reason = f"the step wrote {listed(path for path, _ in found)}: {found[0][1].detail}"
        objects = shlex.quote(baseline.store.objects)
        show = f"GIT_OBJECT_DIRECTORY={objects} git show {baseline.tree[:12]}:PATH"
        again = (
            f"aep-gate drive resume  # after undoing that; nothing was deleted, and `{show}` prints a file as it was"
        )
        raise EndOfRun("stopped", reason, found[0][1].rule, next=again)
    return list(change.paths)


def run_operator_step(drive: Drive, place: Place, step: OperatorStep) -> str:
    """One record that a person signed answers one step, so two pauses take two records."""
    branch = drive.branch()
    for record in branch.admitted.counted:
        if record.is_a_persons and drive.position.answers.get(record.key, place) == place:
            return drive.finish(place, answer=record.key, what=record.words)
    reasons = [step.prompt.strip(), *(f"not counted: {refusal}" for refusal in branch.admitted.refusals)]
    raise EndOfRun("paused", "; ".join(reasons), f"operator step {place[1]} of {place[0]}", next=how_to_sign(branch))


def how_to_sign(branch: Branch, command: str = "aep-gate approve") -> str:
    first = "" if branch.is_committed else ", once the work is committed"
    return f"{command}  # by a person other than the author{first}; then `aep-gate drive resume`"
