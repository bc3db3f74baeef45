"""The steps that `check` passes over, in a step map that gives the checks. `drive` runs them."""

from collections.abc import Iterator

from aep_gate.documents.identifiers import split_ref
from aep_gate.documents.project import HOME, Project
from aep_gate.documents.source import Source
from aep_gate.documents.step_map import CommandStep, StepMap
from aep_gate.documents.vocabulary import HUMAN_VERIFIERS
from aep_gate.documents.workflow import Workflow
from aep_gate.verdict import Problem

_ADD_EVIDENCE = (
    "add `evidence`, such as `{kind: static_analysis, verifier: static-analyzer}`; "
    "keep steps that are for `drive` alone in a map of their own"
)


def in_step_maps(project: Project) -> Iterator[Problem]:
    for step_map, source in _maps_of_checks(project):
        if workflow := project.book.workflows.get(split_ref(step_map.workflow)[0]):
            yield from _passed_over(step_map, workflow, source)


def _maps_of_checks(project: Project) -> Iterator[tuple[StepMap, Source]]:
    config, book = project.config, project.book
    profiles = map(book.profile, (project.floor_profile, *(rule.profile for rule in config.paths if rule.profile)))
    workflows = {split_ref(profile.workflow or "")[0] for profile in profiles if profile}
    own = [(each, parsed.source) for each, parsed in book.step_maps.own() if parsed.source.path.startswith(HOME)]
    for step_map, source in own:
        if config.checks:
            gives_checks = step_map.id == config.checks
        else:
            gives_checks = len(own) == 1 or split_ref(step_map.workflow)[0] in workflows
        if gives_checks:
            yield step_map, source


def _passed_over(step_map: StepMap, workflow: Workflow, source: Source) -> Iterator[Problem]:
    early = workflow.before_implementation()
    for state, entry in step_map.states.items():
        verifies = any("verification" in phase for phase in workflow.states[state].phases)
        only_commands = all(isinstance(step, CommandStep) for step in entry.steps)
        for index, step in enumerate(entry.steps):
            if isinstance(step, CommandStep) and (verifies or only_commands) and (why := _why(step, state in early)):
                yield source.problem("no_effect", *why, ("states", state, "steps", index), warning=True)


def _why(step: CommandStep, is_early: bool) -> tuple[str, str] | None:
    evidence = step.evidence
    is_for_drive = step.output or any(name == "transcript" or name.startswith("input.") for name in step.placeholders())
    if is_for_drive:
        return None
    if evidence is None:
        return "the step has no `evidence`, so `check` never runs it", _ADD_EVIDENCE
    if evidence.kind in HUMAN_VERIFIERS or evidence.verifier in HUMAN_VERIFIERS.values():
        return "no step can speak for a person, so its record is dropped", "use a review, or `aep-gate approve`"
    if is_early and evidence.kind not in ("test_result", "diff"):
        return "before implementation `check` runs only tests, so it never runs this step", "move it under `verify`"
    return None
