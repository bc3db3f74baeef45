"""Which changed lines count, given the lines that each language's tools really list."""

import textwrap

import pytest

from aep_gate.changes.source_edits import SourceEdit
from aep_gate.git.change import FileChange, Hunk, Side
from aep_gate.git.objects import FILE
from aep_gate.languages.registry import parse
from aep_gate.proofs.coverage_lines import measure

# The first column is what the report says of a line, and the second what a change to it counts as:
# `+` is run, `-` is not run and `.` is nothing.
LISTINGS = {
    "a.py": '''
        ++ def f(a,
        .+       b):
        ..     """Text."""
        ++     if (a and
        .+         b):
        --         return max(a,
        ..                    # A comment.
        .-                    b)
        .+     else:
        ++         text = """
        .+             words
        .+         """
        ++     try:
        ++         g()
        --     except (KeyError,
        .-             ValueError):
        --         g(
        .-             1,
        .-         )
        ..     if a == 9:  # pragma: no cover
        ..         return max(1,
        ..                    2)
        ++     return 0
    ''',
    "a.ts": """
        .. import type {T} from './t'
        .. interface I {
        ..   a: number
        .. }
        .+ export function f(a: number) {
        ++   const o = {
        .+     m: (x) =>
        --       x +
        .-       1,
        .+     k: 1,
        .+   }
        ++   switch (a) {
        .-     case 5:
        --       return 1
        .+   }
        ++   if (a)
        --     g(a,
        .-       2)
        .+ }
        .- function never(
        .-   a = 1,
        .- ) {
        .-   const x =
        --     a + 1
        .- }
    """,
    "a.go": """
        .. package a
        .. var table = []int{
        ..     1,
        .. }
        .- func Never(
        .-     a int,
        -- ) int {
        -.     // A comment.
        --     return a +
        --         1
        -- }
    """,
    "A.java": """
        .. import java.util.List;
        ++ class A {
        ..     static final int K = 1;
        .-     int never(
        .-         int a) {
        --         return a +
        .-             1;
        .-     }
        .+ }
    """,
    "a.rb": """
        ++ def f(a,
        .+       b)
        ..   # A comment.
        --   g(a,
        .-     b)
        .. end
    """,
}
MARKS = {"+": True, "-": False}


def measured(path, code, changed, reported):
    content = code.encode()
    hunks = tuple(Hunk(range(0), range(line, line + 1)) for line in changed)
    edit = SourceEdit(FileChange(None, Side(path, FILE, "")), parse(path, b""), parse(path, content), False, hunks)
    return measure(edit, content, reported)


@pytest.mark.parametrize("path", LISTINGS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["LF", "CRLF"])
def test_each_line_changed_alone(path, line_end):
    rows = dict(enumerate(textwrap.dedent(LISTINGS[path]).strip().splitlines(), start=1))
    code = "".join(row[3:] + line_end for row in rows.values())
    reported = {line: MARKS[row[0]] for line, row in rows.items() if row[0] in MARKS}
    for line, row in rows.items():
        expected = [MARKS[row[1]]] if row[1] in MARKS else []
        assert [each.ran for each in measured(path, code, [line], reported)] == expected, row


def test_a_long_statement_counts_once():
    code = "TABLE = [\n" + "    1,\n" * 50 + "]\ndef f():\n    return 1\n"
    found = measured("a.py", code, range(1, 55), {1: True, 53: True, 54: False})
    assert [each.ran for each in found] == [True, True, False]


@pytest.mark.parametrize(
    ("path", "code", "lines"),
    [
        ("a.py", '"""Text."""\nimport calc\n\nf(\n    1,\n)\n', [[2], [4, 5]]),
        ("a.go", "package a\nconst A = 1\ntype T struct {\n\tA int\n}\n", []),
        ("a.go", "package a\nfunc F() int {\n\treturn 1\n}\n", [[3]]),
        ("mod.rs", "pub mod a;\npub use a::B;\npub struct C;\n", []),
        ("a.rs", "fn f() -> u8 {\n    1\n}\n#[test]\nfn t() {\n    f();\n}\n", [[2]]),
        ("I.java", "package a;\ninterface I {\n    int f();\n}\n", []),
        ("a.c", "#include <a.h>\n/* Text.\n */\nint f() {\n  *p = 1;\n}\n", [[4], [5]]),
    ],
)
def test_a_file_that_no_report_mentions(path, code, lines):
    found = measured(path, code, range(1, code.count("\n") + 1), None)
    assert [(each.ran, each.changed_lines) for each in found] == [(False, each) for each in lines]
