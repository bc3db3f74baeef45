"""What `validate` finds in the rules, tasks, artifacts and work plans, on disk or in the index."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from aep_gate.documents.known import KnownDocuments
from aep_gate.documents.no_effect import warnings_for
from aep_gate.documents.project import Project
from aep_gate.documents.rulebook import Layer, Rulebook
from aep_gate.documents.shelf import BUILT_IN
from aep_gate.documents.store import Store
from aep_gate.documents.work import Tasks
from aep_gate.gate.local_rules import LocalRules, project_root
from aep_gate.gate.project_files import open_project
from aep_gate.verdict import Problem, errors
from aep_gate.workplans import validation as work_plans
from aep_gate.workplans.targets import WORKSPACE


class Validation(NamedTuple):
    files: int
    counts: Mapping[str, int]
    """How many documents there are of each kind."""
    problems: list[Problem]
    depends_on: tuple[str, ...] = ()
    """The places in the repository whose content decides the result. Empty if anything else does too."""


def validate_index() -> Validation:
    # Imported here because validating files on disk needs no git, which is slow to load.
    from aep_gate.git.cache import Cache
    from aep_gate.git.repository import Repository

    repository = Repository()
    staged = repository.snapshot(repository.staged_tree())
    # There is one entry for each work tree, and each run replaces it.
    cache, key = Cache(repository.common_dir), ("known documents", repository.root)
    stored = cache.get(key)
    project = open_project(staged, repository.root, KnownDocuments.from_json(stored) if stored else None)
    found = _of_project(project)
    if not errors(found.problems):
        cache.put(key, project.known.to_json(found.problems))
    work_plan_files, work_plan_problems = work_plans.in_index(repository, staged)
    return _with_work_plans(found, work_plan_files, work_plan_problems)


def validate_on_disk(root: str | None) -> Validation:
    """`root` is the folder that `--root` names."""
    rules = LocalRules(root)
    work_plan_files, work_plan_problems = work_plans.on_disk(_repository_root() if root is None else root)
    if rules.project:
        found = _of_project(rules.project)
    elif root is None:
        found = _of_rules(Rulebook([Layer(BUILT_IN)], built_in=False), rules.problems)
    elif work_plan_files:
        # A Weyaw workspace needs no rules beside it.
        found = _of_rules(rules.book, [each for each in rules.problems if each.code != "no_documents"])
    else:
        found = _of_rules(rules.book, rules.problems)
    return _with_work_plans(found, work_plan_files, work_plan_problems)


def _repository_root() -> str:
    """The project's root, or else the repository's, or else the current folder."""
    if found := project_root():
        return found
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / ".git").exists():
            return str(folder)
    return str(Path.cwd())


def _of_rules(book: Rulebook, problems: list[Problem]) -> Validation:
    return Validation(sum(book.counts.values()), {**book.counts, "tasks": 0, "artifacts": 0}, problems)


def _of_project(project: Project) -> Validation:
    book = project.book
    tasks = Tasks(project.tree, project)
    store = Store.of(project.tree, project)
    problems = {*project.problems, *tasks.check(book, tasks.paths), *store.check(book), *warnings_for(project)}
    # One manifest declares many artifacts.
    artifact_files = {declared.source.path for declared in store.declared.values()}
    places = (*project.rule_places, project.task_path, project.manifest_path, WORKSPACE)
    return Validation(
        files=sum(book.counts.values()) + len(tasks.paths) + len(artifact_files) + project.settings_files,
        counts={**book.counts, "tasks": len(tasks.paths), "artifacts": len(store.declared)},
        problems=sorted(problems),
        depends_on=places if project.follows_from_its_tree else (),
    )


def _with_work_plans(found: Validation, files: int, problems: list[Problem]) -> Validation:
    if not files and not problems:
        return found
    return found._replace(
        files=found.files + files,
        counts={**found.counts, "workspace_files": files},
        problems=sorted({*found.problems, *problems}),
    )
