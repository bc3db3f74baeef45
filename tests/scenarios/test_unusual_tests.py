"""Tests that a runner finds in ways that their source does not show. They count like any other."""

from typing import NamedTuple

import pytest

from support.adoption import needs
from support.maven import POM
from support.repos import DOUBLE_TEST, STEPS, UNTESTED, step, step_map

ROW = "expectations-approved"
IGNORED = "__pycache__\n.pytest_cache\ntarget\nCargo.lock\n"


class Shape(NamedTuple):
    """A project in which `fee(5)` is 10. Its test calls `fee` through `total`, so that it does not name it."""

    step: dict
    files: dict
    """`<rate>` and `<expected>` stand for 2 and 10, and `<more>` for what `additions` puts in that file."""
    additions: dict
    """A new function `half`, and a test of it that cannot be loaded without it."""
    programs: tuple = ()

    def filled(self, rate="2", expected="10", more=None):
        files = {}
        for path, text in self.files.items():
            text = text.replace("<more>", (more or {}).get(path, ""))
            files[path] = text.replace("<rate>", rate).replace("<expected>", expected)
        return files


def python(files, additions):
    code = "def fee(a):\n    return a * <rate>\n\n\ndef total(a):\n    return fee(a)\n<more>"
    half = "\n\ndef half(a):\n    return a / 2\n"
    return Shape(step(["python", "-m", "pytest"]), {"shop.py": code, **files}, {"shop.py": half, **additions})


BY_A_SETTING = python(
    {
        "pytest.ini": "[pytest]\npython_functions = should_*\n",
        "tests/test_shop.py": "import shop\n\ndef should_total():\n    assert shop.total(5) == <expected>\n<more>",
    },
    {"tests/test_shop.py": "from shop import half\n\ndef should_half():\n    assert half(4) == 2\n"},
)
MIXIN = python(
    {
        "tests/test_contract.py": "import shop\n\nclass Contract:\n    def test_total(self):\n"
        "        assert shop.total(5) == <expected>\n<more>",
        "tests/test_shop.py": "from test_contract import Contract\n\nclass TestShop(Contract):\n    pass\n",
    },
    {"tests/test_contract.py": "    def test_half(self):\n        assert half(4) == 2\n\nfrom shop import half\n"},
)
# A small stand-in for pytest-bdd: a test for each line of the feature file, run by the step that it names.
SCENARIOS = """\
import pathlib, pytest, shop
STEPS = {}
def then(word):
    return lambda function: STEPS.setdefault(word, function)
@pytest.mark.parametrize("line", pathlib.Path("features/shop.feature").read_text().splitlines(), ids=lambda x: x[:4])
def test_scenario(line):
    word, value = line.split()
    STEPS[word](int(value))
@then("total")
def _(value):
    assert shop.total(5) == {}
<more>"""
HALF_STEP = {
    "features/shop.feature": "half 2\n",
    "tests/test_shop.py": 'from shop import half\n@then("half")\ndef _half(value):\n    assert half(4) == value\n',
}


def scenarios(in_the_feature, in_the_step):
    steps = SCENARIOS.replace("== {}", f"== {in_the_step}")
    return python({"features/shop.feature": f"total {in_the_feature}\n<more>", "tests/test_shop.py": steps}, HALF_STEP)


