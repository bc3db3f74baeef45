"""Workflows: states, and the guarded transitions between them."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property

from aep_gate.documents.identifiers import Dotted, Kebab, StateId
from aep_gate.documents.model import Flag, Many, Model, Positive, Table, Text, spelt
from aep_gate.documents.policies import NO_POLICY, CapabilityPolicy, FailurePolicy
from aep_gate.documents.predicate_parser import Condition
from aep_gate.documents.predicates import ALWAYS
from aep_gate.documents.principle import Timing
from aep_gate.documents.requirements import NOTHING, Requirements


def reach(start: str, onward: Callable[[str], Iterable[str]]) -> dict[str, str | None]:
    """Every node that can be reached from `start`, nearest first, with the node it is first reached from."""
    came_from: dict[str, str | None] = {start: None}
    queue = deque([start])
    while queue:
        node = queue.popleft()
        for other in onward(node):
            if other not in came_from:
                came_from[other] = node
                queue.append(other)
    return came_from


class State(Model):
    title: Text
    summary: str | None = None
    phases: Many[Kebab] = ()
    terminal: Flag = False
    irreversible: Flag = False
    requires: Requirements = spelt("requires", "require", default=NOTHING)
    capabilities: Table[CapabilityPolicy] = NO_POLICY
    on_failure: FailurePolicy | None = spelt("on_failure", "failure_policy", default=None)


class Transition(Model):
    origin: StateId = spelt("from")
    to: StateId
    description: str | None = None
    when: Condition = ALWAYS
    requires: Requirements = spelt("requires", "require", default=NOTHING)
    on_failure: FailurePolicy | None = spelt("on_failure", "failure_policy", default=None)


class Workflow(Model):
    id: Dotted
    version: Positive = 1
    title: Text
    summary: str | None = None
    initial: StateId
    states: dict[StateId, State]
    transitions: Many[Transition] = ()
    allow_unreachable_states: Flag = False

    @cached_property
    def leaving(self) -> Mapping[str, list[Transition]]:
        """Each state's transitions, in document order."""
        found: dict[str, list[Transition]] = {state: [] for state in self.states}
        for transition in self.transitions:
            found.setdefault(transition.origin, []).append(transition)
        return found

    def successors(self, state: str) -> list[str]:
        return [transition.to for transition in self.leaving.get(state, ())]

    def transition(self, start: str, end: str) -> Transition:
        """The transition between two states, which must exist."""
        return next(each for each in self.leaving[start] if each.to == end)

    def route(self, start: str, goal: str) -> list[str]:
        """The states along the shortest way from `start` to `goal`, or none if there is no way."""
        came_from = reach(start, self.successors)
        if goal not in came_from:
            return []
        backwards = [goal]
        while previous := came_from[backwards[-1]]:
            backwards.append(previous)
        return backwards[::-1]

    def at(self, timing: Timing) -> list[str]:
        """The states that a timing names."""
        if timing.scope == "state":
            return [timing.name] if timing.name in self.states else []
        return self.in_phase(timing.name)

    def in_phase(self, phase: str) -> list[str]:
        return [name for name, state in self.states.items() if phase in state.phases]

    def lacks(self, timings: Iterable[Timing]) -> list[Timing]:
        """The timings that name a phase or a state which this workflow does not have."""
        return [timing for timing in timings if timing.name and not self.at(timing)]

    def before_implementation(self) -> set[str]:
        """The states that lead to the implementation phase without having passed through it."""
        coding = set(self.in_phase("implementation"))

        def successors_until_coding(state: str) -> list[str]:
            return [] if state in coding else self.successors(state)

        early = set(reach(self.initial, successors_until_coding)) - coding
        return {state for state in early if coding.intersection(reach(state, self.successors))}

    def is_way_back(self, transition: Transition) -> bool:
        """Whether it returns to a state that lies on the shortest way to the one that it leaves."""
        return transition.to in self.route(self.initial, transition.origin)

    def requirement_sets(self, *, ways_back: bool = True) -> Iterator[Requirements]:
        """Those of the states and the transitions, with each guard as a set of its own."""
        for state in self.states.values():
            yield state.requires
        for transition in self.transitions:
            if not ways_back and self.is_way_back(transition):
                continue
            yield transition.requires
            if transition.when != ALWAYS:
                yield NOTHING.model_copy(update={"predicates": (transition.when,)})

    def failure_policies(self) -> Iterator[FailurePolicy]:
        """Those of the states and the transitions, with the ones that they fall back to."""
        parts: tuple[State | Transition, ...] = (*self.states.values(), *self.transitions)
        for part in parts:
            if part.on_failure:
                yield from part.on_failure.chain
