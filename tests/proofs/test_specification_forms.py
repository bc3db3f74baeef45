"""A requirement is traced or refused, however it is written."""

import pytest

from aep_gate.formats.results import PASSED, Case
from aep_gate.proofs.tracing import Tracer

MET = "- Doubles: `test_double`\n"
TABLE = "\n| Requirement | Test |\n|---|---|\n| Adds | `test_add` |\n"
FORMS = {
    "table row": TABLE + "| Halves | {} |\n",
    "table right under an item": TABLE.lstrip() + "| Halves | {} |\n",
    "row after a gap": TABLE + "\n| Halves | {} |\n",
    "bullet": "• Halves {}\n",
    "bullet after a gap": "\n•\tHalves {}\n",
    "indented bullet": "\nAlso:\n\n\t•\tHalves {}\n",
    "bullet from Word": "\uf0b7\tHalves {}\n",
    "quoted bullet": "\n> • Halves {}\n",
    "group of bullets": "• Arithmetic\n  ◦ Halves {}\n",
    "dash": "\u2013 Halves {}\n",
    "hyphen with no space": "-Halves {}\n",
    "letter": "(b) Halves {}\n",
    "label": "**R2:** Halves {}\n",
    "list indented too far": "\nAlso:\n\n    - Halves {}\n",
}


def unmet(more):
    cases = [Case("tests.test_calc", name, PASSED) for name in ("test_add", "test_double")]
    tracer = Tracer(cases, lambda _path: False, None)
    return tracer.trace("spec.md", f"## Requirements\n\n{MET}{more}".encode()).unmet


@pytest.mark.parametrize("form", FORMS)
def test_each_form_must_name_a_test_that_passed(form):
    text = FORMS[form]
    assert unmet(text.format("`test_add`")) == []
    for named in ("`test_halve`", "soon"):
        found = unmet(text.format(named))
        assert 3 + text.count("\n") in [each.line for each in found if "Halves" in each.message]


@pytest.mark.parametrize("text", ["\nIt halves: `test_halve`\n", "\n### Halves: `test_halve`\n"])
def test_other_text_is_traced_if_it_names_a_test(text):
    assert "no test named test_halve ran" in unmet(text)[0].message


@pytest.mark.parametrize(
    "text",
    [
        "\nSee `calc.py`, and write `<li>` for an item.\n",
        "\n  | In | Out |\n  |---|---|\n  | 2 | 4 |\n",
        "  \u2014 even for zero\n",
        "\n```text\n• Sample output\n| a |\n```\n",
        "\n<!-- <li>Later</li>\n• Later -->\n",
        "\n## Notes\n\n• A note\n" + TABLE + "| Halves | |\n",
    ],
)
def test_prose_is_no_requirement(text):
    assert unmet(text) == []


def test_html_is_refused():
    assert "write a Markdown list or table" in unmet("\n<ul><li>Halves</li></ul>\n")[0].message
