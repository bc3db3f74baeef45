"""The file that `jest --json` writes."""

import json

import pytest

from aep_gate.formats.jest_json import read_jest

FILE = "/repo/a.test.js"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "report").write_text(text)
        return read_jest(str(tmp_path / "report"))

    return read


def report(*tests, status="passed", message="", trace=""):
    results = [
        {"ancestorTitles": ["sums"], "title": title, "status": outcome, "failureMessages": [trace]}
        for title, outcome in tests
    ]
    return json.dumps(
        {"testResults": [{"name": FILE, "status": status, "message": message, "assertionResults": results}]}
    )


def test_statuses(read):
    cases = read(report(("a", "passed"), ("b", "pending"), ("c", "todo"), ("d", "failed"), status="failed")).cases
    assert [(case.name, case.status) for case in cases] == [
        ("sums > a", "passed"),
        ("sums > b", "skipped"),
        ("sums > c", "skipped"),
        ("sums > d", "failed"),
    ]


def test_tests_of_one_title_take_the_worst_result(read):
    (case,) = read(report(("a", "passed"), ("a", "failed"), ("a", "passed"))).cases
    assert case.status == "failed"


def test_a_failure_has_its_line_and_no_colour_or_stack(read):
    trace = f"Expected: \x1b[32m2\x1b[39m\r\nReceived: 1\r\n\x1b[2m      at f ({FILE}:12:5)"
    (case,) = read(report(("a", "failed"), trace=trace)).cases
    assert (case.line, case.message) == (12, "Expected: 2 Received: 1")


def test_a_file_that_fails_outside_its_tests(read):
    message = "  Test suite failed to run\n\n    Some advice.\n\n    SyntaxError: Missing semicolon. (1:6)\n"
    passed, whole = read(report(("a", "passed"), status="failed", message=message)).cases
    assert (passed.status, whole.status, whole.is_a_test) == ("passed", "failed", False)
    assert whole.message == "SyntaxError: Missing semicolon. (1:6)"


def test_half_a_surrogate_pair_in_a_title(read):
    assert read(report(("a\ud83d", "passed"))).cases[0].name == "sums > a?"


@pytest.mark.parametrize(
    "text", ["", "[]", '{"testResults": [7]}', report(("a", "passed"))[:-2], report((7, "passed"))]
)
def test_anything_else_names_no_test(read, text):
    assert read(text) is None
