"""Keys that end, and keys that are revoked."""

import shutil

import pytest

from support.repos import Signer, run

SIGNERS = ".engineering/allowed_signers"
REVOKED = ".engineering/revoked_keys"
NEEDS_APPROVAL = "{id: house, title: H, protocol: adp/1, extends: gate.docs, principles: peer-approval}"


@pytest.fixture
def signed_by(project):
    def make(allowed_signers):
        files = {SIGNERS: allowed_signers, ".engineering/profiles/house.yaml": NEEDS_APPROVAL}
        return project("house", files=files).commit({"notes.md": "Notes.\n"})

    return make


def keygen(folder, *words):
    answer = run(["ssh-keygen", "-q", *words], folder)
    assert answer.status == 0, answer


@pytest.fixture
def certified(tmp_path, signers):
    """Gives Rae a certificate from Sam's key, and the line that trusts it."""

    def certify(*options):
        for ending in ("", ".pub"):
            shutil.copy(f"{signers['rae'].key}{ending}", tmp_path)
        keygen(tmp_path, "-s", signers["sam"].key, "-I", "rae", "-n", signers["rae"].email, *options, "rae.pub")
        signers_now = {**signers, "rae": Signer(signers["rae"].email, tmp_path / "rae-cert.pub")}
        return signers_now, signers["sam"].line("cert-authority", "*@example.com,!ann@*,!ann")

    return certify


def test_a_key_is_valid_by_the_clock_of_check(signed_by, signers):
    repo = signed_by(signers["rae"].line('valid-after="20200101",valid-before="20900101"')).approve()
    repo.check().passes()
    repo.check("--at", "2089-12-31T23:00:00Z", env={"TZ": "EAST-12"}).passes()
    for time, cause in (("2090-01-02", "expired"), ("2019-01-01", "not yet valid")):
        answer = repo.check("--at", time).blocks("peer-approval")
        assert cause in answer.out
        (record,) = repo.gate("evidence", "inspect", "--format=json", "--at", time).json["records"]
        assert record["signature"] == "invalid"


def test_an_expired_key_cannot_sign_in_the_past(signed_by, signers):
    rae = signers["rae"]
    repo = signed_by(rae.line('valid-before="20210101"'))
    answer = repo.gate("approve", "--key", rae.key, "--as", rae.email, "--at", "2020-06-01", "--format=json").json
    assert (answer["signed_at"], answer["counts"]) == ("2020-06-01T00:00:00Z", False)
    assert "expired" in answer["warning"]
    repo.commit(author=rae.email).check().blocks("peer-approval")


def test_a_certificate_ends(signed_by, certified):
    people, line = certified("-V", "20200101:20900101")
    repo = signed_by(line)
    repo.signers = people
    repo.approve().check().passes()
    repo.check("--at", "2091-01-01").blocks("peer-approval")


def test_a_certificate_can_be_revoked_by_its_serial_number(signed_by, certified, signers, tmp_path):
    people, line = certified("-z", "7")
    repo = signed_by(line)
    repo.signers = people
    repo.approve()
    for serial, is_revoked in ((6, False), (7, True)):
        (tmp_path / "list").write_text(f"serial: {serial}\n")
        keygen(tmp_path, "-k", "-f", "krl", "-s", f"{signers['sam'].key}.pub", "list")
        answer = repo.on_main({REVOKED: (tmp_path / "krl").read_bytes()}).check()
        assert (answer.status, "revokes the key" in answer.out) == (int(is_revoked), is_revoked)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_line_that_is_copied_to_the_list_revokes_its_key(signed_by, signers, encoding):
    def saved(*names):
        lines = "".join(signers[name].line() for name in names)
        return f"# People.\n{lines}".replace("\n", "\r\n").encode(encoding)

    repo = signed_by(saved("rae", "sam")).on_main({REVOKED: saved("rae")})
    repo.approve(by="sam").check().passes()
    repo.git("reset", "-q", "--hard", "HEAD~")
    repo.approve().check().blocks("peer-approval")


def test_the_list_is_a_rule(project, signers):
    repo = project("gate.docs", files={REVOKED: signers["rae"].line()}).commit({REVOKED: None})
    repo.approve().check().blocks("rules-approved", saying=REVOKED)


def test_a_list_with_a_bad_line_is_invalid_and_lets_nobody_sign(project, signers):
    repo = project("gate.docs", files={REVOKED: signers["rae"].line()[:-9]})
    assert f"{REVOKED}:1:1: error [invalid_key]" in repo.gate("validate").out
    repo.commit({REVOKED: None}).approve().check().blocks("rules-repaired")


def test_a_bare_public_key_is_named_and_init_adds_its_line(signed_by, signers):
    rae = signers["rae"]
    repo = signed_by(f"{rae.key.with_suffix('.pub').read_text().strip()} {rae.email}\n")
    assert f"{SIGNERS}:1: the line is a bare public key" in repo.approve().check().blocks("peer-approval").out
    repo.git("switch", "-q", "main")
    repo.gate("init", "--signer", f"{rae.key}.pub", "--as", rae.email)
    repo.git("commit", "-qam", "Add the line")
    repo.git("switch", "-q", "work")
    repo.check().passes()
