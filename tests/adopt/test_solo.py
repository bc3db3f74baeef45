"""After `init --solo`, a maintainer's approval of their own change is one command."""

import pytest
import yaml

from support.adoption import init, ungoverned
from support.repos import CONFIG, FEATURE, run

SIGNERS = ".engineering/allowed_signers"


def public_key(signer):
    return signer.key.with_suffix(".pub").read_text().strip()


@pytest.fixture
def solo(project, signers):
    """Ann has made a change, and may approve it."""
    repo = project("gate.standard", "self_approval: [ann@example.com]\n").commit({"notes.txt": "Hello.\n"})
    repo.git("config", "user.signingkey", str(signers["ann"].key))
    return repo


def test_an_approval_is_one_command_from_the_first_branch_on(tmp_path, signers):
    repo = ungoverned(tmp_path)
    repo.git("config", "user.signingkey", str(signers["ann"].key))
    repo.git("switch", "-qc", "adopt")
    settings = repo.read(".git/config")
    assert init(repo, "--solo")["next"][-1].endswith("aep-gate backtest")
    assert repo.read(".git/config") == settings
    assert repo.commit().gate("approve").status == 0
    repo.check().passes()
    repo.git("branch", "-f", "main")
    repo.commit(FEATURE).check().blocks("peer-approval")
    assert "next:" not in repo.gate("approve").out
    repo.check().passes()
    assert {each["action"] for each in init(repo, "--solo")["files"]} == {"kept"}


@pytest.mark.parametrize("form", ["{public}", "key::{text}", "{locked}"])
def test_the_key_may_be_named_in_any_way_that_git_allows(tmp_path, signers, form):
    ann, locked = signers["ann"], tmp_path / "locked"
    locked.touch(0o600)
    locked.write_bytes(ann.key.read_bytes())
    assert run(["ssh-keygen", "-p", "-N", "a passphrase", "-f", locked], tmp_path).status == 0
    repo = ungoverned(tmp_path / "project")
    repo.git("config", "user.signingkey", form.format(public=f"{ann.key}.pub", text=public_key(ann), locked=locked))
    init(repo, "--solo")
    assert repo.read(SIGNERS) == f"ann@example.com {public_key(ann)}\n"


@pytest.mark.parametrize(
    ("key", "saying"),
    [
        ("", "git config user.signingkey ~/.ssh/"),
        ("3AA5C34371567BD2", "git config aep-gate.signingkey ~/.ssh/"),
        ("README.md", "is not an SSH key"),
    ],
)
def test_without_an_ssh_key_it_says_what_to_do_and_writes_nothing(tmp_path, signers, key, saying):
    repo = ungoverned(tmp_path)
    repo.git("config", "user.signingkey", key)
    answer = repo.gate("init", "--solo")
    assert (answer.status, saying in answer.err, repo.git("status", "--porcelain")) == (2, True, "")
    repo.git("config", "aep-gate.signingkey", str(signers["ann"].key))
    init(repo, "--solo")


@pytest.mark.parametrize("listed", ["", "self_approval: rae@example.com\n", "self_approval: [rae@example.com]\n"])
def test_existing_rules_gain_the_maintainer_and_lose_nothing(project, signers, listed):
    repo = project(config=f"{listed}# Ours.\nfaults: 5", files={SIGNERS: signers["ann"].line(principal="ci")})
    repo.git("config", "user.signingkey", str(signers["ann"].key))
    init(repo, "--solo")
    config = yaml.safe_load(repo.read(CONFIG))
    assert (config["self_approval"][-1], config["faults"]) == ("ann@example.com", 5)
    assert ("# Ours." in repo.read(CONFIG), "rae@" in repo.read(CONFIG)) == (True, bool(listed))
    assert [line.split()[0] for line in repo.read(SIGNERS).splitlines()] == ["ci", "ann@example.com"]


def test_only_the_record_is_committed(solo):
    solo.write({"staged.txt": "", "notes.txt": "Edited.\n"}).git("add", "staged.txt")
    before = solo.git("status", "--porcelain")
    answer = solo.gate("approve", "--format=json").json
    assert (answer["committed"], solo.git("show", "--name-only", "--format=")) == (True, answer["path"])
    assert solo.git("status", "--porcelain") == before


def test_nothing_is_committed_unasked_or_beside_the_change(solo, signers):
    head = solo.commit({"more.txt": ""}).head
    rae = ("--key", signers["rae"].key, "--as", signers["rae"].email)
    for words in (["--no-commit"], ["--head", "HEAD~"], ["--key", signers["mal"].key], rae):
        assert (solo.gate("approve", *words).status, solo.head) == (0, head)
    assert solo.gate("approve", "--commit", *rae).status == 0
    assert solo.git("rev-parse", "HEAD~") == head


def test_a_hook_that_refuses_the_commit_is_heard(solo):
    hook = (
        solo.write({".git/hooks/commit-msg": "#!/bin/sh\necho Name a ticket\nexit 1\n"}).path / ".git/hooks/commit-msg"
    )
    hook.chmod(0o755)
    answer = solo.gate("approve")
    assert (answer.status, "is written, but" in answer.err, "Name a ticket" in answer.err) == (2, True, True)
