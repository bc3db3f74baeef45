"""Where a run stands, worked out from its trail alone. That is what lets a killed run resume exactly."""

from dataclasses import dataclass, field
from enum import StrEnum

from aep_gate.errors import GateError
from aep_gate.guard.runs import Event, Trail

Place = tuple[str, int]
"""A state, and the number of one of its steps, from 1."""

ROLLBACK = 0
"""The number that a state's rollback command has among its steps."""
FINAL = ("complete", "aborted", "rolled-back")
"""The statuses from which a run cannot be resumed."""


class Role(StrEnum):
    """What a command's evidence is for. Trails store these words."""

    RED = "red"
    """A test run before implementation, which gives the first test result."""
    CHECK = "check"
    """It describes the tree, and is run again once the tree has changed."""
    OBSERVATION = "observation"
    """It describes something outside the tree, such as a deployment."""


@dataclass
class Position:
    started: Event
    states: list[str]
    """Every state entered, the current one last."""
    way: list[str]
    """The same without the loops."""
    done: int = 0
    """How many steps of the current state are behind it."""
    retries: int = 0
    """How many retries the current state has used."""
    ended: Event | None = None
    results: dict[Place, Event] = field(default_factory=dict)
    """The latest run of each red step and each check."""
    trees: dict[Place, str] = field(default_factory=dict)
    """The tree that each of those results holds for."""
    observations: list[Event] = field(default_factory=list)
    """Every run of an observation, in order."""
    answers: dict[str, Place] = field(default_factory=dict)
    """Which operator step each person's record has answered."""
    noted: set[str] = field(default_factory=set)
    """The keys of the records that no step produced, such as approvals, which the trail already mentions."""
    baseline: str = ""
    """The tree before the last llm step, until what the step wrote has been checked against its scope."""
    transcript: str = ""
    """That of the current state's last llm step."""
    launches: int = 0
    """How many steps have been started, in all."""
    rolled_back: bool = False

    @staticmethod
    def of(trail: Trail) -> "Position":
        events = trail.events()
        try:
            started = events[0]
            position = Position(started, states=[started["state"]], way=[started["state"]])
            for event in events[1:]:
                position.apply(event)
        except (LookupError, TypeError):
            raise GateError(f"{trail.path} is damaged", "start a new run with `aep-gate drive run`") from None
        return position

    @property
    def state(self) -> str:
        return self.states[-1]

    @property
    def status(self) -> str:
        return self.ended["status"] if self.ended else "interrupted"

    def apply(self, event: Event) -> None:
        match event["event"]:
            case "transition":
                self._enter(event["to"])
            case "retry":
                self.done = 0
                # It is 0 when a person resumed the run, which uses up no retry.
                self.retries += event["counts"]
            case "step-started":
                self.launches += 1
                self.baseline = event.get("baseline", "")
            case "step":
                self._finish(event)
            case "record":
                self.noted.add(event["key"])
            case "ended":
                self.ended = event
            case "resumed":
                self.ended = None

    def _enter(self, state: str) -> None:
        self.states.append(state)
        if state in self.way:
            # The run has gone back, so the states since its earlier visit were a loop.
            self.way = self.way[: self.way.index(state)]
        self.way = [*self.way, state]
        self.done = 0
        self.retries = 0
        self.transcript = ""

    def _finish(self, event: Event) -> None:
        place = (event["state"], event["step"])
        self.baseline = ""
        if event.get("failure"):
            return
        # An outdated check may be run again out of turn, and that is no progress.
        if place == (self.state, self.done + 1):
            self.done += 1
        self.rolled_back = event["step"] == ROLLBACK
        self.transcript = event.get("transcript", self.transcript)
        if "answer" in event:
            self.answers[event["answer"]] = place
        if "role" in event:
            self._keep_evidence(place, event)

    def _keep_evidence(self, place: Place, event: Event) -> None:
        # What a command leaves in the tree, such as its report, does not outdate the checks before it.
        for earlier, tree in self.trees.items():
            if tree == event["before"]:
                self.trees[earlier] = event["after"]
        if event["role"] == Role.OBSERVATION:
            self.observations.append(event)
        else:
            self.results[place] = event
            self.trees[place] = event["after"]

    def having(self, role: Role) -> dict[Place, Event]:
        """The latest run of each step in a role."""
        return {place: event for place, event in self.results.items() if event["role"] == role}
