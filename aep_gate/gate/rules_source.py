"""Whose rules judge a branch. Every part of that question is decided here."""

from collections.abc import Sequence
from enum import Enum, auto
from fnmatch import fnmatchcase
from typing import NamedTuple

from aep_gate.documents.config import GateConfig
from aep_gate.documents.project import Project
from aep_gate.gate.project_files import open_project
from aep_gate.git.branches import Ref
from aep_gate.git.repository import Repository
from aep_gate.trust.admit import judges_itself
from aep_gate.trust.admitted import Admitted
from aep_gate.verdict import errors


class RulesAt(NamedTuple):
    """A branch, and the project as it stands there."""

    ref: Ref
    project: Project


def project_at(repository: Repository, commit: str) -> Project:
    return open_project(repository.snapshot(commit), repository.root)


def rules_at(repository: Repository, ref: Ref) -> RulesAt:
    return RulesAt(ref, project_at(repository, ref.commit))


def trusted_rules(repository: Repository, default: RulesAt | None, base: Ref, head: Ref) -> RulesAt:
    """The default branch's rules apply, with the exceptions below. An author may have made any other base."""
    if default and default.ref == base:
        return default
    if not (default and default.project.exists):
        return rules_at(repository, base)
    # A clone made from a checkout of the branch calls that branch its default, and it must not judge itself.
    if default.ref.commit == head.commit and default.ref.commit != base.commit:
        return rules_at(repository, base)
    # A merge into the default branch itself is judged by the newer of the two tips.
    if base.name == default.ref.name and repository.is_ancestor(default.ref.commit, base.commit):
        return rules_at(repository, base)
    if is_release(repository, base.name, default.project.config):
        release = rules_at(repository, base)
        if release.project.exists:
            return release
    return default


def is_release(repository: Repository, name: str, config: GateConfig) -> bool:
    return any(fnmatchcase(name, repository.branch_name(pattern)) for pattern in config.release_branches)


class RulesSource(NamedTuple):
    trusted: Project
    """The rules from outside the branch."""
    proposed: Project
    """The rules that would hold after the merge."""
    changed: tuple[str, ...]
    """The files of rules that the branch changes."""
    is_adoption: bool
    """Whether there were no rules before the branch."""

    @property
    def standing(self) -> Project:
        """The rules that hold until someone approves a repair."""
        return self.proposed if self.is_adoption else self.trusted

    @property
    def who_is_who(self) -> GateConfig:
        """The lists of agents and approvers come from before the change, unless there were none that can be read."""
        return self.standing.config if self.standing.config_is_readable else self.proposed.config


def rules_source(repository: Repository, trusted: RulesAt, landed: str, touched: Sequence[str]) -> RulesSource:
    is_adoption = not trusted.project.exists
    changes_any = any(map(trusted.project.is_rule, touched))
    if not changes_any and not is_adoption:
        return RulesSource(trusted.project, trusted.project, (), is_adoption)
    proposed = project_at(repository, landed)
    # Only a change to project.yaml can move the rules elsewhere, and that is a change to the rules itself.
    changed = [path for path in touched if trusted.project.is_rule(path) or (changes_any and proposed.is_rule(path))]
    return RulesSource(trusted.project, proposed, tuple(changed), is_adoption)


class Basis(Enum):
    TRUSTED = auto()
    ADOPTION = auto()
    REPAIR = auto()
    """An administrator or a signer approved the branch, so its own rules judge it."""


class RulesInForce(NamedTuple):
    project: Project
    basis: Basis


def rules_in_force(source: RulesSource, admitted: Admitted) -> RulesInForce:
    if source.is_adoption:
        return RulesInForce(source.proposed, Basis.ADOPTION)
    is_repair = judges_itself(admitted, had_rules=True, changes_rules=bool(source.changed))
    if is_repair and not errors(source.proposed.problems):
        return RulesInForce(source.proposed, Basis.REPAIR)
    return RulesInForce(source.trusted, Basis.TRUSTED)
