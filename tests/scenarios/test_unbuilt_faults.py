"""A fault counts as not built only if it is the cause, however much else a run prints or fails to build."""

import pytest

from support.adoption import needs
from support.repos import STEPS, step, step_map

pytestmark = [needs("go"), pytest.mark.usefixtures("go_cache")]
MODULE = {"calc.py": None, "tests/test_calc.py": None, "go.mod": "module shop\n\ngo 1.21\n"}
STEP = {STEPS: step_map(step(["go", "test", "./..."]))}
HEAD = 'package calc\n\nimport "testing"\n\n'
DOUBLE = "package calc\n\nfunc Double(a int) int {\n\treturn a * 2\n}\n"
DOUBLE_TEST = "func TestDouble(t *testing.T) {\n\tif Double(2) != 4 {\n\t\tt.Fail()\n\t}\n}\n"


def test_a_package_that_has_only_files_behind_a_build_tag(project):
    body = "".join(f"\ta = a + {number}\n" for number in range(1, 4))
    untested = "".join(f"\nfunc Extra{n}(a int) int {{\n{body}\treturn a\n}}\n" for n in range(2))
    tagged = f"//go:build slow\n\n{HEAD}func TestSlow(t *testing.T) {{\n\t_ = Extra0(1) + Extra1(1)\n}}\n"
    start = {"calc/calc.go": "package calc\n", "calc/old_test.go": f"{HEAD}func TestOld(t *testing.T) {{}}\n"}
    repo = project("gate.test-first", "faults: 3", {**MODULE, **STEP, **start, "slow/slow_test.go": tagged})
    repo.commit({"calc/calc.go": DOUBLE + untested, "calc/calc_test.go": HEAD + DOUBLE_TEST})
    answer = repo.check().blocks("test-first", "false", "functions that no test needs")
    assert [fault["noticed"] for fault in answer.json["faults"]] == [True, False, False]


def test_a_build_failure_before_much_other_output(project):
    many = 'func TestMany(t *testing.T) {\n\tfor i := 0; i < 400; i++ {\n\t\tt.Run("a", func(*testing.T) {})\n\t}\n}\n'
    start = {"calc/calc.go": "package calc\n", "other/many_test.go": HEAD + many}
    files = {**MODULE, STEPS: step_map(step(["go", "test", "-run=.", "./calc", "./other"])), **start}
    # 256 does not fit the type.
    code = "package calc\n\nfunc Low(a uint8) uint8 {\n\treturn a & 255\n}\n"
    test = "func TestLow(t *testing.T) {\n\tif Low(2) != 2 {\n\t\tt.Fail()\n\t}\n}\n"
    repo = project("gate.test-first", files=files).commit({"calc/calc.go": code, "calc/calc_test.go": HEAD + test})
    assert [fault["fault"] for fault in repo.check().passes().json["faults"]] == ["`Low` is emptied"]
