"""What has no effect in principles, profiles, workflows, protocols and tasks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches

from aep_gate.documents.predicates import Compare, Fact, OneOf, Predicate, leaves
from aep_gate.documents.profile import Profile
from aep_gate.documents.project import Project, inside_home
from aep_gate.documents.requirements import Requirements
from aep_gate.documents.rulebook import Rulebook
from aep_gate.documents.source import Source
from aep_gate.documents.vocabulary import TASK_KINDS, task_kind
from aep_gate.documents.work import Tasks
from aep_gate.verdict import Problem

Scales = Mapping[str, Sequence[str]]


def in_rules(project: Project) -> Iterator[Problem]:
    book = project.book
    for principle, parsed_principle in book.principles.unchecked():
        source = parsed_principle.source
        yield from _in_conditions(book, [principle.applies_when], source)
        yield from _in_requirements(book, principle.requirement_sets(), source)
        for key, timed in principle.requires.items():
            if timed.requires.is_empty:
                hint = "indent its requirements under it, or remove it"
                yield source.problem("no_effect", "nothing is required here", hint, ("requires", key), warning=True)
    for profile, parsed_profile in book.profiles.own():
        yield from _in_requirements(book, [profile.completion], parsed_profile.source)
        yield from _not_inherited(book, profile, parsed_profile.source)
    for workflow, parsed_workflow in book.workflows.own():
        yield from _in_requirements(book, workflow.requirement_sets(), parsed_workflow.source)
    for protocol, parsed_protocol in book.protocols.own():
        for name, scale in protocol.scales.items():
            if len(scale) == 1:
                message = f"the scale `{name}` has one value, so it orders nothing"
                at = ("scales", name)
                yield parsed_protocol.source.problem("no_effect", message, "write `[low, high]`", at, warning=True)


def _in_requirements(book: Rulebook, sets: Iterable[Requirements], source: Source) -> Iterator[Problem]:
    for requirements in sets:
        yield from _in_conditions(book, requirements.conditions(), source)
        conditionals = [each for inner in requirements.nested() for each in inner.conditional]
        for conditional in conditionals:
            if conditional.require.is_empty:
                message = f"nothing is required when `{conditional.when}`"
                hint = "indent its requirements under `require`"
                yield source.problem("no_effect", message, hint, text="conditional", warning=True)


def _in_conditions(book: Rulebook, conditions: Iterable[Predicate], source: Source) -> Iterator[Problem]:
    """A comparison with a misspelt word is simply false, so a rule that depends on it never applies."""
    for condition in conditions:
        for path, word in _compared_words(condition):
            scales = book.every_protocol.scales if book.every_protocol else {}
            if hint := _hint_for(path, word, scales):
                yield source.problem("no_effect", f"`{path}` is unlikely to be `{word}`", hint, text=word, warning=True)


def _compared_words(condition: Predicate) -> Iterator[tuple[str, str]]:
    for leaf in leaves(condition):
        values: Sequence[object] = ()
        if isinstance(leaf, OneOf):
            values = leaf.values
        elif isinstance(leaf, Compare):
            values = [leaf.operand]
        yield from ((leaf.path, value) for value in values if isinstance(value, str) and not isinstance(value, Fact))


def _hint_for(path: str, word: str, scales: Scales) -> str:
    if path == "task.kind" and word not in TASK_KINDS:
        # A rule may name a kind of its own. A task's `fix` is read as `bugfix`, so no task has that one.
        near = get_close_matches(task_kind(word.lower()), TASK_KINDS, n=1, cutoff=0.85)
        return f"did you mean `{near[0]}`?" if near else ""
    if path in scales and word not in scales[path]:
        return f"its scale is: {', '.join(scales[path])}"
    return ""


def _not_inherited(book: Rulebook, profile: Profile, source: Source) -> Iterator[Problem]:
    parent = book.profile(profile.extends) if profile.extends else None
    for name in profile.without_principles:
        if not parent or name not in parent.principles:
            message = f"the profile does not inherit `{name}`, so leaving it out changes nothing"
            hint = "`aep-gate resolve` lists the principles in force"
            yield source.problem("no_effect", message, hint, text=name, warning=True)


def in_tasks(project: Project) -> Iterator[Problem]:
    tasks = Tasks(project.tree, project)
    for path in tasks.paths:
        # Few tasks have the key, and the others need not be parsed again.
        if project.known.tasks.outline(path) or b"manifest" not in (project.tree.read(path) or b""):
            continue
        parsed = tasks.read(path)
        manifest = parsed.document.manifest if parsed.document else None
        if manifest and project.manifest_path not in (manifest, inside_home(manifest)):
            message = f"the gate reads artifacts only from {project.manifest_path} and the planning store"
            hint = "name the manifest under `artifacts` in project.yaml"
            yield parsed.source.problem("no_effect", message, hint, text=manifest, warning=True)
