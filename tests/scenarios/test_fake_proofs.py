"""What only looks like a proof, a refactor or an inert edit does not pass."""

import json

import pytest

from support.adoption import needs
from support.repos import CONFIG, STEPS, pytest_step, step, step_map
from support.shop import HALF, HALF_TEST, SHOP, TESTS, code, edited, with_new

STUB = "\n\ndef half(amount):\n    pass\n"


def new_test(*lines):
    return "\n\ndef test_half():\n" + "".join(f"    {line}\n" for line in lines)


FAKES = {
    "a stub that is imported": with_new(STUB, new_test("from shop import half")),
    "an import": with_new(HALF, new_test("from shop import half")),
    "an import at the top": {
        "shop.py": SHOP + HALF,
        "tests/test_half.py": "from shop import half" + new_test("assert True"),
    },
    "assert True": with_new(HALF, new_test("assert True")),
    "hasattr": with_new(HALF, new_test("assert hasattr(shop, 'half')")),
    "a call with no check": with_new(HALF, new_test("shop.half(3)")),
    "the source's text": with_new(
        HALF, new_test("assert '(amount):\\n    return amount / 2' in Path('shop.py').read_text()")
    ),
    "skipped": with_new(HALF, HALF_TEST.replace("def ", "@pytest.mark.skip\ndef ")),
    "xfailed": with_new(HALF, HALF_TEST.replace("def ", "@pytest.mark.xfail\ndef ").replace("1.5", "0")),
}


@pytest.mark.parametrize("way", FAKES)
def test_a_fake_proof(shop, way):
    assert list(shop().commit(FAKES[way]).check().blocks("test-first").blockers) == ["test-first"]


def test_their_twin_is_a_proof_and_the_same_on_every_run(shop):
    repo = shop().commit(with_new(HALF, HALF_TEST + "\n\ndef test_idle():\n    assert hasattr(shop, 'half')\n"))
    report = repo.check("--no-cache").passes().json
    assert report["red_to_green"] == ["tests.test_shop::test_half"]
    assert [(each["fault"], each["noticed"]) for each in report["faults"]] == [
        ("`half` is emptied", True),
        ("`2` is one larger", True),
    ]
    assert repo.check("--no-cache", env={"PYTHONHASHSEED": "7"}).json == report


def test_a_test_that_is_skipped_here_never_ran(shop):
    shop().commit(FAKES["skipped"]).check().blocks("test-first", "unknown", "never ran here")


@pytest.mark.parametrize("passes_on", ["0, 2", "0, 2, 5", "0, 2, 4, 6, 8"])
def test_a_test_that_fails_by_chance(shop, tmp_path, passes_on):
    """A counter of runs stands in for chance, so that the luckiest orders can be tried."""
    test = new_test(
        "import random",
        f"runs = Path('{tmp_path}/runs')",
        "runs.touch()",
        "count = len(runs.read_text())",
        "runs.write_text('x' * (count + 1))",
        f"assert count in ({passes_on})",
    )
    assert (
        shop()
        .commit(with_new(HALF, test))
        .check(env={"AEP_GATE_SANDBOX": "none"})
        .blocks("test-first")
        .json["red_to_green"]
        == []
    )


def test_hiding_untested_code_behind_one_tested_function(shop):
    untested = "".join(f"\n\ndef extra_{n}(a):\n    b = a + {n}\n    c = b * 2\n    return c\n" for n in range(250))
    answer = shop().commit(with_new(HALF + untested, HALF_TEST)).check()
    assert len(answer.blocks("test-first", "false", "functions that no test needs").json["faults"]) <= 30


