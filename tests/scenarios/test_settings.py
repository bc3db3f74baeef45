"""Settings do what they were meant to do, or a command says why not."""

import pytest

from support.driving import bash_call, refusal
from support.repos import FEATURE

STRICT = "paths:\n- profile: gate.standard\n  match: {}\n"
QUIET = "gate.docs"


@pytest.mark.parametrize("match", ["/a.py, /b.py", "|\n    /a.py\n    /b.py", "/a.py\n    /b.py"])
def test_patterns_in_one_string_each_apply(project, match):
    repo = project(QUIET, STRICT.format(match))
    assert repo.commit({"c.py": ""}).check("--no-run").passes().json["profiles"] == [QUIET]
    repo.commit({"b.py": ""}).check("--no-run").blocks("peer-approval")


def test_agents_in_one_string_are_each_no_person(project):
    repo = project(QUIET, STRICT.format("/notes.md") + "agents: rae@example.com, bot@example.com\n")
    repo.commit({"notes.md": ""}).approve().check().blocks("peer-approval")
    repo.approve(by="sam").check().passes()


def test_signers_in_one_string_may_each_approve_their_own_change(project):
    repo = project("gate.standard", "self_approval: sam@example.com, ann@example.com\n")
    repo.commit(FEATURE).approve(by="ann").check().passes()


def test_a_tool_pattern_from_claude_codes_settings_applies(project):
    repo = project(config="tools: [{match: 'Bash(kubectl apply:*)', capability: production.write}]\n")
    assert "production.write" in refusal(repo, bash_call("kubectl apply -f app.yaml"))
    assert refusal(repo, bash_call("kubectl get pods")) == ""
