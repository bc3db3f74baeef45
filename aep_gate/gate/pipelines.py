"""The files through which a branch could change how the gate itself is run."""

import re

from aep_gate.git.change import Change

_PIPELINE_FILES = {
    "GitHub Actions": r"\.github/(workflows|actions)/.*",
    "Gitea and Forgejo": r"\.(gitea|forgejo)/(workflows|actions)/.*",
    "GitLab": r"\.gitlab/.*|(.*/)?[^/]*\.gitlab-ci\.ya?ml",
    "AppVeyor": r"\.?appveyor\.ya?ml",
    "AWS CodeBuild": r"buildspec[^/]*\.ya?ml",
    "Azure Pipelines": r"\.?azure-pipelines[^/]*\.ya?ml|\.(azure-pipelines|azuredevops|pipelines)/.*",
    "Bitbucket": r"bitbucket-pipelines\.ya?ml",
    "Buildkite": r"\.buildkite/.*|buildkite(/pipeline[^/]*)?\.(ya?ml|json)",
    "CircleCI": r"\.circleci/.*",
    "Cirrus": r"\.cirrus\.(ya?ml|star)",
    "Drone": r"\.drone\.(ya?ml|jsonnet|star)",
    "Google Cloud Build": r"cloudbuild[^/]*\.(ya?ml|json)",
    "Jenkins": r"(.*/)?Jenkinsfile|Jenkinsfile[.-][^/]+",
    "Semaphore": r"\.semaphore/.*",
    "SourceHut": r"\.build\.ya?ml|\.builds/.*",
    "TeamCity": r"\.teamcity/.*",
    "Tekton": r"\.tekton/.*",
    "Travis": r"\.travis\.ya?ml",
    "Woodpecker": r"\.woodpecker.*",
}
_PIPELINE = re.compile("|".join(_PIPELINE_FILES.values()), re.DOTALL)
_NAMED_LIKE_A_PIPELINE = re.compile(r"pipelines\.ya?ml$")
# Where projects keep the scripts and included files of their pipelines.
_PIPELINE_PARTS = ("ci/", ".ci/", ".github/scripts/", ".travis/", ".jenkins/")
CALLS_THE_GATE = re.compile(rb"(?m)^[^#\n]*(uses:.*aep-gate|aep-gate\S*[ ,]+['\"]?(check|action)\b)")
_RUNS_THE_GATE = re.compile(rb"aep[-_]gate|(statuses|checks)['\"]?\s*:\s*['\"]?write|write-all|uses:\s*['\"]?\./", re.I)


def is_pipeline(path: str) -> bool:
    return bool(_PIPELINE.fullmatch(path) or _NAMED_LIKE_A_PIPELINE.search(path))


def may_run_the_gate(path: str) -> bool:
    return is_pipeline(path) or path.startswith(_PIPELINE_PARTS) or path.rpartition("/")[2] == "CODEOWNERS"


def runs_the_gate(path: str, content: bytes) -> bool:
    """A pipeline that names the gate or could write its status, an action or script that one may use, or CODEOWNERS."""
    if path.startswith((".github/actions/", ".gitea/actions/", ".forgejo/actions/")) or path.endswith("CODEOWNERS"):
        return True
    if is_pipeline(path):
        return bool(_RUNS_THE_GATE.search(path.encode(errors="replace") + b"\n" + content))
    return bool(CALLS_THE_GATE.search(content))


def pipeline_changes(change: Change) -> list[str]:
    """The changed files that run the gate, before the change or after it."""
    found = []
    for file in change.files:
        for side in file:
            if side and may_run_the_gate(side.path) and runs_the_gate(side.path, change.content(side)):
                found.append(side.path)
    return list(dict.fromkeys(found))
