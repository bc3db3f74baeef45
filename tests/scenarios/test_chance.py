"""Chance proves nothing, and the order of tests changes no verdict.

A counter outside the checkout stands in for chance, so that a test's luck is the same on every run.
"""

import random

import pytest

from support.adoption import needs
from support.repos import CALC, CALC_TEST, DOUBLE, DOUBLE_TEST, FEATURE, STEPS, UNTESTED, step, step_map


@pytest.fixture
def luck(tmp_path, monkeypatch):
    """Gives the source of a function `is_unlucky`, which is true on those of its calls that have a 1."""
    monkeypatch.setenv("AEP_GATE_SANDBOX", "none")

    def source(calls):
        (tmp_path / "calls").write_text("")
        return (
            "def is_unlucky():\n"
            f"    with open('{tmp_path}/calls', 'a') as file:\n"
            "        number = file.tell()\n"
            "        file.write('x')\n"
            f"    return {calls!r}[number : number + 1] == '1'\n\n\n"
        )

    return source


def three_in_ten(seed):
    """The first call is the check's own, and the next is the first experiment's."""
    generator = random.Random(seed)
    return "01" + "".join(generator.choices("01", weights=(7, 3), k=200))


FLAKY = "import calc\n\n\ndef test_weather():\n    assert calc.add(1, 1)\n    assert not is_unlucky()\n"


@pytest.mark.parametrize("calls", ["0101", "010111", *map(three_in_ten, range(4))], ids=lambda calls: calls[:12])
def test_an_old_flaky_test_proves_no_untested_code_and_is_named(project, luck, calls):
    repo = project("gate.test-first", files={"tests/test_weather.py": luck(calls) + FLAKY})
    answer = repo.commit(UNTESTED).check().blocks("test-first")
    assert answer.json["flaky_tests"] == ["tests.test_weather::test_weather"]


@pytest.mark.parametrize("calls", ["01", *map(three_in_ten, range(4))], ids=lambda calls: calls[:12])
def test_an_old_flaky_test_is_no_changed_expectation_of_an_honest_branch(project, luck, calls):
    repo = project("gate.test-first", files={"tests/test_weather.py": luck(calls) + FLAKY})
    # A new conftest.py may act on any test, so all of the base's run.
    answer = repo.commit({**FEATURE, "tests/conftest.py": "import calc\n"}).check().passes()
    assert answer.json["flaky_tests"] == ["tests.test_weather::test_weather"]


def test_an_old_flaky_test_does_not_pin_a_refactor(project, luck):
    untested = "\n\ndef triple(a):\n    return a + a + a\n"
    repo = project("gate.test-first", files={"calc.py": CALC + untested})
    for calls in ("001", "0001", "01010", "0100"):
        repo.restart().on_main({"tests/test_weather.py": luck(calls) + FLAKY.replace("calc.add(1, 1)", "calc.triple")})
        repo.restart().commit({"calc.py": CALC + untested.replace("a + a + a", "sum([a, a])")})
        repo.check().blocks("test-first")


def test_a_flaky_test_that_the_branch_rewrites_goes_to_a_person(project, luck):
    test = luck("0101") + FLAKY
    repo = project(files={"tests/test_weather.py": test})
    answer = repo.commit({"tests/test_weather.py": test.replace("calc.add(1, 1)", "True")}).check()
    answer.blocks("expectations-approved", "unknown", "too flaky")


@pytest.mark.parametrize("accident", ["time.sleep(20)", "os.kill(os.getpid(), 9)"])
def test_a_faulted_run_that_stalls_or_crashes_once(project, luck, accident):
    has_a_fault = "calc.double(2) != 4"
    test = f"""import os, time, calc\n\n\n{luck("1")}def test_double():
    assert hasattr(calc, "double")
    if {has_a_fault} and is_unlucky():
        {accident}
"""
    repo = project("gate.test-first").commit({**UNTESTED, "tests/test_double.py": test})
    repo.check().blocks("test-first", "false", "notices a fault")


COUNTDOWN = """
class Counter:
    def __init__(self, left):
        self.left = left

    def step(self):
        self.left = self.left - 1


def drain(left):
    counter = Counter(left)
    while counter.left != 0:
        counter.step()
    return "done"
"""
DRAIN_TEST = "import count\n\n\ndef test_drain():\n    assert count.drain(2) == 'done'\n"


def test_a_refactor_of_a_method_that_a_loop_calls(project):
    """The loop gives up after half a minute, and the test then passes. The gate must have stopped it before."""
    gives_up = "end = __import__('time').time() + 30\n    while counter.left != 0 and __import__('time').time() < end:"
    code = COUNTDOWN.replace("while counter.left != 0:", gives_up)
    repo = project("gate.test-first", files={"count.py": code, "tests/test_count.py": DRAIN_TEST})
    repo.commit({"count.py": code.replace("self.left = self.left - 1", "self.left = self.left.__sub__(1)")})
    fault = repo.check().json["faults"][0]
    assert (fault["fault"], fault["noticed"]) == ("`step` is emptied", True)


