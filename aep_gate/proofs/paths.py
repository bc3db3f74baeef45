"""What a changed path is: a test, prose, a lock file or source."""

import re
from collections.abc import Iterable, Sequence

from aep_gate.documents.config import GateConfig
from aep_gate.documents.patterns import matcher
from aep_gate.documents.project import HOME, Project

_TEST_FILE = re.compile(
    r"(^|/)(test_[^/]*\.(py|rb|c|cc|cpp)|tests\.py|[^/]*_test\.\w+|[^/]*_spec\.(rb|lua|cr|[jt]s)|[^/]*\.(test|spec)\.[cm]?[jt]sx?|test\.[cm]?[jt]s"
    r"|[^/]*[a-z0-9]Tests?\.(java|kt|scala|cs|php|swift))$"
)
_TEST_SUPPORT = re.compile(
    r"(^|/)(tests?|__tests__|__mocks__|__snapshots__|testdata|[^/]+\.Tests)/|(^|/)conftest\.py$|^spec/"
)
_RUNNERS = {r"\b(pytest|unittest)\b": "py", r"\b(node|vitest|jest|mocha)\b": "[cm]?[jt]sx?"}
_ANY_LANGUAGE = "py|[cm]?[jt]sx?|rb|rs|go|php|exs|sh|bats|t|java|kt|scala|cs|swift|c|cc|cpp|dart|lua|cr"
_PROSE = re.compile(
    r"\.(md|markdown|rst|adoc)$|(^|/)(README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CHANGELOG|CHANGES|CONTRIBUTING)(\.txt)?$"
    r"|^docs?/.*\.(txt|png|jpe?g|gif|svg|webp|pdf)$"
)
_LOCK = re.compile(
    r"(\.lock|\.lockb|\.lockfile|[.-]lock\.(json|yaml|hcl)|(^|/)(go\.sum|npm-shrinkwrap\.json|pylock\.toml))$"
)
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
_REPOSITORY_SETTINGS = re.compile(r"^(\.github/|(\.pre-commit-config\.ya?ml|prek\.toml|CODEOWNERS)$)|(^|/)\.gitignore$")
_WORKSPACE = re.compile(r"\.aw/(config\.toml$|(tasks|agents|logs|roadmap|blueprint|knowledge|\.runtime)/|[^/]+\.md$)")


def is_test(path: str, config: GateConfig) -> bool:
    if config.tests:
        return matcher(config.tests)(path)
    return (
        not path.startswith(f"{HOME}/")
        and not is_workspace_data(path)
        and bool(_TEST_FILE.search(path) or _TEST_SUPPORT.search(path))
    )


def runnable(tests: Iterable[str], command: Sequence[str]) -> list[str]:
    """The test files that a runner can be pointed at: in its language, and no helpers where names tell them apart."""
    line = " ".join(command)
    endings = next((endings for runner, endings in _RUNNERS.items() if re.search(runner, line)), _ANY_LANGUAGE)
    programs = [path for path in tests if re.search(rf"(?<!conftest)(?<!__init__)\.({endings})$", path)]
    return [path for path in programs if _TEST_FILE.search(path)] or programs


def is_workspace_data(path: str) -> bool:
    """What Weyaw keeps about the work. A program is not that, wherever it lies."""
    return bool(_WORKSPACE.match(path)) and not re.search(rf"\.({_ANY_LANGUAGE})$", path)


def is_source(path: str, rules: Project) -> bool:
    """What `change.code` counts."""
    if path.startswith(f"{HOME}/") or rules.is_rule(path) or is_test(path, rules.config):
        return False
    is_ci = _PIPELINE.fullmatch(path) or _REPOSITORY_SETTINGS.search(path)
    return not (_PROSE.search(path) or _LOCK.search(path) or is_ci or is_workspace_data(path))


def is_lock_file(path: str) -> bool:
    return bool(_LOCK.search(path))
