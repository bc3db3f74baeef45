"""Step 4: one plan for each floor among the changed paths, and the task's own."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from aep_gate.documents.catalogue import Settler
from aep_gate.documents.identifiers import split_ref
from aep_gate.documents.model import Facts
from aep_gate.documents.project import Project
from aep_gate.documents.protocol import merge_protocols
from aep_gate.documents.task import Constraints, Overrides, Task
from aep_gate.documents.task_checks import is_at_least
from aep_gate.documents.topics import meaning_of
from aep_gate.engine.plan import Plan, resolve
from aep_gate.gate.paths import Floor, floors, is_source
from aep_gate.gate.task_binding import IMPLICIT_ID, Binding
from aep_gate.verdict import InvalidError, Problem, Topic, TopicKind

WORK_PLAN_PRINCIPLE = "plan-followed"


class Planned(NamedTuple):
    plan: Plan
    undeclared: Plan
    """The same plan without anything that the author declared. What it asks beyond `plan` is a relaxation."""


class Plans(NamedTuple):
    each: list[Planned]
    problems: list[Problem]
    """Why a declaration could not be honoured. The floors then hold without it."""

    @property
    def topics(self) -> frozenset[Topic]:
        return frozenset(topic for planned in self.each for topic in planned.plan.topics)

    @property
    def artifacts_asked(self) -> set[tuple[str, str]]:
        """The kinds of artifact that the rules look at, each with a status that they ask for or with none."""
        sets = (
            inner for planned in self.each for each in planned.undeclared.requirement_sets() for inner in each.nested()
        )
        asked = {(needed.kind, needed.status or "") for inner in sets for needed in inner.artifacts}
        facts = (meaning_of(topic) for topic in self.topics if topic.kind is TopicKind.FACT)
        counted = (fact for fact in facts if fact.artifact and fact.settled_by is not Settler.PERSON)
        return asked | {(fact.artifact, fact.status) for fact in counted}

    @property
    def strictest(self) -> Plan:
        return max((planned.plan for planned in self.each), key=lambda plan: len(plan.principles))


def resolve_plans(
    rules: Project,
    binding: Binding,
    paths: Sequence[str],
    added: Sequence[str],
    waived: Collection[str],
    submodules: Collection[str],
) -> Plans:
    """`added` are the artifacts that the branch adds, which are an implicit task's work."""
    # A task that is only a folder has an id of its own, and its work is found as the implicit task's is.
    work = (*added, f"task:{IMPLICIT_ID}") if binding.is_named else tuple(added)
    task = binding.task.model_copy(update={"derived_from": work}) if binding.is_implicit else binding.task
    plans = Plans([], list(binding.problems))
    for floor, its_paths in floors(paths, rules, submodules).items():
        observed = {"change.code": any(is_source(path, rules) for path in its_paths)}
        for profile, is_own in _profiles(floor, binding):
            undeclared = None
            try:
                undeclared = plan = _resolve(rules, binding, _bare(task, floor.kind), profile, floor, observed, waived)
                if not binding.is_implicit or binding.kind:
                    overrides = task.principle_overrides if is_own else Overrides.model_construct()
                    declared = task.model_copy(
                        update={"kind": binding.kind or floor.kind, "principle_overrides": overrides}
                    )
                    plan = _resolve(rules, binding, declared, profile, floor, observed, waived)
            except InvalidError as error:
                if undeclared is None and not is_own:
                    raise
                plans.problems.extend(error.problems)
            if undeclared:
                plans.each.append(Planned(plan, undeclared))
    return plans


def _profiles(floor: Floor, binding: Binding) -> Iterator[tuple[str, bool]]:
    """The floor's plan takes no overrides, so removing one of its principles takes a waiver."""
    yield floor.profile, False
    task = binding.task
    overrides = task.principle_overrides.add or task.principle_overrides.remove
    if not binding.is_implicit and (overrides or split_ref(task.profile)[0] != floor.profile):
        yield task.profile, True


def _bare(task: Task, kind: str) -> Task:
    nothing = {"constraints": Constraints.model_construct(), "principle_overrides": Overrides.model_construct()}
    return task.model_copy(update={"kind": kind, "subject": None, **nothing})


def _resolve(
    rules: Project, binding: Binding, task: Task, profile: str, floor: Floor, observed: Facts, waived: Collection[str]
) -> Plan:
    merged = rules.book.profile(profile)
    scales = merge_protocols((rules.book.protocols_of(merged) if merged else None) or ()).scales
    declared = task.constraints.facts
    of_paths = {
        p: value for p, value in floor.facts if p not in declared or not is_at_least(declared[p], value, scales)
    }
    task = task.model_copy(update={"profile": profile, "protocol": merged.protocols[-1] if merged else task.protocol})
    if binding.held_tasks:
        own = task.principle_overrides
        overrides = own.model_copy(update={"add": (*own.add, WORK_PLAN_PRINCIPLE)})
        task = task.model_copy(update={"principle_overrides": overrides})
    return resolve(rules.book, task, binding.source, given={**of_paths, **observed}, waived=waived)
