"""`init`: works out every file first and then writes, so that a refusal leaves nothing half done."""

import os
from collections.abc import Iterator
from pathlib import Path

from aep_gate.adopt import hooks, pipelines, stacks, texts
from aep_gate.adopt.adoption import Action, Adoption, Edit, Options
from aep_gate.adopt.hook_edits import with_entry
from aep_gate.adopt.hooks import HookConfig
from aep_gate.adopt.origin import PLACEHOLDER, Origin
from aep_gate.adopt.programs import leave_out_missing_linters, missing_programs
from aep_gate.adopt.signers import add_signers
from aep_gate.adopt.solo import allow_self_approval
from aep_gate.adopt.step_edits import with_test_command
from aep_gate.changes.step_files import Command
from aep_gate.documents.config import DEFAULT_PROFILE
from aep_gate.documents.project import HOME, SIGNERS, Project
from aep_gate.documents.source import suggest
from aep_gate.errors import GateError
from aep_gate.gate.project_files import open_project
from aep_gate.gate.rules_source import project_at
from aep_gate.gate.selection import step_maps
from aep_gate.git import setup
from aep_gate.git.repository import Repository
from aep_gate.languages.survey import Stack, Survey

GATE = f"{HOME}/gate.yaml"
STEP_MAP = f"{HOME}/drivers/checks.yaml"


def adopt(repository: Repository, options: Options) -> Adoption:
    survey = Survey.of(repository)
    project = open_project(survey.tree, repository.root)
    found = stacks.detect(survey, options.test_command)
    adoption = Adoption(list(dict.fromkeys(tool.name for stack in found for tool in stack.tools)))
    _add_config(adoption, repository, project, options.profile)
    _add_step_map(adoption, repository, project, found, options.test_command)
    add_signers(adoption, survey, options)
    if options.own_signer:
        allow_self_approval(adoption, survey, options.own_signer)
    _add_hooks(adoption, repository, survey, options.origin)
    running = _add_workflow(adoption, repository, survey, found, options.origin)
    adoption.steps += _last_steps(adoption, repository, survey, running)
    _write(Path(repository.root), adoption.to_write)
    return adoption


def _add_config(adoption: Adoption, repository: Repository, project: Project, profile: str | None) -> None:
    if profile and not project.book.profile(profile):
        known = project.book.profiles.ids()
        raise GateError(f"no profile is named `{profile}`", suggest(profile, known, f"use one of {', '.join(known)}"))
    if existing := project.tree.under(GATE) or project.tree.under(f"{HOME}/gate.yml"):
        adoption.edits.append(Edit(existing[0], Action.KEPT))
        if profile and profile != project.floor_profile:
            adoption.steps.append(f"To change the profile, write `profile: {profile}` in {existing[0]}.")
        return
    settings = {}
    if repository.head and repository.current_branch and not repository.default_branch():
        settings["base"] = repository.current_branch
    # Unless a profile is asked for, the one in an AEP project's project.yaml stays in force.
    if profile or not project.project_file:
        settings["profile"] = profile or DEFAULT_PROFILE
    # Prose never needs more than the floor does.
    floor = profile or project.floor_profile
    prose_profile = "gate.docs" if floor == "gate.docs" else "gate.checks"
    text = texts.gate_config(settings, prose_profile)
    adoption.edits.append(Edit(GATE, Action.CREATED, text.encode()))


def _add_step_map(
    adoption: Adoption, repository: Repository, project: Project, found: list[Stack], test_command: tuple[str, ...]
) -> None:
    profile = project.book.profile(project.floor_profile)
    own = [path for path in project.tree.under(f"{HOME}/drivers") if path.endswith((".yaml", ".yml", ".json"))]
    if own or (profile and profile.workflow and step_maps(project, [profile.workflow])):
        edits = {path: Edit(path, Action.KEPT) for path in own}
        if test_command and (replaced := with_test_command(project, test_command)):
            edits[replaced.path] = Edit(replaced.path, Action.UPDATED, replaced.data)
        adoption.edits += edits.values()
    elif any(stack.tests for stack in found):
        found = leave_out_missing_linters(found, repository.root)
        text = texts.step_map(project.config.checks or "checks", found)
        adoption.edits.append(Edit(STEP_MAP, Action.CREATED, text.encode()))
        adoption.notes += [stack.note for stack in found if stack.note]
        tools = [tool for stack in found for tool in stack.tools]
        reasons = {tool.name: tool.left_out_because for tool in tools if tool.left_out_because}
        adoption.notes += [f"{name} is commented out in {STEP_MAP}, because {why}." for name, why in reasons.items()]
        commands = [Command(tool.cwd, tool.run) for tool in tools if not tool.left_out_because]
        if missing := list(dict.fromkeys(missing_programs(commands, repository.root))):
            adoption.steps.append(f"Install what the checks run, or activate its environment: {', '.join(missing)}")
    else:
        adoption.steps.append("No test runner was found. Name yours: aep-gate init --test-command 'make check'")


