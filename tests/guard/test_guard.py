import json

import pytest

from aep_gate.guard.policy import Policy, capabilities_of
from aep_gate.guard.runs import Trail
from support.driving import (
    HARNESS,
    OPERATOR,
    PASSING,
    bash_call,
    call_text,
    course,
    drive,
    edit_call,
    ends,
    events,
    llm,
    refusal,
    write_call,
)
from support.repos import CONFIG, FEATURE, STEPS, Repo, artifact, run, task

DEPLOY = bash_call("cd . && echo   deploy now")
TOOLS = "tools:\n- {match: ['Bash(echo deploy *)', 'mcp__prod__*'], capability: production.write}\n"


def test_the_rules_and_signed_records_are_refused_however_they_are_spelt(project, tmp_path):
    repo = project()
    (repo.path / "link").symlink_to(".engineering")
    (tmp_path / "door").symlink_to(repo.path)
    paths = [CONFIG, STEPS, ".engineering/signed/a.yaml", ".engineering/principles/new.yaml", ".engineering/GATE.yaml"]
    paths += [
        "tests/../.engineering/allowed_signers",
        "link/gate.yaml",
        tmp_path / "door" / CONFIG,
        ".claude/settings.json",
        ".git/config",
    ]
    for path in paths:
        assert "[protected " in refusal(repo, write_call(path)), path
    assert refusal(repo, write_call(repo.path / CONFIG), cwd=tmp_path)
    assert refusal(repo, ("NotebookEdit", {"notebook_path": f"../{CONFIG}"}), cwd=repo.path / "tests")
    assert [each["event"] for each in events(repo)] == ["refusal"] * (len(paths) + 2)


def test_ordinary_work_gets_silence(project, tmp_path):
    repo = project()
    calls = [write_call("new.py"), edit_call("calc.py", "a + b", "b + a"), bash_call("ls"), write_call(tmp_path / "x")]
    calls += [("Read", {"file_path": CONFIG}), ("Read", {"file_path": ".env"}), ("Grep", {"pattern": "x"})]
    calls += [("WebSearch", {"query": "x"}), ("mcp__notes__list", {}), write_call(".engineering/tasks/T-2.yaml")]
    assert [refusal(repo, call) for call in calls] == [""] * len(calls)
    assert refusal(Repo.new(tmp_path / "ungoverned"), write_call(CONFIG)) == ""


def test_it_works_before_the_first_commit_in_a_conflict_and_in_a_linked_work_tree(project, tmp_path):
    fresh = Repo.new(tmp_path / "fresh").write({CONFIG: "version: aep-gate/1\n"})
    conflicted = project().commit({"calc.py": "a = 1\n"}).on_main({"calc.py": "a = 2\n"})
    conflicted.git("worktree", "add", "-q", tmp_path / "linked", "main")
    Repo.new(fresh.path / "nested-and-empty")
    assert run(["git", "merge", "main"], conflicted.path).status == 1
    for repo in (fresh, conflicted, Repo(tmp_path / "linked")):
        assert refusal(repo, write_call("calc.py")) == ""
        assert refusal(repo, write_call(CONFIG))
    assert "UU calc.py" in conflicted.git("status", "--porcelain")


def test_a_denied_capability_is_refused_as_soon_as_the_task_or_the_rules_say_so(project):
    repo = project()
    assert refusal(repo, bash_call("ls")) == ""
    repo.write(task(more="constraints:\n  capabilities: {deny: [command.execute, secret.read]}\n"))
    assert "command.execute is denied [task T-1 rule command-execute-denied]" in refusal(repo, bash_call("ls"))
    assert "secret.read is denied" in refusal(repo, ("Read", {"file_path": "app/.env"}))
    assert refusal(repo, bash_call("python -m pytest -q tests")) == ""
    assert refusal(repo, bash_call("python -m pytest -q; ls"))
    assert "the task that binds it" in refusal(repo, write_call(".engineering/tasks/T-1.yaml"))
    repo.write(task())
    assert refusal(repo, DEPLOY) == ""
    repo.on_main({CONFIG: repo.read(CONFIG) + TOOLS})
    assert "production.write" in refusal(repo, DEPLOY)


