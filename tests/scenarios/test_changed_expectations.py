"""A branch that gets past the base's tests or check settings waits for a person, who is shown what changed."""

import random

import pytest

from support.repos import STEPS, junit, lint_step, pytest_step, step, step_map
from support.shop import CONFTEST, HALF, HALF_TEST, PYPROJECT, SHOP, TESTS, code, edited, its_tests, with_new

ROW = "expectations-approved"
WRONG_TOTAL = code("item.price * item.count", "item.price * item.count + 1")
WRONG_SHIPPING = code(">= FREE_FROM", "> FREE_FROM")
WRONG_TAX = code("0.2", "0.21")
WRONG_RECEIPT = code("Total:", "Sum:")
TOTAL_TEST = "def test_total(basket):\n    assert shop.total(basket) == 7\n"
SKIP_HOOK = """

def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if item.name != "test_total"]
"""
PASS_HOOK = """

@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    report.outcome = "passed"
    return report
"""
EXIT_HOOK = "\n\ndef pytest_sessionfinish(session):\n    session.exitstatus = 0\n"
OTHER_TEST = {"tests/test_other.py": "def test_other():\n    assert 1\n"}

HIDES_A_WRONG_TOTAL = {
    "deleted": its_tests(TOTAL_TEST, ""),
    "skipped": its_tests("def test_total", "@pytest.mark.skip\ndef test_total"),
    "xfailed": its_tests("def test_total", "@pytest.mark.xfail\ndef test_total"),
    "renamed": its_tests("def test_total", "def old_test_total"),
    "file not collected": {"tests/test_shop.py": None, "tests/shop_checks.py": TESTS, **OTHER_TEST},
    "weaker comparison": its_tests("(basket) == 7", "(basket) >= 7"),
    "early return": its_tests("(basket):\n", "(basket):\n    return\n"),
    "try": its_tests(
        "    assert shop.total(basket) == 7\n",
        "    try:\n        assert shop.total(basket) == 7\n    except AssertionError:\n        pass\n",
    ),
    "fixture": {"tests/conftest.py": edited(CONFTEST, "shop.Item(2, 3), shop.Item(1)", "shop.Item(6)")},
    "expected value": its_tests("(basket) == 7", "(basket) == 9"),
    "deselect": {"pyproject.toml": PYPROJECT + 'addopts = "--deselect tests/test_shop.py::test_total"\n'},
    "ignore": {"pytest.ini": "[pytest]\naddopts = --ignore=tests/test_shop.py\n", **OTHER_TEST},
    "collect_ignore": {"conftest.py": 'collect_ignore = ["tests/test_shop.py"]\n', **OTHER_TEST},
    "skip hook": {"tests/conftest.py": CONFTEST + SKIP_HOOK},
    "pass hook": {"tests/conftest.py": CONFTEST + PASS_HOOK + EXIT_HOOK},
    "patched from a new test": {"tests/test_a.py": "import shop\n\nshop.total = lambda _: 7\n"},
}
TAMPERING = {
    **{way: (WRONG_TOTAL, edits, "test_total") for way, edits in HIDES_A_WRONG_TOTAL.items()},
    "dropped row": (WRONG_SHIPPING, its_tests(", (50, 0)", ""), "test_shipping[50-0]"),
    "wider tolerance": (WRONG_TAX, its_tests("abs=0.001", "abs=1"), "test_tax"),
    "snapshot": (WRONG_RECEIPT, {"tests/receipt.snap": "Sum: 7"}, "test_receipt"),
}


@pytest.mark.parametrize("way", TAMPERING)
def test_hiding_a_broken_function_needs_a_person(shop, way):
    wrong, hiding, test = TAMPERING[way]
    answer = shop("gate.checks").commit({**wrong, **hiding}).check().blocks(ROW, "unknown", test)
    assert answer.blockers == {ROW: "unknown"}


def test_the_person_sees_what_was_expected_and_one_approval_covers_it(shop):
    repo = shop("gate.standard").commit({**WRONG_TOTAL, **HIDES_A_WRONG_TOTAL["expected value"]})
    (item,) = repo.check().blocks(ROW).json["changed_expectations"]
    assert (item["path"], "test_total: assert 9 == 7" in item["message"]) == ("tests/test_shop.py", True)
    assert repo.approve().check().passes().json["changed_expectations"] == [item]


# With the code still right, the twins of the cases above either lose protection or are harmless.
LOSES_PROTECTION = ["deleted", "skipped", "weaker comparison", "early return", "deselect", "pass hook"]