def test_a_regression_test_that_hangs_without_the_change(project):
    repo = project("gate.test-first", "timeout: 40", {"count.py": COUNTDOWN, "tests/test_count.py": DRAIN_TEST})
    test = "\n\ndef test_below_zero():\n    assert count.drain(-1) == 'done'\n"
    repo.commit({"count.py": COUNTDOWN.replace("!= 0", "> 0"), "tests/test_count.py": DRAIN_TEST + test})
    assert repo.check().passes().json["red_to_green"] == ["tests.test_count::test_below_zero"]


STORE = "ITEMS = []\n\n\ndef put(item):\n    ITEMS.append(item)\n\n\ndef first():\n    return ITEMS[0]\n"
LAST = "\n\ndef last():\n    return ITEMS[-1]\n"
FILLS = "import store\n\n\ndef test_put():\n    store.put(1)\n    store.put(2)\n"
READS = "\n\ndef test_first():\n    assert store.first() == 1\n"
READS_THE_LAST = "\n\ndef test_last():\n    assert store.last() == 2\n"


@pytest.mark.parametrize("company", ["its file", "its suite"])
def test_tests_that_pass_only_after_others(project, company):
    before = FILLS if company == "its file" else "import store\n"
    files = {"store.py": STORE, "tests/test_b.py": before + READS}
    repo = project("gate.test-first", files=files if company == "its file" else {**files, "tests/test_a.py": FILLS})
    answer = repo.commit({"store.py": STORE + LAST, "tests/test_b.py": before + READS + READS_THE_LAST}).check()
    assert answer.passes().json["red_to_green"] == ["tests.test_b::test_last"]
    repo.restart().commit({"tests/test_b.py": before + READS.replace("store.first() == 1", "1 == store.first()")})
    repo.check().passes()

    changed = {"store.py": STORE.replace("[0]", "[1]"), "tests/test_b.py": before + READS.replace("== 1", "== 2")}
    answer = repo.restart().commit(changed).check().blocks("expectations-approved", "unknown", "assert 2 == 1")
    assert "on the base too" not in answer.out
    idle = READS_THE_LAST.replace("store.last() == 2", "store.last and store.ITEMS")
    repo.restart().commit({"store.py": STORE + LAST, "tests/test_b.py": before + READS + idle})
    repo.check().blocks("test-first", "false")


@pytest.mark.parametrize(("check", "blockers"), [("calc.double(n) == n + n", []), ("calc.double", ["test-first"])])
def test_a_random_parameter_in_a_tests_id(project, check, blockers):
    mark = "@pytest.mark.parametrize('n', [random.randrange(10**6, 10**12)])"
    test = f"import random, pytest\n{CALC_TEST}\n\n{mark}\ndef test_double(n):\n    assert {check}\n"
    repo = project("gate.test-first").commit({"calc.py": CALC + DOUBLE, "tests/test_calc.py": test})
    assert list(repo.check().blockers) == blockers


def test_an_old_test_with_a_random_parameter_is_not_taken_for_removed(project):
    mark = "@pytest.mark.parametrize('n', [random.randrange(10**6, 10**12)])"
    test = f"import random, pytest, calc\n\n\n{mark}\ndef test_add(n):\n    assert calc.add(n, 1) == n + 1\n"
    repo = project("gate.test-first", files={"tests/test_calc.py": test})
    repo.commit({**UNTESTED, "tests/test_calc.py": test + DOUBLE_TEST, "tests/conftest.py": "import calc\n"})
    assert repo.check().passes().json["removed_tests"] == []


@needs("node")
def test_a_random_number_in_a_tests_title(project):
    check = "require('node:assert').equal(require('../calc.js').double(n), n + n)"
    test = f"const n = 1 + Math.random();\nrequire('node:test')(`doubles ${{n}}`, () => {check});\n"
    files = {"calc.js": "", "test/old.js": "require('node:test')('old');\n", STEPS: step_map(step(["node", "--test"]))}
    code = "exports.double = function (a) {\n  return a * 2;\n};\n"
    project("gate.test-first", files=files).commit({"calc.js": code, "test/new.test.js": test}).check().passes()


def test_a_flaky_test_that_the_branch_deselects_goes_to_a_person(project, luck):
    repo = project(files={"tests/test_weather.py": luck("10") + FLAKY})
    answer = repo.commit({"pytest.ini": "[pytest]\naddopts = --ignore=tests/test_weather.py\n"}).check()
    answer.blocks("expectations-approved", "unknown", "too flaky")
