import os
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from aep_gate.adopt import origin, texts
from aep_gate.adopt.hook_edits import with_entry
from aep_gate.adopt.hooks import HookConfig
from support.adoption import HOOKS, PYTHON, SOURCE, WORKFLOW, adopted, init, installed_from, ungoverned
from support.repos import BROKEN, CONFIG, FEATURE, STEPS, UNTESTED, Repo, gate, run

ROOT = Path(__file__).parents[2]
SIGNERS = ".engineering/allowed_signers"
THEIRS = "# Ours.\nrepos:\n-   repo: meta  # why\n    hooks:\n    -   id: identity\n\n# About CI.\nci: {skip: []}\n"


def actions(report):
    return {each["path"]: each["action"] for each in report["files"]}


def test_a_project_is_gated_with_nothing_typed(tmp_path, signers):
    repo = ungoverned(tmp_path, signers=signers)
    repo.git("switch", "-qc", "adopt")
    init(repo, "--signer", f"{signers['rae'].key}.pub", "--as", signers["rae"].email)
    repo.commit().approve().check().passes()
    repo.git("branch", "-f", "main")
    assert repo.commit(FEATURE).approve().check().passes().json["red_to_green"] == ["tests.test_calc::test_double"]
    repo.restart().commit(BROKEN).approve().check().blocks("checks-pass", "false")
    repo.restart().commit(UNTESTED).approve().check().blocks("test-first", "false")
    repo.restart().commit({"README.md": "# Calculator\n", "docs/use.md": "Add.\n"}).check().passes()
    for path in ("AGENTS.md", "docs/use.md/conf.py"):
        repo.restart().commit({path: "skip = True\n"}).check().blocks("peer-approval")


def test_repeating_it_changes_nothing(tmp_path):
    repo = adopted(tmp_path)
    repo.commit({CONFIG: repo.read(CONFIG) + "# Ours.\n", WORKFLOW: repo.read(WORKFLOW) + "# Ours.\n"})
    report = init(repo, "--profile", "gate.critical", source="other/gate@v2")
    assert set(actions(report).values()) == {"kept"}
    assert repo.git("status", "--porcelain") == ""
    assert any("profile: gate.critical" in step for step in report["next"])


def test_it_writes_the_step_map_that_a_report_asks_for(project):
    repo = project(config="checks: ours\n", files={STEPS: None}).commit(FEATURE)
    report = init(repo)
    assert (actions(report)[CONFIG], actions(report)[STEPS]) == ("kept", "created")
    assert any("administrator or a signer" in step for step in report["next"])
    repo.commit().approve().check().passes()


def test_an_aep_projects_profile_stays_in_force(tmp_path):
    repo = ungoverned(tmp_path, {**PYTHON, ".engineering/project.yaml": "profile: development.standard\n"})
    init(repo)
    assert "profile" not in yaml.safe_load(repo.read(CONFIG))
    assert repo.gate("validate").status == 0


def test_a_base_with_another_name_is_recorded(tmp_path):
    repo = ungoverned(tmp_path)
    repo.git("branch", "-m", "trunk")
    init(repo, "--profile", "gate.checks")
    repo.commit().git("switch", "-qc", "work")
    repo.commit(FEATURE).check().passes()


def test_an_unknown_stack_asks_for_the_command(tmp_path):
    repo = ungoverned(tmp_path, {"answer": "42\n"})
    assert any("--test-command" in step for step in init(repo, "--profile", "gate.checks")["next"])
    init(repo, "--test-command", "test -s answer && grep -q 4 answer")
    repo.commit().git("switch", "-qc", "work")
    repo.commit({"answer": "43\n"}).check().passes()
    repo.commit({"answer": "7\n"}).check().blocks("checks-pass", "false")


