"""What `cargo test` prints."""

import pytest

from aep_gate.formats.cargo_test import read_cargo_test

LIB = "     Running unittests src/lib.rs (target/debug/deps/calc-0123456789abcdef)\n"
API = "     Running tests/api.rs (target/debug/deps/api-0123456789abcdef)\n"


def summary(passed, failed=0, ignored=0):
    word = "FAILED" if failed else "ok"
    return f"\ntest result: {word}. {passed} passed; {failed} failed; {ignored} ignored; 0 measured; 0 filtered out\n"


def failing(output, name="tests::bad"):
    report = f"failures:\n\n---- {name} stdout ----\n{output}\n\nfailures:\n    {name}\n"
    return (
        f"running 1 test\ntest {name} ... FAILED\n\n{report}{summary(0, 1)}error: test failed, to rerun pass `--lib`\n"
    )


PASSING = f"running 1 test\ntest adds ... ok\n{summary(1)}"


def read(text):
    return read_cargo_test(text.splitlines(keepends=True))


def statuses(text):
    return {case.id: case.status for case in read(text).cases}


@pytest.mark.parametrize(
    "saved",
    [str, lambda text: text.replace("\n", "\r\n"), lambda text: text.replace(" ok", " \x1b[32mok\x1b(B\x1b[m")],
    ids=["plain", "CRLF", "colour"],
)
def test_several_binaries(saved):
    of_lib = "running 2 tests\ntest a - should panic ... ok\ntest b ... ignored, slow ... ok\n" + summary(1, 0, 1)
    assert statuses(saved(LIB + of_lib + API + failing("", "adds") + API + PASSING)) == {
        "calc (src/lib.rs)::a": "passed",
        "calc (src/lib.rs)::b": "skipped",
        "api (tests/api.rs)::adds": "failed",
        "api (tests/api.rs)[2]::adds": "passed",
    }


def test_verbose_cargo():
    assert statuses(f"     Running `/a b/deps/calc-0123456789abcdef --nocapture`\n{PASSING}") == {
        "calc::adds": "passed"
    }


def test_doc_tests_are_numbered_by_their_place_and_not_by_when_they_end():
    merged = f"running 1 test\ntest src/lib.rs - f (line 10) - compile ... ok\n{summary(1)}"
    assert statuses("   Doc-tests calc\n" + merged + failing("", "src/lib.rs - f (line 9)")) == {
        "calc (doc tests)::src/lib.rs - f": "failed",
        "calc (doc tests)::src/lib.rs - f[2]": "passed",
    }


@pytest.mark.parametrize(
    ("name", "file", "expected"),
    [
        ("tests::bad", "src/lib.rs", ("src/lib.rs", 7, "no left: 1")),
        ("sums::tests::bad", "src/sums/mod.rs", ("src/sums/mod.rs", 7, "no left: 1")),
        ("tests::bad", "src/sums.rs", ("", 0, "src/sums.rs:7: no left: 1")),
    ],
)
def test_a_panic_places_the_test_only_in_its_own_file(name, file, expected):
    panic = f"noise\nthread '{name}' (15) panicked at {file}:7:21:\nno\n  left: 1\nstack backtrace:\n   0: main"
    (case,) = read(LIB + failing(panic, name)).cases
    assert (case.file, case.line, case.message) == expected


@pytest.mark.parametrize("printed", ["test tests::bad ... ok", summary(0, 1) + API + PASSING, summary(1), "failures:"])
def test_what_a_failing_test_printed_is_no_result(printed):
    assert statuses(LIB + failing(printed)) == {"calc (src/lib.rs)::tests::bad": "failed"}


def test_shown_output_of_passing_tests_is_no_result():
    shown = f"successes:\n\n---- adds stdout ----\ntest ghost ... ok\n\nsuccesses:\n    adds\n{summary(1)}"
    assert statuses(f"{LIB}running 1 test\ntest adds ... ok\n\n{shown}") == {"calc (src/lib.rs)::adds": "passed"}


@pytest.mark.parametrize("printed", ["test ghost ... ok\n", PASSING, API + PASSING, f"test ghost ... ok{summary(1)}"])
def test_uncaptured_output_that_looks_like_results_gives_no_names(printed):
    assert read(f"{LIB}running 1 test\n{printed}test adds ... ok\n{summary(1)}") is None


def test_with_one_thread_a_tests_output_splits_its_line():
    text = LIB + failing("").replace("... FAILED", "... ok\nFAILED") + API + PASSING.replace("... ok", "... hello\nok")
    assert list(statuses(text).values()) == ["failed", "passed"]


def test_the_files_that_a_test_compiles_are_no_tests():
    text = PASSING.replace("test adds", "test tests/ui/a.rs ... ok\ntest adds")
    assert statuses(API + text) == {"api (tests/api.rs)::adds": "passed"}


@pytest.mark.parametrize("printed", ["running 2 tests\ntest a ... ok\n", "error: test failed, to rerun pass `--lib`\n"])
def test_a_binary_that_crashes_or_has_its_own_harness_fails_as_a_whole(printed):
    assert statuses(LIB + printed + API + PASSING) == {
        "calc (src/lib.rs)::(the file)": "failed",
        "api (tests/api.rs)::adds": "passed",
    }


def test_a_crate_that_does_not_build_is_unbuilt():
    printed = (
        "error[E0425]: cannot find function `f`\n --> src/lib.rs:1:1\nerror: could not compile `calc` (lib test)\n"
    )
    result = read(printed)
    assert [(case.id, case.message) for case in result.cases] == [("calc::(the file)", printed.splitlines()[0])]
    assert result.unbuilt == ["calc::(the file)"]
    assert not read(LIB + failing(printed)).unbuilt


def test_a_binary_with_no_name_is_kept_apart_from_what_came_before_it():
    assert len(statuses("error: test failed\n     Running `a/-0123456789abcdef`\nrunning 1 test\n")) == 2
