"""What a workspace's settings, roadmap and agent groups must meet beyond their shapes."""

import posixpath
import re
from collections.abc import Iterator

from aep_gate.documents.files import Tree
from aep_gate.documents.source import Source
from aep_gate.verdict import Problem
from aep_gate.workplans.reading import Node, load, repeated
from aep_gate.workplans.shapes import ITEM_PHASE

_SEGMENT_RECORDS, _SEGMENT_BYTES = 256, 512 * 2**10


def _beside(document: Node, path: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(document.source.path), path))


def check_config(config: Node, tree: Tree) -> Iterator[Problem]:
    path = config.source.path

    def placed(pattern: str, code: str, message: str, hint: str) -> Problem:
        # tomllib keeps no positions.
        data = tree.read(path) or b""
        found = re.search(pattern.encode(), data)
        return Problem(path, data.count(b"\n", 0, found.start() if found else 0) + 1, 1, code, message, hint)

    for key in filter(config.has, ("version", "schema_version")):
        yield placed(rf"\b{key}\s*=", "forbidden_field", f"the settings have no `{key}`", "remove it")
    for kind in _kinds(config.get("repositories")):
        if kind not in ("git", "none"):
            pattern = rf"vcs\W+{re.escape(str(kind))}"
            yield placed(pattern, "invalid_value", f"`vcs` cannot be `{kind}`", "use one of: git, none")


def _kinds(repositories: Node) -> Iterator[object]:
    """Each `vcs`, whether the repositories are an array of tables or tables by name."""
    if repositories.has("vcs"):
        yield repositories.get("vcs").value
    else:
        for inner in (*repositories.items, *map(repositories.get, repositories.mapping)):
            yield from _kinds(inner)


def check_phases(roadmap: Node, tree: Tree) -> Iterator[Problem]:
    phases = roadmap.get("phases").items
    yield from repeated([phase.get("id") for phase in phases], "phase")
    ordered = [name for phase in phases for name in phase.get("item_order").items]
    yield from repeated(ordered, "item")
    for name in ordered:
        # The order is auxiliary: the item files decide what exists.
        if name.text and tree.read(_beside(roadmap, f"items/{name.text}.json")) is None:
            message = f"no roadmap item is named `{name.text}`"
            yield name.problem("unknown_reference", message, "remove it from `item_order`", warning=True)


def check_item(item: Node, tree: Tree) -> Iterator[Problem]:
    folder, file = posixpath.split(item.source.path)
    name, phase = item.get("id"), item.get(*ITEM_PHASE)
    if posixpath.basename(folder) == "items" and name.text and f"{name.text}.json" != file:
        yield name.problem("invalid_value", f"item `{name.text}` lies in {file}", f"name the file {name.text}.json")
    phases = load(tree, _beside(item, "../phases.json")).get("phases")
    if phase.text and phases.value is not None and phase.text not in (each.get("id").text for each in phases.items):
        yield phase.problem("unknown_reference", f"no phase is named `{phase.text}`", "add it to phases.json")


def check_group(group: Node, _tree: Tree) -> Iterator[Problem]:
    size, assignments = group.get("group_size"), group.get("assignments").items
    yield from repeated([assignment.get("id") for assignment in assignments], "assignment")
    if group.has("assignments") and isinstance(size.value, int) and size.value != len(assignments):
        message = f"`group_size` is {size.value}, and `assignments` has {len(assignments)}"
        yield size.problem("invalid_value", message, "make them agree")


def check_session(session: Node, tree: Tree) -> Iterator[Problem]:
    agent, assignments = session.get("agent_id"), load(tree, _beside(session, "../../group.json")).get("assignments")
    if agent.text and assignments.items and agent.text not in (each.get("id").text for each in assignments.items):
        yield agent.problem("unknown_reference", f"the group has no assignment `{agent.text}`", "correct `agent_id`")


def check_segment(source: Source) -> Iterator[Problem]:
    records = sum(bool(line.strip()) for line in source.data.split(b"\n"))
    if records > _SEGMENT_RECORDS or (records > 1 and len(source.data) > _SEGMENT_BYTES):
        message = f"a segment holds at most {_SEGMENT_RECORDS} records and {_SEGMENT_BYTES // 2**10} KiB"
        yield Problem(source.path, 1, 1, "too_large", message, "start the next segment")
