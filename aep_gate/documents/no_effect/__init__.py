"""Warnings about settings that are valid and have no effect.

They are no errors, since the rest of the file works and invalid rules on the base stop every branch. `validate` and
`doctor` show them. `check` does not spend time on them.
"""

from aep_gate.documents.key_files import signer_problems
from aep_gate.documents.no_effect import rules, settings, steps
from aep_gate.documents.project import SIGNERS, Project
from aep_gate.verdict import Problem, errors


def warnings_for(project: Project) -> list[Problem]:
    found = list(signer_problems(SIGNERS, project.tree.read(SIGNERS) or b""))
    # A part that an error cut out of a document would make the rest look unused.
    if not errors(project.problems):
        found += settings.in_gate_config(project)
        found += settings.in_project_file(project)
        found += steps.in_step_maps(project)
        found += rules.in_rules(project)
        found += rules.in_tasks(project)
    return sorted(set(found))
