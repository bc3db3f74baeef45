"""`init`: works out every file first and then writes, so that a refusal leaves nothing half done."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from aep_gate.adopt import hooks, pipelines, stacks, texts
from aep_gate.adopt.hook_edits import with_entry
from aep_gate.adopt.hooks import HookConfig
from aep_gate.adopt.origin import PLACEHOLDER, Origin
from aep_gate.adopt.programs import missing_programs
from aep_gate.adopt.step_edits import with_test_command
from aep_gate.adopt.survey import Stack, Survey
from aep_gate.documents.config import DEFAULT_PROFILE
from aep_gate.documents.identifiers import split_ref
from aep_gate.documents.key_files import lists_key, plain_text
from aep_gate.documents.project import HOME, SIGNERS, Project
from aep_gate.documents.source import suggest
from aep_gate.documents.step_map import StepMap
from aep_gate.errors import GateError
from aep_gate.gate.commit_range import project_at
from aep_gate.gate.rules_source import open_project
from aep_gate.gate.selection import step_maps
from aep_gate.git import setup
from aep_gate.git.repository import Repository
from aep_gate.verdict import InvalidError, errors

GATE = f"{HOME}/gate.yaml"
STEP_MAP = f"{HOME}/drivers/checks.yaml"


class Wishes(NamedTuple):
    profile: str | None
    signer: str | None
    """A line for `allowed_signers`."""
    origin: Origin | None
    test_command: tuple[str, ...]


class Edit(NamedTuple):
    path: str
    action: str
    """`created`, `updated` or `kept`."""
    content: bytes = b""


@dataclass
class Adoption:
    tools: list[str] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)
    """What is left for a person to do."""


def adopt(repository: Repository, wishes: Wishes) -> Adoption:
    survey = Survey.of(repository)
    project = open_project(survey.tree, repository.root)
    found = stacks.detect(survey, wishes.test_command)
    adoption = Adoption([tool.name for stack in found for tool in stack.tools])
    _add_config(adoption, repository, project, wishes.profile)
    _add_step_map(adoption, repository, project, found, wishes.test_command)
    if wishes.signer:
        _add_signer(adoption, survey, wishes.signer)
    _add_hooks(adoption, repository, survey, wishes.origin)
    running = _add_workflow(adoption, repository, survey, found, wishes.origin)
    adoption.steps += _last_steps(adoption, repository, survey, running)
    _write(Path(repository.root), [edit for edit in adoption.edits if edit.action != "kept"])
    return adoption


def _add_config(adoption: Adoption, repository: Repository, project: Project, profile: str | None) -> None:
    if profile and not project.book.profile(profile):
        known = project.book.profiles.ids()
        raise GateError(f"no profile is named `{profile}`", suggest(profile, known, f"use one of {', '.join(known)}"))
    if existing := project.tree.under(GATE) or project.tree.under(f"{HOME}/gate.yml"):
        adoption.edits.append(Edit(existing[0], "kept"))
        if profile and profile != project.floor_profile:
            adoption.steps.append(f"To change the profile, write `profile: {profile}` in {existing[0]}.")
        return
    settings = {
        "base": "" if repository.default_branch() or not repository.head else repository.current_branch,
        # An AEP project's own profile stays in force.
        "profile": profile or ("" if project.project_file else DEFAULT_PROFILE),
    }
    # Prose never needs more than the floor does.
    prose_profile = "gate.docs" if (profile or project.floor_profile) == "gate.docs" else "gate.checks"
    text = texts.gate_config({key: value for key, value in settings.items() if value}, prose_profile)
    adoption.edits.append(Edit(GATE, "created", text.encode()))


def _add_step_map(
    adoption: Adoption, repository: Repository, project: Project, found: list[Stack], test_command: tuple[str, ...]
) -> None:
    profile = project.book.profile(project.floor_profile)
    own = [path for path in project.tree.under(f"{HOME}/drivers") if path.endswith((".yaml", ".yml", ".json"))]
    if own or (profile and profile.workflow and step_maps(project, [profile.workflow])):
        edits = {path: Edit(path, "kept") for path in own}
        if test_command and (edit := _replace_test_command(project, test_command)):
            edits[edit.path] = edit
        adoption.edits += edits.values()
    elif any(stack.tests for stack in found):
        text = texts.step_map(project.config.checks or "checks", found)
        adoption.edits.append(Edit(STEP_MAP, "created", text.encode()))
        adoption.notes += [stack.note for stack in found if stack.note]
        commands = [tool.run for stack in found for tool in stack.tools]
        if missing := list(missing_programs(commands, repository.root)):
            adoption.steps.append(f"Install what the checks run, or activate its environment: {', '.join(missing)}")
    else:
        adoption.steps.append("No test runner was found. Name yours: aep-gate init --test-command 'make check'")


def _replace_test_command(project: Project, command: tuple[str, ...]) -> Edit | None:
    if errors(project.book.problems):
        raise InvalidError(project.book.problems, "the test command can be replaced once the rules can be read")
    step_map = _map_of_checks(project)
    source = project.book.step_maps.loaded[step_map.id].source
    if not source.path.startswith(f"{HOME}/"):
        raise GateError(f"the checks come from the shared step map {source.path}", "change the test command there")
    workflow = project.book.workflows.get(split_ref(step_map.workflow)[0])
    edited = with_test_command(step_map, source, workflow.before_implementation() if workflow else (), command)
    return Edit(source.path, "updated", edited) if edited else None


def _map_of_checks(project: Project) -> StepMap:
    profile = project.book.profile(project.floor_profile)
    found = step_maps(project, [split_ref(profile.workflow)[0]]) if profile and profile.workflow else []
    if not found:
        raise GateError("no step map gives the checks", "name one under `checks` in gate.yaml")
    return found[0]


def _add_signer(adoption: Adoption, survey: Survey, line: str) -> None:
    before, (name, _, key) = survey.tree.read(SIGNERS), line.split()
    if lists_key(before or b"", key):
        adoption.edits.append(Edit(SIGNERS, "kept"))
        return
    start = plain_text(before or b"").encode()
    if start and not start.endswith(b"\n"):
        start += b"\n"
    adoption.edits.append(Edit(SIGNERS, "created" if before is None else "updated", start + f"{line}\n".encode()))
    adoption.notes.append(f"{name} may sign for others' changes. For their own, list them under `self_approval`.")


def _add_hooks(adoption: Adoption, repository: Repository, survey: Survey, origin: Origin | None) -> None:
    """The entry goes into the config that prek reads, and into pre-commit's too if there is one."""
    existing = hooks.configs(survey)
    # A new YAML file would make prek ignore a config in pyproject.toml, so one is written only where there is none.
    configs = existing[:1] + [config for config in existing[1:] if config.path == hooks.CONFIG]
    entry = texts.hook_entry(origin)
    edits = []
    for config in configs or [HookConfig.read(hooks.CONFIG, b"")]:
        edit = Edit(config.path, "kept", config.data)
        if not config.runs_the_gate:
            is_link = os.path.islink(os.path.join(repository.root, config.path))
            edited = None if is_link else with_entry(config, entry)
            if edited:
                edit = Edit(config.path, "updated" if existing else "created", edited)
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
    """Gives the pipelines that run the gate."""
    url = setup.remote_url(repository)
    action = origin.action(url) if origin else None
    running = pipelines.running_the_gate(survey) or survey.tree.under(pipelines.WORKFLOW)
    edits = [Edit(path, "kept", survey.tree.read(path) or b"") for path in running]
    is_on_gitlab = "gitlab" in url.rpartition("/")[0] or (survey.has(".gitlab-ci.yml") and "github" not in url)
    if not running and is_on_gitlab:
        adoption.steps.append("Add the job in the gate's examples/ci/gitlab-ci.yml to .gitlab-ci.yml.")
    elif not running:
        text = texts.workflow(found, PLACEHOLDER, submodules=survey.has(".gitmodules"))
        edits = [Edit(pipelines.WORKFLOW, "created", text.encode())]
    for edit in edits:
        if PLACEHOLDER.encode() in edit.content and action:
            filled = edit.content.replace(PLACEHOLDER.encode(), action.encode())
            edit = Edit(edit.path, "updated" if running else "created", filled)
        elif PLACEHOLDER.encode() in edit.content:
            adoption.steps.append(
                f"Tell {edit.path} where the gate is on GitHub: aep-gate init --source OWNER/REPO@REV"
            )
        adoption.edits.append(edit)
    return [edit.path for edit in edits]


