"""`workflow render` and `evidence inspect`."""

from support.repos import FEATURE, gate, write

RECORDS = """
- {kind: test_result, suite: unit, passed: 3, observed_at: 2030-01-01, producer: {producer: verifier, verifier: rig}}
- {kind: static_analysis, errors: 1, observed_at: 2030-02-01, producer: {producer: agent, id: "::error::\\e[2J"}}
"""
OURS = """
id: ours
title: Ours
initial: a
states:
  a: {title: 'A"] --> x', phases: implementation}
  b: {title: B, phases: completion, terminal: true, requires: {evidence: [test_result]}}
transitions: [{from: a, to: b, when: diff.exists, requires: {approvals: [ops]}}]
"""


def test_the_default_workflow_is_the_projects(project, tmp_path):
    repo = project("development.standard")
    assert repo.gate("workflow", "render", "--format", "json").json["id"] == "adp/default"
    assert repo.gate("workflow", "render", "gate.docs").out.startswith("gate/pull-request/1")
    assert gate("workflow", "render", cwd=tmp_path).out.startswith("gate/pull-request/1")


def test_a_workflow_is_drawn_with_its_guards(project):
    repo = project(files={".engineering/workflows/ours.yaml": OURS})
    assert repo.gate("workflow", "render", "ours", "--state", "b").out.splitlines()[1:] == [
        "  a (initial)",
        "      -> b  when diff.exists and approval ops",
        "* b (terminal)",
        "      requires evidence test_result",
    ]
    picture = repo.gate("workflow", "render", "ours/1", "--state", "b", "--format", "mermaid").out
    assert (picture.count("-->"), "style n1" in picture) == (1, True)
    moves = repo.gate("workflow", "render", "ours", "--format", "json").json["transitions"]
    assert moves == [{"from": "a", "to": "b", "guards": ["diff.exists", "approval ops"]}]


def test_an_unknown_workflow_or_state_gets_a_suggestion(tmp_path):
    for words, hint in ((["adp/defalt"], "`adp/default`"), (["--state", "verfy"], "`verify`")):
        answer = gate("workflow", "render", *words, cwd=tmp_path)
        assert (answer.status, hint in answer.err) == (2, True)


def test_records_are_listed_with_their_age(tmp_path):
    write(tmp_path, {"records.yaml": RECORDS, "bad.yaml": "- kind: test_result\n"})
    words = ("evidence", "inspect", "records.yaml", "--at", "2030-01-04")
    first, second = gate(*words, "--format", "json", cwd=tmp_path).json["records"]
    assert (first["about"], first["result"], first["age_seconds"]) == ("unit", "passed", 3 * 86400)
    assert second["result"] == "failed"
    text = gate(*words, cwd=tmp_path).out
    assert (" 3d " in text, "in the future" in text, "\x1b" in text) == (True, True, False)
    refused = gate("evidence", "inspect", "bad.yaml", cwd=tmp_path)
    assert (refused.status, "bad.yaml:1" in refused.err) == (2, True)


def test_signed_records_are_the_default(project):
    repo = project().commit({**FEATURE, "records.yaml": RECORDS})
    assert repo.gate("evidence", "inspect").out == "No records.\n"
    repo.approve().approve(by="mal").write({".engineering/signed/junk.yaml": "approved: true\n"})
    repo.sign("waive", "checks-pass", "--reason", "The rig is down")
    repo.sign("attest", "records.yaml", "--verifier", "rig", "--at", "2031-01-01")
    records = repo.gate("evidence", "inspect", "--format", "json", "--at", "2200-01-01").json["records"]
    assert {(each["kind"], each["by"], each["signature"]) for each in records} == {
        ("approval", "rae@example.com", "valid"),
        ("approval", "mal@example.com", "invalid"),
        ("waiver", "rae@example.com", "valid"),
        ("test_result", "rae@example.com", "valid"),
        ("static_analysis", "rae@example.com", "valid"),
        ("unreadable", "", "invalid"),
    }
    assert [each["result"].split()[0] for each in records if each["kind"] == "waiver"] == ["expired"]