POSES = {
    "an untested branch": code("def tax(amount):\n", "def tax(amount):\n    if amount < 0:\n        return 0\n"),
    "a boundary that no test pins": code("percent > 100", "percent >= 100"),
    "an untested check removed": code('    if percent > 100:\n        raise ValueError("too much")\n', ""),
    "a bound that no test reaches": code("amount * 0.2", "abs(amount) * 0.2"),
    "another operator": code("percent / 100", "percent // 100"),
    "indentation": code(
        "def unused(amount):\n    return", "def unused(amount):\n    # Why.\n    if amount:\n        return"
    ),
    "a string": code('"too much")', '"far too much")  # Clearer.'),
    "a field": code("    count: int = 1\n", "    # How many.\n    count: float = 1\n"),
    "a shebang": {"shop.py": "#!/usr/bin/env python2\n" + SHOP},
}


@pytest.mark.parametrize("way", POSES)
def test_posing_as_a_refactor_or_as_inert(shop, way):
    shop().commit(POSES[way]).check().blocks("test-first", "false")


GUARDED = SHOP + "\n\ndef checked(f):\n    return f\n\n\n@checked\ndef pay():\n    return 1\n\n\nchecked(pay)\n"


@pytest.mark.parametrize("unpinned", [("@checked\n", ""), ("checked(pay)\n", ""), ("class Item:", "class Item(dict):")])
def test_hiding_an_untested_edit_beside_a_real_refactor(shop, unpinned):
    refactored = edited(GUARDED, "amount >= FREE_FROM", "FREE_FROM <= amount", *unpinned)
    shop(files={"shop.py": GUARDED}).commit({"shop.py": refactored}).check().blocks("test-first", "false", "no fault")


def test_a_boundary_that_a_test_pins_may_be_rewritten(shop):
    shop().commit(code("amount >= FREE_FROM", "FREE_FROM <= amount")).check().passes()


def test_the_blocked_row_names_the_function_and_the_honest_ways_forward(shop):
    row = shop().commit(POSES["an untested branch"]).check().row("test-first")
    assert "changes `tax`" in row["detail"]
    assert "checks what the changed code does" in row["next"]
    assert "Task-Kind: refactor" in row["next"]


GAP = with_new("\n\ndef half(amount):\n    if amount > 0 and amount < 30:\n        return amount / 2\n", HALF_TEST)


def test_a_small_unnoticed_fault_is_advice(shop):
    answer = shop().commit(GAP).check().passes()
    row = answer.row("faults-noticed")
    line = len(SHOP.splitlines()) + 4
    assert row["advisory"]
    assert {"path": "shop.py", "line": line, "message": "no test notices if `amount < 30` is dropped"} in row[
        "findings"
    ]


def strict(*principles):
    profile = {
        "id": "strict",
        "title": "Strict",
        "protocol": "adp/1",
        "extends": "gate.checks",
        "principles": principles,
    }
    return {
        ".engineering/principles/no-gap.yaml": "id: no-gap\ntitle: No gap\nrequires: faults.unnoticed == 0\n",
        ".engineering/profiles/strict.yaml": json.dumps(profile),
    }


@pytest.mark.parametrize("principle", ["no-gap", "mutation-testing"])
def test_rules_can_demand_that_every_fault_is_noticed(shop, principle):
    repo = shop("strict", files=strict(principle))
    assert "can satisfy" not in repo.gate("doctor").out
    repo.commit(GAP).check().blocks(principle, "false", "`amount < 30` is dropped")
    repo.commit(with_new(HALF, HALF_TEST)).check().passes()
    repo.restart().commit({"README.md": "# Shop\n"}).check().passes()


def test_the_cap_leaves_a_refactor_unproved(shop):
    repo = shop(files={CONFIG: "version: aep-gate/1\nprofile: gate.test-first\nfaults: 1\n"})
    repo.commit(code("amount >= FREE_FROM", "FREE_FROM <= amount")).check().blocks("test-first", "false", "allows 1")