def _write(root: Path, edits: list[Edit]) -> None:
    for edit in edits:
        if os.path.realpath(root / edit.path) != str(root.resolve() / edit.path):
            raise GateError(f"{edit.path} is a link, or lies behind one", "replace the link with the real thing")
    for edit in edits:
        try:
            (root / edit.path).parent.mkdir(parents=True, exist_ok=True)
            with open(root / edit.path, "xb" if edit.action == "created" else "wb") as file:
                file.write(edit.content)
        except OSError as error:
            raise GateError(f"cannot write {edit.path}: {error.strerror}", "put that right and run it again") from None


def _last_steps(adoption: Adoption, repository: Repository, survey: Survey, running: list[str]) -> Iterator[str]:
    written = [edit.path for edit in adoption.edits if edit.action != "kept"]
    if written:
        yield "Commit these files on a branch, and run `aep-gate check`. A check that fails now blocks every change."
    default = repository.default_branch()
    if STEP_MAP in written and default and project_at(repository, default.commit).exists:
        yield f"The checks run once an administrator or a signer approves that branch, since {default.name} has rules."
    if any(path.startswith(".github/") for path in running):
        yield "In the default branch's protection rules, require the status `aep-gate`."
    if running and (unowned := pipelines.unowned(survey, running)):
        yield f"Keep a pull request from changing its own gate: {pipelines.how_to_protect(survey, unowned)}."
    if written:
        yield "See what is still missing, such as a check that the profile needs: aep-gate doctor"
