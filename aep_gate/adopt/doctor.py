"""`doctor`: what is wrong with a set-up, as it lies on disk."""

from collections.abc import Iterator
from typing import NamedTuple

from aep_gate.adopt import hooks, pipelines
from aep_gate.adopt.gaps import gaps
from aep_gate.adopt.origin import PLACEHOLDER
from aep_gate.adopt.programs import missing_programs
from aep_gate.adopt.survey import Survey
from aep_gate.documents.project import SIGNERS, Project
from aep_gate.documents.source import Source
from aep_gate.documents.task import Objective, Task
from aep_gate.documents.topics import needs_checks
from aep_gate.documents.work import Tasks
from aep_gate.engine.plan import Plan, resolve
from aep_gate.errors import GateError
from aep_gate.gate.rules_source import open_project
from aep_gate.gate.selection import select
from aep_gate.git.repository import Repository
from aep_gate.report.summary import count, first
from aep_gate.verdict import errors

OK, WARNING, ERROR = "ok", "warning", "error"


class Diagnosis(NamedTuple):
    """An error stops honest work or the gate itself. A warning may be a choice."""

    id: str
    level: str
    detail: str
    next: str = ""


def diagnose(repository: Repository) -> Iterator[Diagnosis]:
    survey = Survey.of(repository)
    project = open_project(survey.tree, repository.root)
    yield _history(repository, project)
    if not project.exists:
        yield Diagnosis("rules", ERROR, "this repository has no rules", "aep-gate init")
    elif problems := errors(project.problems):
        yield Diagnosis("rules", ERROR, f"{count(len(problems), 'problem')}: {problems[0]}", "aep-gate validate")
    else:
        try:
            yield from _rules(repository, project)
        except GateError as error:
            yield Diagnosis("rules", ERROR, error.message.partition("\n")[0], error.hint or "aep-gate validate")
    yield _hooks(repository, survey)
    yield from _pipelines(survey)


def _history(repository: Repository, project: Project) -> Diagnosis:
    named = project.config.base
    base = repository.branch(named) if named else repository.default_branch()
    if repository.is_shallow:
        detail = "the clone is shallow, so `check` has to fetch before it can find the merge base"
        return Diagnosis("history", WARNING if repository.remote else ERROR, detail, "git fetch --unshallow")
    if not repository.head:
        return Diagnosis("history", ERROR, "there is no commit yet", "git commit  # the first one, on the base branch")
    if not base:
        detail = f"the base branch `{named}` is not here" if named else "there is no default branch, main or master"
        return Diagnosis("history", ERROR, detail, "git fetch  # or name the base under `base` in gate.yaml")
    return Diagnosis("history", OK, f"the clone is whole, and the base is {base.name}")


def _plans(project: Project) -> Iterator[tuple[Plan, str]]:
    """A plan for each floor, then for each task, with the level of a gap in it: a task may be long finished."""
    default = project.floor_profile
    floors = [(rule.profile or default, rule.kind or "feature", rule.facts) for rule in project.config.paths]
    for profile, kind, facts in ((default, "feature", {}), *floors):
        merged = project.book.profile(profile)
        objective = Objective.model_construct(summary="any change")
        protocol = merged.protocols[-1] if merged else ""
        task = Task.model_construct(id="change", kind=kind, objective=objective, protocol=protocol, profile=profile)
        yield resolve(project.book, task, Source("gate.yaml"), given={"change.code": True, **facts}), ERROR
    tasks = Tasks(project.tree, project)
    for parsed in map(tasks.read, tasks.paths):
        yield resolve(project.book, parsed.require(), parsed.source), WARNING


def _rules(repository: Repository, project: Project) -> Iterator[Diagnosis]:
    plans = list(_plans(project))
    profiles = dict.fromkeys(plan.profile.id for plan, _ in plans)
    yield Diagnosis("rules", OK, f"the rules are valid, and use {', '.join(profiles)}")
    selection = select(project, {plan.workflow.id: None for plan, _ in plans if needs_checks(plan.topics)})
    commands = [check.step.run for check in (*selection.on_head, *selection.on_red)]
    yield from _programs([*commands, *([("ssh-keygen",)] if project.tree.under(SIGNERS) else [])], repository.root)

    # One diagnosis for each thing to add, since one step often satisfies several rules.
    wanting: dict[str, dict[str, None]] = {}
    levels: dict[str, str] = {}
    for plan, level in plans:
        for gap in gaps(project, plan):
            wanting.setdefault(gap.lacking, {})[f"`{gap.requirement}` ({gap.source})"] = None
            levels.setdefault(gap.lacking, level)
    for lacking, rules in wanting.items():
        detail = f"nothing configured can satisfy {', '.join(first(list(rules), 5))}"
        step = f"add {lacking}" if project.book.counts["step_maps"] else "aep-gate init  # writes the step map"
        yield Diagnosis("satisfiable", levels[lacking], detail, step)
    if not wanting:
        yield Diagnosis("satisfiable", OK, "every rule that needs a check has one")


def _programs(commands: list[tuple[str, ...]], root: str) -> Iterator[Diagnosis]:
    missing = list(dict.fromkeys(missing_programs(list(dict.fromkeys(commands)), root)))
    for program in missing:
        yield Diagnosis("programs", ERROR, f"`{program}` cannot be found", "install it, or activate its environment")
    if not missing:
        yield Diagnosis("programs", OK, "every program that the checks start is installed")


def _hooks(repository: Repository, survey: Survey) -> Diagnosis:
    try:
        config = hooks.read_config(survey.tree.read(hooks.CONFIG) or b"")
    except GateError as error:
        return Diagnosis("hooks", ERROR, error.message, error.hint)
    if not hooks.runs_the_gate(config):
        return Diagnosis("hooks", WARNING, f"{hooks.CONFIG} has none of the gate's hooks", "aep-gate init")
    if stages := hooks.missing_stages(repository):
        detail = f"these git hooks are not installed: {', '.join(stages)}"
        return Diagnosis("hooks", WARNING, detail, hooks.install_command(config))
    return Diagnosis("hooks", OK, "the git hooks are installed")


def _pipelines(survey: Survey) -> Iterator[Diagnosis]:
    running = pipelines.running_the_gate(survey)
    if not running:
        yield Diagnosis("workflow", WARNING, "no CI file runs the gate, and hooks can be skipped", "aep-gate init")
        return
    if unfilled := [path for path in running if PLACEHOLDER in survey.text(path)]:
        detail = f"{', '.join(unfilled)} does not say where the gate's repository is"
        yield Diagnosis("workflow", ERROR, detail, "aep-gate init --source OWNER/REPO@REV")
    else:
        yield Diagnosis("workflow", OK, f"the gate runs in {', '.join(running)}")
    if unowned := pipelines.unowned(survey, running):
        detail = f"no code owner protects {', '.join(unowned)}, so a pull request can change its own gate"
        yield Diagnosis("code-owners", WARNING, detail, pipelines.how_to_protect(survey, unowned))
    else:
        yield Diagnosis("code-owners", OK, "code owners cover the CI files that run the gate")
