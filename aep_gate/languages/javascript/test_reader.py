"""Tests in a JavaScript or TypeScript file."""

import re
from collections.abc import Sequence

from aep_gate.languages.syntax.shapes import Shape, field_text
from aep_gate.languages.syntax.test_units import TestReader

_TEST = re.compile(r"[xf]?(it|test|specify)\b")
_GROUP = re.compile(r"[xf]?(describe|suite|context)\b")


class JavaScriptTestReader(TestReader):
    reaches_out = re.compile(
        r"\b(only|exit|eval|globalThis|global|prototype|defineProperty|writeFile\w*|fit|fdescribe)\b"
        r"|\brequire \. cache\b|\bObject \. assign\b|\. \w+ (\[ [^\]]* \] )?[-+|]?= "
    )

    def test_name(self, item: Shape) -> str | None:
        call = _call_of(item, _TEST)
        return _title(call) if call else None

    def group(self, item: Shape) -> tuple[str, Shape] | None:
        call = _call_of(item, _GROUP)
        if call:
            callbacks = [each for each in call.children[-1].children if each.kind in self.source.function_kinds]
            body = callbacks[-1].child("statement_block") if callbacks else None
            return (_title(call), body) if body else None
        # A loop over a table of cases is a group with no name.
        body = item.child("statement_block") if item.kind == "for_in_statement" else None
        return ("", body) if body and any(self.test_name(member) is not None for member in body.children) else None

    def defined_by(self, item: Shape) -> list[str]:
        declarator = item.child("variable_declarator")
        return sorted(declarator.children[0].names()) if declarator else super().defined_by(item)

    def imported_by(self, item: Shape) -> Sequence[tuple[str, Shape]]:
        clause, origin = item.child("import_clause"), item.children[-1]
        if clause is None:
            return super().imported_by(item)
        bindings = [each for each in clause.walk() if each.kind in ("import_specifier", "namespace_import")]
        bindings += [each for each in clause.children if each.kind == "identifier"]
        names = [[*binding.walk()][-1].text.decode(errors="replace") for binding in bindings]
        return [(name, Shape(item.kind, item.node, [origin, each])) for name, each in zip(names, bindings, strict=True)]


def _call_of(item: Shape, function: re.Pattern[str]) -> Shape | None:
    call = item.children[0] if item.kind == "expression_statement" else None
    if call and call.kind == "await_expression":
        call = call.children[-1]
    is_wanted = call and call.kind == "call_expression" and function.match(field_text(call.node, "function"))
    return call if is_wanted and call and call.children[-1].kind == "arguments" else None


def _title(call: Shape) -> str:
    """Empty for a title that is made when the tests run, or that holds an escape."""
    first = call.children[-1].children[1]
    is_spelt_out = first.kind == "string" and b"\\" not in first.text
    return first.text[1:-1].decode(errors="replace") if is_spelt_out else ""
