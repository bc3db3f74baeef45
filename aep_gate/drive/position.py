"""Where a run stands, worked out from its trail alone. That is what lets a killed run resume exactly."""

from dataclasses import dataclass, field

from aep_gate.errors import GateError
from aep_gate.guard.runs import Event, Trail

Place = tuple[str, int]
"""A state, and the number of one of its steps, from 1."""

ROLLBACK = 0
"""The number that a state's rollback command has among its steps."""
FINAL = ("complete", "aborted", "rolled-back")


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
    ended: Event | None = None
    results: dict[Place, Event] = field(default_factory=dict)
    """The latest run of each step that describes the tree."""
    trees: dict[Place, str] = field(default_factory=dict)
    """The tree that each of those results holds for."""
    observations: list[Event] = field(default_factory=list)
    """The steps that describe the world, such as a deployment, in order."""
    answers: dict[str, Place] = field(default_factory=dict)
    """Which operator step each person's record has answered."""
    noted: set[str] = field(default_factory=set)
    baseline: str = ""
    """The tree before an llm step whose writes have not passed the check of its scope yet."""
    transcript: str = ""
    launches: int = 0
    rolled_back: bool = False

    @staticmethod
    def of(trail: Trail) -> "Position":
        events = trail.events()
        try:
            position = Position(events[0], [events[0]["state"]], [events[0]["state"]])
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
                to = event["to"]
                self.states.append(to)
                self.way = [*(self.way[: self.way.index(to)] if to in self.way else self.way), to]
                self.done, self.retries, self.transcript = 0, 0, ""
            case "retry":
                self.done, self.retries = 0, self.retries + event["counts"]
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

    def _finish(self, event: Event) -> None:
        place = (event["state"], event["step"])
        self.baseline = ""
        if event.get("failure"):
            return
        if place == (self.state, self.done + 1):
            self.done += 1
        self.rolled_back = event["step"] == ROLLBACK
        self.transcript = event.get("transcript", self.transcript)
        if "answer" in event:
            self.answers[event["answer"]] = place
        if "role" in event:
            # What a check leaves in the tree, such as its report, does not outdate the checks before it.
            self.trees = {at: event["after"] if tree == event["before"] else tree for at, tree in self.trees.items()}
        if event.get("role") == "observation":
            self.observations.append(event)
        elif "role" in event:
            self.results[place], self.trees[place] = event, event["after"]

    def having(self, role: str) -> dict[Place, Event]:
        return {place: event for place, event in self.results.items() if event["role"] == role}
