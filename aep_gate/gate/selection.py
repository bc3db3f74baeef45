"""Which of a step map's commands are checks."""

import posixpath
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING

from aep_gate.changes.other_files import is_lock_file
from aep_gate.documents.identifiers import split_ref
from aep_gate.documents.project import HOME, Project
from aep_gate.documents.step_map import CommandStep, StepEvidence, StepMap
from aep_gate.documents.topics import meaning_of, needs_checks
from aep_gate.engine.plan import Plan
from aep_gate.runner.checks import Check, Selection
from aep_gate.verdict import InvalidError

if TYPE_CHECKING:
    from aep_gate.gate.demands import Demands
    from aep_gate.gate.proposal import Proposal

_LAUNCHERS = ("npx", "cargo", "go")
_OPENINGS = ("services", "writable", "reset")


def checks_for(proposal: "Proposal", demands: "Demands") -> Selection:
    """If any rule needs a check, all of them run."""
    if not proposal.files or not needs_checks(demands.topics):
        return Selection()
    plans = [planned.plan for planned in demands.plans.each]
    every = select(demands.rules, workflows_with_checks(plans) or [plans[0].workflow.id])
    affected = [check for check in every.on_head if _is_affected(check, proposal, demands)]
    # The gate cannot make up a step's own records, so one that a rule needs runs if no other gives them.
    lacking = {meaning_of(topic).evidence for topic in demands.topics} - {check.evidence.kind for check in affected}
    affected += [check for check in every.on_head if check.evidence.record and check.evidence.kind in lacking]
    return Selection(
        on_head=[check for check in every.on_head if check in affected],
        on_red=[check for check in every.on_red if _is_affected(check, proposal, demands)],
        not_affected=[check for check in every.on_head if check not in affected],
    )


def _is_affected(check: Check, proposal: "Proposal", demands: "Demands") -> bool:
    """Check settings and lock files also act on the packages in the folders below them."""
    if not check.step.paths or proposal.rules.changed or any(map(check.is_affected_by, proposal.paths)):
        return True
    shared = [path for edit in demands.contents.settings_edits for path in edit.file.paths]
    shared += [path for path in proposal.paths if is_lock_file(path) or posixpath.basename(path) == "conftest.py"]
    return any(f"/{check.step.cwd}/".startswith(posixpath.join("/", posixpath.dirname(path), "")) for path in shared)


def uncovered_source(selection: Selection, demands: "Demands") -> list[str] | None:
    """The changed source files that no test step runs for. None if some test step runs for every change."""
    tests = [check for check in (*selection.on_head, *selection.not_affected) if check.evidence.kind == "test_result"]
    if not tests or not all(check.step.paths for check in tests):
        return None
    changed = [edit.path for edit in demands.contents.acting_edits]
    return [path for path in changed if not any(check.is_affected_by(path) for check in tests)]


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
    on_red = [_opened_like(check, on_head) for check in _as_checks(early) if check.evidence.kind == "test_result"]
    # With no test step before the implementation, the unit suite is replayed as it is.
    return Selection(on_head, on_red or [check for check in on_head if check.evidence.is_the_unit_suite])


def _opened_like(check: Check, on_head: Iterable[Check]) -> Check:
    """Gives a step that runs some of a suite's tests what that suite's own step opens to experiments."""
    for other in on_head:
        if other.evidence.counts_tests and (other.suite, other.step.cwd) == (check.suite, check.step.cwd):
            opened = {key: getattr(check.step, key) or getattr(other.step, key) for key in _OPENINGS}
            return check._replace(step=check.step.model_copy(update=opened))
    return check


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
        checks.setdefault((step.cwd, step.run, step.expect, evidence), Check(name, step, evidence))
    return list(checks.values())


def name_of(step: CommandStep, evidence: StepEvidence) -> str:
    name = _name_by_its_work(step, evidence)
    return f"{name}:{step.cwd}" if step.cwd else name


def _name_by_its_work(step: CommandStep, evidence: StepEvidence) -> str:
    if evidence.kind == "test_result":
        return evidence.suite or "unit"
    if evidence.tool or evidence.kind != "static_analysis":
        return evidence.tool or evidence.kind.replace("_", "-")
    words = [word for word in step.run if not word.startswith("-")] or ["static-analysis"]
    is_launched = len(words) > 1 and (step.run[1] == "-m" or words[0] in _LAUNCHERS)
    return posixpath.basename(words[1] if is_launched else words[0])
