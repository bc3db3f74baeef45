"""The CI files that run the gate, and whether anyone has to approve a change to them."""

import re
from contextlib import suppress

from aep_gate.adopt.survey import Survey
from aep_gate.documents.patterns import matcher
from aep_gate.gate.paths import CALLS_THE_GATE, may_run_the_gate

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
    owned = dict.fromkeys((*pipelines, *filter(None, [file])), False)
    section_has_owner = False
    for line in survey.text(file or "").splitlines():
        pattern, *owners = line.partition("#")[0].split() or [""]
        if re.match(r"\^?\[", pattern):
            # A GitLab section can name owners for the lines under it.
            section_has_owner = "@" in line
        elif pattern:
            with suppress(ValueError):
                matched = [path for path in owned if _matches(pattern, path)]
                owned.update(dict.fromkeys(matched, section_has_owner or any("@" in owner for owner in owners)))
    return [path for path, has_owner in owned.items() if not has_owner]


def _matches(pattern: str, path: str) -> bool:
    """As in .gitignore, except that `folder/*` stops at the folder's own files."""
    is_deeper = pattern.endswith("/*") and "**" not in pattern and path.count("/") > pattern.lstrip("/").count("/")
    return not is_deeper and matcher((pattern,))(path)


def how_to_protect(survey: Survey, paths: list[str]) -> str:
    """The whole of .github, since any workflow can write the status."""
    file = owners_file(survey) or (_OWNERS[0] if paths[0].startswith(".github/") else _OWNERS[1])
    places = dict.fromkeys("/.github/" if path.startswith(".github/") else f"/{path}" for path in (*paths, file))
    lines = " and ".join(f"`{place} @OWNER`" for place in places)
    return f"add {lines} to {file}, and require review from code owners"