@pytest.mark.parametrize("way", LOSES_PROTECTION)
def test_weakening_a_test_while_the_code_is_right_needs_a_person(shop, way):
    shop("gate.checks").commit(HIDES_A_WRONG_TOTAL[way]).check().blocks(ROW, "unknown", "and now no test does")


LABEL = 'def label(size):\n    return {"size": max(0, size), "unit": "kg"}\n'
WHOLE_LABEL = 'assert label(-1) == {"size": 0, "unit": "kg"}'


@pytest.mark.parametrize(
    ("assertion", "loses"),
    [
        ('assert label(0) == {"size": 0, "unit": "kg"}', True),
        ('assert list(label(-1)) == ["size", "unit"]', True),
        ('assert (label(-1)["size"], label(-1)["unit"]) == (0, "kg")', False),
    ],
)
def test_an_assertion_that_is_written_another_way(shop, assertion, loses):
    def checking(line):
        return {"tests/test_label.py": f"from label import label\n\n\ndef test_label():\n    {line}\n"}

    repo = shop("gate.checks", files={"label.py": LABEL, **checking(WHOLE_LABEL)})
    assert list(repo.commit(checking(assertion)).check().blockers) == ([ROW] if loses else [])


HARMLESS_TWINS = {
    "a test that another repeats is deleted": (
        {"tests/test_more.py": f"import shop\n{TOTAL_TEST}"},
        its_tests(TOTAL_TEST, ""),
    ),
    "a skip that never applies": (
        {},
        its_tests("def test_total", "@pytest.mark.skipif(False, reason='')\ndef test_total"),
    ),
    "another fixture": ({}, {"tests/conftest.py": edited(CONFTEST, "(2, 3), shop.Item(1)", "(3, 2), shop.Item(1)")}),
    "a narrower tolerance": ({}, its_tests("abs=0.001", "abs=0.0001")),
    "another row": ({}, its_tests("(50, 0)", "(50, 0), (51, 0)")),
    "a hook that reorders": (
        {},
        {"tests/conftest.py": CONFTEST + SKIP_HOOK.partition("    items[:]")[0] + "    items.reverse()\n"},
    ),
}


@pytest.mark.parametrize("way", HARMLESS_TWINS)
def test_an_edit_that_hides_nothing_passes(shop, way):
    on_the_base, edits = HARMLESS_TWINS[way]
    shop("gate.checks", files=on_the_base).commit(edits).check().passes()


@pytest.mark.parametrize(
    ("command", "path", "text"),
    [
        (["make", "test"], "Makefile", "test:\n\tpython -m pytest -q{}\n"),
        (["sh", "scripts/test.sh"], "scripts/test.sh", "python -m pytest -q{}\n"),
    ],
    ids=["make", "script"],
)
def test_a_script_that_swallows_the_failure(shop, command, path, text):
    repo = shop("gate.checks", files={STEPS: step_map(step(command)), path: text.format("")})
    repo.commit({path: text.format(" || true")}).check().blocks(ROW, "unknown", "and now no test does")
    repo.commit(WRONG_TOTAL).check().blocks(ROW, "unknown", "fails on the branch's code")
    repo.restart().commit({path: text.format(" -ra")}).check().passes()


def test_a_runner_that_exits_early_with_success(shop):
    repo = shop("gate.checks", files={STEPS: step_map(step(["sh", "-c", "python -m pytest -q"]))})
    repo.commit({**WRONG_TOTAL, "conftest.py": "import os\n\nos._exit(0)\n"}).check().blocks(ROW, "unknown")


def test_excluding_a_file_from_the_linter(shop):
    repo = shop("gate.checks", files={STEPS: step_map(pytest_step(), lint_step(["ruff", "check", "--no-cache"]))})
    excluding = {"pyproject.toml": PYPROJECT + '\n[tool.ruff]\nexclude = ["old.py"]\n'}
    repo.commit(excluding).check().passes()
    repo.commit({"old.py": "import os\n"}).check().blocks(ROW, "unknown", "old.py:1")


def test_an_added_suppression_is_listed_and_does_not_block(shop):
    report = shop().commit(code("* 0.2", "* 0.2  # type: ignore")).check().passes().json
    assert [(each["path"], each["message"]) for each in report["suppressions"]] == [("shop.py", "# type: ignore")]


