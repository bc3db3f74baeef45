"""Ordinary changes pass under `gate.test-first`, with nothing typed."""

import pytest

from support.repos import STEPS, lint_step, pytest_step, step, step_map
from support.shop import HALF, HALF_TEST, PYPROJECT, SHOP, TESTS, code, edited, its_tests, with_new

CALLS_FOR_NO_PROOF = {
    "a release": {
        "CHANGELOG.md": "# Changes\n\n## 1.1.0\n",
        "pyproject.toml": edited(PYPROJECT, "1.0.0", "1.1.0"),
        **code("1.0.0", "1.1.0"),
    },
    "manifests or dependencies only": {"pyproject.toml": edited(PYPROJECT, "==1", "==2"), "uv.lock": "left = 2\n"},
    "configuration or data only": {
        ".editorconfig": "root = true\n",
        "MANIFEST.in": "include *.md\n",
        "examples/demo.py": None,
        "benchmarks/speed.py": "print(2)\n",
    },
    "check settings only": {"pyproject.toml": PYPROJECT + 'addopts = "-ra"\n'},
    "comments, types or formatting only": code(
        *("The sum of the prices.", "What the items cost."),
        *("def tax(amount):", "# A fifth.\ndef tax(\n    amount: float,\n) -> float:"),
        *('"too much"', "'too much'"),
        *("  # noqa: E501", ""),
    ),
}


@pytest.mark.parametrize("kind", CALLS_FOR_NO_PROOF)
def test_a_change_that_calls_for_no_proof(shop, kind):
    report = shop().commit(CALLS_FOR_NO_PROOF[kind]).check().passes().json
    assert (report["change"], report["relaxations"]) == (kind, [])


def test_a_refactor_that_the_tests_pin(shop):
    loop = "    result = 0\n    for item in items:\n        result += item.price * item.count\n    return result\n"
    report = shop().commit(code(loop, "    return sum(item.price * item.count for item in items)\n")).check()
    assert "It is a refactor" in report.passes().json["proved"][0]
    assert all(fault["noticed"] for fault in report.json["faults"])


def test_a_new_field_of_a_dataclass_with_its_test(shop):
    test = TESTS + "\n\ndef test_name():\n    assert shop.Item(1, name='a').name == 'a'\n"
    field = code("    count: int = 1\n", "    count: int = 1\n    name: str = ''\n")
    assert shop().commit({**field, "tests/test_shop.py": test}).check().passes().json["red_to_green"]


def test_removing_what_nothing_uses(shop):
    repo = shop().commit({"old.py": None, "shop.py": SHOP.partition("\n\ndef unused")[0]})
    assert repo.check().passes().json["proved"] == ["It only removes code that nothing mentions."]
    repo.on_main({"plugins.toml": 'load = "old"\n'}).check().blocks("test-first")


def test_a_fix_that_turns_a_red_base_green(shop):
    repo = shop(files=code("0.2", "0.3")).commit({"shop.py": SHOP})
    assert repo.check().passes().json["red_to_green"] == ["tests.test_shop::test_tax"]


def test_a_revert(shop):
    repo = shop().on_main(code("amount + 1", "amount + 2")).on_main({"README.md": "# Shop\n"}).restart()
    repo.git("revert", "--no-edit", "HEAD~1")
    assert "exactly reverts" in repo.check().passes().json["proved"][0]
    repo.commit(code("amount + 1", "amount + 3")).check().blocks("test-first", "false")


TAX_TEST = "def test_tax():\n    check_tax(10, 2)\n"
DISCOUNT_TEST = "def test_discount():\n    assert shop.discount(200, 10) == 180\n"
TESTS_THAT_CATCH_AS_MUCH = {
    "moved": {
        "tests/test_shop.py": edited(TESTS, DISCOUNT_TEST, ""),
        "tests/test_off.py": f"import shop\n{DISCOUNT_TEST}",
    },
    "file renamed": {"tests/test_shop.py": None, "tests/test_prices.py": TESTS},
    "renamed": its_tests("test_discount", "test_a_tenth_off"),
    "merged": its_tests(TAX_TEST, "", DISCOUNT_TEST, DISCOUNT_TEST + "    check_tax(10, 2)\n"),
    "parametrised": its_tests(
        DISCOUNT_TEST,
        '@pytest.mark.parametrize(("off", "left"), [(10, 180), (0, 200)])\n'
        "def test_discount(off, left):\n    assert shop.discount(200, off) == left\n",
    ),
    "given a helper": its_tests(
        DISCOUNT_TEST,
        "def off(percent):\n    return shop.discount(200, percent)\n\n\n"
        "def test_discount():\n    assert off(10) == 180\n",
    ),
}


