"""`doctor`: what is wrong with a set-up, as it lies on disk."""

import os
import posixpath
from collections.abc import Iterator

from aep_gate.adopt import hooks, pipelines, reach
from aep_gate.adopt.diagnosis import Diagnosis, Level
from aep_gate.adopt.gaps import gaps
from aep_gate.adopt.origin import PLACEHOLDER
from aep_gate.adopt.programs import missing_programs
from aep_gate.adopt.sandbox_check import diagnose_the_sandbox
from aep_gate.adopt.step_places import misplaced
from aep_gate.changes.step_files import Command
from aep_gate.documents.key_files import signer_problems
from aep_gate.documents.no_effect import warnings_for
from aep_gate.documents.project import HOME, SIGNERS, Project
from aep_gate.documents.work import Tasks
from aep_gate.engine.plan import Plan, resolve
from aep_gate.errors import GateError
from aep_gate.gate.plans import plans_of_any_change
from aep_gate.gate.project_files import open_project
from aep_gate.gate.selection import select, workflows_with_checks
from aep_gate.git.repository import Repository
from aep_gate.languages.survey import Survey
from aep_gate.report.summary import count, first
from aep_gate.runner.checks import Selection
from aep_gate.verdict import errors


def diagnose(repository: Repository) -> Iterator[Diagnosis]:
    survey = Survey.of(repository)
    project = open_project(survey.tree, repository.root)
    yield _history(repository, project)
    if not project.exists:
        yield Diagnosis("rules", Level.ERROR, "this repository has no rules", "aep-gate init")
    elif problems := errors(project.problems):
        yield Diagnosis("rules", Level.ERROR, f"{count(len(problems), 'problem')}: {problems[0]}", "aep-gate validate")
    else:
        try:
            yield from _rules(repository, project, survey)
            yield from _warnings(project)
            yield from reach.below_the_floor(project, survey)
            yield from reach.unused(project, survey)
        except GateError as error:
            yield Diagnosis("rules", Level.ERROR, error.message.partition("\n")[0], error.hint or "aep-gate validate")
    yield diagnose_the_sandbox()
    yield _hooks(repository, survey)
    yield from _pipelines(survey)


def _history(repository: Repository, project: Project) -> Diagnosis:
    named = project.config.base
    base = repository.branch(named) if named else repository.default_branch()
    if repository.is_shallow:
        level = Level.WARNING if repository.remote else Level.ERROR
        detail = "the clone is shallow, so `check` has to fetch before it can find the merge base"
        return Diagnosis("history", level, detail, "git fetch --unshallow")
    if not repository.head:
        step = "git commit  # the first one, on the base branch"
        return Diagnosis("history", Level.ERROR, "there is no commit yet", step)
    if not base:
        detail = f"the base branch `{named}` is not here" if named else "there is no default branch, main or master"
        return Diagnosis("history", Level.ERROR, detail, "git fetch  # or name the base under `base` in gate.yaml")
    return Diagnosis("history", Level.OK, f"the clone is whole, and the base is {base.name}")


def _rules(repository: Repository, project: Project, survey: Survey) -> Iterator[Diagnosis]:
    of_floors = plans_of_any_change(project)
    of_tasks = _plans_of_tasks(project)
    plans = of_floors + of_tasks
    profiles = dict.fromkeys(plan.profile.id for plan in plans)
    yield Diagnosis("rules", Level.OK, f"the rules are valid, and use {', '.join(profiles)}")
    selection = select(project, workflows_with_checks(plans))
    yield from _programs(_commands(project, selection, survey, repository.root), repository.root)
    yield from misplaced(repository, project, survey, selection.on_head)
    # A task may have been finished long ago, so what only a task lacks is a warning.
    levelled = [(plan, Level.ERROR) for plan in of_floors] + [(plan, Level.WARNING) for plan in of_tasks]
    yield from _satisfiable(project, levelled)


def _plans_of_tasks(project: Project) -> list[Plan]:
    tasks = Tasks(project.tree, project)
    return [resolve(project.book, parsed.require(), parsed.source) for parsed in map(tasks.read, tasks.paths)]


def _commands(project: Project, selection: Selection, survey: Survey, root: str) -> list[Command]:
    """What the gate would start, as far as it can be looked for."""
    commands = []
    for step in (check.step for check in (*selection.on_head, *selection.on_red)):
        for words in filter(None, (step.run, step.reset)):
            # What a sparse checkout leaves out is there when the checks run.
            is_left_out = posixpath.normpath(posixpath.join(step.cwd, words[0])) in survey.left_out
            if not is_left_out and os.path.isdir(os.path.join(root, step.cwd)):
                commands.append(Command(step.cwd, words))
    if project.tree.under(SIGNERS):
        commands.append(Command("", ("ssh-keygen",)))
    return list(dict.fromkeys(commands))


