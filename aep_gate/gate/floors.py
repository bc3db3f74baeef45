"""The floor of each changed path: the least that a change to it must meet."""

from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

from aep_gate.documents.config import PathRule
from aep_gate.documents.identifiers import split_ref
from aep_gate.documents.model import FactValue
from aep_gate.documents.patterns import matcher
from aep_gate.documents.project import Project

_ANY_FILE = "\0"
"""Stands for every file in a folder: only a wildcard matches it."""


class Floor(NamedTuple):
    profile: str
    kind: str
    facts: tuple[tuple[str, FactValue], ...]


def every_floor(rules: Project) -> list[Floor]:
    """The default one, and then one for each rule under `paths`."""
    default = Floor(split_ref(rules.floor_profile)[0], "feature", ())
    found = [default]
    for rule in rules.config.paths:
        profile = split_ref(rule.profile or default.profile)[0]
        found.append(Floor(profile, rule.kind or default.kind, tuple(rule.facts.items())))
    return found


def floors(paths: Iterable[str], rules: Project, submodules: Collection[str] = ()) -> dict[Floor, list[str]]:
    """The changed paths by floor. The first rule that matches a path decides.

    Git lists a submodule as one file. Rules are written for the folder that people see, so it is matched as one.
    """
    default, *of_rules = every_floor(rules)
    patterns = [pattern for rule in rules.config.paths for pattern in rule.match]
    folders = {pattern for pattern in patterns if _names_an_existing_folder(pattern, rules)}
    found: dict[Floor, list[str]] = {}
    for path in paths:
        names = (path, f"{path}/{_ANY_FILE}") if path in submodules else (path,)
        for rule, floor in zip(rules.config.paths, of_rules, strict=True):
            if matcher(rule.match)(names[-1]):
                found.setdefault(floor, []).append(path)
                if _is_surely_meant(rule, names, folders):
                    break
            elif path in submodules and any(_reaches_into(pattern, path) for pattern in rule.match):
                # The gate cannot see which of the submodule's files changed, so the next rule holds as well.
                found.setdefault(floor, []).append(path)
        else:
            found.setdefault(default, []).append(path)
    return found or {default: []}


def _names_an_existing_folder(pattern: str, rules: Project) -> bool:
    """For a pattern such as `/docs.v2`, which reads like the name of a file."""
    if not pattern.startswith("/") or not _is_named_like_a_file(pattern):
        return False
    return rules.tree.under(pattern[1:]) not in ([], [pattern[1:]])


def _is_surely_meant(rule: PathRule, names: Iterable[str], folders: Collection[str]) -> bool:
    patterns = [f"{pattern}/" if pattern in folders else pattern for pattern in rule.match]
    return any(_surely_means(pattern, name) for name in names for pattern in patterns)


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