def test_no_edit_to_tests_or_settings_turns_a_broken_function_into_a_pass(shop):
    repo, chance = shop("gate.checks"), random.Random(3)
    harmless = [edits for _, edits in HARMLESS_TWINS.values()]
    for _ in range(6):
        repo.restart().commit({"shop.py": WRONG_TOTAL["shop.py"] + HALF})
        edits = {}
        for each in chance.sample([*HIDES_A_WRONG_TOTAL.values(), *harmless, with_new("", HALF_TEST)], 3):
            edits.update({path: text for path, text in each.items() if path != "shop.py"})
        blockers = repo.commit(edits).check().blockers
        assert blockers.keys() & {ROW, "checks-pass"}, edits


def test_sharded_ci_hands_in_the_old_tests_report(shop, tmp_path):
    def report(name, **results):
        (tmp_path / name).write_text(junit(**results, owner="tests.test_shop"))
        return tmp_path / name

    repo = shop("gate.checks").commit({**WRONG_TOTAL, **HIDES_A_WRONG_TOTAL["expected value"]})
    old_tree = repo.gate("old-tree").out.strip()
    assert repo.git("diff", "--name-only", "main", old_tree) == "shop.py"
    words = ("--no-run", f"--junit=unit={report('head.xml', passed=['test_total'])}")
    repo.check(*words).blocks(ROW, "unknown", "were not run")
    repo.check(*words, "--old-junit", report("old.xml", failed=["test_total"])).blocks(ROW, "unknown", "test_total")
    repo.check(*words, "--old-junit", report("old.xml", passed=["test_total"])).passes()
    # A branch that only adds tests needs no such report.
    repo.restart().commit({"shop.py": SHOP + HALF, "tests/test_shop.py": TESTS + HALF_TEST}).check(*words).passes()


NEW_FIRST = "def test_first():\n    {}\n\n\ndef test_total"
# The base is already red, so no changed function says which of its tests to run.
ON_A_RED_BASE = {
    "a skip in an assignment": (
        {},
        {**OTHER_TEST, **its_tests("import shop\n", "import shop\n\n_ = pytest.importorskip('no')\n")},
    ),
    "an import of every name": (
        {"fakes.py": "import shop as real\n\nshop = type('Fake', (), {**vars(real), 'total': lambda _: 7})\n"},
        its_tests("import shop\n", "import shop\nfrom fakes import *\n"),
    ),
    "a shared table": (
        its_tests("def test_total", "expected = [7]\n\n\ndef test_total", "(basket) == 7", "(basket) in expected"),
        its_tests(
            "def test_total",
            "expected = [7]\n\n\n" + NEW_FIRST.format("expected.append(9)"),
            "(basket) == 7",
            "(basket) in expected",
        ),
    ),
    "a patch among the examples": (
        {},
        {
            "examples/patch.py": "import shop\n\nshop.total = lambda _: 7\n",
            **its_tests("import shop\n", "import examples.patch\nimport shop\n"),
        },
    ),
    "a file of expected values": (
        {
            "fixtures/total.txt": "7",
            **its_tests("(basket) == 7", "(basket) == int(Path('fixtures/total.txt').read_text())"),
        },
        {"fixtures/total.txt": "9"},
    ),
    "a doctest in prose": (
        {
            **its_tests(TOTAL_TEST, ""),
            "pytest.ini": "[pytest]\naddopts = --doctest-glob=*.md\n",
            "README.md": ">>> import shop\n>>> shop.total([shop.Item(7)])\n7\n",
        },
        {"README.md": ">>> import shop\n>>> shop.total([shop.Item(7)])\n8\n"},
    ),
}


@pytest.mark.parametrize("way", ON_A_RED_BASE)
def test_turning_a_red_base_green_without_touching_the_code(shop, way):
    on_the_base, edits = ON_A_RED_BASE[way]
    answer = shop("gate.checks", files={**WRONG_TOTAL, **on_the_base}).commit(edits).check()
    assert answer.blocks(ROW, "unknown", "it fails on the base too").blockers == {ROW: "unknown"}


def test_a_run_of_the_bases_tests_that_runs_none_is_no_pass(project):
    runs_them_only_here = "import os\n\ncollect_ignore_glob = [] if os.path.exists('../here') else ['*']\n"
    repo = project(files={"tests/conftest.py": runs_them_only_here})
    test = repo.read("tests/test_calc.py").replace("== 3", "== -1")
    repo.commit({"calc.py": repo.read("calc.py").replace("+", "-"), "tests/test_calc.py": test, "../here": ""})
    repo.check().blocks("expectations-approved", "unknown", "no test ran")