def _satisfiable(project: Project, plans: list[tuple[Plan, Level]]) -> Iterator[Diagnosis]:
    """One diagnosis for each thing to add, since one step often satisfies several rules."""
    rules_that_lack: dict[str, list[str]] = {}
    levels: dict[str, Level] = {}
    for plan, level in plans:
        for gap in gaps(project, plan):
            rules_that_lack.setdefault(gap.lacking, []).append(f"`{gap.requirement}` ({gap.source})")
            levels.setdefault(gap.lacking, level)
    for lacking, rules in rules_that_lack.items():
        shown = first(list(dict.fromkeys(rules)), 5)
        step = f"add {lacking}" if project.book.counts["step_maps"] else "aep-gate init  # writes the step map"
        yield Diagnosis("satisfiable", levels[lacking], f"nothing configured can satisfy {', '.join(shown)}", step)
    if not rules_that_lack:
        yield Diagnosis("satisfiable", Level.OK, "every rule that needs a check has one")


def _warnings(project: Project) -> Iterator[Diagnosis]:
    """A bad line of `allowed_signers` stops its signer's honest approvals, so here it is an error."""
    of_signers = set(signer_problems(SIGNERS, project.tree.read(SIGNERS) or b""))
    for problem in sorted({*project.problems, *warnings_for(project)}):
        if problem.path.startswith(HOME):
            level = Level.ERROR if problem in of_signers else Level.WARNING
            yield Diagnosis("rules", level, f"{problem.path}:{problem.line}: {problem.message}", problem.hint)


def _programs(commands: list[Command], root: str) -> Iterator[Diagnosis]:
    missing = list(dict.fromkeys(missing_programs(commands, root)))
    for program in missing:
        yield Diagnosis(
            "programs", Level.ERROR, f"`{program}` cannot be found", "install it, or activate its environment"
        )
    if not missing:
        yield Diagnosis("programs", Level.OK, "every program that the checks start is installed")


def _hooks(repository: Repository, survey: Survey) -> Diagnosis:
    try:
        configs = hooks.configs(survey)
    except GateError as error:
        return Diagnosis("hooks", Level.ERROR, error.message, error.hint)
    with_the_gate = [config for config in configs if config.runs_the_gate]
    first_config = configs[0].path if configs else hooks.CONFIG
    if not with_the_gate:
        return Diagnosis("hooks", Level.WARNING, f"{first_config} has none of the gate's hooks", "aep-gate init")
    install = with_the_gate[0].install_command
    scripts = hooks.installed(repository)
    for stage, script in scripts.items():
        path = hooks.config_read_by(script, first_config)
        if path and path not in (config.path for config in with_the_gate):
            detail = f"the {stage} hook reads {path}, and the gate's hooks are only in {with_the_gate[0].path}"
            return Diagnosis("hooks", Level.WARNING, detail, "aep-gate init" if path == first_config else install)
    if missing := [stage for stage in hooks.STAGES if stage not in scripts]:
        return Diagnosis("hooks", Level.WARNING, f"these git hooks are not installed: {', '.join(missing)}", install)
    return Diagnosis("hooks", Level.OK, "the git hooks are installed")


def _pipelines(survey: Survey) -> Iterator[Diagnosis]:
    running = pipelines.running_the_gate(survey)
    if not running:
        yield Diagnosis(
            "workflow", Level.WARNING, "no CI file runs the gate, and hooks can be skipped", "aep-gate init"
        )
        return
    if unfilled := [path for path in running if PLACEHOLDER in survey.text(path)]:
        detail = f"{', '.join(unfilled)} does not say where the gate's repository is"
        yield Diagnosis("workflow", Level.ERROR, detail, "aep-gate init --source OWNER/REPO@REV")
    else:
        yield Diagnosis("workflow", Level.OK, f"the gate runs in {', '.join(running)}")
    if unowned := pipelines.unowned(survey, running):
        detail = f"no code owner protects {', '.join(unowned)}, so a pull request can change its own gate"
        yield Diagnosis("code-owners", Level.WARNING, detail, pipelines.how_to_protect(survey, unowned))
    else:
        yield Diagnosis("code-owners", Level.OK, "code owners cover the CI files that run the gate")
