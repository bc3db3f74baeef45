"""`doctor`'s findings about what valid rules leave out: files below the floor, and settings that reach no file."""

import posixpath
from collections.abc import Iterable, Iterator
from difflib import get_close_matches

from aep_gate.adopt.diagnosis import Diagnosis, Level
from aep_gate.adopt.texts import INSTRUCTION_FILES
from aep_gate.changes.other_files import is_lock_file
from aep_gate.documents.identifiers import split_ref
from aep_gate.documents.patterns import matcher
from aep_gate.documents.project import HOME, Project
from aep_gate.documents.rulebook import Rulebook
from aep_gate.documents.work import Tasks
from aep_gate.gate.floors import floors
from aep_gate.gate.plans import WORK_PLAN_PRINCIPLE
from aep_gate.languages.survey import Survey
from aep_gate.report.summary import first

_CHECKS_PASS = "checks-pass"
# A branch can add such a file, so the rules are tried on these whether the repository has them or not.
_LOCK_FILES = ("uv.lock", "package-lock.json", "pnpm-lock.yaml", "go.sum")
_INSTRUCTIONS = ("CLAUDE.md", "AGENTS.md", "docs/CLAUDE.md", "docs/AGENTS.md", "docs/GEMINI.md")
_PROSE = ("README.md", "docs/guide.md")


def below_the_floor(project: Project, survey: Survey) -> Iterator[Diagnosis]:
    """A `gate.yaml` from the `init` of version 0.1.0 has all three weaknesses."""
    floor = _principles(project.book, project.floor_profile)
    locks = [*sorted(filter(is_lock_file, survey.files)), *_LOCK_FILES]
    if paths := _lacking(project, locks, floor):
        detail = f"a lock file can redirect a package, and {paths} need less than {project.floor_profile}"
        yield Diagnosis("paths", Level.WARNING, detail, "remove the rule for lock files from `paths` in gate.yaml")
    instructions = [*sorted(filter(matcher(INSTRUCTION_FILES), survey.matching(r".*\.md"))), *_INSTRUCTIONS]
    if paths := _lacking(project, instructions, floor):
        detail = f"coding agents follow {paths}, which need less than {project.floor_profile}"
        exclusions = ", ".join(f'"!{pattern}"' for pattern in INSTRUCTION_FILES)
        yield Diagnosis("paths", Level.WARNING, detail, f"end that rule's `match` in gate.yaml with {exclusions}")
    if floor and (paths := _without_checks(project)):
        detail = f"a test can read prose, and a change to {paths} runs no check"
        yield Diagnosis("paths", Level.WARNING, detail, "give the rule for prose `profile: gate.checks` in gate.yaml")


def _principles(book: Rulebook, name: str) -> set[str]:
    profile = book.profile(name)
    return set(profile.principles) if profile else set()


def _principles_of(project: Project, path: str) -> set[str]:
    return set().union(*(_principles(project.book, floor.profile) for floor in floors([path], project)))


def _lacking(project: Project, paths: Iterable[str], floor: set[str]) -> str:
    """Those of the paths that meet some of the floor's principles at most, in words."""
    weaker = []
    for path in dict.fromkeys(paths):
        principles = _principles_of(project, path)
        if principles - {_CHECKS_PASS} < floor - {_CHECKS_PASS} or principles < floor:
            weaker.append(path)
    return ", ".join(first(weaker, 3))


def _without_checks(project: Project) -> str:
    return " or ".join(path for path in _PROSE if not _principles_of(project, path))


def unused(project: Project, survey: Survey) -> Iterator[Diagnosis]:
    """These need the repository's files, which `validate` does not look at."""
    patterns = {f"`{key}`": match for key, match in project.config.file_classes.items()}
    for number, rule in enumerate(project.config.paths, start=1):
        # The rule for prose names the usual files, which a project need not have.
        if rule.kind not in ("documentation", "dependency-upgrade"):
            patterns[f"rule {number} under `paths`"] = rule.match
    for where, match in patterns.items():
        # A submodule is listed as a file, and matched as a folder.
        names = (name for path in survey.files for name in (path, f"{path}/"))
        if match and not any(map(matcher(match), names)):
            detail = f"{where} in gate.yaml matches no file: {', '.join(first(list(match), 3))}"
            yield Diagnosis("paths", Level.WARNING, detail, "check the spelling; patterns are as in .gitignore")
    yield from _misnamed(project, survey)
    for name in _principles_in_no_profile(project):
        detail = f"no profile or task lists the principle `{name}`, so it is never in force"
        yield Diagnosis("rules", Level.WARNING, detail, "add it to `principles` of the profile that gate.yaml names")


def _misnamed(project: Project, survey: Survey) -> Iterator[Diagnosis]:
    known = {place.split("/")[1] for place in project.rule_places if place.startswith(f"{HOME}/")}
    names = {path.split("/")[1] for path in survey.files if path.startswith(f"{HOME}/")}
    for name in sorted(names - known):
        if near := get_close_matches(name, known, n=1, cutoff=0.8):
            detail = f"the gate does not read {posixpath.join(HOME, name)}"
            yield Diagnosis("rules", Level.WARNING, detail, f"rename it to {near[0]}, if that was meant")


def _principles_in_no_profile(project: Project) -> list[str]:
    book = project.book
    own = [each.id for each, parsed in book.principles.own() if parsed.source.path.startswith(f"{HOME}/")]
    if not own:
        return []
    listed = {WORK_PLAN_PRINCIPLE}
    for profile in book.profiles.ids():
        listed |= _principles(book, profile)
    tasks = Tasks(project.tree, project)
    for parsed in map(tasks.read, tasks.paths):
        listed.update(split_ref(reference)[0] for reference in parsed.require().principle_overrides.add)
    return [name for name in own if name not in listed]
