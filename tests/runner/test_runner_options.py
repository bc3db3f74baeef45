"""The options that the gate gives to real runners keep the meaning of the project's own."""

import os

import pytest

from support.adoption import link_programs, needs
from support.maven import POM, java_test
from support.repos import CALC, CALC_TEST, DOUBLE, STEPS, step, step_map

OLDER_VITEST = os.environ.get("OLDER_VITEST", "")
IGNORED = {".gitignore": "node_modules\ntarget\nCargo.lock\ncoverage\n__pycache__\n.pytest_cache\n"}


@pytest.fixture
def running(project):
    """Makes a project with one test step."""

    def make(command, files, **evidence):
        start = {"calc.py": None, "tests/test_calc.py": None, **IGNORED, STEPS: step_map(step(command, **evidence))}
        return project("gate.test-first", "faults: 2\n", {**start, **files})

    return make


def area(operator):
    return {"calc.js": f"exports.area = function (a, b) {{\n  return a {operator} b;\n}};\n"}


def area_test(name, sides, expected, folder="src"):
    check = f"expect(require('../calc.js').area({sides})).toEqual([{expected}][0])"
    return {f"{folder}/{name}.test.js": f"test('{name}', () => {check});\n"}


SQUARE = {"package.json": "{}\n", **area("+"), **area_test("square", "2, 2", 4)}
OBLONG = {**area("*"), **area_test("oblong", "2, 3", 6)}


@pytest.mark.parametrize(
    "command",
    [
        pytest.param("vitest run --globals --coverage.reporter lcov --passWithNoTests --bail 5", marks=needs("vitest")),
        pytest.param("jest --coverage false --test-name-pattern square|oblong", marks=needs("jest")),
    ],
    ids=["vitest", "jest"],
)
def test_an_options_value_does_not_become_a_filter(running, command):
    repo = running(command.split(), {**SQUARE, "vitest.config.js": "export default {};\n"})
    repo.commit(OBLONG).check().passes()
    # With a change to the settings, all of the base's tests are replayed, and no file is named.
    hidden = {**area("-"), **area_test("square", "2, 2", 0), "vitest.config.js": "export default { test: {} };\n"}
    repo.restart().commit(hidden).check().blocks("expectations-approved", "unknown", "square")


@pytest.mark.skipif(not OLDER_VITEST, reason="needs vitest 0.34, named by OLDER_VITEST")
def test_an_older_vitest_needs_no_coverage_package(running):
    running([OLDER_VITEST, "run", "--globals"], SQUARE).commit(OBLONG).check().passes()


# It stands for a coverage package whose threshold only the whole suite reaches.
METER = """\
const provider = {
  name: 'meter',
  initialize(vitest) { this.vitest = vitest; },
  resolveOptions() { return this.vitest.config.coverage; },
  clean() {},
  onAfterSuiteRun() {},
  generateCoverage() {},
  reportCoverage() { if (this.vitest.state.getFiles().length < 2) throw new Error('below the threshold'); },
};
export default { getProvider: () => provider };
"""


@needs("vitest")
def test_vitests_coverage_threshold_does_not_fail_a_run_of_some_tests(running):
    coverage = "{ enabled: true, provider: 'custom', customProviderModule: './tests/meter.js' }"
    files = {"tests/meter.js": METER, "vitest.config.js": f"export default {{ test: {{ coverage: {coverage} }} }};\n"}
    repo = link_programs(running(["vitest", "run", "--globals"], {**SQUARE, **files}), "vitest")
    repo.commit(OBLONG).check().passes()


@pytest.mark.parametrize(
    "command",
    [pytest.param("vitest run --globals src", marks=needs("vitest")), pytest.param("jest src", marks=needs("jest"))],
)
def test_a_file_outside_the_commands_filter_is_no_proof(running, command):
    repo = running(command.split(), SQUARE)
    repo.commit({**area("*"), **area_test("oblong", "2, 3", 6, "other")}).check().blocks("test-first")


def test_a_file_that_pytest_does_not_collect_is_no_proof(running):
    files = {"pytest.ini": "[pytest]\npython_files = *_test.py\n", "calc.py": CALC, "tests/calc_test.py": CALC_TEST}
    test = "import calc\n\ndef test_double():\n    assert calc.double(2) == 4\n"
    repo = running(["python", "-m", "pytest"], files)
    repo.commit({"calc.py": CALC + DOUBLE, "tests/test_double.py": test}).check().blocks("test-first")


def java_area(operator):
    method = f"  static int area(int a, int b) {{\n    return a {operator} b;\n  }}\n"
    return {"src/main/java/Calc.java": f"class Calc {{\n{method}}}\n"}


@needs("mvn", "javac")
@pytest.mark.parametrize(
    "chosen",
    ["<excludes><exclude>**/Oblong*</exclude></excludes>", "<includes><include>**/Square*</include></includes>"],
    ids=["excludes", "includes"],
)
def test_a_class_that_maven_leaves_out_is_no_proof(running, chosen):
    pom = POM.replace("<version>3.5.2</version>", f"<version>3.5.2</version><configuration>{chosen}</configuration>")
    files = {"pom.xml": pom, **java_area("+"), **java_test("Square", "2, 2", 4)}
    repo = running(["mvn", "--batch-mode", "test"], files, junit="target/surefire-reports/TEST-*.xml")
    repo.commit({**java_area("*"), **java_test("Oblong", "2, 3", 6)}).check().blocks("test-first", saying="never ran")


@needs("go")
@pytest.mark.parametrize("command", ["go test -C api ./...", "go -C=api test -coverpkg ./... ./..."])
def test_go_runs_in_another_folder(running, go_cache, command):
    code = "package calc\nfunc Area(a, b int) int {{ return a {} b }}\n"
    test = 'package calc\nimport "testing"\nfunc TestArea(t *testing.T) { if Area(2, 3) != 6 { t.Fail() } }\n'
    repo = running(command.split(), {"api/go.mod": "module api\n", "api/calc/calc.go": code.format("+")})
    report = repo.commit({"api/calc/calc.go": code.format("*"), "api/calc/calc_test.go": test}).check().passes().json
    assert report["red_to_green"] == ["api/calc::TestArea"]


SUBTESTS = """\
import calc, unittest

class Test(unittest.TestCase):
    def test_double(self):
        for number in (1, 2):
            with self.subTest(number=number):
                if number == 1:
                    self.skipTest("not here")
                self.assertEqual(calc.double(number), 4)
"""


def test_a_skipped_subtest_is_told_apart_in_the_steps_own_report(project):
    project("gate.test-first").commit({"calc.py": CALC + DOUBLE, "tests/test_double.py": SUBTESTS}).check().passes()


@pytest.mark.parametrize("command", ["pytest", "unittest discover -s tests"])
def test_a_test_that_skips_one_subtest_is_a_proof(running, command):
    old = "import unittest\n\nclass Test(unittest.TestCase):\n    def test_nothing(self):\n        pass\n"
    repo = running(["python", "-m", *command.split()], {"calc.py": CALC, "tests/test_old.py": old})
    repo.commit({"calc.py": CALC + DOUBLE, "tests/test_double.py": SUBTESTS}).check().passes()
    skipped = SUBTESTS.replace("        for number", "        self.skipTest('not here')\n        for number")
    repo.commit({"tests/test_double.py": skipped}).check().blocks("test-first", saying="never ran")
