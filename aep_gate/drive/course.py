"""The step map as a run walks it."""

from collections.abc import Mapping
from hashlib import sha256
from typing import NamedTuple

from aep_gate.documents.identifiers import split_ref
from aep_gate.documents.source import suggest
from aep_gate.documents.step_map import CommandStep, LlmStep, StateSteps, Step, StepEvidence, StepMap
from aep_gate.documents.workflow import Workflow
from aep_gate.drive.branch import Branch
from aep_gate.drive.position import Place, Role
from aep_gate.errors import GateError
from aep_gate.gate.selection import name_of, selection_of, step_maps
from aep_gate.runner.checks import Check, Selection

# Evidence of these kinds describes something outside the tree, so a later edit does not outdate it.
_OBSERVATIONS = ("deployment_result", "metric_observation", "health_observation", "trace_conformance", "artifact")


class Course(NamedTuple):
    map: StepMap
    workflow: Workflow
    states: Mapping[str, StateSteps]
    """Every state of the workflow, including those for which the map has no steps."""

    @property
    def digest(self) -> str:
        """A run can be resumed only while this stays the same."""
        shape = [self.workflow.id, *self.states, self.map.model_dump_json(exclude_defaults=True)]
        return sha256("\n".join(shape).encode()).hexdigest()

    @property
    def steps(self) -> dict[Place, Step]:
        found: dict[Place, Step] = {}
        for state, entry in self.states.items():
            for number, step in enumerate(entry.steps, start=1):
                found[state, number] = step
        return found

    @property
    def has_a_model(self) -> bool:
        return any(isinstance(step, LlmStep) for step in self.steps.values())

    def role(self, state: str, evidence: StepEvidence) -> Role:
        if evidence.kind == "test_result" and state in self.workflow.before_implementation():
            return Role.RED
        return Role.OBSERVATION if evidence.kind in _OBSERVATIONS else Role.CHECK

    def evidence(self, *roles: Role) -> dict[Place, tuple[CommandStep, StepEvidence]]:
        """The commands that give evidence in one of these roles."""
        found: dict[Place, tuple[CommandStep, StepEvidence]] = {}
        for (state, number), step in self.steps.items():
            if isinstance(step, CommandStep) and step.evidence and self.role(state, step.evidence) in roles:
                found[state, number] = (step, step.evidence)
        return found

    def check_at(self, place: Place) -> Check | None:
        step = self.steps.get(place)
        if not isinstance(step, CommandStep) or not step.evidence:
            return None
        return Check(name_of(step, step.evidence), step, step.evidence)

    @property
    def selection(self) -> Selection:
        """The steps that the gate's proofs can run by themselves."""
        early = [step for step, _ in self.evidence(Role.RED).values()]
        late = [step for step, _ in self.evidence(Role.CHECK).values()]
        return selection_of(early, late)


def find_course(branch: Branch, named: str | None) -> Course:
    workflow = branch.lead.workflow
    step_map = _find_step_map(branch, workflow, named or branch.rules.config.drive)
    if split_ref(step_map.workflow)[0] != workflow.id and not _can_stand_in(step_map, workflow):
        message = f"step map {step_map.id} drives {step_map.workflow}, and the task follows {workflow.id}"
        raise GateError(message, "name a map for that workflow with --map")
    states = {name: step_map.states.get(name) or StateSteps() for name in workflow.states}
    return Course(step_map, workflow, states)


def _find_step_map(branch: Branch, workflow: Workflow, named: str | None) -> StepMap:
    """The named one, or else the one that `check` would take its commands from."""
    shelf = branch.rules.book.step_maps
    hint = f"put one under .engineering/drivers/ on {branch.proposal.commits.rules.ref.name}, which holds the rules"
    hint += ", or pass --rules"
    if named:
        if step_map := shelf.get(named):
            return step_map
        raise GateError(f"no step map is named `{named}`", suggest(named, shelf.ids(), hint))
    if found := step_maps(branch.rules, [workflow.id]):
        return found[0]
    raise GateError(f"no step map drives workflow {workflow.id}", hint)


def _can_stand_in(step_map: StepMap, workflow: Workflow) -> bool:
    """As in `check`, another workflow's map will do if it only runs checks, in states that this workflow has too."""
    for state, entry in step_map.states.items():
        if state not in workflow.states:
            return False
        if not all(isinstance(step, CommandStep) and step.evidence for step in entry.steps):
            return False
    return True


def with_a_red_step(course: Course) -> Course:
    """As in `check`, a map with no test step before implementation has its unit suite run there too."""
    state = _last_state_before_implementation(course.workflow)
    if state is None or course.evidence(Role.RED):
        return course
    unit_steps = []
    for step, evidence in course.evidence(Role.CHECK).values():
        if evidence.is_the_unit_suite and "transcript" not in step.placeholders():
            unit_steps.append(step)
    entry = course.states[state]
    extended = entry.model_copy(update={"steps": (*entry.steps, *unit_steps)})
    return course._replace(states={**course.states, state: extended})


def _last_state_before_implementation(workflow: Workflow) -> str | None:
    coding = workflow.in_phase("implementation")
    if not coding:
        return None
    way = workflow.route(workflow.initial, coding[0])
    return way[-2] if len(way) >= 2 else None
