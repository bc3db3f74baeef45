"""Reports as CTest, Node and Mocha write them, judged by `check`."""

import pytest

from support.adoption import needs
from support.repos import FEATURE, STEPS, run, step, step_map

PASSING = '<testcase classname="a" name="passes"/>'
TODO = '<testcase classname="test" name="later"><skipped type="todo" message="true"/><failure message="no"/></testcase>'
CMAKE = "cmake_minimum_required(VERSION 3.21)\nproject(x NONE)\nenable_testing()\nadd_test(NAME ok COMMAND true)\n"


@pytest.fixture
def judged(project):
    repo = project().commit(FEATURE)

    def judge(report):
        return repo.write({"../report.xml": report}).check("--no-run", "--junit", "unit=../report.xml")

    return judge


@needs("cmake", "ctest", "make")
@pytest.mark.parametrize(
    ("command", "properties", "saying"),
    [
        ("no-such-program", "LABELS a", "Unable to find executable"),
        ("true", "REQUIRED_FILES absent", "Required Files Missing"),
        ("false", "SKIP_RETURN_CODE 1", None),
        ("true", "DISABLED TRUE", None),
    ],
)
def test_a_test_that_ctest_could_not_start_fails(judged, tmp_path, command, properties, saying):
    other = f"add_test(NAME other COMMAND {command})\nset_tests_properties(other PROPERTIES {properties})\n"
    (tmp_path / "CMakeLists.txt").write_text(CMAKE + other)
    ran = run(["sh", "-c", "cmake -B build && ctest --test-dir build --output-junit out.xml"], tmp_path)
    answer = judged((tmp_path / "build/out.xml").read_bytes())
    assert bool(answer.status) == bool(ran.status)
    if saying:
        answer.blocks("checks-pass", "false", saying)


def test_another_runners_test_that_was_not_run_is_a_skip(judged):
    skipped = '<testcase classname="a" name="b" status="notrun"><skipped message="needs a GPU"/></testcase>'
    judged(f"<testsuite>{PASSING}{skipped}</testsuite>").passes()


@needs("node")
def test_a_failing_todo_test_of_node_does_not_block(project):
    report = "{run_directory}/node.xml"
    node = step(["node", "--test", "--test-reporter=junit", f"--test-reporter-destination={report}"], junit=report)
    tests = """\
        const {describe, it} = require('node:test')
        it('passes', () => {})
        it('later', {todo: true}, () => { throw new Error('\\x1b[31mno') })
        describe('group', () => { it('later too', {todo: true}, () => { throw new Error('no') }) })
    """
    project(files={STEPS: step_map(node)}).commit({"a.test.js": tests}).check().passes()


def test_a_todo_test_accounts_for_one_failure_of_its_own_suite(judged):
    judged(f'<testsuite failures="1">{PASSING}{TODO}</testsuite>').passes()
    judged(f'<testsuite failures="2">{PASSING}{TODO}</testsuite>').blocks("checks-pass", "false")
    judged(f'<testsuites>{TODO}<testsuite failures="1">{PASSING}</testsuite></testsuites>').blocks("checks-pass")


def printing(output, outcome=b""):
    return b'<testsuite><testcase name="a">%b<system-out>%b</system-out></testcase></testsuite>' % (outcome, output)


@pytest.mark.parametrize(
    "output",
    [b"&#27;[31m &#x1B;[0m &#0; &#xD83D; &#xFFFF;", b"\x1b[31m \0 \xef\xbf\xbf", b"caf\xe9", b"&#27;x&#27;" * 300_000],
    ids=["references", "characters", "not UTF-8", "long"],
)
def test_what_a_test_printed_does_not_change_its_result(judged, output):
    judged(printing(output)).passes()
    judged(printing(output, b'<failure message="caf&#233;"/>')).blocks("checks-pass", "false", "café")


def test_a_declared_encoding_is_honoured(judged):
    report = b'<?xml version="1.0" encoding="ISO-8859-1"?>' + printing(b"", b'<failure message="caf\xe9"/>')
    judged(report).blocks("checks-pass", "false", "café")