GO_RUNNER = """\
package shop
import ("reflect"; "testing")
type Suite struct{}
func TestSuite(t *testing.T) {
    suite := reflect.ValueOf(Suite{})
    for i := 0; i < suite.NumMethod(); i++ {
        t.Run(suite.Type().Method(i).Name, suite.Method(i).Interface().(func(*testing.T)))
    }
}
"""
GO_SUITE = Shape(
    step(["go", "test", "./..."]),
    {
        "go.mod": "module example.com/shop\n",
        "shop.go": "package shop\nfunc fee(a int) int { return a * <rate> }\n"
        "func Total(a int) int { return fee(a) }\n<more>",
        "suite_test.go": GO_RUNNER,
        "shop_test.go": 'package shop\nimport "testing"\n'
        "func (Suite) TestTotal(t *testing.T) { if Total(5) != <expected> { t.Fail() } }\n<more>",
    },
    {
        "shop.go": "func Half(a int) int { return a / 2 }\n",
        "shop_test.go": "func (Suite) TestHalf(t *testing.T) { if Half(4) != 2 { t.Fail() } }\n",
    },
    ("go",),
)
# As the crate test-case does, it puts the case in a module that is named after the function.
RUST_ATTRIBUTE = """\
use proc_macro::TokenStream;
#[proc_macro_attribute]
pub fn test_case(values: TokenStream, item: TokenStream) -> TokenStream {
    let name = item.clone().into_iter().nth(1).unwrap();
    format!("{item} mod {name} {{ #[test] fn first() {{ super::{name}({values}) }} }}").parse().unwrap()
}
"""
RUST_CASES = Shape(
    step(["cargo", "test", "--offline", "--tests"]),
    {
        "Cargo.toml": '[package]\nname = "shop"\nedition = "2021"\n[dev-dependencies]\ncases.path = "cases"\n',
        "cases/Cargo.toml": '[package]\nname = "cases"\nedition = "2021"\n[lib]\nproc-macro = true\n',
        "cases/src/lib.rs": RUST_ATTRIBUTE,
        "src/lib.rs": "fn fee(a: i32) -> i32 { a * <rate> }\npub fn total(a: i32) -> i32 { fee(a) }\n<more>",
        "tests/shop.rs": "use cases::test_case;\n#[test_case(5, <expected>)]\n"
        "fn totals(a: i32, b: i32) { assert_eq!(shop::total(a), b); }\n<more>",
    },
    {
        "src/lib.rs": "pub fn half(a: i32) -> i32 { a / 2 }\n",
        "tests/shop.rs": "#[test_case(4, 2)]\nfn halves(a: i32, b: i32) { assert_eq!(shop::half(a), b); }\n",
    },
    ("cargo", "cc"),
)
JAVA_TEST = """\
  static int[] {name}Cases() {{ return new int[] {{{expected}}}; }}
  @org.junit.jupiter.params.ParameterizedTest @org.junit.jupiter.params.provider.MethodSource("{name}Cases")
  void {name}(int expected) {{ org.junit.jupiter.api.Assertions.assertEquals(expected, Shop.{name}(4 + 1)); }}
"""
JAVA_SOURCE = Shape(
    step(["mvn", "--batch-mode", "test"], junit="target/surefire-reports/TEST-*.xml"),
    {
        "pom.xml": POM,
        "src/main/java/Shop.java": "class Shop {\n  static int fee(int a) { return a * <rate>; }\n"
        "  static int total(int a) { return fee(a); }\n<more>}\n",
        "src/test/java/ContractTest.java": "abstract class ContractTest {\n"
        + JAVA_TEST.format(name="total", expected="<expected>")
        + "<more>}\n",
        "src/test/java/ShopTest.java": "class ShopTest extends ContractTest {}\n",
    },
    {
        "src/main/java/Shop.java": "  static int half(int a) { return a / 2; }\n",
        "src/test/java/ContractTest.java": JAVA_TEST.format(name="half", expected=2),
    },
    ("mvn", "javac"),
)
MADE_BY_A_HELPER = Shape(
    step(["mocha"]),
    {
        "shop.js": "function fee(a) { return a * <rate> }\nexports.total = (a) => fee(a)\n<more>",
        "test/shop.js": "const assert = require('assert')\nconst shop = require('../shop.js')\n"
        "function gives(name, value) { it(name, () => assert.equal(shop[name](5), value)) }\n"
        "it('loads', () => {})\ngives('total', <expected>)\n<more>",
    },
    {"shop.js": "exports.half = function (a) { return a / 2 }\n", "test/shop.js": "gives('half', 2.5)\n"},
    ("mocha",),
)
SHAPES = {
    "python_functions": BY_A_SETTING,
    "mixin": MIXIN,
    "feature file": scenarios("<expected>", "value"),
    "step": scenarios("0", "<expected>"),
    "go suite": GO_SUITE,
    "rust attribute": RUST_CASES,
    "java method source": JAVA_SOURCE,
    "javascript helper": MADE_BY_A_HELPER,
}


@pytest.fixture(params=[pytest.param(shape, id=name, marks=needs(*shape.programs)) for name, shape in SHAPES.items()])
def shape(request):
    return request.param


@pytest.fixture
def repo(project, shape, go_cache):
    files = {"calc.py": None, "tests/test_calc.py": None, ".gitignore": IGNORED, STEPS: step_map(shape.step)}
    return project("gate.test-first", "faults: 2\n", {**files, **shape.filled()})


def test_a_changed_expected_value_waits_for_a_person(repo, shape):
    repo.commit(shape.filled(rate="3", expected="15")).check().blocks(ROW, "unknown", "fails on the branch's code")


def test_a_new_test_proves_a_change(repo, shape):
    report = repo.commit(shape.filled(more=shape.additions)).check().passes().json
    assert any("hal" in name.lower() for name in report["red_to_green"])


@pytest.mark.parametrize("shape", [BY_A_SETTING], ids=["python_functions"])
def test_a_weakened_test_waits_for_a_person(repo, shape):
    repo.commit(shape.filled(expected="10 or True")).check().blocks(ROW, "unknown", "and now no test does")


def test_an_edited_test_is_replayed_with_the_files_that_use_it_and_no_others(project, tmp_path, monkeypatch):
    monkeypatch.setenv("AEP_GATE_SANDBOX", "none")
    notes = f"open('{tmp_path}/loaded', 'a').write(__name__ + ' ')\n\n\ndef test_it():\n    pass\n"
    others = {"tests/test_user.py": f"import test_calc\n{notes}", "tests/test_other.py": notes}
    repo = project(files=others)
    repo.commit({"tests/test_calc.py": repo.read("tests/test_calc.py").replace("1, 2", "2, 1")}).check().passes()
    loaded = (tmp_path / "loaded").read_text().split()
    assert (loaded.count("test_other"), loaded.count("test_user")) == (1, 2)


def test_a_test_that_other_settings_leave_out_is_no_proof(project):
    runner = step(["python", "-m", "pytest", "-c", "other.ini", "--rootdir=."])
    files = {"other.ini": "[pytest]\npython_files = test_calc.py\n", STEPS: step_map(runner)}
    repo = project("gate.test-first", files=files)
    repo.commit({**UNTESTED, "tests/test_double.py": f"import calc\n{DOUBLE_TEST}"}).check().blocks("test-first")
