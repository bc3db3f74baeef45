"""What has no effect in `gate.yaml` and `project.yaml`."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from aep_gate.documents.config import GateConfig, PathRule, ProjectFile
from aep_gate.documents.patterns import matcher
from aep_gate.documents.policies import OPERATIONS
from aep_gate.documents.predicates import fact_paths
from aep_gate.documents.project import Project, inside_home
from aep_gate.documents.protocol import merge_protocols
from aep_gate.documents.requirements import Requirements
from aep_gate.documents.rulebook import Rulebook
from aep_gate.documents.source import Source, suggest
from aep_gate.documents.typed_lists import is_group
from aep_gate.verdict import Problem

_WILDCARD = re.compile(r"\*+|\?|\[.*?\]")


def in_gate_config(project: Project) -> Iterator[Problem]:
    source, config = project.config_source, project.config
    if source is None:
        return
    for index, rule in enumerate(config.paths):
        yield from _hidden_patterns(config.paths[:index], rule, source, index)
        yield from _unread_facts(project, rule, source, index)
    for key, patterns in config.file_classes.items():
        if patterns and all(pattern.startswith("!") for pattern in patterns):
            message = f"`{key}` adds files to the usual ones, and these patterns add none"
            hint = "list the files under the class that they do belong to: `source`, `tests` or `settings`"
            yield source.problem("no_effect", message, hint, (key,), warning=True)
    yield from _groups(config, source)
    yield from _unasked_approvals(project.book, config, source)


def _hidden_patterns(earlier: tuple[PathRule, ...], rule: PathRule, source: Source, index: int) -> Iterator[Problem]:
    """In CODEOWNERS the last match wins, so people put the narrow rule after the wide one."""
    covering = [other.match for other in earlier if not any(pattern.startswith("!") for pattern in other.match)]
    for pattern in rule.match:
        if pattern.startswith("!"):
            continue
        examples = _examples(pattern)
        if any(all(map(matcher(patterns), examples)) for patterns in covering):
            message = f"an earlier rule takes every file that `{pattern}` matches"
            hint = "the first match wins, so move this rule up"
            yield source.problem("no_effect", message, hint, ("paths", index, "match"), text=pattern, warning=True)


def _examples(pattern: str) -> list[str]:
    """Paths that stand for all that a pattern matches. Only a wildcard in another pattern matches their `~`."""
    path = _WILDCARD.sub("~~", pattern.strip("/"))
    if pattern.endswith("/"):
        path += "/~~"
    is_anchored = "/" in pattern.rstrip("/")
    return [path] if is_anchored else [path, f"~~/{path}"]


def _unread_facts(project: Project, rule: PathRule, source: Source, index: int) -> Iterator[Problem]:
    profile = project.book.profile(rule.profile or project.floor_profile)
    if not rule.facts or not profile:
        return
    protocol = merge_protocols(project.book.protocols_of(profile) or ())
    for path, value in rule.facts.items():
        at = ("paths", index, "facts", path)
        scale = protocol.scales.get(path)
        if path == "change.code":
            hint = "name the files under `tests`, or give the rule a `kind` or a `profile`"
            yield source.problem("no_effect", "the gate works out `change.code` itself", hint, at, warning=True)
        elif not protocol.observes(path):
            hint = suggest(path, protocol.observables, "use a name under `change.`, or add it to `observables`")
            yield source.problem("no_effect", f"no rule can read the fact `{path}`", hint, at, warning=True)
        elif scale and value not in scale:
            hint = f"use one of: {', '.join(scale)}"
            yield source.problem("no_effect", f"`{value}` is not on the scale of `{path}`", hint, at, warning=True)


def _groups(config: GateConfig, source: Source) -> Iterator[Problem]:
    lists: dict[tuple[str, ...], tuple[str, ...]] = {("self_approval",): config.self_approval}
    for approval, names in config.approvers.items():
        lists["approvers", approval] = names
    for at, names in lists.items():
        for name in filter(is_group, names):
            hint = "list each person; teams and wildcards are not expanded"
            yield source.problem("no_effect", f"`{name}` matches nobody", hint, at, text=name, warning=True)


def _unasked_approvals(book: Rulebook, config: GateConfig, source: Source) -> Iterator[Problem]:
    """With its name misspelt here, an approval has no list, and so any signer may grant it."""
    asked = _approvals_asked(book) if config.approvers else set()
    capabilities = tuple(name.replace(".", "-") for name in OPERATIONS)
    for approval in config.approvers:
        at = ("approvers", approval)
        if approval == "change":
            message = "every reviewer grants the approval `change`, whoever is listed"
            hint = "give the approval another name, and have a principle ask for it"
            yield source.problem("no_effect", message, hint, at, warning=True)
        elif approval not in asked and not approval.startswith(capabilities):
            hint = suggest(approval, (*asked, *capabilities), f"have a principle require `approvals: {approval}`")
            yield source.problem("no_effect", f"no rule asks for the approval `{approval}`", hint, at, warning=True)


def _approvals_asked(book: Rulebook) -> set[str]:
    sets: list[Requirements] = [profile.completion for profile in book.profiles.all()]
    for principle in book.principles.all():
        sets += principle.requirement_sets()
    for workflow in book.workflows.all():
        sets += workflow.requirement_sets()
    asked: set[str] = set()
    for requirements in sets:
        for inner in requirements.nested():
            asked.update(needed.approval for needed in inner.approvals)
        for condition in requirements.conditions():
            asked.update(path.split(".")[1] for path in fact_paths(condition) if path.startswith("approval."))
    return asked


def in_project_file(project: Project) -> Iterator[Problem]:
    source, settings = project.project_source, project.project_file
    if source is None:
        return
    if settings is None:
        message = "this file names no AEP version, protocol or profile, so the gate takes it for another tool's"
        yield source.problem("no_effect", message, "if it is meant for AEP, add `version: aep.project/1`", warning=True)
        return
    for key in settings.model_extra or {}:
        if key in GateConfig.model_fields:
            yield source.problem("no_effect", f"`{key}` is not read here", "move it to gate.yaml", (key,), warning=True)
        elif near := get_close_matches(key, ProjectFile.model_fields, n=1, cutoff=0.85):
            yield source.problem(
                "no_effect", f"`{key}` is not read", f"did you mean `{near[0]}`?", (key,), warning=True
            )
    for key, folder in (("principles", settings.principles), ("profiles", settings.profiles)):
        if folder != key and not project.tree.under(inside_home(folder)):
            hint = "name a folder of documents, by its path from .engineering/"
            yield source.problem("no_effect", f"no documents are at `{folder}`", hint, (key,), warning=True)
