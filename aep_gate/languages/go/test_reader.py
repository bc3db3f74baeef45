"""Tests in a Go file."""

import re
from collections.abc import Sequence

from aep_gate.languages.syntax.shapes import Shape
from aep_gate.languages.syntax.test_units import TestReader


class GoTestReader(TestReader):
    hooks = re.compile("TestMain|init")
    # The tests of a package share one process, and can assign to any of its variables.
    # A suite's hooks may lie in any file of the package.
    reaches_out = re.compile(
        r"\bos \. (Exit|Setenv|Chdir)\b|\bfunc (TestMain|init) \(|^func \( [^)]* \) (?i:SetUp|TearDown|Before|After)"
    )

    def test_name(self, item: Shape) -> str | None:
        name = self.source.name_of(item.node) if item.kind == "function_declaration" else ""
        return name if re.match("(Test(?!Main$)|Example|Fuzz)", name) else None

    def defined_by(self, item: Shape) -> list[str]:
        names = [
            self.source.name_of(shape.node) for shape in item.walk() if shape.kind.endswith(("_spec", "_declaration"))
        ]
        return [name for name in names if name not in ("", "_")][:1]

    def imported_by(self, item: Shape) -> Sequence[tuple[str, Shape]]:
        specs = [shape for shape in item.walk() if shape.kind == "import_spec"]
        return [
            (spec.children[0].text.strip(b'"').rpartition(b"/")[2].decode(errors="replace"), spec) for spec in specs
        ]
