"""Python's strings and numbers by their values, so that quotes and spelling do not matter."""

import ast
import re
import warnings

from tree_sitter import Node

from aep_gate.languages.syntax.shapes import Shape, bytes_of

_QUOTED = re.compile(rb"""(?s)\A(\w*)("{3}|'{3}|"|')(.*)\2\Z""")


def shape_of_literal(node: Node) -> Shape:
    try:
        with warnings.catch_warnings(action="ignore"):
            expression = ast.parse(f"({bytes_of(node).decode()})", mode="eval").body
        parts = expression.values if isinstance(expression, ast.JoinedStr) else [expression]
        values = [part.value for part in parts if isinstance(part, ast.Constant)]
        if len(values) < len(parts):
            return _formatted(node, ast.unparse(expression).encode())
        value = values[0] if len(values) == 1 else "".join(map(str, values))
        return Shape("string" if "string" in node.type else node.type, node, text=ascii(value).encode())
    except (SyntaxError, ValueError):
        # It is written for a newer Python than the gate's, so it keeps its text.
        text = bytes_of(node)
        return _formatted(node, _QUOTED.sub(rb"\1'\3'", text) if node.type == "string" else text)


def _formatted(node: Node, text: bytes) -> Shape:
    """The names in an f-string are used, so they stay in sight as identifiers."""
    names = [Shape("identifier", node, text=name) for name in re.findall(rb"[A-Za-z_]\w*", text)]
    return Shape("formatted_string", node, [Shape("string", node, text=text), *names])
