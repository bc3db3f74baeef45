"""What a workspace's settings, roadmap, agent groups and logs must meet beyond their shapes."""

import posixpath
import re
from collections.abc import Iterator

from aep_gate.documents.files import Tree
from aep_gate.documents.source import Source
from aep_gate.documents.yaml_errors import line_at
from aep_gate.verdict import Problem
from aep_gate.workplans.node import Node, repeated
from aep_gate.workplans.reading import load
from aep_gate.workplans.shapes import ITEM_PHASE_KEYS

_SEGMENT_RECORDS = 256
_SEGMENT_BYTES = 512 * 2**10


def _path_from(document: Node, relative: str) -> str:
    folder = posixpath.dirname(document.source.path)
    return posixpath.normpath(posixpath.join(folder, relative))


def _ids(entries: Node) -> list[str]:
    return [entry.get("id").text for entry in entries.items]


def check_config(config: Node, tree: Tree) -> Iterator[Problem]:
    path = config.source.path
    for key in ("version", "schema_version"):
        if config.has(key):
            line = _line_matching(rf"\b{key}\s*=", tree, path)
            yield Problem(path, line, 1, "forbidden_field", f"the settings have no `{key}`", "remove it")
    for vcs in _vcs_values(config.get("repositories")):
        if vcs not in ("git", "none"):
            line = _line_matching(rf"vcs\W+{re.escape(str(vcs))}", tree, path)
            yield Problem(path, line, 1, "invalid_value", f"`vcs` cannot be `{vcs}`", "use one of: git, none")


def _line_matching(pattern: str, tree: Tree, path: str) -> int:
    """tomllib keeps no positions, so the file's text is searched."""
    data = tree.read(path) or b""
    found = re.search(pattern.encode(), data)
    return line_at(data, found.start()) if found else 1


def _vcs_values(repositories: Node) -> Iterator[object]:
    """Each `vcs`, whether the repositories are an array of tables or tables by name."""
    if repositories.has("vcs"):
        yield repositories.get("vcs").value
        return
    for inner in (*repositories.items, *repositories.members):
        yield from _vcs_values(inner)


def check_phases(roadmap: Node, tree: Tree) -> Iterator[Problem]:
    phases = roadmap.get("phases").items
    yield from repeated([phase.get("id") for phase in phases], "phase")
    ordered = [name for phase in phases for name in phase.get("item_order").items]
    yield from repeated(ordered, "item")
    for name in ordered:
        # Only a warning: the item files decide which items exist, and `item_order` merely sorts them.
        if name.text and tree.read(_path_from(roadmap, f"items/{name.text}.json")) is None:
            message = f"no roadmap item is named `{name.text}`"
            yield name.problem("unknown_reference", message, "remove it from `item_order`", warning=True)


def check_item(item: Node, tree: Tree) -> Iterator[Problem]:
    folder, file = posixpath.split(item.source.path)
    name = item.get("id")
    # `contract validate` may be given a copy that lies anywhere, under any name.
    is_in_place = posixpath.basename(folder) == "items"
    if is_in_place and name.text and file != f"{name.text}.json":
        yield name.problem("invalid_value", f"item `{name.text}` lies in {file}", f"name the file {name.text}.json")

    phase = item.get(*ITEM_PHASE_KEYS)
    phases = load(tree, _path_from(item, "../phases.json")).get("phases")
    if phase.text and phases.value is not None and phase.text not in _ids(phases):
        yield phase.problem("unknown_reference", f"no phase is named `{phase.text}`", "add it to phases.json")


def check_group(group: Node, _tree: Tree) -> Iterator[Problem]:
    assignments = group.get("assignments").items
    yield from repeated([assignment.get("id") for assignment in assignments], "assignment")
    size = group.get("group_size")
    if group.has("assignments") and isinstance(size.value, int) and size.value != len(assignments):
        message = f"`group_size` is {size.value}, and `assignments` has {len(assignments)}"
        yield size.problem("invalid_value", message, "make them agree")


def check_session(session: Node, tree: Tree) -> Iterator[Problem]:
    group = load(tree, _path_from(session, "../../group.json"))
    assigned = _ids(group.get("assignments"))
    agent = session.get("agent_id")
    if agent.text and assigned and agent.text not in assigned:
        yield agent.problem("unknown_reference", f"the group has no assignment `{agent.text}`", "correct `agent_id`")


def check_segment(source: Source) -> Iterator[Problem]:
    """One file of the index log. A single record may be larger than the limit, since it cannot be split."""
    records = len([line for line in source.data.split(b"\n") if line.strip()])
    is_too_large = records > 1 and len(source.data) > _SEGMENT_BYTES
    if records > _SEGMENT_RECORDS or is_too_large:
        message = f"a segment holds at most {_SEGMENT_RECORDS} records and {_SEGMENT_BYTES // 2**10} KiB"
        yield Problem(source.path, 1, 1, "too_large", message, "start the next segment")
