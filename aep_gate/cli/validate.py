"""`aep-gate validate`"""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from aep_gate.cli import memo, options, output
from aep_gate.cli.workspace import Workspace, project_root
from aep_gate.documents.project import Project
from aep_gate.documents.rulebook import BUILT_IN, Layer, Rulebook
from aep_gate.documents.work import Store, Tasks
from aep_gate.gate.rules_source import open_project
from aep_gate.report.summary import count
from aep_gate.verdict import Problem, errors
from aep_gate.workplans import validation
from aep_gate.workplans.targets import WORKSPACE


def add_arguments(parser: ArgumentParser) -> None:
    options.add_root(parser)
    parser.add_argument("--staged", action="store_true", help="read the documents from the index")
    options.add_format(parser)
    parser.set_defaults(refuse=parser.error)


def run(arguments: Namespace) -> int:
    if arguments.staged and arguments.root:
        arguments.refuse("--root and --staged cannot be used together")
    project: Project | None
    if arguments.staged:
        from aep_gate.git.repository import Repository

        repository = Repository()
        staged = repository.snapshot(repository.staged_tree())
        project = open_project(staged, repository.root)
        plan_files, of_plans = validation.in_index(repository, staged)
        problems, counts = project.problems, project.book.counts
    else:
        workspace = Workspace(arguments.root)
        project, problems, counts = workspace.project, workspace.problems, workspace.book.counts
        plan_files, of_plans = validation.on_disk(_repository_root() if arguments.root is None else arguments.root)
        problems = [each for each in problems if project or not plan_files or each.code != "no_documents"]
        if not project and arguments.root is None:
            counts = Rulebook([Layer(BUILT_IN)], built_in=False).counts
    files = sum(counts.values())
    counts = {**counts, "tasks": 0, "artifacts": 0}
    if project:
        tasks, store = Tasks(project.tree, project), Store.of(project.tree, project)
        problems = sorted({*problems, *tasks.check(project.book, tasks.paths), *store.check(project.book)})
        counts.update(tasks=len(tasks.paths), artifacts=len(store.entries))
        files += (
            len(tasks.paths) + len({entry.source.path for entry in store.entries.values()}) + project.settings_files
        )
    if plan_files or of_plans:
        files, counts["workspace_files"], problems = files + plan_files, plan_files, sorted({*problems, *of_plans})
    status = int(bool(errors(problems)))
    text = render(arguments.format, files, counts, problems) + "\n"
    print(text, end="")
    if project and project.follows_from_its_tree:
        memo.remember(text, status, (*project.rule_places, project.task_path, project.manifest_path, WORKSPACE))
    return status


def _repository_root() -> str:
    here = (Path.cwd(), *Path.cwd().parents)
    return project_root() or str(next((folder for folder in here if (folder / ".git").exists()), here[0]))


def render(form: str, files: int, counts: dict[str, int], problems: list[Problem]) -> str:
    return (_json if form == "json" else _text)(files, counts, problems)


def _json(files: int, counts: dict[str, int], problems: list[Problem]) -> str:
    def listed(warning: bool) -> list[dict[str, object]]:
        keys = ("code", "path", "line", "column", "message", "hint")
        return [{key: getattr(each, key) for key in keys} for each in problems if each.warning == warning]

    report = {
        "valid": not errors(problems),
        "files": files,
        **counts,
        "problems": listed(False),
        "warnings": listed(True),
    }
    return json.dumps(report, indent=2)


def _text(files: int, counts: dict[str, int], problems: list[Problem]) -> str:
    kinds = ", ".join(
        count(number, kind.removesuffix("s").replace("_", " ")) for kind, number in counts.items() if number
    )
    found = len(errors(problems))
    lines = [text for problem in problems for text in (str(problem), f"  hint: {problem.hint}")]
    lines.append(
        f"{count(files, 'file')}{f' ({kinds})' if kinds else ''}: {count(found, 'problem') if found else 'valid'}"
    )
    return output.safe(lines)
