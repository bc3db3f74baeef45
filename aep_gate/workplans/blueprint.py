"""A blueprint's components: each file in a root's folder is reached through `## Components` links."""

import posixpath
from collections.abc import Iterator
from urllib.parse import unquote

from aep_gate.documents.files import Tree
from aep_gate.documents.workflow import reach
from aep_gate.verdict import Problem


def check_blueprint(tree: Tree, root: str) -> list[Problem]:
    """`root` is a path such as `spec-example.md`, which owns the folder `spec-example/`."""
    folder = root.removesuffix(".md")
    children = {path for path in tree.under(folder) if path.endswith(".md")}
    problems = []

    def components(path: str) -> Iterator[str]:
        for line, link in _links(tree.read(path) or b""):
            # A link is a path from its own file, or a nested id: a path from the blueprint, without `.md`.
            meanings = ((posixpath.dirname(path), link), (posixpath.dirname(root), f"{link}.md"))
            paths = [posixpath.normpath(posixpath.join(*meaning)) for meaning in meanings]
            if found := children.intersection(paths):
                yield from found
            elif all(tree.read(each) is None for each in paths):
                message = f"the component `{link}` does not exist"
                problems.append(Problem(path, line, 1, "unknown_reference", message, "add it, or remove the link"))

    for path in children - reach(root, components).keys():
        message, hint = f"no `## Components` link leads here from {root}", "link it from its parent, or remove it"
        problems.append(Problem(path, 1, 1, "unreachable_component", message, hint))
    return problems


def _links(markdown: bytes) -> Iterator[tuple[int, str]]:
    from markdown_it import MarkdownIt

    tokens = MarkdownIt().enable("table").parse(markdown.decode("utf-8-sig", errors="replace"))
    inside = False
    for index, token in enumerate(tokens):
        if token.type == "heading_open" and token.tag <= "h2":
            inside = token.tag == "h2" and tokens[index + 1].content == "Components"
        for child in token.children or () if inside else ():
            link = unquote(str(child.attrs.get("href", "")).partition("#")[0])
            if link and ":" not in link:
                yield (token.map or [0])[0] + 1, link