def _add_hooks(adoption: Adoption, repository: Repository, survey: Survey, origin: Origin | None) -> None:
    """The entry goes into the config that prek reads, and into pre-commit's too if there is one."""
    existing = hooks.configs(survey)
    # A new YAML file would make prek ignore a config in pyproject.toml, so one is written only where there is none.
    configs = existing[:1] + [config for config in existing[1:] if config.path == hooks.CONFIG]
    entry = texts.hook_entry(origin)
    edits = []
    for config in configs or [HookConfig.read(hooks.CONFIG, b"")]:
        edit = Edit(config.path, Action.KEPT, config.data)
        if not config.runs_the_gate:
            is_link = os.path.islink(os.path.join(repository.root, config.path))
            edited = None if is_link else with_entry(config, entry)
            if edited:
                edit = Edit(config.path, Action.UPDATED if existing else Action.CREATED, edited)
            else:
                adoption.steps.append(
                    f"{config.path} cannot be edited safely. Add this under `repos`:\n{entry.rstrip()}"
                )
        edits.append(edit)
    adoption.edits += edits
    if len(hooks.installed(repository)) < len(hooks.STAGES):
        adoption.steps.append(f"Install the hooks: {HookConfig.read(edits[0].path, edits[0].content).install_command}")


def _add_workflow(
    adoption: Adoption, repository: Repository, survey: Survey, found: list[Stack], origin: Origin | None
) -> list[str]:
    """Gives the paths of the pipelines that will run the gate."""
    url = setup.remote_url(repository)
    action = origin.action(url) if origin else None
    running = pipelines.running_the_gate(survey) or survey.tree.under(pipelines.WORKFLOW)
    edits = [Edit(path, Action.KEPT, survey.tree.read(path) or b"") for path in running]
    if not running and _is_on_gitlab(url, survey):
        adoption.steps.append("Add the job in the gate's examples/ci/gitlab-ci.yml to .gitlab-ci.yml.")
    elif not running:
        text = texts.workflow(found, PLACEHOLDER, submodules=survey.has(".gitmodules"))
        edits = [Edit(pipelines.WORKFLOW, Action.CREATED, text.encode())]
    for edit in edits:
        if PLACEHOLDER.encode() in edit.content and action:
            filled = edit.content.replace(PLACEHOLDER.encode(), action.encode())
            edit = Edit(edit.path, Action.UPDATED if running else Action.CREATED, filled)
        elif PLACEHOLDER.encode() in edit.content:
            adoption.steps.append(
                f"Tell {edit.path} where the gate is on GitHub: aep-gate init --source OWNER/REPO@REV"
            )
        adoption.edits.append(edit)
    return [edit.path for edit in edits]


def _is_on_gitlab(url: str, survey: Survey) -> bool:
    without_name = url.rpartition("/")[0]
    return "gitlab" in without_name or (survey.has(".gitlab-ci.yml") and "github" not in url)


def _write(root: Path, edits: list[Edit]) -> None:
    for edit in edits:
        if os.path.realpath(root / edit.path) != str(root.resolve() / edit.path):
            raise GateError(f"{edit.path} is a link, or lies behind one", "replace the link with the real thing")
    for edit in edits:
        try:
            (root / edit.path).parent.mkdir(parents=True, exist_ok=True)
            with open(root / edit.path, "xb" if edit.action is Action.CREATED else "wb") as file:
                file.write(edit.content)
        except OSError as error:
            raise GateError(f"cannot write {edit.path}: {error.strerror}", "put that right and run it again") from None


def _last_steps(adoption: Adoption, repository: Repository, survey: Survey, running: list[str]) -> Iterator[str]:
    written = [edit.path for edit in adoption.to_write]
    if written:
        yield "Commit these files on a branch, and run `aep-gate check`. A check that fails now blocks every change."
    default = repository.default_branch()
    if default and {STEP_MAP, SIGNERS}.intersection(written) and project_at(repository, default.commit).exists:
        what = "The checks run" if STEP_MAP in written else "The new signer counts"
        yield f"{what} once an administrator or a signer approves that branch, since {default.name} has rules."
    if any(path.startswith(".github/") for path in running):
        yield "In the default branch's protection rules, require the status `aep-gate`."
    if running and (unowned := pipelines.unowned(survey, running)):
        yield f"Keep a pull request from changing its own gate: {pipelines.how_to_protect(survey, unowned)}."
    if written:
        yield "See what is still missing, such as a check that the profile needs: aep-gate doctor"
    if written and repository.head:
        yield "See how these rules would have judged the last merged changes: aep-gate backtest"