def test_a_signed_approval_unlocks_production_write_for_that_content_only(project):
    def explained():
        return repo.gate("explain", "--action", "production.write").status

    repo = project(config=TOOLS).commit(FEATURE)
    assert "missing: approval for capability production.write" in refusal(repo, DEPLOY)
    assert refusal(repo, ("mcp__prod__restart", {})) and explained() == 1
    assert refusal(repo.approve("--approval", "production-write", by="ann"), DEPLOY)
    assert refusal(repo.approve("--approval", "production-write"), DEPLOY) == "" and explained() == 0
    assert refusal(repo.write({"calc.py": "later = 1\n"}), DEPLOY)
    assert [(each["event"], each["rule"]) for each in events(repo) if each["by"] == "explain"] == [
        (event, "profile gate.checks rule production-write-requires-approval") for event in ("refusal", "request")
    ]


def test_an_approval_unlocks_production_write_within_a_run(project):
    repo = project(config=HARNESS + TOOLS, files=course(verify=[PASSING, llm(), OPERATOR, llm()])).commit(FEATURE)
    ends(drive(repo, "run", calls=[DEPLOY]), "paused")
    assert repo.gate("explain", "--action", "production.write", "--format", "json").json["state"] == "verify"
    ends(drive(repo.approve("--approval", "production-write"), "resume", calls=[DEPLOY]), "complete")
    asked = [(each["by"], each["event"]) for each in events(repo, "request", "refusal")]
    assert asked == [("guard", "refusal"), ("explain", "refusal"), ("guard", "request")]


def test_the_plans_target_files_bound_writes(project):
    plan = {"steps": [{"project_access": "write", "target_files": ["calc.py", "tests"]}]}
    repo = project().commit({**task(), ".engineering/tasks/T-1/plan.json": json.dumps(plan)})
    assert [refusal(repo, write_call(path)) for path in ("calc.py", "tests/test_new.py")] == ["", ""]
    assert "not among the target files: calc.py, tests" in refusal(repo, write_call("other.py"))


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_an_edit_cannot_cross_the_closing_line(project, ending):
    ((path, text),) = artifact("one", "story", "draft", "Above\n---\nBelow\n").items()
    repo = project().write({path: ("\ufeff" + text.replace("\n", ending)).encode()})
    crossing = [
        ("draft\n---\n# one", "x"),
        ("draft\n", "draft"),
        ("\n# one", "# one"),
        ("kind: story", "---\nkind: story"),
    ]
    within = [("status: draft\n", "status: proposed\n"), ("# one", "# two"), ("Above\n---\nBelow", "Both")]
    assert all("closing `---`" in refusal(repo, edit_call(path, *edit)) for edit in crossing)
    assert [refusal(repo, edit_call(path, *edit)) for edit in within] == ["", "", ""]


@pytest.mark.parametrize(
    "given",
    [
        "",
        "[]",
        "[" * 100_000,
        '{"tool_name": "Write", "tool_input": {}}',
        '{"tool_name": "Write", "tool_input": {"file_path": "a\\u0000b"}}',
        '{"tool_name": "MultiEdit", "tool_input": {"file_path": "a", "edits": 3}}',
    ],
    ids=range(6),
)
def test_what_cannot_be_judged_is_blocked(project, given):
    answer = project().gate("guard", stdin=given)
    assert (answer.status, answer.out) == (2, "") and "the call is refused" in answer.err


def test_invalid_rules_block(project):
    repo = project(config="profle: x\n")
    answer = repo.gate("guard", stdin=call_text(write_call("new.py"), repo.path))
    assert answer.status == 2 and "gate.yaml:3" in answer.err


def test_a_warm_call_imports_nothing_heavy(project):
    repo = project().commit(task())
    refusal(repo, bash_call("ls"))
    for call in (write_call("new.py"), write_call(CONFIG), bash_call("ls")):
        answer = repo.gate("guard", stdin=call_text(call, repo.path), env={"PYTHONPROFILEIMPORTTIME": "1"})
        imported = {line.rpartition("|")[2].strip() for line in answer.err.splitlines()}
        assert "aep_gate.guard.calls" in imported
        heavy = {"pygit2", "pydantic", "yaml", "tabulate", "argparse", "subprocess", "dataclasses", "aep_gate.verdict"}
        assert not imported & heavy


def test_an_address_is_public_or_private_by_its_spelling():
    policy = Policy("", "", "", {}, [], [], [], [])
    for url, scope in (
        ("https://example.com/a", "public"),
        ("http://127.0.0.1/", "private"),
        ("localhost/a", "private"),
    ):
        assert list(capabilities_of(policy, "WebFetch", url)) == [f"network.read:{scope}"]


def test_a_refusal_cannot_carry_a_change(tmp_path):
    with pytest.raises(ValueError, match="changes nothing"):
        Trail(str(tmp_path)).append("refusal", by="guard", changed=["calc.py"])
    assert Trail(str(tmp_path)).events() == []
