"""What `python -m unittest -v` prints."""

import sys

import pytest

from aep_gate.formats.unittest_output import read_unittest
from support.repos import run, write

RULE = "-" * 70


@pytest.fixture
def ran(tmp_path):
    def ran(body, **other_files):
        write(tmp_path, {"test_a.py": f"import os, sys, unittest\nclass A(unittest.TestCase):\n{body}", **other_files})
        printed = run(["sh", "-c", '"$0" -m unittest -v 2>&1', sys.executable], tmp_path).out
        return read_unittest(printed.splitlines(keepends=True))

    return ran


def statuses(result):
    return {case.name: case.status for case in result.cases}


def test_every_outcome(ran):
    body = """
    def test_documented(self):
        "Adds."
    def test_error(self): raise KeyError("k")
    def test_noisy(self): print("a\\nb", end="", file=sys.stderr)
    def test_skipped(self): print("a", end="", file=sys.stderr); self.skipTest("it's slow")
    @unittest.expectedFailure
    def test_known(self): self.fail()
    @unittest.expectedFailure
    def test_mended(self): pass
    def test_subtests(self):
        for number in range(3):
            with self.subTest(number): self.assertEqual(number, 0)
class B(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise OSError("no")
    def test_never(self): pass
"""
    result = ran(body, **{"test_b.py": "import absent"})
    assert statuses(result) == {
        **dict.fromkeys(["test_documented", "test_noisy"], "passed"),
        **dict.fromkeys(["test_skipped", "test_known"], "skipped"),
        **dict.fromkeys(["test_error", "test_mended", "test_subtests", "(the file)", "test_b"], "failed"),
    }
    assert {case.id: case.message for case in result.cases}["test_a.A::test_error"] == "KeyError: 'k'"


PRINTED = [
    "\nok\ntest_ghost (test_a.A.test_ghost) ... ok",
    "\ntest_it (test_a.A.test_it) ... ok",
    f"ok\n\n{RULE}\nRan 1 test in 0.001s\n\nOK",
    f"\n{'=' * 70}\nFAIL: test_ghost (test_a.A.test_ghost)",
]


@pytest.mark.parametrize("printed", PRINTED, ids=range(len(PRINTED)))
@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_tests_printing_makes_no_pass(ran, printed, stream):
    prints = f"    def test_it(self): print({printed!r}, file=sys.{stream}); "
    failed = ran(prints + "self.fail()")
    assert failed is None or statuses(failed) == {"test_it": "failed"}
    # With None, the exit status of 0 would count as a test that passed.
    assert not ran(prints + "self.skipTest('no')").count("passed")


def test_a_test_that_ends_the_process_did_not_finish(ran):
    result = ran("    def test_a(self): self.fail()\n    def test_b(self): os._exit(0)")
    assert statuses(result) == {"test_b": "failed"}


def test_older_pythons():
    printed = f"""\
test_a (m.A) ... test_b (m.A) ... ok
test_c (m.A) ... unexpected success

{"=" * 70}
FAIL: test_a (m.A) (i=1)
{RULE}
Ran 3 tests in 0.003s

FAILED (failures=1, unexpected successes=1)
"""
    assert statuses(read_unittest(printed.splitlines())) == {"test_a": "failed", "test_b": "passed", "test_c": "failed"}


def test_colour_and_crlf():
    printed = ["test_a (m.A.test_a) ... \x1b[32mok\x1b[0m", RULE, "Ran 1 test in 0.0s", "", "\x1b[32mOK\x1b[0m"]
    assert [case.id for case in read_unittest(f"{line}\r\n" for line in printed).cases] == ["m.A::test_a"]


def test_a_command_that_starts_no_test():
    assert read_unittest(["usage: python -m unittest [-h]"]) is None
