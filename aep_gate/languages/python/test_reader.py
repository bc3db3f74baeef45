"""Tests in a Python file."""

import re
from collections.abc import Sequence

from aep_gate.languages.python.imports import bound_name
from aep_gate.languages.syntax.shapes import Shape, text_of
from aep_gate.languages.syntax.test_units import TestReader, Unit

# A fixture that every test gets or that has another name, and a step that a feature file names by its text.
_ACTS_UNNAMED = re.compile(r"autouse|name\s*=|^@(\w+\.)*(given|when|then|step)\b")


class PythonTestReader(TestReader):
    groups_are_classes = True
    hooks = re.compile(r"(?i)pytest\w*|(async)?(set_?up|tear_?down)\w*|load_tests|run|failureException|__\w+|assert\w+")
    reaches_out = re.compile(
        r"(?<!monkeypatch \. )\b(setattr|delattr|chdir)\b"
        r"|\b(exec|eval|globals|vars|getattr|importlib|builtins|_?exit|kill|reload|autouse|__(dict|code|import)__)\b"
        r"|\bsys \. (modules|path|meta_path)\b|\. (start|__enter__|write_text|write_bytes) \("
        r"|(?<!self )\. \w+ (\[ [^\]]* \] )?[-+|]?= |\w \. [A-Z_]\w* \. (update|append|add|clear|pop|extend|insert) \("
        r"|\bglobal\b|\b[A-Z_][A-Z0-9_]+ (\[ [^\]]* \] [-+|]?= |\. (update|append|add|clear|pop|extend|insert) \()"
    )

    def test_name(self, item: Shape) -> str | None:
        function = _undecorated(item)
        name = self.source.name_of(function.node) if function.kind == "function_definition" else ""
        return name if name.startswith("test") else None

    def group(self, item: Shape) -> tuple[str, Shape] | None:
        definition = _undecorated(item)
        body = definition.child("block") if definition.kind == "class_definition" else None
        if body and any(self.test_name(member) or self.group(member) for member in body.children):
            return self.source.name_of(definition.node), body
        return None

    def is_abstract(self, group: Unit) -> bool:
        """pytest runs the classes that are named `Test...`, and both runners those that descend from `TestCase`."""
        bases = _undecorated(group.shape).child("argument_list")
        return not group.name.startswith("Test") and not (bases and re.search("Test|Case", text_of(bases.node)))

    def defined_by(self, item: Shape) -> list[str]:
        """A fixture is a definition too, unless it is used without being named."""
        definition = _undecorated(item)
        if definition.kind in ("function_definition", "class_definition"):
            decorators = [text_of(child.node) for child in item.children if child.kind == "decorator"]
            acts_unnamed = any(map(_ACTS_UNNAMED.search, decorators))
            return [] if acts_unnamed else [self.source.name_of(definition.node)]
        assignment = item.child("assignment")
        is_to_a_name = assignment is not None and assignment.children[0].kind == "identifier"
        return [assignment.children[0].text.decode()] if assignment and is_to_a_name else []

    def imported_by(self, item: Shape) -> Sequence[tuple[str, Shape]]:
        module, *bindings = item.children
        return [(bound_name(binding), Shape(item.kind, item.node, [module, binding])) for binding in bindings]


def _undecorated(item: Shape) -> Shape:
    return item.children[-1] if item.kind == "decorated_definition" else item
