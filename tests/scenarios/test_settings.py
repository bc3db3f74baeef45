"""Settings do what they were meant to do, or a command says why not."""

import pytest

from support.adoption import PYTHON, init, ungoverned
from support.driving import PASSING, bash_call, refusal, shell
from support.repos import FEATURE, STEPS, step, step_map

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


@pytest.mark.parametrize(("words", "saying"), [(["sh", "build.sh", "&&", "pytest"], "&&"), (["pytest -q"], "one word")])
def test_a_command_that_would_not_run_the_tests_is_invalid(project, words, saying):
    repo = project().commit({STEPS: step_map(step(words))})
    (problem,) = repo.gate("validate", "--format=json").json["problems"]
    assert (problem["path"], problem["code"], saying in problem["message"]) == (STEPS, "invalid_command", True)
    repo.approve().check("--no-run").blocks("documents-valid", "false")


@pytest.mark.parametrize(
    ("files", "saying"),
    [
        ({STEPS: step_map(shell("ruff check"), PASSING)}, "the step has no `evidence`, so `check` never runs it"),
        ({".engineering/allowed_signers": "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIA" + "A" * 42}, "a bare public key"),
        ({".engineering/project.yaml": "name: shop\n"}, "another tool's"),
    ],
)
def test_what_does_nothing_is_named_and_stops_no_branch(project, files, saying):
    repo = project(files=files).commit(FEATURE)
    (warning,) = repo.gate("validate", "--format=json").json["warnings"]
    assert (warning["path"] in files, saying in warning["message"]) == (True, True)
    repo.check().passes()


def test_the_gate_can_be_adopted_beside_another_tools_project_file(tmp_path):
    repo = ungoverned(tmp_path, {**PYTHON, ".engineering/project.yaml": "name: shop\nowner: payments\n"})
    repo.git("switch", "-qc", "adopt")
    init(repo, "--profile", "gate.checks")
    assert "Adoption" in repo.commit().check().passes().out
