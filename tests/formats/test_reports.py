"""JUnit, SARIF, Cobertura and LCOV."""

import json

import pytest

from aep_gate.errors import GateError
from aep_gate.formats.reports import read_report
from support.repos import FEATURE, STEPS, junit, lint_step, step, step_map

LCOV = "TN:\nSF:calc.py\nDA:1,1\nDA:2,1\nDA:5,1\nDA:6,{}\nend_of_record\n"
COBERTURA = """<?xml version="1.0"?>
<!DOCTYPE coverage SYSTEM "coverage-04.dtd">
<coverage><sources><source>/build/src</source></sources><packages><package><classes>
<class filename="calc.py"><lines><line number="1" hits="0"/><line number="2" hits="0"/></lines></class>
<class filename="calc.py"><lines><line number="1" hits="3"/></lines></class>
</classes></package></packages></coverage>"""


def sarif(*results, **run):
    rules = [{"id": "A", "defaultConfiguration": {"level": "error"}}, {"id": "B"}]
    return json.dumps({"version": "2.1.0", "runs": [{"tool": {"driver": {"rules": rules}}, "results": results, **run}]})


@pytest.fixture
def read(tmp_path):
    def read(form, content):
        (tmp_path / "report").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_report(form, str(tmp_path / "report"))

    return read


@pytest.mark.parametrize(
    ("cases", "counts"),
    [
        ('<testcase name="a"/><testsuite><testcase name="a"/></testsuite>', (2, 0, 0)),
        ('<testcase name="a"><error/></testcase><testcase name="a"/>', (0, 1, 0)),
        ('<testcase name="a"><flakyFailure/></testcase>', (1, 0, 0)),
        ('<testcase name="a" status="disabled"/><testcase name="b"><skipped/></testcase>', (0, 0, 2)),
        ('<testcase name="a"><failure/><skipped/></testcase>', (0, 1, 0)),
        ('<testsuite errors="1"><testcase name="a"/></testsuite>', (1, 1, 0)),
        ("<testcase/><testcase/>", (2, 0, 0)),
    ],
)
def test_junit_counts(read, cases, counts):
    result = read("junit", f"<testsuite>{cases}</testsuite>")
    assert tuple(map(result.count, ("passed", "failed", "skipped"))) == counts


@pytest.mark.parametrize(
    ("result", "counts"),
    [
        ({"ruleId": "A"}, (1, 0)),
        ({"ruleIndex": 0}, (1, 0)),
        ({"ruleId": "B"}, (0, 1)),
        ({"ruleId": "A", "level": "note"}, (0, 0)),
        ({"ruleId": "A", "suppressions": [{"kind": "inSource"}]}, (0, 0)),
        ({"ruleId": "A", "suppressions": [{"status": "accepted"}, {"status": "underReview"}]}, (1, 0)),
        ({"ruleId": "A", "baselineState": "absent"}, (0, 0)),
    ],
)
def test_sarif_levels(read, result, counts):
    found = read("sarif", sarif(result))
    assert (found.errors, found.warnings, found.doubt) == (*counts, None)


@pytest.mark.parametrize(
    "text", ['{"runs": null}', sarif().replace("[]", "null"), sarif(invocations=[{"executionSuccessful": False}])]
)
def test_sarif_that_observed_nothing(read, text):
    assert read("sarif", text).doubt


WHOLE = {"junit": junit(["a"]), "sarif": sarif({"ruleId": "A"}), "coverage": COBERTURA}


@pytest.mark.parametrize("form", WHOLE)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_reports_as_windows_saves_them(read, form, encoding):
    assert read(form, WHOLE[form].replace("\n", "\r\n").encode(encoding)) == read(form, WHOLE[form])


@pytest.mark.parametrize(("form", "text"), [*WHOLE.items(), ("coverage", LCOV.format(1).strip())])
def test_every_truncation_is_refused(read, form, text):
    for end in range(len(text)):
        try:
            assert read(form, text[:end]).doubt, text[:end]
        except GateError as error:
            assert "report" in error.message


@pytest.mark.parametrize(
    ("form", "text", "saying"),
    [
        ("junit", COBERTURA, "report:3: not a JUnit report"),
        ("sarif", junit(), "report:1: not a whole SARIF"),
        ("sarif", '{"runs": [7]}', "wrong shape"),
        ("sarif", "[" * 100_000, "not a SARIF report"),
        ("coverage", sarif(), "not a Cobertura, LCOV, JaCoCo or Go"),
        ("coverage", COBERTURA.replace('hits="3"', ""), "report:5"),
        ("junit", '<!DOCTYPE a [<!ENTITY b "c">]><testsuite/>', "entities"),
        ("junit", "<testsuite>" * 500, "deeper"),
    ],
    ids=range(8),
)
def test_foreign_and_hostile_files(read, form, text, saying):
    with pytest.raises(GateError, match=saying):
        read(form, text)


@pytest.mark.parametrize("origin", ["step", "command line"])
def test_coverage_of_the_changed_lines(project, origin):
    rule = "coverage.changed_lines.percent >= 80"
    house = f"{{id: house, title: H, protocol: adp/1, extends: gate.docs, completion: {rule}}}"
    copies = step(["cp", "../lcov.info", "{run_directory}"], coverage="{run_directory}/lcov.info")
    repo = project("house", files={".engineering/profiles/house.yaml": house, STEPS: step_map(copies)}).commit(FEATURE)
    words = ("--no-cache",) if origin == "step" else ("--no-run", "--coverage", "../lcov.info")
    repo.write({"../lcov.info": LCOV.format(0)}).check(*words).blocks(rule, "false", "= 50")
    repo.write({"../lcov.info": LCOV.format(1)}).check(*words).passes()


def test_a_real_linters_findings_are_named_with_file_and_line(project):
    report = "{run_directory}/ruff.sarif"
    ruff = lint_step(["ruff", "check", "-n", "--select=F", "--output-format=sarif", f"-o={report}"], sarif=report)
    repo = project(files={STEPS: step_map(step(["true"]), ruff)}).commit({"odd name.py": "\nimport os\n"})
    repo.check().blocks("check:ruff", "false", "odd name.py:2: F401")
    repo.commit({"odd name.py": ""}).check().passes()


def test_a_broken_report_on_the_command_line_is_an_error_that_names_it(project):
    answer = project().commit({**FEATURE, "../cut.xml": junit(["a"])[:-4]}).check("--junit", "unit=../cut.xml")
    assert answer.status == 2
    assert "../cut.xml:1: not a whole JUnit report" in answer.err


@pytest.mark.parametrize(
    ("printed", "shown"),
    [
        ("assert 5 == 4\n +  where 5 = fee(1)", "assert 5 == 4"),
        ("assert not True\n +  where True = f(Till at 0x7f)\n + more", "assert not True where True = f(Till)"),
        ("Snapshot mismatched\n\n- Expected\n+ Received\n\n  x\n- q\n+ y\n", "expected `q`, and got `y`"),
        ("Expected values to be equal:\n\n5 !== 4\n    at a.js:3", "Expected values to be equal: 5 !== 4"),
    ],
)
def test_a_failures_message_shows_the_values(read, printed, shown):
    report = f'<testsuite><testcase name="a"><failure>{printed}</failure></testcase></testsuite>'
    assert [case.message for case in read("junit", report).cases] == [shown]