@pytest.mark.parametrize("way", TESTS_THAT_CATCH_AS_MUCH)
def test_tests_that_catch_what_they_caught_before(shop, way):
    report = shop().commit(TESTS_THAT_CATCH_AS_MUCH[way]).check().passes()
    assert report.row("expectations-approved")["truth"] == "true"


def test_a_test_of_a_modules_getattr_may_be_renamed_and_extended(shop):
    def checking(name, assertion):
        return {"tests/test_lazy.py": f"import lazy\n\n\ndef test_{name}():\n    assert {assertion}\n"}

    lazy = {"lazy.py": "def __getattr__(name):\n    return len(name)\n"}
    repo = shop(files={**lazy, **checking("old", "lazy.abc == 3")})
    repo.commit(checking("new", "(lazy.abc, lazy.a) == (3, 1)")).check().passes()
    repo.commit(checking("new", "lazy.abc")).check().blocks("expectations-approved")


RUFF = ["ruff", "check", "--no-cache", "--isolated", "--select=F"]
LINTERS = {
    "sarif": lint_step(
        [*RUFF, "--output-format=sarif", "-o", "{run_directory}/r.sarif"], sarif="{run_directory}/r.sarif"
    ),
    "lines": lint_step([*RUFF, "--output-format=concise"]),
}


@pytest.mark.parametrize("form", LINTERS)
def test_a_linters_old_findings_do_not_block_and_new_ones_do(shop, form):
    with_old = SHOP + "\n\nimport os\nimport re\n"
    repo = shop(files={"shop.py": with_old, STEPS: step_map(pytest_step(), LINTERS[form])})
    moved = edited(with_old, "\n\ndef tax", HALF + "\n\ndef tax")
    report = repo.commit({**with_new("", HALF_TEST), "shop.py": moved}).check().passes()
    assert report.row("check:ruff")["detail"] == "ruff: 0 new findings, and 2 that the base has too"
    # Fixing one finding does not pay for another.
    answer = repo.commit({"shop.py": edited(moved, "import os\n", "import sys\n")}).check()
    (finding,) = answer.blocks("check:ruff", "false").row("check:ruff")["findings"]
    assert (finding["path"], "`sys`" in finding["message"]) == ("shop.py", True)


def test_a_failing_test_blocks_although_it_fails_on_the_base(shop):
    repo = shop(files=code("0.2", "0.3")).commit({"README.md": "# Shop\n"})
    repo.check().blocks("checks-pass", "false", "it fails on the base too")


def package(name, test):
    return {
        f"packages/{name}/{name}.py": f"def {name}():\n    return 1\n",
        f"packages/{name}/tests/test_it.py": f"import {name}\ndef test_it():\n    assert {name}.{name}() == 1\n{test}",
    }


def test_one_package_of_a_monorepo(project):
    def tests_of(name, *needs):
        paths = [f"/packages/{each}/" for each in (name, *needs)]
        return {**step(["python", "-m", "pytest", "-q"]), "cwd": f"packages/{name}", "paths": paths}

    steps = step_map(tests_of("core"), tests_of("web", "core"), tests_of("cli"))
    repo = project(
        "gate.test-first", files={**package("core", ""), **package("web", ""), **package("cli", ""), STEPS: steps}
    )
    change = package("core", "\n\ndef test_two():\n    assert core.two() == 2\n")
    change["packages/core/core.py"] += "\n\ndef two():\n    return 2\n"
    report = repo.commit(change).check().passes()
    details = [report.row(f"check:unit:packages/{name}")["detail"] for name in ("core", "web", "cli")]
    assert details == ["2 passed", "1 passed", "not affected"]
    assert report.json["red_to_green"] == ["packages/core: tests.test_it::test_two"]

    repo.restart().commit({"README.md": "# All\n"}).check().passes()
    repo.commit({"calc.py": "A = 1\n"}).check().blocks("source-covered", "unknown", "calc.py")
    answer = repo.restart().commit({"packages/cli/cli.py": "def cli():\n    return 2\n"}).check()
    (finding,) = answer.blocks("checks-pass", "false").row("checks-pass")["findings"]
    assert finding["path"] == "packages/cli/tests/test_it.py"
