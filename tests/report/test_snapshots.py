"""The report of a blocked, a waiting and a passing branch, as a reader sees it.

After a deliberate change, run these with UPDATE_SNAPSHOTS=1 and read the difference.
"""

import os
import re
from pathlib import Path

import pytest

from support.repos import CONFIG, STEPS, lint_step, pytest_step, step_map
from support.shop import HALF_TEST, SHOP, TESTS, code, edited, with_new

SNAPSHOTS = Path(__file__).with_name("snapshots")
RUFF = lint_step(["ruff", "check", "--no-cache", "--isolated", "--select=F401", "--output-format=concise"])
HALF = "\n\ndef half(amount):\n    if amount < 30:\n        return amount / 2  # type: ignore\n"
BRANCHES = {
    "blocked": {"shop.py": edited(SHOP, "return 5", "return 6", "from dataclasses", "import os\nfrom dataclasses")},
    "waiting": {
        **code("0.2", "0.25"),
        "tests/test_shop.py": edited(TESTS, "check_tax(10, 2)", "check_tax(10, 2.5)"),
        CONFIG: "version: aep-gate/1\nprofile: gate.standard\nfaults: 20\n",
    },
    "passing": with_new(HALF, HALF_TEST),
}


def assert_as_kept(name, text):
    text = re.sub(r"main at \w+", "main at 0123456789", text)
    if os.environ.get("UPDATE_SNAPSHOTS"):
        (SNAPSHOTS / name).write_text(text)
    assert text == (SNAPSHOTS / name).read_text()


@pytest.mark.parametrize("name", BRANCHES)
def test_the_report(shop, name):
    repo = shop("gate.standard", files={STEPS: step_map(pytest_step(), RUFF)}).commit(BRANCHES[name])
    if name == "passing":
        repo.approve()
    narrow = {"COLUMNS": "80"}
    text = repo.gate("check", "--no-cache", env=narrow).out
    assert max(len(line) for line in text.splitlines() if "next: " not in line) <= 80
    assert_as_kept(f"{name}.txt", text)
    assert_as_kept(f"{name}.md", repo.gate("check", "--no-cache", "--format=markdown").out)
    status = repo.gate("hook", "status", env=narrow).out
    assert len(status.splitlines()) <= 2
    assert_as_kept(f"{name}.status.txt", status)


def test_the_counts_add_up(shop):
    many = "import pytest\n\n\n@pytest.mark.parametrize('n', range(89))\ndef test_many(n):\n    assert n < 0\n"
    repo = shop("gate.checks").commit({"tests/test_many.py": many})
    text = repo.gate("check").out
    assert ("unit: 89 failing" in text, text.count("test_many["), "and 84 more" in text) == (True, 5, True)
    assert len(repo.check().row("checks-pass")["findings"]) == 89
