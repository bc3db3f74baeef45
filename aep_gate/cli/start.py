"""`aep-gate start`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from aep_gate.adopt.survey import Survey
from aep_gate.adopt.task_files import task_files
from aep_gate.cli import options, output
from aep_gate.documents.files import Folder
from aep_gate.errors import GateError
from aep_gate.gate.local_rules import project_root
from aep_gate.gate.rules_source import open_project
from aep_gate.git.repository import Repository


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="the task's id, such as AUTH-142")
    parser.add_argument("--kind", metavar="K", help="the kind of work (default: what the changed paths give)")
    parser.add_argument("--profile", metavar="ID", help="the task's profile (default: the project's)")
    parser.add_argument("--plan", action="store_true", help="also write a plan to fill in")
    options.add_format(parser)


def run(arguments: Namespace) -> int:
    if root := project_root():
        project = open_project(Folder(root), root)
    else:
        # The rules may be committed and left out by a sparse checkout.
        repository = Repository()
        root = repository.root
        project = open_project(Survey.of(repository).tree, root)
    files = task_files(project, arguments.id, arguments.kind, arguments.profile, plan=arguments.plan)
    written = [file for file in files if file.text]
    for path, text in written:
        try:
            Path(root, path).parent.mkdir(parents=True, exist_ok=True)
            with open(Path(root, path), "x", encoding="utf-8", newline="\n") as file:
                file.write(text)
        except OSError as error:
            raise GateError(f"cannot write {path}: {error.strerror}", "check what is at that path") from None
    if arguments.format == "json":
        kept = [file.path for file in files if not file.text]
        output.print_json({"task": arguments.id, "written": [file.path for file in written], "kept": kept})
        return 0
    lines = [f"{'wrote' if text else 'kept '} {path}" for path, text in files]
    if not files[0].text and (arguments.kind or arguments.profile):
        lines.append("The task keeps the kind and profile that its file gives.")
    if written:
        lines.append("next: aep-gate check  # after filling in and committing what was written")
    print(output.safe("\n".join(lines)))
    return 0
