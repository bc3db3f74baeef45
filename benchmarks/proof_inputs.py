"""Projects with real test suites, for timing the proofs."""

import json
from pathlib import Path

import inputs

MODULE = """\
def price_{n}(amount, count):
    if count > 10:
        return amount * count - {n}
    return amount * count
"""
TESTS = """\
import time

import pytest

from {package} import part_{n}


@pytest.mark.parametrize("count", [1, 2, 10, 11])
def test_price(count):
    time.sleep({pause})
    assert part_{n}.price_{n}(2, count) == 2 * count - {n} * (count > 10)
"""
FEATURE = """

def refund(amount, days):
    if days > {days}:
        return 0
    return amount
"""
FEATURE_TEST = """

def test_refund():
    assert part_0.refund(5, {days}) == 5
    assert part_0.refund(5, {days} + 1) == 0
"""
_CASES = 4


def package(folder: str, modules: int, seconds: float) -> dict[str, str]:
    """A package named `shop`, whose tests wait for `seconds` in all."""
    files = {f"{folder}shop/__init__.py": ""}
    for n in range(modules):
        files[f"{folder}shop/part_{n}.py"] = MODULE.format(n=n)
        files[f"{folder}tests/test_part_{n}.py"] = TESTS.format(package="shop", n=n, pause=seconds / modules / _CASES)
    return files


def tested_change(root: Path, folder: str = "", days: int = 30) -> None:
    """Makes the branch one commit that adds a function with its test."""
    inputs.git(root, "reset", "-q", "--hard", "main")
    module, tests = f"{folder}shop/part_0.py", f"{folder}tests/test_part_0.py"
    inputs.commit(
        root,
        {
            module: (root / module).read_text() + FEATURE.format(days=days),
            tests: (root / tests).read_text() + FEATURE_TEST.format(days=days),
        },
    )


def governed(root: Path, files: dict[str, str], folders: tuple[str, ...] = ("",)) -> Path:
    """A repository on the branch `work`, with one pytest step for each of `folders`."""
    steps = []
    for folder in folders:
        evidence = {"kind": "test_result", "verifier": "test-runner"}
        step = {"kind": "command", "run": ["python", "-m", "pytest", "-q", "tests"], "evidence": evidence}
        steps.append({**step, "cwd": folder, "paths": f"/{folder}"} if folder else step)
    step_map = {"format": "aep.driver-steps/1", "id": "checks", "workflow": "gate/pull-request/1"}
    rules = {
        ".gitignore": "__pycache__/\n.pytest_cache/\n",
        ".engineering/gate.yaml": "version: aep-gate/1\nprofile: gate.test-first\n",
        ".engineering/drivers/checks.yaml": json.dumps({**step_map, "states": {"verify": {"steps": steps}}}),
    }
    root.mkdir()
    inputs.git(root, "init", "-qb", "main")
    inputs.commit(root, {**rules, **files})
    inputs.git(root, "gc", "-q")
    inputs.git(root, "switch", "-qc", "work")
    return root


def many_files(count: int) -> dict[str, str]:
    body = "".join(f"def helper_{n}(value):\n    return value + {n}\n\n\n" for n in range(20))
    return {f"lib/d{n % 200}/f{n // 200}.py": f"NUMBER = {n}\n\n\n{body}" for n in range(count)}
