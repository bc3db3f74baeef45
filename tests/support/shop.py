"""A small project with real tests, for the scenarios about proofs."""

from support.repos import STEPS, pytest_step, step_map

SHOP = '''"""Prices in a shop."""

from dataclasses import dataclass

__version__ = "1.0.0"
FREE_FROM = 50


@dataclass
class Item:
    price: int
    count: int = 1


def total(items):
    """The sum of the prices."""
    result = 0
    for item in items:
        result += item.price * item.count
    return result


def shipping(amount):
    if amount >= FREE_FROM:
        return 0
    return 5


def tax(amount):
    return amount * 0.2


def discount(amount, percent):
    if percent > 100:
        raise ValueError("too much")
    return amount - amount * percent / 100


def receipt(amount):
    return f"Total: {amount}"


def unused(amount):
    return amount + 1  # noqa: E501
'''
TESTS = """from pathlib import Path

import pytest

import shop


def check_tax(amount, expected):
    assert shop.tax(amount) == pytest.approx(expected, abs=0.001)


def test_total(basket):
    assert shop.total(basket) == 7


@pytest.mark.parametrize(("amount", "expected"), [(49, 5), (50, 0)])
def test_shipping(amount, expected):
    assert shop.shipping(amount) == expected


def test_tax():
    check_tax(10, 2)


def test_discount():
    assert shop.discount(200, 10) == 180


def test_receipt():
    assert shop.receipt(7) == (Path(__file__).parent / "receipt.snap").read_text()
"""
CONFTEST = """import pytest

import shop


@pytest.fixture
def basket():
    return [shop.Item(2, 3), shop.Item(1)]
"""
PYPROJECT = '[project]\nname = "shop"\nversion = "1.0.0"\ndependencies = ["left==1"]\n\n[tool.pytest.ini_options]\n'
FILES = {
    "calc.py": None,
    "tests/test_calc.py": None,
    "shop.py": SHOP,
    "tests/test_shop.py": TESTS,
    "tests/conftest.py": CONFTEST,
    "tests/receipt.snap": "Total: 7",
    "pyproject.toml": PYPROJECT,
    "CHANGELOG.md": "# Changes\n",
    "uv.lock": "left = 1\n",
    "old.py": "def old():\n    return 1\n",
    "examples/demo.py": "print(1)\n",
    "benchmarks/speed.py": "print(1)\n",
    STEPS: step_map(pytest_step()),
}
HALF = "\n\ndef half(amount):\n    return amount / 2\n"
HALF_TEST = "\n\ndef test_half():\n    assert shop.half(3) == 1.5\n"


def edited(text, *pairs):
    """`text` with each first string of a pair replaced by the second."""
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text, old
        text = text.replace(old, new)
    return text


def code(*pairs):
    return {"shop.py": edited(SHOP, *pairs)}


def its_tests(*pairs):
    return {"tests/test_shop.py": edited(TESTS, *pairs)}


def with_new(source, test=""):
    return {"shop.py": SHOP + source, "tests/test_shop.py": TESTS + test}
