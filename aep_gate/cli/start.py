"""`aep-gate start`"""

from argparse import ArgumentParser, Namespace

from aep_gate.adopt.task_files import task_files, write_new
from aep_gate.cli import options, output
from aep_gate.documents.files import Folder
from aep_gate.documents.project import Project
from aep_gate.gate.local_rules import project_root
from aep_gate.gate.project_files import open_project
from aep_gate.git.repository import Repository
from aep_gate.languages.survey import Survey


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="the task's id, such as AUTH-142")
    parser.add_argument("--kind", metavar="K", help="the kind of work (default: what the changed paths give)")
    parser.add_argument("--profile", metavar="ID", help="the task's profile (default: the project's)")
    parser.add_argument("--plan", action="store_true", help="also write a plan to fill in")
    options.add_format(parser)


def run(arguments: Namespace) -> int:
    root, project = _open()
    files = task_files(project, arguments.id, arguments.kind, arguments.profile, plan=arguments.plan)
    written = [file.path for file in files if file.text]
    kept = [file.path for file in files if not file.text]
    write_new(root, files)
    if arguments.format == "json":
        output.print_json({"task": arguments.id, "written": written, "kept": kept})
        return 0
    lines = [f"{'wrote' if file.text else 'kept '} {file.path}" for file in files]
    task_file = files[0]
    if task_file.path in kept and (arguments.kind or arguments.profile):
        lines.append("The task keeps the kind and profile that its file gives.")
    if written:
        lines.append("next: aep-gate check  # after filling in and committing what was written")
    print(output.safe("\n".join(lines)))
    return 0


def _open() -> tuple[str, Project]:
    if root := project_root():
        return root, open_project(Folder(root), root)
    # The rules may be committed and left out by a sparse checkout.
    repository = Repository()
    return repository.root, open_project(Survey.of(repository).tree, repository.root)
