"""The rules as they lie on disk, for the commands that judge no branch: `validate`, `resolve`, `evaluate` and such."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from aep_gate.documents.config import DEFAULT_PROFILE
from aep_gate.documents.crosscheck import crosscheck
from aep_gate.documents.files import Folder, read_file
from aep_gate.documents.identifiers import split_ref
from aep_gate.documents.parsing import Parsed, parse
from aep_gate.documents.project import HOME, Project
from aep_gate.documents.rulebook import FOLDERS, Layer, Rulebook
from aep_gate.documents.source import Source, suggest
from aep_gate.documents.store import Store
from aep_gate.documents.task import Task
from aep_gate.documents.work import Tasks
from aep_gate.documents.workflow import Workflow
from aep_gate.engine.plan import Plan, resolve
from aep_gate.errors import GateError
from aep_gate.gate.project_files import open_project
from aep_gate.verdict import InvalidError, Problem, errors

if TYPE_CHECKING:
    from aep_gate.gate.proposal import Proposal


def project_root() -> str | None:
    """The nearest folder at or above this one that has a project, within this repository."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / HOME).is_dir():
            return str(folder)
        if (folder / ".git").exists():
            break
    return None


def _project_at(root: str | None) -> Project | None:
    """The project that `--root` names, or else the one that holds the current folder."""
    if root is None:
        found = project_root()
        return open_project(Folder(found), found) if found else None
    if not os.path.isdir(root):
        raise GateError(f"{root} is not a folder", "give --root the folder that holds protocols/ and principles/")
    if not os.path.isdir(os.path.join(root, HOME)):
        return None
    # A shared tree of rules may be a governed project too. `--root` then means the shared tree.
    is_shared_tree = any(Folder(root).under(folder) for folder in FOLDERS.values())
    return None if is_shared_tree else open_project(Folder(root), root)


def _staged_proposal(task: str | None, *, is_optional: bool) -> "Proposal | None":
    """With no repository or no base there is no branch, and a task's file may still serve."""
    from aep_gate.gate.proposal import propose
    from aep_gate.gate.request import Request
    from aep_gate.gate.task_binding import UnknownTaskError
    from aep_gate.git.errors import NoBaseError, NoRepositoryError
    from aep_gate.git.repository import Repository

    try:
        try:
            return propose(Repository(), Request(staged=True, task=task, allows_a_conflict=True))
        except UnknownTaskError:
            # The task's file is on disk, and not yet in the index.
            return propose(Repository(), Request(staged=True, allows_a_conflict=True))
    except (NoRepositoryError, NoBaseError):
        if is_optional:
            return None
        raise


class LocalRules:
    """With `root`, that tree alone. Otherwise the project as it lies on disk, over the built-in documents."""

    def __init__(self, root: str | None) -> None:
        self._root = root
        self.project = _project_at(root)
        if self.project:
            self.book = self.project.book
        elif root is not None:
            layer = Layer(Folder(root), shown_under=os.path.normpath(root) + "/")
            self.book = Rulebook([layer], built_in=False)
        else:
            self.book = Rulebook([], built_in=True)

    @property
    def problems(self) -> list[Problem]:
        if self.project:
            return self.project.problems
        if self._root is not None and not any(self.book.counts.values()):
            hint = f"put documents under {', '.join(FOLDERS.values())}"
            return [Source(self._root).problem("no_documents", "no documents were found", hint)]
        return crosscheck(self.book)

    def _require_valid(self) -> None:
        problems = self.problems
        if errors(problems):
            raise InvalidError(problems)

    def plan(self, named: str | None) -> Plan:
        """`named` is a file, or the id of one of the project's tasks. The default is the branch's task."""
        self._require_valid()
        if named is None:
            return self.plans(None)[0]
        if self.project and not os.path.isfile(named):
            tasks = Tasks(self.project.tree, self.project)
            if named in tasks.by_id:
                return self._resolve(tasks.read(tasks.by_id[named][0]))
        return self._resolve(parse(Task, read_file(named)))

    def _resolve(self, task: Parsed[Task]) -> Plan:
        return resolve(self.book, task.require(), task.source)

    def plans(self, named: str | None) -> list[Plan]:
        """The task's own plan, and then those of the floors that `check` would hold the branch to as well."""
        self._require_valid()
        project = self.project
        if not project:
            if named is None:
                raise GateError("there is no project here to find a task in", "pass --task FILE")
            return [self.plan(named)]
        # Imported here because nothing else in this module needs git, which is slow to load.
        from aep_gate.gate.demands import contents_of
        from aep_gate.gate.people import hear_people
        from aep_gate.gate.plans import plans_of_any_change, resolve_plans

        own = self.plan(named) if named else None
        proposal = _staged_proposal(named, is_optional=bool(own or project.tree.under(project.task_path)))
        if proposal is None or proposal.binding.is_implicit:
            if not own and project.tree.under(project.task_path):
                own = self._resolve(Tasks(project.tree, project).read(project.task_path))
        elif not own:
            own = self._resolve(Tasks(project.tree, project).read(proposal.binding.source.path))
        if proposal is None:
            return [plan for plan in (own, plans_of_any_change(project)[0]) if plan]
        plans = resolve_plans(project, proposal, contents_of(proposal, project), hear_people(proposal))
        if plans.problems and not own:
            raise InvalidError(plans.problems)
        return [own or plans.lead(proposal.binding), *(planned.plan for planned in plans.each)]

    def store(self, manifest: str | None) -> Store:
        """The artifacts of the named manifest, or else the project's."""
        store = Store()
        if manifest:
            store.add_manifest(read_file(manifest))
        elif self.project:
            store = Store.of(self.project.tree, self.project)
        if errors(store.problems):
            raise InvalidError(store.problems)
        return store

    def workflow(self, named: str | None) -> Workflow:
        """`named` is the id of a workflow, or of a profile that has one."""
        self._require_valid()
        known = self.book.workflows.ids()
        name = split_ref(named or self._default_workflow_or_profile(known))[0]
        if name not in known and name in self.book.profiles.ids():
            profile = self.book.profile(name)
            name = profile.workflow_id if profile else name
        workflow = self.book.workflows.get(name) if name in known else None
        if workflow:
            return workflow
        message = f"no workflow or profile is named `{named}`" if named else "there is no default workflow here"
        raise GateError(message, suggest(name, known, f"name one of: {', '.join(known)}"))

    def _default_workflow_or_profile(self, workflows: list[str]) -> str:
        if len(workflows) == 1:
            return workflows[0]
        return self.project.floor_profile if self.project else DEFAULT_PROFILE
