"""A blueprint's components: each file in a root's folder must be reached through `## Components` links."""

import posixpath
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from aep_gate.documents.files import Tree
from aep_gate.documents.workflow import reach
from aep_gate.verdict import Problem

if TYPE_CHECKING:
    from markdown_it.token import Token


class _Link(NamedTuple):
    line: int
    target: str


def check_blueprint(tree: Tree, root: str) -> list[Problem]:
    """`root` is a path such as `spec-example.md`, which owns the folder `spec-example/`."""
    folder = root.removesuffix(".md")
    children = {path for path in tree.under(folder) if path.endswith(".md")}
    problems = []

    def follow_links(path: str) -> set[str]:
        """The children that a file links to. A link that leads nowhere is noted as a problem."""
        linked: set[str] = set()
        for line, target in _component_links(tree.read(path) or b""):
            candidates = _paths_meant(target, path, root)
            if found := children.intersection(candidates):
                linked |= found
            elif all(tree.read(candidate) is None for candidate in candidates):
                message = f"the component `{target}` does not exist"
                problems.append(Problem(path, line, 1, "unknown_reference", message, "add it, or remove the link"))
        return linked

    reached = reach(root, follow_links)
    for path in children.difference(reached):
        message = f"no `## Components` link leads here from {root}"
        hint = "link it from its parent, or remove it"
        problems.append(Problem(path, 1, 1, "unreachable_component", message, hint))
    return problems


def _paths_meant(target: str, linking_file: str, root: str) -> list[str]:
    """A link is a path from its own file, or a nested id: a path from the blueprint's folder, without `.md`."""
    as_path = posixpath.join(posixpath.dirname(linking_file), target)
    as_nested_id = posixpath.join(posixpath.dirname(root), f"{target}.md")
    return [posixpath.normpath(as_path), posixpath.normpath(as_nested_id)]


def _component_links(markdown: bytes) -> Iterator[_Link]:
    from markdown_it import MarkdownIt

    tokens = MarkdownIt().enable("table").parse(markdown.decode("utf-8-sig", errors="replace"))
    is_in_components = False
    for index, token in enumerate(tokens):
        if token.type == "heading_open" and token.tag in ("h1", "h2"):
            heading = tokens[index + 1].content
            is_in_components = token.tag == "h2" and heading == "Components"
        if is_in_components:
            yield from _local_links(token)


def _local_links(token: "Token") -> Iterator[_Link]:
    line = token.map[0] + 1 if token.map else 1
    for child in token.children or ():
        href = str(child.attrs.get("href", ""))
        target = unquote(href.partition("#")[0])
        is_url = ":" in target
        if target and not is_url:
            yield _Link(line, target)
