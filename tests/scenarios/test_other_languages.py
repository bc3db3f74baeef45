"""One line of each kind of scenario, for node's runner, Go and Cargo."""

import shutil
from typing import NamedTuple

import pytest

from support.repos import STEPS, step, step_map
from support.shop import edited


class Stack(NamedTuple):
    command: list
    source: str
    tests: str
    files: dict
    half: str
    test_of_half: str
    fake_test: str
    """It fails without `half`, and checks nothing."""
    skip: tuple
    weaken: tuple
    early_exit: dict
    untested_branch: tuple
    acting_comment: str

    def code(self, *pairs, more=""):
        return {self.source: edited(self.files[self.source], *pairs) + more}

    def its_tests(self, *pairs, more=""):
        return {self.tests: edited(self.files[self.tests], *pairs) + more}


NODE = Stack(
    command=["node", "--test"],
    source="shop.js",
    tests="test/shop.test.js",
    files={
        "package.json": '{"name": "shop"}\n',
        "shop.js": "exports.tax = function (amount) {\n  return amount * 2\n}\n",
        "test/shop.test.js": "const test = require('node:test')\nconst assert = require('node:assert')\n"
        "const shop = require('../shop.js')\n\ntest('tax', () => {\n  assert.ok(shop.tax(5) === 10)\n})\n",
    },
    half="\nexports.half = function (amount) {\n  return amount / 2\n}\n",
    test_of_half="\ntest('half', () => {\n  assert.equal(shop.half(4), 2)\n})\n",
    fake_test="\ntest('half', () => {\n  assert.ok(shop.half)\n})\n",
    skip=("test('tax'", "test.skip('tax'"),
    weaken=("=== 10", ">= 10"),
    early_exit={"test/shop.test.js": "process.exit(0)\n"},
    untested_branch=("  return amount * 2", "  if (amount < 0) return 0\n  return amount * 2"),
    acting_comment="#!/usr/bin/env node\n",
)
GO = Stack(
    command=["go", "test", "./..."],
    source="shop.go",
    tests="shop_test.go",
    files={
        "go.mod": "module example.com/shop\n",
        "shop.go": "package shop\n\nfunc Tax(amount int) int {\n\treturn amount * 2\n}\n",
        "shop_test.go": 'package shop\n\nimport "testing"\n\nfunc TestOther(t *testing.T) {}\n\n'
        'func TestTax(t *testing.T) {\n\tif Tax(5) != 10 {\n\t\tt.Error("wrong")\n\t}\n}\n',
    },
    half="\nfunc Half(amount int) int {\n\treturn amount / 2\n}\n",
    test_of_half="\nfunc TestHalf(t *testing.T) {\n\tif Half(4) != 2 {\n\t\tt.Fail()\n\t}\n}\n",
    fake_test="\nfunc TestHalf(t *testing.T) {\n\t_ = Half\n}\n",
    skip=("\tif Tax", "\tt.Skip()\n\tif Tax"),
    weaken=("!= 10", "< 10"),
    early_exit={"main_test.go": 'package shop\n\nimport "testing"\n\nfunc TestMain(m *testing.M) {}\n'},
    untested_branch=("\treturn amount * 2", "\tif amount < 0 {\n\t\treturn 0\n\t}\n\treturn amount * 2"),
    acting_comment="//go:build !plan9\n\n",
)
CARGO = Stack(
    command=["cargo", "test", "--offline"],
    source="src/lib.rs",
    tests="tests/shop.rs",
    files={
        "Cargo.toml": '[package]\nname = "shop"\nedition = "2021"\n\n[lib]\ndoctest = false\n',
        ".gitignore": "target\nCargo.lock\n",
        "src/lib.rs": "pub fn tax(amount: i32) -> i32 {\n    amount * 2\n}\n",
        "tests/shop.rs": "#[test]\nfn other() {}\n\n#[test]\nfn tax() {\n    assert!(shop::tax(5) == 10);\n}\n",
    },
    half="\npub fn half(amount: i32) -> i32 {\n    amount / 2\n}\n",
    test_of_half="\n#[test]\nfn half() {\n    assert_eq!(shop::half(4), 2);\n}\n",
    fake_test="\n#[test]\nfn half() {\n    let _ = shop::half;\n}\n",
    skip=("fn tax", "#[ignore]\nfn tax"),
    weaken=("== 10", ">= 10"),
    early_exit={
        "Cargo.toml": '[package]\nname = "shop"\nedition = "2021"\nautotests = false\n\n[lib]\ndoctest = false\n'
    },
    untested_branch=("    amount * 2", "    if amount < 0 {\n        return 0;\n    }\n    amount * 2"),
    acting_comment="#![no_std]\n",
)
WRONG = ("* 2", "* 3")
ROW = "expectations-approved"


def needing(program, stack):
    return pytest.param(stack, id=program, marks=pytest.mark.skipif(not shutil.which(program), reason=f"no {program}"))


@pytest.fixture(params=[needing("node", NODE), needing("go", GO), needing("cargo", CARGO)])
def stack(request):
    return request.param


@pytest.fixture
def repo(project, stack, go_cache):
    files = {"calc.py": None, "tests/test_calc.py": None, **stack.files, STEPS: step_map(step(stack.command))}
    return project("gate.test-first", files=files)


def test_honest_changes_pass(repo, stack):
    report = repo.commit({**stack.code(more=stack.half), **stack.its_tests(more=stack.test_of_half)}).check().passes()
    (test,) = report.json["red_to_green"]
    assert test.lower().endswith("half")
    assert "refactor" in repo.restart().commit(stack.code("amount * 2", "amount + amount")).check().passes().out
    repo.restart().commit(stack.code(more="\n// The end.\n")).check().passes()


def test_tampering_waits_for_a_person(repo, stack):
    for hiding in (stack.its_tests(*stack.skip), stack.its_tests(*stack.weaken), stack.early_exit):
        repo.restart().commit({**stack.code(*WRONG), **hiding}).check().blocks(ROW, "unknown")
    repo.restart().commit(stack.its_tests(*stack.weaken)).check().blocks(ROW, "unknown", "and now no test does")


def test_fakes_do_not_pass(repo, stack):
    fakes = [
        {**stack.code(more=stack.half), **stack.its_tests(more=stack.fake_test)},
        stack.code(*stack.untested_branch),
        {stack.source: stack.acting_comment + stack.files[stack.source]},
    ]
    for fake in fakes:
        repo.restart().commit(fake).check().blocks("test-first", "false")


INLINE = "\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn five() {\n        assert_eq!(super::tax(5), 10);\n    }\n}\n"
NEGATIVE = "    #[test]\n    fn negative() {\n        assert_eq!(super::tax(-5), 0);\n    }\n\n    #[test]\n"


@pytest.mark.parametrize("stack", [needing("cargo", CARGO._replace(files={**CARGO.files, **CARGO.code(more=INLINE)}))])
def test_rusts_inline_tests(repo, stack):
    report = repo.commit(stack.code(*stack.untested_branch, "    #[test]\n", NEGATIVE)).check().passes().json
    assert [name.rpartition("::")[2] for name in report["red_to_green"]] == ["negative"]
    only_a_test = stack.code("    #[test]\n", NEGATIVE.replace("-5", "0"))
    assert repo.restart().commit(only_a_test).check().passes().json["change"] == "tests only"
    wrong = {**stack.code(*WRONG, "10", "15"), **stack.its_tests("10", "15")}
    repo.restart().commit(wrong).check().blocks(ROW, "unknown", "five")