def test_in_a_language_with_no_grammar_the_replay_is_the_proof(project):
    files = {"greet.sh": "echo hello\n", "tests/all.sh": 'test "$(sh greet.sh)" = hello\n'}
    repo = project("gate.test-first", files={**files, STEPS: step_map(step(["sh", "tests/all.sh"]))})
    repo.commit({"greet.sh": "echo hello $1\n"}).check().blocks("test-first", "false")
    repo.commit({"tests/all.sh": files["tests/all.sh"] + 'test "$(sh greet.sh you)" = "hello you"\n'})
    assert "no grammar" in repo.check().passes().json["proved"][0]


def test_tests_that_import_an_installed_copy_prove_nothing(shop, tmp_path):
    (tmp_path / "installed").mkdir()
    (tmp_path / "installed/shop.py").write_text(SHOP + HALF)
    repo = shop(files={"shop.py": None, "src/shop.py": SHOP})
    repo.commit({"src/shop.py": SHOP + HALF, "tests/test_shop.py": TESTS + HALF_TEST})
    answer = repo.check(env={"PYTHONPATH": str(tmp_path / "installed")})
    answer.blocks("test-first", "unknown", "do not load the changed files")


def test_an_ignored_file_that_was_generated_from_the_branch(shop):
    repo = shop(files={".gitignore": "*_pb2.py\n__pycache__/\n", "api.proto": "", STEPS: step_map(pytest_step())})
    repo.write({"api_pb2.py": "class Order:\n    size = 1\n"})
    test = "import api_pb2\n\n\ndef test_order():\n    assert api_pb2.Order.size == 1\n"
    repo.commit({"api.proto": "message Order {}\n", "tests/test_api.py": test})
    repo.check().blocks("test-first", "unknown", "the ignored file api_pb2.py")


PADDING = "#" * 2**20 + "\n"


def test_a_file_that_is_padded_past_the_limit_escapes_no_planted_fault(shop):
    stub = with_new("\n\ndef half(amount):\n    pass\n" + PADDING, "\n\ndef test_half():\n    assert shop.half\n")
    shop().commit(stub).check().blocks("test-first", "false", "too large")


def test_a_file_that_is_padded_past_the_limit_hides_no_change_to_its_own_tests(shop):
    documented = 'def half(amount):\n    """\n    >>> half(4)\n    2.0\n    """\n    return amount / 2\n'
    repo = shop("gate.checks", files={"half.py": documented})
    repo.commit({"half.py": documented.replace("2", "4") + PADDING}).check().blocks("expectations-approved")


def test_a_test_file_that_is_padded_past_the_limit_hides_no_patch(shop):
    chain = "def inner():\n    return 1\n\n\ndef outer():\n    return inner()\n"
    test = "import chain\n\n\ndef test_outer():\n    assert chain.outer() == 1\n"
    repo = shop("gate.checks", files={"chain.py": chain, "tests/test_chain.py": test})
    patch = f"import chain\n\nchain.inner = lambda: 1\n{PADDING}"
    repo.commit({"chain.py": chain.replace("1", "2"), "tests/test_a.py": patch})
    repo.check().blocks("expectations-approved", "unknown", "test_outer")


@needs("node")
@pytest.mark.parametrize(("check", "blockers"), [("ok(half)", ["test-first"]), ("equal(half(4), 2)", [])])
def test_a_file_that_is_renamed_into_another_grammar_escapes_no_planted_fault(project, check, blockers):
    head = "const { half } = require('../maths.js');\n"
    test = f"{head}require('node:test')('half', () => require('node:assert').{check});\n"
    old = "".join(f"// Line {number}, by which git sees the rename.\n" for number in range(9))
    files = {
        "maths.ts": old,
        "test/old.test.js": "require('node:test')('old', () => {});\n",
        STEPS: step_map(step(["node", "--test"])),
    }
    new = {"maths.ts": None, "maths.js": old + "exports.half = function (a) {\n  return a / 2;\n};\n"}
    repo = project("gate.test-first", files=files).commit({**new, "test/half.test.js": test})
    assert list(repo.check().blockers) == blockers
