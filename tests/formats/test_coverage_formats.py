"""The four coverage formats, and the formats that are refused by name."""

import json

import pytest

from aep_gate.errors import GateError
from aep_gate.formats.reports import read_report
from aep_gate.formats.results import Result
from support.coverage import RULE, cobertura, copying, covered_project, jacoco, jacoco_package, lcov
from support.repos import FEATURE, STEPS, step, step_map

PROFILE = """\
mode: count
example.com/m/a.go:3.19,4.11 1 7
example.com/m/a.go:4.11,6.3 1 0
example.com/m/a.go:7.2,8.1 1 0
"""
JACOCO = jacoco(jacoco_package("com/x/A.java", {3: 2, 4: 0}))
WHOLE = {"go": PROFILE, "jacoco": JACOCO, "lcov": lcov("a.py", {1: 1}), "cobertura": cobertura("a.py", {1: 1}, "/a")}


@pytest.fixture
def read(tmp_path):
    def read(content, form="coverage"):
        (tmp_path / "report").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_report(form, str(tmp_path / "report"))

    return read


def test_a_go_line_ran_if_any_block_on_it_did(read):
    (report,) = read(PROFILE).coverage
    assert report.files == {"example.com/m/a.go": {3: True, 4: True, 5: False, 6: False, 7: False}}


def test_go_profiles_that_repeat_a_block_add_up(read):
    (report,) = read(f"{PROFILE}mode: count\nexample.com/m/a.go:4.11,6.3 1 2\n{PROFILE}").coverage
    assert report.files["example.com/m/a.go"][5]


def test_jacocos_groups_stay_apart(read):
    groups = [f'<group name="m{hits}">{jacoco_package("com/x/A.java", {3: hits})}</group>' for hits in (0, 1)]
    assert [(report.module, report.files) for report in read(jacoco("".join(groups))).coverage[1:]] == [
        ("m0", {"com/x/A.java": {3: False}}),
        ("m1", {"com/x/A.java": {3: True}}),
    ]


def test_coberturas_classes_of_one_file_add_up(read):
    again = '<class filename="a.py"><lines><line number="1" hits="3"/></lines></class></classes>'
    (report,) = read(cobertura("a.py", {1: 0, 2: 0}).replace("</classes>", again)).coverage
    assert report.files == {"a.py": {1: True, 2: False}}


@pytest.mark.parametrize("text", ["mode: set\n", jacoco('<package name="a"><sourcefile name="I.java"/></package>')])
def test_a_report_with_no_line_observes_nothing(read, text):
    assert "no measurable line" in read(text).doubt.text


@pytest.mark.parametrize("name", WHOLE)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_windows_saves_them(read, name, encoding):
    assert read(f"\n{WHOLE[name]}\n".replace("\n", "\r\n").encode(encoding)) == read(WHOLE[name])


@pytest.mark.parametrize(
    ("text", "saying"),
    [
        (PROFILE[:-3], "report:4: not a whole Go"),
        ("mode: set\na.go:9.1,3.1 1 1\n", "report:2: not a whole Go"),
        ("mode: set\na.go:1.1,999999999.2 1 1\n", "far more lines"),
        (JACOCO[:-3], "report:1: not a whole"),
        (JACOCO.replace('nr="3"', ""), "lacks or garbles 'nr'"),
        (jacoco(jacoco_package("a" * 2000 + "/A.java", {})), "a package's name"),
        ('<?xml version="1.0" encoding="nonsense"?><coverage/>', "encoding"),
        ("\n\n", "empty"),
    ],
    ids=range(8),
)
def test_broken_reports(read, text, saying):
    with pytest.raises(GateError, match=saying):
        read(text)


def test_too_many_roots_for_too_many_files(read):
    sources = "".join(f"<source>{number}</source>" for number in range(1500))
    classes = "".join(f'<class filename="{number}"/>' for number in range(1500))
    with pytest.raises(GateError, match="roots times its files"):
        read(f"<coverage>{sources}{classes}</coverage>")


