"""The rules, task, artifacts and records that the engine's commands work on."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from aep_gate.cli import options
from aep_gate.documents.crosscheck import crosscheck
from aep_gate.documents.files import Folder, read_file
from aep_gate.documents.parsing import parse
from aep_gate.documents.project import HOME, Project
from aep_gate.documents.records import read_records
from aep_gate.documents.rulebook import FOLDERS, Layer, Rulebook
from aep_gate.documents.source import Source
from aep_gate.documents.task import Task
from aep_gate.documents.work import Store, Tasks
from aep_gate.engine.execution import Execution
from aep_gate.engine.ledger import Evidence, Submission
from aep_gate.engine.plan import Plan, resolve
from aep_gate.errors import GateError
from aep_gate.gate.rules_source import open_project
from aep_gate.verdict import InvalidError, Problem, errors


def project_root() -> str | None:
    """The nearest folder at or above this one that has a project, within this repository."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / HOME).is_dir():
            return str(folder)
        if (folder / ".git").exists():
            break
    return None


class Workspace:
    """With `root`, that tree alone. Otherwise the project as it lies on disk, over the built-in documents."""

    def __init__(self, root: str | None) -> None:
        self.project: Project | None = None
        if root is not None:
            if not os.path.isdir(root):
                raise GateError(
                    f"{root} is not a folder", "give --root the folder that holds protocols/ and principles/"
                )
            if os.path.isdir(os.path.join(root, HOME)) and not any(map(Folder(root).under, FOLDERS.values())):
                self.project = open_project(Folder(root), root)
        elif found := project_root():
            self.project = open_project(Folder(found), found)
        self._root = root
        if self.project:
            self.book = self.project.book
        elif root is not None:
            self.book = Rulebook([Layer(Folder(root), shown_under=os.path.normpath(root) + "/")], built_in=False)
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

    def plan(self, named: str | None) -> Plan:
        """`named` is a file, or the id of one of the project's tasks. The default is the branch's task."""
        if errors(self.problems):
            raise InvalidError(self.problems)
        if named is None:
            return self._plan_of_branch()
        tasks = Tasks(self.project.tree, self.project) if self.project and not os.path.isfile(named) else None
        parsed = tasks.read(tasks.by_id[named][0]) if tasks and named in tasks.by_id else parse(Task, read_file(named))
        return resolve(self.book, parsed.require(), parsed.source)

    def _plan_of_branch(self) -> Plan:
        from aep_gate.gate.judge import propose
        from aep_gate.gate.plans import resolve_plans
        from aep_gate.gate.request import Request
        from aep_gate.git.repository import Repository

        if not self.project:
            raise GateError("there is no project here to find a task in", "pass --task FILE")
        own = self.project.task_path
        try:
            proposal = propose(Repository(), Request(staged=True))
        except GateError:
            if self.project.tree.under(own):
                return self._plan_of_file(own)
            raise
        binding = proposal.binding
        if not binding.is_implicit or self.project.tree.under(own):
            return self._plan_of_file(own if binding.is_implicit else binding.source.path)
        plans = resolve_plans(self.project, binding, proposal.paths, (), (), proposal.submodules)
        if plans.problems:
            raise InvalidError(plans.problems)
        return plans.strictest

    def _plan_of_file(self, path: str) -> Plan:
        parsed = parse(Task, Source(path, (self.project and self.project.tree.read(path)) or b""))
        return resolve(self.book, parsed.require(), parsed.source)

    def store(self, manifest: str | None) -> Store:
        store = Store.of(self.project.tree, self.project) if self.project and not manifest else Store()
        if manifest:
            store.add_manifest(read_file(manifest))
        if errors(store.problems):
            raise InvalidError(store.problems)
        return store


def add_task_arguments(parser: ArgumentParser) -> None:
    options.add_root(parser)
    parser.add_argument("--task", metavar="FILE", help="the task, as a file or an id (default: the branch's)")
    options.add_format(parser)


def add_evidence_arguments(parser: ArgumentParser) -> None:
    add_task_arguments(parser)
    parser.add_argument("--artifacts", metavar="FILE", help="an artifact manifest (default: the project's artifacts)")
    parser.add_argument("--evidence", metavar="FILE", action="extend", nargs="+", default=[], help="records, in order")
    parser.add_argument("--advance", action="store_true", help="take transitions while they are permitted")
    options.add_clock(parser)


def execution_of(arguments: Namespace) -> Execution:
    workspace = Workspace(arguments.root)
    plan = workspace.plan(arguments.task)
    records = [record for path in arguments.evidence for record in read_records(read_file(path), arguments.at)]
    evidence = Evidence(list(map(Submission, records)), workspace.store(arguments.artifacts).artifacts, arguments.at)
    execution = Execution.start(plan, evidence)
    return execution.advance() if arguments.advance else execution