@pytest.mark.parametrize(
    ("words", "files", "saying"),
    [
        (["--profile", "gate.standrd"], {}, "did you mean `gate.standard`"),
        (["--source", "aep-gate"], {}, "OWNER/REPO@REV"),
        (["--source", "a/b@${{ secrets.X }}"], {}, "OWNER/REPO@REV"),
        (["--signer", "ssh-ed25519 AAAA"], {}, "not one SSH public key"),
        (["--as", "rae@example.com"], {}, "there is no --signer"),
        ([], {"prek.toml": "[[repos\n"}, "cannot read prek.toml"),
        (["--signer", "absent.pub"], {}, "cannot read absent.pub"),
        (["--test-command", "sh -c 'oops"], {}, "no closing quotation"),
        ([], {"package.json": "{\n,}"}, "package.json: Expecting property name enclosed in double quotes: line 2"),
        ([], {"pyproject.toml": "[tool\n"}, "pyproject.toml"),
        ([], {HOOKS: "repos:\n\t- x\n"}, f"{HOOKS}:2"),
        ([], {HOOKS: "- repo: meta\n"}, "a list under `repos`"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(tmp_path, words, files, saying):
    repo = ungoverned(tmp_path, {**PYTHON, **files})
    answer = repo.gate("init", *words)
    assert (answer.status, repo.git("status", "--porcelain")) == (2, "")
    assert saying in answer.err


def test_it_does_not_write_through_a_link(tmp_path):
    repo = ungoverned(tmp_path / "project")
    (tmp_path / "elsewhere").mkdir()
    (repo.path / ".github").symlink_to(tmp_path / "elsewhere")
    assert repo.gate("init").status == 2
    assert (os.listdir(tmp_path / "elsewhere"), (repo.path / CONFIG).exists()) == ([], False)


def test_it_works_from_a_subfolder_and_before_the_first_commit(tmp_path):
    repo = Repo.new(tmp_path).write(PYTHON)
    answer = gate("init", cwd=tmp_path / "tests")
    assert f"created  {STEPS}" in answer.out
    assert "require the status `aep-gate`" in answer.out
    assert "CODEOWNERS" in answer.out
    assert repo.gate("validate").status == 0


def test_signers_are_added_once_and_private_keys_never(tmp_path, signers):
    repo, key = ungoverned(tmp_path, {**PYTHON, SIGNERS: "# Ours."}), signers["rae"].key
    assert "private key" in repo.gate("init", "--signer", key).err
    public = key.with_suffix(".pub").read_text().strip()
    assert actions(init(repo, "--signer", f"{public} rae@example.com"))[SIGNERS] == "updated"
    assert actions(init(repo, "--signer", f"{key}.pub"))[SIGNERS] == "kept"
    own = signers["ann"].key.with_suffix(".pub").read_text().strip()
    init(repo, "--signer", f"{own} ann@laptop.local")
    assert repo.read(SIGNERS) == f"# Ours.\nrae@example.com {public}\nann@example.com {own}\n"


def test_an_existing_hook_config_keeps_its_comments(tmp_path):
    repo = ungoverned(tmp_path, {**PYTHON, HOOKS: THEIRS})
    assert actions(init(repo))[HOOKS] == "updated"
    assert repo.git("diff", "--numstat", HOOKS).split()[1] == "0"
    config = yaml.safe_load(repo.read(HOOKS))
    assert [each["repo"] for each in config["repos"]] == ["meta", "https://github.com/example-org/aep-gate"]
    assert config["default_stages"] == ["pre-commit", "manual"]
    assert run(["pre-commit", "validate-config", HOOKS], repo.path, {"PRE_COMMIT_HOME": str(tmp_path)}).status == 0


def test_a_config_that_cannot_be_edited_is_left_alone(tmp_path):
    repo = ungoverned(tmp_path, {**PYTHON, HOOKS: "repos: [{repo: meta, hooks: [{id: identity}]}]\n"})
    assert any("id: aep-gate-push" in step for step in init(repo)["next"])
    assert repo.git("diff", HOOKS) == ""


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(
    start=st.sampled_from(["", "\ufeff", "---\n", "# Top.\n", "exclude: |\n  repos:\n"]),
    repos=st.sampled_from(
        ["repos: []  # None.\n", "repos:\n", "", "repos:\n{0}- repo: a\n# Off.\n{0}- b: >\n{0}    c\n"]
    ),
    indent=st.sampled_from(["", "  ", "    "]),
    end=st.sampled_from(["", "\n# End.", "default_stages: [push]", "default_install_hook_types:\n- pre-commit\n"]),
    newline=st.sampled_from(["\n", "\r\n"]),
)
def test_any_usual_layout_gains_the_hooks_and_loses_nothing(start, repos, indent, end, newline):
    text = (start + repos.format(indent) + end).replace("\n", newline)
    edited = with_entry(HookConfig.read(HOOKS, text.encode()), texts.hook_entry(None))
    before, after = yaml.safe_load(text) or {}, yaml.safe_load(edited)
    assert after["repos"][:-1] == (before.pop("repos", None) or [])
    assert HookConfig.read(HOOKS, edited).runs_the_gate
    assert before.items() <= after.items()
    assert all(line[line.index("#") :] in edited.decode() for line in text.splitlines() if "#" in line)
    assert "\r" not in text or edited.count(b"\r\n") == edited.count(b"\n")


def test_both_forms_of_the_hooks_follow_the_published_ones():
    published = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    (local,), (remote,) = (yaml.safe_load(texts.hook_entry(each)) for each in (None, origin.given(SOURCE)))
    assert [hook["id"] for hook in remote["hooks"]] == [hook["id"] for hook in published]
    for ours, theirs in zip(local["hooks"], published, strict=True):
        assert {**ours, "language": "python", "description": theirs["description"]} == theirs


def test_the_address_comes_from_the_installation_without_its_secret(tmp_path):
    record = {"url": "https://x:hush@github.com/some/gate.git", "vcs_info": {"vcs": "git", "commit_id": "1" * 40}}
    repo = ungoverned(tmp_path / "project")
    repo.gate("init", env=installed_from(tmp_path, record))
    assert f"uses: some/gate@{'1' * 40}" in repo.read(WORKFLOW)
    (entry,) = yaml.safe_load(repo.read(HOOKS))["repos"]
    assert (entry["repo"], entry["rev"]) == ("https://github.com/some/gate.git", "1" * 40)


def test_a_clone_names_its_remote_only_for_a_published_commit(tmp_path):
    clone, repo = ungoverned(tmp_path / "gate"), ungoverned(tmp_path / "project")
    clone.git("remote", "add", "origin", "git@github.com:some/gate.git")
    environment = installed_from(tmp_path, {"url": clone.path.as_uri(), "dir_info": {}})
    assert "--source OWNER/REPO@REV" in repo.gate("init", env=environment).out
    assert origin.PLACEHOLDER in repo.read(WORKFLOW)
    assert "repo: local" in repo.read(HOOKS)
    clone.git("update-ref", "refs/remotes/origin/main", "HEAD")
    assert f"updated  {WORKFLOW}" in repo.gate("init", env=environment).out
    assert f"uses: some/gate@{clone.head}" in repo.read(WORKFLOW)


@pytest.mark.parametrize(
    ("source", "remote", "action"),
    [
        ("git+ssh://git@github.com/a/b.git@v1", "", "a/b@v1"),
        ("git@github.com:a/b@release/1", "", "a/b@release/1"),
        ("https://git.example.com/a/b@v1", "git@git.example.com:c/d.git", "a/b@v1"),
        ("https://git.example.com/a/b@v1", "https://github.com/c/d", None),
        ("file:///a/b@v1", "", None),
    ],
)
def test_an_action_is_named_only_where_the_forge_would_find_it(source, remote, action):
    assert origin.given(source).action(remote) == action


def test_no_second_workflow_and_none_on_gitlab(tmp_path):
    ours = ungoverned(tmp_path / "ours", {**PYTHON, ".github/workflows/ci.yml": f"steps:\n- uses: {SOURCE}\n"})
    gitlab = ungoverned(tmp_path / "gitlab", {**PYTHON, ".gitlab-ci.yml": "test: {script: pytest}\n"})
    assert WORKFLOW not in actions(init(ours))
    assert any("gitlab-ci.yml" in step for step in init(gitlab)["next"])
    assert not (gitlab.path / ".github").exists()


def test_init_installs_the_guard_for_an_agent(tmp_path, signers):
    repo = ungoverned(tmp_path, signers=signers)
    init(repo, "--agent", "claude-code")
    assert "aep-gate guard" in repo.read(".claude/settings.json")
