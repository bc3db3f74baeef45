"""One plan for each floor among the changed paths, and the task's own."""

from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from aep_gate.documents.catalogue import Settler
from aep_gate.documents.identifiers import split_ref
from aep_gate.documents.model import Facts
from aep_gate.documents.project import Project
from aep_gate.documents.protocol import merge_protocols
from aep_gate.documents.task import Constraints, Overrides, Task
from aep_gate.documents.task_checks import is_at_least
from aep_gate.documents.topics import meaning_of
from aep_gate.engine.plan import Plan, resolve
from aep_gate.gate.floors import Floor, every_floor, floors
from aep_gate.gate.task_binding import IMPLICIT_ID, NO_TASK, Binding
from aep_gate.verdict import InvalidError, Problem, Topic, TopicKind

if TYPE_CHECKING:
    from aep_gate.changes.contents import Contents
    from aep_gate.gate.proposal import Proposal
    from aep_gate.trust.admitted import Admitted

WORK_PLAN_PRINCIPLE = "plan-followed"
_NO_OVERRIDES = Overrides.model_construct()


class Planned(NamedTuple):
    plan: Plan
    undeclared: Plan
    """The same plan without anything that the author declared. What it asks beyond `plan` is a relaxation."""


class Plans(NamedTuple):
    each: Sequence[Planned]
    problems: Sequence[Problem]
    """Why a declaration could not be honoured. The floors then hold without it."""

    @property
    def topics(self) -> frozenset[Topic]:
        return frozenset().union(*(planned.plan.topics for planned in self.each))

    @property
    def has_a_horizon(self) -> bool:
        return any(needed.horizon for planned in self.each for needed in planned.plan.binding_evidence)

    @property
    def artifacts_asked(self) -> set[tuple[str, str]]:
        """The kinds of artifact that the rules look at, each with a status that they ask for or with none."""
        asked: set[tuple[str, str]] = set()
        for planned in self.each:
            for requirements in planned.undeclared.requirement_sets():
                for inner in requirements.nested():
                    asked.update((needed.kind, needed.status or "") for needed in inner.artifacts)
        for topic in self.topics:
            meaning = meaning_of(topic)
            if topic.kind is TopicKind.FACT and meaning.artifact and meaning.settled_by is not Settler.PERSON:
                asked.add((meaning.artifact, meaning.status))
        return asked

    @property
    def strictest(self) -> Plan:
        return max((planned.plan for planned in self.each), key=lambda plan: len(plan.principles))

    def lead(self, binding: Binding) -> Plan:
        """The plan of the task's own profile, or else the strictest."""
        named = split_ref(binding.task.profile)[0]
        own = [planned.plan for planned in self.each if planned.plan.profile.id == named]
        return own[-1] if own else self.strictest


class _Terms(NamedTuple):
    """What the plans for one floor share."""

    rules: Project
    binding: Binding
    floor: Floor
    observed: Facts
    waived: Collection[str]


def resolve_plans(
    rules: Project, proposal: "Proposal", contents: "Contents", admitted: "Admitted", added: Sequence[str] = ()
) -> Plans:
    """`added` are the artifacts that the branch adds, which are an implicit task's work."""
    binding = proposal.binding
    task = binding.task
    if binding.is_implicit:
        # A task that is only a folder has an id of its own, and its work is found as the implicit task's is.
        work = (*added, f"task:{IMPLICIT_ID}") if binding.is_named else tuple(added)
        task = task.model_copy(update={"derived_from": work})
    acting = {path for edit in contents.acting_edits for path in edit.file.paths}
    each, problems = [], list(binding.problems)
    for floor, paths in floors(proposal.paths, rules, proposal.submodules).items():
        observed = {"change.code": not acting.isdisjoint(paths), "author.is_agent": admitted.is_by_an_agent}
        terms = _Terms(rules, binding, floor, observed, admitted.waivers)
        for profile, is_the_tasks_own in _profiles(floor, binding):
            try:
                undeclared = _resolve(terms, _bare(task, floor.kind), profile)
            except InvalidError as error:
                if not is_the_tasks_own:
                    raise
                problems += error.problems
                continue
            try:
                plan = _declared(terms, task, profile, is_the_tasks_own) or undeclared
            except InvalidError as error:
                plan = undeclared
                problems += error.problems
            each.append(Planned(plan, undeclared))
    return Plans(each, problems)


def plans_of_any_change(rules: Project) -> list[Plan]:
    """The plan that each floor gives a change to source with no task."""
    plans = []
    for floor in every_floor(rules):
        terms = _Terms(rules, NO_TASK, floor, {"change.code": True}, ())
        plans.append(_resolve(terms, _bare(NO_TASK.task, floor.kind), floor.profile))
    return plans


def _profiles(floor: Floor, binding: Binding) -> Iterator[tuple[str, bool]]:
    """The floor's plan takes no overrides, so removing one of its principles takes a waiver."""
    yield floor.profile, False
    task = binding.task
    has_overrides = task.principle_overrides.add or task.principle_overrides.remove
    if not binding.is_implicit and (has_overrides or split_ref(task.profile)[0] != floor.profile):
        yield task.profile, True


def _bare(task: Task, kind: str) -> Task:
    nothing = {"constraints": Constraints.model_construct(), "principle_overrides": _NO_OVERRIDES, "subject": None}
    return task.model_copy(update={"kind": kind, **nothing})


def _declared(terms: _Terms, task: Task, profile: str, is_the_tasks_own: bool) -> Plan | None:
    """None if the author declared nothing."""
    binding = terms.binding
    if binding.is_implicit and not binding.kind:
        return None
    overrides = task.principle_overrides if is_the_tasks_own else _NO_OVERRIDES
    declared = task.model_copy(update={"kind": binding.kind or terms.floor.kind, "principle_overrides": overrides})
    return _resolve(terms, declared, profile)


def _resolve(terms: _Terms, task: Task, profile: str) -> Plan:
    book = terms.rules.book
    merged = book.profile(profile)
    protocols = book.protocols_of(merged) if merged else None
    scales = merge_protocols(protocols or ()).scales
    declared = task.constraints.facts
    # A task may raise a fact that its paths give, such as the risk, and never lower it.
    given = {}
    for path, value in terms.floor.facts:
        if path not in declared or not is_at_least(declared[path], value, scales):
            given[path] = value
    task = task.model_copy(update={"profile": profile, "protocol": merged.protocols[-1] if merged else task.protocol})
    if terms.binding.held_tasks:
        own = task.principle_overrides
        overrides = own.model_copy(update={"add": (*own.add, WORK_PLAN_PRINCIPLE)})
        task = task.model_copy(update={"principle_overrides": overrides})
    return resolve(book, task, terms.binding.source, given={**given, **terms.observed}, waived=terms.waived)
