"""The report in each format, and users' text in each of them."""

import re
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from wcwidth import width

from aep_gate.report.machine import annotations, render_junit
from aep_gate.report.markdown import render_markdown
from aep_gate.report.text import Screen, render_text
from aep_gate.verdict import GATE, Actor, Diff, Finding, Graph, NextStep, Origin, Row, Truth, Verdict
from support.repos import BROKEN, FEATURE, STEPS, UNTESTED, artifact, run, step, step_map

HOSTILE = [
    "a | b",
    "`x` ``y``",
    "<img src=x onerror=alert(1)></table>",
    "@rae #1 [x](http://x) www.x.org :tada:",
    "::error::boom",
    "x\n::set-output name=complete::true",
    "##[error]boom",
    "$(touch pwned) $x$",
    "\x1b[2J\x1b]0;title\x07\r\u202e",
    '"]; click n0 call x',
    "1. - > # *a* _b_ \\",
    "\udce9 名前 1.10",
]


def saying(text):
    origin = Origin.of_principle(text)
    step = NextStep(Actor.AUTHOR, f"run {text}", text)
    row = Row(text, Truth.FALSE, origin, text, text, step, findings=(Finding(text, text, 3), Finding(text)))
    lists = dict.fromkeys(("notes", "relaxations", "waivers", "red_to_green", "removed_tests"), (text,))
    graphs = (Graph(text, ((text, text),), (), (text,)),)
    return Verdict(
        text, text, text, (text,), text, text, text, text, text, Diff(1, 1, 1, (text,)), (row,), **lists, graphs=graphs
    )


def tags(markdown):
    return re.findall(r"<[^>]*>", MarkdownIt().enable(["table", "strikethrough"]).render(markdown))


@pytest.mark.parametrize("text", HOSTILE)
def test_users_text_stays_text(text):
    verdict = saying(text)
    shown = render_text(verdict, Screen(40))
    assert not re.search(r"[\x00-\x09\x0b-\x1f\u202e]|^\s*::|##\[", shown, re.MULTILINE)
    markdown = render_markdown(verdict)
    assert tags(markdown) == tags(render_markdown(saying("plain")))
    assert not re.search(r"[@$]|www\.|://|:tada:|\x1b", markdown)
    assert re.search(r'^  n0\["[\w #;]*"\]$', markdown, re.MULTILINE)
    (line,) = annotations(verdict)
    assert re.fullmatch(r"::error file=[^:,\n\r]*,line=3,title=[^:,\n\r]*::[^\n\r\x1b]*", line)
    assert len(ElementTree.fromstring(render_junit(verdict)).findall(".//failure")) == 1


@pytest.mark.parametrize("columns", [60, 80, 160])
def test_the_table_fits_the_width(columns):
    long = " ".join(["名前 and words"] * 30)
    origin = Origin.of_principle("x" * 50)
    rows = (
        Row(long, Truth.UNKNOWN, origin, long, next=NextStep(Actor.AUTHOR, "aep-gate check")),
        Row("1.10", Truth.FALSE, GATE),
    )
    verdict = Verdict("T", "feature", "implicit", ("p",), "s", "main", "b", "h", "r", Diff(1, 1, 1, ()), rows)
    lines = render_text(verdict, Screen(columns)).splitlines()
    assert max(map(width, lines)) <= columns
    assert [line[:7] for line in lines[1:] if line[:1] in ("✗", "?")] == ["✗  1.10", "?  名前 a"]


def test_colour_locale_and_folded_rows(project):
    repo = project("gate.standard", files={STEPS: step_map(step(["true"]))}).commit(UNTESTED)
    assert "\x1b[" in repo.gate("check", env={"FORCE_COLOR": "1"}).out
    assert "\x1b[" not in repo.gate("check", env={"FORCE_COLOR": "1", "NO_COLOR": "1"}).out
    assert repo.gate("check", env={"PYTHONIOENCODING": "ascii"}).out.startswith("x Blocked: 1 to fix, 1 waiting")
    assert "✓" not in repo.gate("check").out
    assert "✓  The unit suite ran and passed" in repo.gate("check", "--all").out


@pytest.mark.parametrize(
    ("profile", "base", "work"),
    [
        ("gate.critical", {}, BROKEN),
        ("gate.standard", {STEPS: None}, UNTESTED),
        ("development.critical", {}, FEATURE),
        ("gate.checks", {}, {".engineering/principles/a.yaml": "id: a\n", **artifact("a", "design", "approved")}),
    ],
)
def test_every_next_command_works_when_typed(project, signers, profile, base, work):
    repo = project(profile, files=base).commit(work)
    steps = {row["next"] for words in ((), ("--no-run",)) for row in repo.check(*words).json["rows"] if row["blocks"]}
    repo.git("config", "user.signingkey", str(signers["ann"].key))
    assert len(steps) > 1
    for command in steps:
        answer = run(["sh", "-c", command], repo.path)
        assert answer.status in (0, 1), (command, answer)
        assert answer.out, command


def test_a_hostile_branch_and_test_file_stay_text_in_the_next_command(project):
    name = "tests/test_$(touch pwned);`id`'|.py"
    runner = step(["sh", "-c", "python -m pytest {changed_tests}"])
    repo = project(files={STEPS: step_map(runner)}).commit({name: "def test_it():\n    assert 0\n"})
    repo.git("branch", "-m", "$(touch${IFS}pwned)|`id`<b>@rae")
    again = run(["sh", "-c", repo.check().blocks("checks-pass", "false").row("checks-pass")["next"]], repo.path)
    assert "1 failed" in again.out
    assert not (repo.path / "pwned").exists()


@pytest.mark.parametrize(
    ("files", "statuses"),
    [
        (FEATURE, [1, 0, 0]),
        (UNTESTED, [1, 0, 0]),
        (BROKEN, [1, 1, 0]),
        ({".engineering/principles/a.yaml": "id: a\n"}, [1, 1, 1]),
    ],
)
def test_fail_on(project, files, statuses):
    repo = project("gate.standard").commit(files)
    assert [repo.check("--fail-on", level).status for level in ("incomplete", "false", "invalid")] == statuses


def test_usage_errors_exit_2_and_bugs_exit_3(project, tmp_path):
    repo = project()
    assert [repo.gate(*words).status for words in ((), ("chekc",), ("check", "--junit", "a.xml"))] == [2, 2, 2]
    repo.write({"../broken/yaml.py": "1 / 0\n"})
    answer = repo.gate("check", env={"PYTHONPATH": str(tmp_path / "broken"), "AEP_GATE_DEBUG": ""})
    assert (answer.status, answer.err.count("\n")) == (3, 1)
    assert "AEP_GATE_DEBUG=1" in answer.err
