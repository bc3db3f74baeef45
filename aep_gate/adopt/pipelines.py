"""The CI files that run the gate, and whether anyone has to approve a change to them."""

from collections.abc import Iterator

from aep_gate.documents.patterns import matcher
from aep_gate.gate.pipelines import CALLS_THE_GATE, may_run_the_gate
from aep_gate.languages.survey import Survey

WORKFLOW = ".github/workflows/aep-gate.yml"
_OWNERS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")


def running_the_gate(survey: Survey) -> list[str]:
    pipelines = sorted(filter(may_run_the_gate, survey.files))
    return [path for path in pipelines if path == WORKFLOW or CALLS_THE_GATE.search(survey.text(path).encode())]


def owners_file(survey: Survey) -> str | None:
    """The forge reads only the first that it finds."""
    return next((path for path in _OWNERS if survey.has(path)), None)


def unowned(survey: Survey, pipelines: list[str]) -> list[str]:
    """Those without a code owner, and CODEOWNERS itself if it has none. The last line that matches decides."""
    file = owners_file(survey)
    if file is None:
        return list(pipelines)
    is_owned = dict.fromkeys((*pipelines, file), False)
    for pattern, has_owner in _owner_lines(survey.text(file)):
        for path in is_owned:
            if _matches(pattern, path):
                is_owned[path] = has_owner
    return [path for path in is_owned if not is_owned[path]]


def _owner_lines(text: str) -> Iterator[tuple[str, bool]]:
    """Each pattern of CODEOWNERS, and whether its files have an owner."""
    section_has_owner = False
    for line in text.splitlines():
        words = line.partition("#")[0].split()
        if not words:
            continue
        if words[0].startswith(("[", "^[")):
            # A GitLab section can name owners for the lines under it.
            section_has_owner = "@" in line
        else:
            yield words[0], section_has_owner or any("@" in owner for owner in words[1:])


def _matches(pattern: str, path: str) -> bool:
    """As in .gitignore, except that `folder/*` stops at the folder's own files."""
    is_for_one_level = pattern.endswith("/*") and "**" not in pattern
    if is_for_one_level and path.count("/") > pattern.lstrip("/").count("/"):
        return False
    try:
        return matcher((pattern,))(path)
    except ValueError:
        # The forge skips a line that it cannot read.
        return False


def how_to_protect(survey: Survey, paths: list[str]) -> str:
    """Asks for an owner of all of .github, since any workflow there can write the gate's status."""
    usual_file = ".github/CODEOWNERS" if paths[0].startswith(".github/") else "CODEOWNERS"
    file = owners_file(survey) or usual_file
    places = dict.fromkeys("/.github/" if path.startswith(".github/") else f"/{path}" for path in (*paths, file))
    lines = " and ".join(f"`{place} @OWNER`" for place in places)
    return f"add {lines} to {file}, and require review from code owners"
