"""What a changed path is: a test, prose, a lock file or source, and which floor it stands on."""

import re
from collections.abc import Collection, Iterable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from aep_gate.documents.config import GateConfig
from aep_gate.documents.identifiers import split_ref
from aep_gate.documents.model import FactValue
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
_NAMED_LIKE_A_PIPELINE = re.compile(r"pipelines\.ya?ml$")
# Where projects keep the scripts and included files of their pipelines.
_PIPELINE_PARTS = ("ci/", ".ci/", ".github/scripts/", ".travis/", ".jenkins/")
_REPOSITORY_SETTINGS = re.compile(r"^(\.github/|(\.pre-commit-config\.ya?ml|prek\.toml|CODEOWNERS)$)|(^|/)\.gitignore$")
CALLS_THE_GATE = re.compile(rb"(?m)^[^#\n]*(uses:.*aep-gate|aep-gate\S*[ ,]+['\"]?(check|action)\b)")
_ANY_FILE = "\0"
"""Stands for every file in a folder: only a wildcard matches it."""
_WORKSPACE = re.compile(r"\.aw/(config\.toml$|(tasks|agents|logs|roadmap|blueprint|knowledge|\.runtime)/|[^/]+\.md$)")
_RUNS_THE_GATE = re.compile(rb"aep[-_]gate|(statuses|checks)['\"]?\s*:\s*['\"]?write|write-all|uses:\s*['\"]?\./", re.I)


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


def _is_pipeline(path: str) -> bool:
    return bool(_PIPELINE.fullmatch(path) or _NAMED_LIKE_A_PIPELINE.search(path))


def may_run_the_gate(path: str) -> bool:
    return _is_pipeline(path) or path.startswith(_PIPELINE_PARTS) or path.rpartition("/")[2] == "CODEOWNERS"


def runs_the_gate(path: str, content: bytes) -> bool:
    """A pipeline that names the gate or could write its status, an action or script that one may use, or CODEOWNERS."""
    if path.startswith((".github/actions/", ".gitea/actions/", ".forgejo/actions/")) or path.endswith("CODEOWNERS"):
        return True
    if _is_pipeline(path):
        return bool(_RUNS_THE_GATE.search(path.encode(errors="replace") + b"\n" + content))
    return bool(CALLS_THE_GATE.search(content))


class Floor(NamedTuple):
    """The least that some of the changed paths must meet."""

    profile: str
    kind: str
    facts: tuple[tuple[str, FactValue], ...]


def floors(paths: Iterable[str], rules: Project, submodules: Collection[str] = ()) -> dict[Floor, list[str]]:
    """The changed paths by floor. The first rule that matches a path decides.

    Git lists a submodule as one file. Rules are written for the folder that people see, so it is matched as one.
    """
    default = Floor(split_ref(rules.floor_profile)[0], "feature", ())
    choices = [
        Floor(split_ref(rule.profile or default.profile)[0], rule.kind or default.kind, tuple(rule.facts.items()))
        for rule in rules.config.paths
    ]
    found: dict[Floor, list[str]] = {}
    every = (pattern for rule in rules.config.paths for pattern in rule.match)
    folders = {
        each
        for each in every
        if each.startswith("/") and _is_named_like_a_file(each) and rules.tree.under(each[1:]) not in ([], [each[1:]])
    }
    for path in paths:
        names = (path, f"{path}/{_ANY_FILE}") if path in submodules else (path,)
        for rule, floor in zip(rules.config.paths, choices, strict=True):
            if matcher(rule.match)(names[-1]):
                found.setdefault(floor, []).append(path)
                patterns = [f"{pattern}/" if pattern in folders else pattern for pattern in rule.match]
                if any(_surely_means(pattern, name) for pattern in patterns for name in names):
                    break
            elif path in submodules and any(_reaches_into(pattern, path) for pattern in rule.match):
                # The gate cannot see which of the submodule's files changed, so the next rule holds as well.
                found.setdefault(floor, []).append(path)
        else:
            found.setdefault(default, []).append(path)
    return found or {default: []}


def _reaches_into(pattern: str, folder: str) -> bool:
    """Whether a pattern names some files in a folder, as `/third/crypto/src/*.c` and `/third/**/*.c` do."""
    parts = pattern.strip("/").split("/")
    if pattern.startswith("!") or parts[0] == "**" or len(parts) == 1:
        return False
    names = folder.split("/")
    for part, name in zip(parts, names, strict=False):
        if part == "**":
            return parts[-1] != "**"
        if not fnmatchcase(name, part):
            return False
    return parts[len(names) :] not in ([], ["**"], ["*"])


def _is_named_like_a_file(pattern: str) -> bool:
    name = pattern.rpartition("/")[2]
    return "." in name[1:] or name.isupper()


def _surely_means(pattern: str, path: str) -> bool:
    """`*.lock` also matches all that is in a folder named `x.lock`, which is no lock file. Both floors then hold."""
    fits = not _is_named_like_a_file(pattern) or fnmatchcase(path.rpartition("/")[2], pattern.rpartition("/")[2])
    return fits and not pattern.startswith("!") and matcher((pattern,))(path)
