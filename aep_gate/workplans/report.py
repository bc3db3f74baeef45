"""What the review of a branch's work plans is given, and what it gives back.

Every `check` imports this module, so it imports none of Weyaw's readers.
"""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from aep_gate.documents.model import Facts
from aep_gate.verdict import Finding, Graph, NextStep, Problem, Topic
from aep_gate.workplans.folders import TaskFolders

NO_WORK_PLAN: Facts = {"plan.exists": False, "plan.under_way": False, "verify.exists": False}


class BranchWork(NamedTuple):
    """A branch, as far as work plans are concerned with it."""

    folders: TaskFolders
    """The base, the tree that would land, and every path that the branch touches."""
    bound_task: str
    held_tasks: Sequence[str]
    """The tasks whose work plan or verify record the branch is held to."""
    written: Sequence[str]
    """The paths that the branch adds or changes."""
    source: Sequence[str]
    """The source files that it adds, changes or removes, which a work plan must target."""
    changes_the_project: bool
    """Whether it changes anything but rules, tasks and the workspace's data."""


class Concern(Enum):
    """What an author may do only with a person's approval."""

    NEW_LIMITS = auto()
    DEVIATION = auto()
    REMOVAL = auto()


class Advice(NamedTuple):
    """What lies behind a fact, and what to type to put it right."""

    findings: Sequence[Finding]
    next: NextStep


class WorkPlanReport(NamedTuple):
    """The defaults describe a branch that has no work plan and leaves the workspace alone."""

    facts: Facts = NO_WORK_PLAN
    problems: Sequence[Problem] = ()
    """Where files break their contracts."""
    history_problems: Sequence[Problem] | None = None
    """Where files changed in a way that Weyaw forbids. None if there was no history to check."""
    to_approve: Mapping[Concern, Sequence[Finding]] = {}
    """Only the concerns that the branch raises."""
    graphs: Sequence[Graph] = ()
    advice: Mapping[Topic, Advice] = {}

    @property
    def relaxations(self) -> list[str]:
        return [str(finding) for findings in self.to_approve.values() for finding in findings]


def needs_review(folders: TaskFolders, held_tasks: Sequence[str]) -> bool:
    """Decided from names alone. If not, the default report stands and no file need be read."""
    return bool(held_tasks or folders.touched or folders.changes_workspace)
