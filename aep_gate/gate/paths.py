"""What a changed path is: a test, prose, a lock file or source, and which floor it stands on."""

import re
from collections.abc import Iterable, Sequence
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
_CI = re.compile(
    r"^(\.github/|\.gitlab/|\.circleci/|\.buildkite/|\.woodpecker)|^(\.gitlab-ci\.yml|\.pre-commit-config\.yaml|Jenkinsfile"
    r"|azure-pipelines\.yml|bitbucket-pipelines\.yml|\.travis\.yml|CODEOWNERS)$|(^|/)\.gitignore$"
)
_PIPELINE = re.compile(
    r"^(\.github/(workflows|actions)/|\.gitlab/|\.gitlab-ci\.yml$|\.circleci/|Jenkinsfile$)|pipelines\.yml$"
)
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
    return not (_PROSE.search(path) or _LOCK.search(path) or _CI.search(path) or is_workspace_data(path))


def may_run_the_gate(path: str) -> bool:
    return bool(_PIPELINE.search(path)) or path.rpartition("/")[2] == "CODEOWNERS"


def runs_the_gate(path: str, content: bytes) -> bool:
    """A pipeline that names the gate or could write its status, an action that one may use, or CODEOWNERS."""
    is_used_by_one = path.startswith(".github/actions/") or path.endswith("CODEOWNERS")
    return is_used_by_one or bool(_RUNS_THE_GATE.search(path.encode(errors="replace") + b"\n" + content))


class Floor(NamedTuple):
    """The least that some of the changed paths must meet."""

    profile: str
    kind: str
    facts: tuple[tuple[str, FactValue], ...]


def floors(paths: Iterable[str], rules: Project) -> dict[Floor, list[str]]:
    """The changed paths by floor. The first rule that matches a path decides."""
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
        for rule, floor in zip(rules.config.paths, choices, strict=True):
            if matcher(rule.match)(path):
                found.setdefault(floor, []).append(path)
                if any(_surely_means(pattern + "/" * (pattern in folders), path) for pattern in rule.match):
                    break
        else:
            found.setdefault(default, []).append(path)
    return found or {default: []}


def _is_named_like_a_file(pattern: str) -> bool:
    name = pattern.rpartition("/")[2]
    return "." in name[1:] or name.isupper()


def _surely_means(pattern: str, path: str) -> bool:
    """`*.lock` also matches all that is in a folder named `x.lock`, which is no lock file. Both floors then hold."""
    fits = not _is_named_like_a_file(pattern) or fnmatchcase(path.rpartition("/")[2], pattern.rpartition("/")[2])
    return fits and not pattern.startswith("!") and matcher((pattern,))(path)
