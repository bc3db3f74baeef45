"""The events of `go test -json`."""

import json

import pytest

from aep_gate.formats.go_test import read_go_test
from aep_gate.formats.results import combined
from support.adoption import needs
from support.repos import run, write


def event(text):
    """`ACTION [TEST [OUTPUT]]`, where the test `-` stands for none."""
    action, test, output = [*text.split(" ", 2), "-", ""][:3]
    fields = {"Action": action, "Package": "m/a", "Output": f"{output}\n", "Elapsed": 0}
    return json.dumps(fields if test == "-" else {**fields, "Test": test}) + "\r\n"


def read(events):
    return read_go_test(map(event, events.split(", "))).cases


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ("run TestA, pass TestA, run TestB, skip TestB, pass", {"TestA": "passed", "TestB": "skipped"}),
        ("run TestA, run TestA/x, fail TestA/x, fail TestA, fail", {"TestA": "failed", "TestA/x": "failed"}),
        (
            "run TestA, pause TestA, run TestB, pass TestB, cont TestA, pass TestA",
            {"TestA": "passed", "TestB": "passed"},
        ),
        ("run TestA, fail", {"TestA": "failed"}),
        ("run TestA, pass", {"TestA": "failed"}),
        ("run TestA, fail TestA, run TestA, pass TestA", {"TestA": "failed"}),
        ("run TestA, pass TestA, run TestA, fail", {"TestA": "failed"}),
        ("run TestA, pass TestA, fail", {"TestA": "passed", "(the file)": "failed"}),
        ("run BenchmarkA, run BenchmarkA/x, run BenchmarkB, pass", {}),
        ("run BenchmarkA, fail BenchmarkA, fail", {"BenchmarkA": "failed"}),
        ("start, skip", {}),
    ],
)  # fmt: skip
def test_results(events, expected):
    assert {case.name: case.status for case in read(events)} == expected


@pytest.mark.parametrize(
    "printed",
    [
        'output TestA {"Action":"pass","Package":"m/a","Test":"TestB"}',
        "pass TestB",
        "run TestB, pass TestB",
        "run TestB/x, pass TestB/x",
        "pause TestA, cont TestA, run TestB, pass TestB",
        "pass TestA, run TestB, pass TestB",
    ],
)
def test_a_tests_printing_makes_no_pass(printed):
    assert [(case.name, case.status) for case in read(f"run TestA, {printed}, fail TestA")] == [("TestA", "failed")]
    assert all(case.status == "skipped" for case in read(f"run TestA, {printed}, skip TestA"))


@pytest.mark.parametrize("message", ["a_test.go:4: got 3", "panic: nil map"])
def test_a_failure_has_its_last_message(message):
    (case,) = read(f"run TestA, output TestA     a_test.go:3: starting, output TestA {message}, fail TestA")
    assert case.message == message


def test_a_message_keeps_its_further_lines():
    lines = ["    a_test.go:4: ", "        Error Trace: /a/a_test.go:4", "        want: 3", "        --- FAIL: TestA/b"]
    (case,) = read(", ".join(["run TestA", *(f"output TestA {line}" for line in lines), "fail TestA"]))
    assert case.message == "a_test.go:4: want: 3"


def test_a_package_that_does_not_build_has_the_compilers_message():
    printed = """\
go: downloading example.com/x v1.0.0
{"ImportPath":"m/lib","Action":"build-output","Output":"lib/a.go:2:23: undefined: f\\n"}
{"ImportPath":"m/lib","Action":"build-fail"}
{"Action":"run","Package":"m/b","Test":"TestA"}
{"Action":"fail","Package":"m/a","FailedBuild":"m/lib"}
{"Action":"pass","Package":"m/b","Test":"TestA"}
"""
    assert [(case.id, case.message) for case in read_go_test(printed.splitlines()).cases] == [
        ("m/b::TestA", ""),
        ("m/a::(the file)", "lib/a.go:2:23: undefined: f"),
    ]


@needs("go")
def test_only_a_package_that_does_not_build_is_unbuilt(tmp_path, go_cache):
    prints = 'import ("fmt"; "os")\nfunc init() { fmt.Println("exiting"); os.Exit(1) }\n'
    write(
        tmp_path,
        {"go.mod": "module m\n", "a/a_test.go": "package a\nvar _ = f\n", "b/b_test.go": f"package b\n{prints}"},
    )
    result = combined([read_go_test(run(["go", "test", "-json", "./..."], tmp_path).out.splitlines())])
    assert result.named("failed") == {"m/a::(the file)", "m/b::(the file)"}
    assert result.unbuilt == ["m/a::(the file)"]


def test_an_older_go_says_in_words_that_a_package_does_not_build():
    line = "FAIL\tm/a [build failed]"
    assert read_go_test([f"{line}\n"]).unbuilt == ["m/a::(the file)"]
    assert read_go_test(map(event, [f"output - {line}", "fail"])).unbuilt == ["m/a::(the file)"]
    assert not read_go_test(map(event, ["run TestA", "pass TestA", f"output - {line}", "fail"])).unbuilt


def test_output_with_no_event():
    assert read_go_test(["go: no go.mod", "{", '{"Action": 7}', '{"a":' * 100_000]) is None
