"""Which of a step map's commands are checks."""

import posixpath
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING

from aep_gate.documents.identifiers import split_ref
from aep_gate.documents.project import HOME, Project
from aep_gate.documents.step_map import CommandStep, StepEvidence, StepMap
from aep_gate.documents.topics import needs_checks
from aep_gate.engine.plan import Plan
from aep_gate.runner.checks import Check, Selection
from aep_gate.verdict import InvalidError

if TYPE_CHECKING:
    from aep_gate.gate.demands import Demands
    from aep_gate.gate.proposal import Proposal

_LAUNCHERS = ("npx", "cargo", "go")


def checks_for(proposal: "Proposal", demands: "Demands") -> Selection:
    """If any rule needs a check, all of them run."""
    if not proposal.files or not needs_checks(demands.topics):
        return Selection()
    plans = [planned.plan for planned in demands.plans.each]
    return select(demands.rules, workflows_with_checks(plans) or [plans[0].workflow.id])


def workflows_with_checks(plans: Iterable[Plan]) -> list[str]:
    return list(dict.fromkeys(plan.workflow.id for plan in plans if needs_checks(plan.topics)))


def step_maps(rules: Project, workflows: Collection[str]) -> list[StepMap]:
    """The map for each workflow. Raises `InvalidError` if there are several to choose from."""
    chosen: dict[str, StepMap] = {}
    for workflow in workflows:
        found = _candidates(rules, workflow)
        if len(found) > 1:
            source = rules.book.step_maps.loaded[found[-1].id].source
            message = f"workflow {workflow} has several step maps: {', '.join(each.id for each in found)}"
            raise InvalidError([source.problem("several_step_maps", message, "name one under `checks` in gate.yaml")])
        chosen.update({each.id: each for each in found})
    return list(chosen.values())


def _candidates(rules: Project, workflow: str) -> list[StepMap]:
    """The configured map comes first, then the project's own, then shared ones. Another workflow's stands in."""
    every = [step_map for step_map, _ in rules.book.step_maps.own()]
    own = [step_map for step_map, parsed in rules.book.step_maps.own() if parsed.source.path.startswith(f"{HOME}/")]
    configured = [step_map for step_map in every if step_map.id == rules.config.checks]
    for group in (configured, own, every):
        fitting = [step_map for step_map in group if split_ref(step_map.workflow)[0] == workflow]
        if fitting:
            return fitting
    return configured or (own if len(own) == 1 else [])


def select(rules: Project, workflows: Collection[str]) -> Selection:
    early, late = [], []
    for step_map in step_maps(rules, workflows):
        workflow = rules.book.workflows.get(split_ref(step_map.workflow)[0])
        before_implementation = workflow.before_implementation() if workflow else set()
        for state, step in _commands(step_map):
            if state in before_implementation:
                early.append(step)
            else:
                late.append(step)
    return selection_of(early, late)


def selection_of(early: Iterable[CommandStep], late: Iterable[CommandStep]) -> Selection:
    """From the steps before the implementation, and those after it."""
    on_head = _as_checks(late)
    on_red = [check for check in _as_checks(early) if check.evidence.kind == "test_result"]
    # With no test step before the implementation, the unit suite is replayed as it is.
    return Selection(on_head, on_red or [check for check in on_head if is_the_unit_suite(check.evidence)])


def is_the_unit_suite(evidence: StepEvidence) -> bool:
    return evidence.kind == "test_result" and evidence.suite in (None, "unit")


def _commands(step_map: StepMap) -> Iterator[tuple[str, CommandStep]]:
    for state, entry in step_map.states.items():
        yield from ((state, step) for step in entry.steps if isinstance(step, CommandStep))


def _as_checks(steps: Iterable[CommandStep]) -> list[Check]:
    """Each once, and with a name of its own. Steps that need a run of `drive` are left to it."""
    checks: dict[object, Check] = {}
    for step in steps:
        evidence = step.evidence
        needs_a_run = any(name == "transcript" or name.startswith("input.") for name in step.placeholders())
        if evidence is None or evidence.kind == "diff" or needs_a_run:
            continue
        name = usual = name_of(step, evidence)
        taken = {check.name for check in checks.values()}
        for number in range(2, len(taken) + 2):
            name = f"{usual}-{number}" if name in taken else name
        checks.setdefault((step.run, step.expect, evidence), Check(name, step, evidence))
    return list(checks.values())


def name_of(step: CommandStep, evidence: StepEvidence) -> str:
    if evidence.kind == "test_result":
        return evidence.suite or "unit"
    if evidence.tool or evidence.kind != "static_analysis":
        return evidence.tool or evidence.kind.replace("_", "-")
    words = [word for word in step.run if not word.startswith("-")] or ["static-analysis"]
    is_launched = len(words) > 1 and (step.run[1] == "-m" or words[0] in _LAUNCHERS)
    return posixpath.basename(words[1] if is_launched else words[0])
