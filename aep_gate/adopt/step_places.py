"""`doctor`'s findings about where the steps run, and for which changes."""

from collections.abc import Iterator, Sequence

from aep_gate.adopt import stacks
from aep_gate.adopt.diagnosis import Diagnosis, Level
from aep_gate.changes.file_classes import FileClass, FileClasses
from aep_gate.changes.step_files import Command
from aep_gate.documents.patterns import matcher
from aep_gate.documents.project import Project
from aep_gate.git.repository import Repository
from aep_gate.languages.survey import Survey
from aep_gate.report.summary import first
from aep_gate.runner.checks import Check


def misplaced(repository: Repository, project: Project, survey: Survey, checks: Sequence[Check]) -> Iterator[Diagnosis]:
    for check in checks:
        if check.step.cwd and not _is_a_folder(survey, check.step.cwd):
            detail = f"the step {check.name} runs in {check.step.cwd}, and there is no such folder"
            yield Diagnosis("steps", Level.ERROR, detail, "correct its `cwd` in the step map, or remove the step")
        elif idle := _idle_patterns(survey, check.step.paths):
            detail = f"in `paths` of the step {check.name}, no file matches {', '.join(first(idle, 3))}"
            yield Diagnosis("steps", Level.WARNING, detail, "patterns start at the repository's root, not at `cwd`")
    tests = [check for check in checks if check.evidence.kind == "test_result"]
    if any(check.step.paths for check in tests):
        yield from _missed_dependencies(survey, tests)
    if tests and all(check.step.paths for check in tests):
        yield from _uncovered(repository, project, survey, checks, tests)


def _is_a_folder(survey: Survey, folder: str) -> bool:
    """A submodule is listed as a file."""
    is_a_submodule = survey.has(folder) and survey.tree.read(folder) is None
    return is_a_submodule or bool(survey.within(folder).files)


def _idle_patterns(survey: Survey, patterns: Sequence[str]) -> list[str]:
    idle = []
    for pattern in patterns:
        names = (name for path in survey.files for name in (path, f"{path}/"))
        # A folder such as `[id]` is tried both as a pattern and as a name.
        spellings = (pattern, pattern.replace("[", "\\[").replace("]", "\\]"))
        if not pattern.startswith("!") and not any(map(matcher(spellings), names)):
            idle.append(pattern)
    return idle


def _missed_dependencies(survey: Survey, tests: Sequence[Check]) -> Iterator[Diagnosis]:
    """`paths` is written once, and a package may since have come to depend on another."""
    needs = {}
    for stack in stacks.detect(survey):
        needs.update({tool.cwd: tool.needs for tool in stack.tests if tool.needs})
    for check in tests:
        missed = []
        for folder in needs.get(check.step.cwd, ()):
            if not any(check.is_affected_by(f"{folder}/{path}") for path in survey.within(folder).files):
                missed.append(folder)
        if missed:
            detail = f"the step {check.name} does not run for a change to {', '.join(missed)}, which its package needs"
            patterns = ", ".join(f"/{folder}/**" for folder in missed)
            yield Diagnosis("steps", Level.WARNING, detail, f"add {patterns} to its `paths`")


def _uncovered(
    repository: Repository, project: Project, survey: Survey, checks: Sequence[Check], tests: Sequence[Check]
) -> Iterator[Diagnosis]:
    if not repository.head:
        return
    head = repository.snapshot(repository.head)
    classes = FileClasses(project, head, head, [Command(check.step.cwd, check.step.run) for check in checks])
    left = sorted(survey.files)
    for check in tests:
        left = [path for path in left if not check.is_affected_by(path)]
    if source := [path for path in left if classes.of(path) is FileClass.SOURCE]:
        detail = f"no test step runs for {', '.join(first(source, 3))}, so a change there is blocked"
        yield Diagnosis("steps", Level.WARNING, detail, "add a test step for it, or add it to the `paths` of one")