@pytest.mark.parametrize("name", WHOLE)
def test_a_stored_result_comes_back_whole(read, name):
    result = read(WHOLE[name])
    assert Result.load(json.loads(json.dumps(result.dump()))) == result


def test_an_older_trails_coverage_still_opens():
    (report,) = Result.load([[], 0, 0, [], {"calc.py": {"5": True}}, "", 0]).coverage
    assert report.files == {"calc.py": {5: True}}


DECLARATION = '<?xml version="1.0" encoding="utf-8"?>\n'
TRX = f'\ufeff{DECLARATION}<TestRun id="1"><Results><UnitTestResult outcome="Passed"/></Results></TestRun>'
CLOVER = f'{DECLARATION}<coverage generated="1" clover="3.2.0">\n<project><file name="a.js"/></project></coverage>'
OTHERS = [
    ("junit", TRX, "TRX.*JunitXml.TestLogger"),
    ("junit", f'{DECLARATION}<test-run id="2"/>', "NUnit.*--logger"),
    ("junit", f"{DECLARATION}<!--Results-->\n<test-results/>", "NUnit.*nunit3-junit.xslt"),
    ("junit", "TAP version 13\n# Subtest: a\n", "TAP.*--test-reporter=junit"),
    ("junit", "1..1\r\nok 1 adds\r\n".encode("utf-16"), "TAP.*bats"),
    ("junit", "# adds\nnot ok 1 - adds\n", "TAP.*prove"),
    ("junit", '{"reportFormat": "CTRF", "results": {}}', "CTRF.*--junitxml"),
    ("sarif", '{\n "results": {\n  "tool": {"name": "jest"}}}', "CTRF.*jest-junit"),
    ("coverage", CLOVER, "Clover.*--coverageReporters=lcov"),
    ("coverage", '<coverage generated="1">\n <project/></coverage>', "Clover.*--coverage-cobertura"),
    ("coverage", '{"/a.js": {"path": "/a.js", "statementMap": {}}}', "Istanbul JSON report.*--coverage.reporter=lcov"),
    ("coverage", '{"total": {"lines": {"total": 14}}}', "Istanbul JSON summary.*--reporter=lcov"),
    ("coverage", '{"a.js": {"statements": {"pct": 50, "total": 2}}}', "Istanbul JSON summary"),
    ("coverage", '{"meta": {"format": 3, "branch_coverage": false}}', "coverage.py.*coverage xml"),
    ("coverage", b"\x01\xc0\xc0\x10\x07\x10\x00\x04", "JaCoCo's binary.*jacoco:report"),
]


@pytest.mark.parametrize(("form", "content", "saying"), OTHERS, ids=[each[2] for each in OTHERS])
def test_another_format_is_named_with_the_way_out(read, form, content, saying):
    with pytest.raises(GateError, match=saying):
        read(content, form)


def test_a_cut_report_that_quotes_tap_is_not_taken_for_it(read):
    with pytest.raises(GateError, match="not a whole JUnit"):
        read("<testsuite><system-out>\nok 1 - adds\n", "junit")


def test_another_format_of_tests_on_the_command_line_and_from_a_step(project, tmp_path):
    copies = step(["cp", tmp_path.as_posix() + "/r.trx", "{run_directory}"], junit="{run_directory}/r.trx")
    repo = project(files={STEPS: step_map(copies)}).commit({**FEATURE, "../r.trx": TRX})
    repo.check().blocks("checks-pass", "unknown", "this is a TRX report, which the gate does not read. For JUnit XML")
    answer = repo.check("--no-run", "--junit", "unit=../r.trx")
    assert answer.status == 2
    assert "../r.trx: this is a TRX report" in answer.err


def test_another_format_of_coverage_on_the_command_line_and_from_a_step(project, tmp_path):
    repo = covered_project(project, {}, copying(tmp_path / "clover.xml")).commit({**FEATURE, "../clover.xml": CLOVER})
    repo.check().blocks(RULE, "unknown", "this is a Clover report, which the gate does not read. For Cobertura")
    answer = repo.check("--no-run", "--coverage", "../clover.xml")
    assert answer.status == 2
    assert "--coverage-cobertura" in answer.err
