"""The facts about work plans and verify records. They are the author's own word, so they yield no record."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from aep_gate.documents.model import Facts, FactValue
from aep_gate.verdict import Finding
from aep_gate.workplans.targets import is_target
from aep_gate.workplans.task_files import TaskFiles, results_not_passed, wording


class Progress(NamedTuple):
    facts: Facts
    findings: Mapping[str, Sequence[Finding]]
    """For a fact, the files, steps or risks that it counts."""


def progress(tasks: Sequence[TaskFiles], changed_source: Sequence[str]) -> Progress:
    """Several tasks count as one: their targets and steps add up, and each verify must have passed."""
    of_plans = _of_work_plans([task for task in tasks if task.has_work_plan], changed_source)
    of_verifies = _of_verify_records(tasks)
    return Progress({**of_plans.facts, **of_verifies.facts}, {**of_plans.findings, **of_verifies.findings})


def _of_work_plans(tasks: Sequence[TaskFiles], changed_source: Sequence[str]) -> Progress:
    if not tasks:
        return Progress({"plan.exists": False}, {})
    strays, deviations = _outside_the_targets(tasks, changed_source)
    steps = [step for task in tasks for step in task.steps]
    open_steps = [step.entry.finding(f"`{step.id}` is {step.status}") for step in steps if step.status != "done"]
    facts = {
        "plan.exists": True,
        "plan.stray_files": len(strays),
        "plan.deviations": len(deviations),
        "plan.steps.total": len(steps),
        "plan.steps.done": len(steps) - len(open_steps),
        "plan.steps.open": len(open_steps),
        "plan.accepted_limits": sum(len(task.limits) for task in tasks),
    }
    return Progress(facts, {"plan.stray_files": strays, "plan.deviations": deviations, "plan.steps.open": open_steps})


def _outside_the_targets(
    tasks: Sequence[TaskFiles], changed_source: Sequence[str]
) -> tuple[list[Finding], list[Finding]]:
    """The changed files that no step targets: the strays, and the deviations, which titled work accounts for."""
    targets = []
    titled_work = []
    for task in tasks:
        targets += task.targets
        for row in task.titled_work:
            its_targets = [path.text for path in row.get("target_files").items]
            titled_work.append((row.get("title").text, its_targets))

    strays = []
    deviations = []
    for path in changed_source:
        if is_target(path, targets):
            continue
        titles = [title for title, its_targets in titled_work if is_target(path, its_targets)]
        if titles:
            deviations.append(Finding(f"outside the plan, for `{titles[0]}`", path))
        else:
            strays.append(Finding("no writing step has it in `target_files`", path))
    return strays, deviations


def _of_verify_records(tasks: Sequence[TaskFiles]) -> Progress:
    missing = []
    failures = []
    risks = []
    for task in tasks:
        if not task.has_verify:
            missing.append(Finding("the file is missing", task.verify.source.path))
            continue
        for result in results_not_passed(task.verify):
            failures.append(result.finding(f"`{result.key}` is {result.text or 'missing'}"))
        risks += [risk.finding(wording(risk)) for risk in task.open_risks]

    facts: dict[str, FactValue] = {"verify.exists": not missing, "verify.open_risks": len(risks)}
    # While a record is missing and none has failed, `verify.passed` stays unknown.
    if failures:
        facts["verify.passed"] = False
    elif not missing:
        facts["verify.passed"] = True
    return Progress(facts, {"verify.open_risks": risks, "verify.passed": missing + failures})
