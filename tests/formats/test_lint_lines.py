"""What linters, type checkers and formatters print."""

import textwrap

import pytest

from aep_gate.formats.lint_lines import read_lint_lines
from support.repos import STEPS, lint_step, step, step_map

FILES = {"a.py", "./a.py", "a.ts", "a.go", "a.rs", "app/(shop)/a b.ts", "bin/tool"}
OUTPUTS = {
    "ruff": (
        """
        F401 `os` imported but unused
         --> a.py:1:8
          |
        1 | import os
          |        ^^
        help: Remove it
          - import os
        --------------------
        9 + a.py
          |

        Found 1 error.
        [*] 1 fixable with `--fix`.
        """,
        ["a.py:1: F401 `os` imported but unused"],
    ),
    "flake8": (
        "./a.py:3:7: E201 whitespace\nprint( y)\n      ^\nbin/tool:1:1: F401 os",
        ["a.py:3: E201 whitespace", "bin/tool:1: F401 os"],
    ),
    "mypy": (
        """
        a.py:2: error: Incompatible
        types  [assignment]
            x: int = "a"
                     ^~~
        a.py:2: note: See the manual
        Found 1 error in 1 file (checked 9 source files)
        """,
        ["a.py:2: error: Incompatible types [assignment]"],
    ),
    "pylint": (
        "************* Module a\na.py:1:0: C0114: No docstring\n\n--------\nYour code has been rated at 0.00/10",
        ["a.py:1: C0114: No docstring"],
    ),
    "golangci-lint": ("a.go:3:2: No (unused)\n\tf()\n\t^\n1 issues:\n* unused: 1", ["a.go:3: No (unused)"]),
    "black": ("would reformat a.py\n\nOh no! 💥\n1 file would be reformatted.", ["a.py: would reformat"]),
    "eslint": (
        "> app@1.0.0 lint\n\na.ts\n  1:5  error    Unused  no-unused\n  2:1  warning  Odd  odd\n\n✖ 2 problems",
        ["a.ts:1: error Unused no-unused", "a.ts:2: warning Odd odd"],
    ),
    "tsc": ("app/(shop)/a b.ts(2,5): error TS2322: No.\n  Because.", ["app/(shop)/a b.ts:2: error TS2322: No."]),
    "tsc --pretty": (
        "\x1b[96ma.ts\x1b[0m:1:5 - error TS2322: No.\n\n1 let a = 1\n      ~\n\nFound 1 error in a.ts:1",
        ["a.ts:1: error TS2322: No."],
    ),
    "prettier": (
        "Checking formatting...\n[warn] app/(shop)/a b.ts\n[error] a.ts: SyntaxError: No\n[error] > 1 | f(",
        ["app/(shop)/a b.ts: [warn]", "a.ts: SyntaxError: No"],
    ),
    "go vet": (
        "# m/a\nvet: a.go:2:23: undefined: f\na.go:3:2: unreachable",
        ["a.go:2: undefined: f", "a.go:3: unreachable"],
    ),
    "gofmt -l": ("a.go", ["a.go: is reported"]),
    "gofmt -d": ("diff a.go.orig a.go\n--- a.go.orig\n+++ a.go\n@@ -1 +1 @@\n a\n\n-b\n+c", ["a.go: is reported"]),
    "rustfmt": ("Diff in a.rs:4:\n\x1b[31m-fn f( ){}\n\x1b(B\x1b[m+fn f() {}", ["a.rs:4: Diff"]),
    "clippy": (
        """
            Checking calc v0.1.0 (/repo)
        error: unneeded `return`
         --> a.rs:1:39
          |
        1 | return 1;
          = help: see the manual
        note: the level is set here
         --> a.rs:9:1

        error: could not compile `calc` (lib) due to 1 previous error
        """,
        ["a.rs:1: error: unneeded `return`"],
    ),
    "a linter and then a formatter": (
        "a.py:1:1: F401 os\nWould reformat: a.py",
        ["a.py:1: F401 os", "a.py: Would reformat"],
    ),
}
OLD = "a.py:1:1: F401 os\n"


def read(text, line_end="\n"):
    return read_lint_lines((line + line_end for line in textwrap.dedent(text).splitlines()), FILES.__contains__)


@pytest.mark.parametrize("tool", OUTPUTS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["LF", "CRLF"])
def test_findings(tool, line_end):
    text, expected = OUTPUTS[tool]
    result = read(text, line_end)
    assert (list(map(str, result.findings)), result.errors) == (expected, len(expected))


@pytest.mark.parametrize(
    "line",
    [
        "gone.py:1:1: F401 os",
        "2 files lack a licence",
        "- lodash is not used",
        "ESLint found too many warnings (maximum: 0).",
        'npm error Missing script: "types"',
        "\n   indented, and no part of the finding",
    ],
)
def test_any_other_line_is_kept_but_not_counted(line):
    result = read(OLD + line)
    assert (result.findings[-1].message, result.errors) == (line.strip(), 1)


def test_a_time_and_a_makefiles_line_do_not_make_a_line_new():
    assert read(OLD + "Done in 1.5s.\nmake: *** [Makefile:9: a]") == read(
        OLD + "Done in 80ms.\nmake: *** [Makefile:12: a]"
    )


@pytest.mark.parametrize(
    "line",
    [
        "Traceback (most recent call last):",
        "thread 'main' (7) panicked at src/main.rs:1:1:",
        "sh: 1: mypy: not found",
        "error TS2688: Cannot find type definition file",
        "error: linking with `cc` failed",
        "a.ts(1,1): error TS1005: ';' expected.",
        "a.py:1:0: F0002: Fatal error while checking",
        "Found 1 error in 1 file (errors prevented further checking)",
        "noise\n" * 2000,
    ],
    ids=lambda line: line[:20],
)
def test_a_tool_that_did_not_finish_has_nothing_to_compare(line):
    assert read(OLD + line) is None


def test_a_failure_that_names_no_file():
    assert read("something is wrong") is None


def test_a_failure_with_no_place_does_not_hide_behind_old_findings(project):
    licences = "grep -L Licence *.py | sed 's/.*/no licence in & yet/'"
    lint = lint_step(["sh", "-c", f"ruff check -n --select=F .; {licences}; exit 1"], tool="lint")
    repo = project(files={STEPS: step_map(step(["true"]), lint), "old.py": "import os\n"})
    repo.commit({"new.py": "# Licence\n"}).check().passes()
    repo.commit({"new.py": "\n"}).check().blocks("check:lint", "false", "no licence in new.py")
